//! An adapter for ctopt. Edit `operation`, and build as you deploy, with debugging information:
//!     rustc -O -g adapter.rs && ctopt check [--taint] -- ./adapter
use std::{hint::black_box, io::stdin, time::Instant};

/// The call to time.
#[inline(never)]
fn operation(secret: &[u8]) -> impl Sized {
    secret.iter().fold(0_u64, |sum, &byte| {
        black_box(sum.rotate_left(7) ^ u64::from(byte))
    })
}

fn main() {
    // With no branch: one would train the predictor on the secret, just before the clock starts.
    let digit = |hex: u8| (hex & 15) + 9 * (hex >> 6);
    for line in stdin().lines().map_while(Result::ok) {
        assert!(
            !line.contains(' '),
            "this adapter takes only --inputs bytes"
        );
        let mut secret: Vec<u8> = line
            .as_bytes()
            .chunks(2)
            .map(|two| digit(two[0]) << 4 | digit(two[1]))
            .collect();
        valgrind(MARK_SECRET, secret.as_mut_ptr() as usize, secret.len());
        valgrind(
            PRINT,
            b"ctopt: marked a secret\n\0".as_ptr() as usize,
            [0_usize; 4].as_ptr() as usize,
        );
        let start = Instant::now();
        let _result = black_box(operation(black_box(&secret)));
        println!("{}", start.elapsed().as_nanos());
    }
}

const MARK_SECRET: usize = 0x4d43_0001;
#[allow(dead_code)] // For what you reveal on purpose.
const MARK_PUBLIC: usize = 0x4d43_0002;
const PRINT: usize = 0x1403;

/// Sends Valgrind a client request.
fn valgrind(request: usize, first: usize, second: usize) {
    let words = [request, first, second, 0, 0, 0];
    // SAFETY: each register is rotated by two whole turns, so outside Valgrind nothing changes.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("rol rdi, 3; rol rdi, 13; rol rdi, 61; rol rdi, 51; xchg rbx, rbx",
            in("rax") words.as_ptr(), inout("rdx") 0_usize => _);
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("ror x12, x12, 3", "ror x12, x12, 13", "ror x12, x12, 51", "ror x12, x12, 61",
            "orr x10, x10, x10", in("x4") words.as_ptr(), inout("x3") 0_usize => _);
    }
}
