//! Client requests: instruction sequences that do nothing on a processor, and that Valgrind takes
//! for calls. The numbers and sequences are those of `valgrind.h`, `memcheck.h` and `callgrind.h`,
//! which Valgrind keeps stable across versions.
#![allow(unsafe_code)]

const fn tool_base(first: u8, second: u8) -> usize {
    (first as usize) << 24 | (second as usize) << 16
}

pub(super) const RUNNING_ON_VALGRIND: usize = 0x1001;
pub(super) const COUNT_ERRORS: usize = 0x1201;
pub(super) const MAKE_MEM_UNDEFINED: usize = tool_base(b'M', b'C') + 1;
pub(super) const MAKE_MEM_DEFINED: usize = tool_base(b'M', b'C') + 2;
pub(super) const DUMP_STATS: usize = tool_base(b'C', b'T');
pub(super) const ZERO_STATS: usize = tool_base(b'C', b'T') + 1;
pub(super) const TOGGLE_COLLECT: usize = tool_base(b'C', b'T') + 2;

/// Sends one of the requests above, and returns Valgrind's answer, or 0 where nobody listens.
///
/// The compiler must assume that the request reads and writes any memory whose address has been
/// exposed, so it moves no access to such memory across it.
#[inline(always)]
pub(super) fn send(request: usize, first: usize, second: usize) -> usize {
    exchange(&[request, first, second, 0, 0, 0])
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn exchange(block: &[usize; 6]) -> usize {
    let mut answer = 0;
    // SAFETY: the rotations add up to 128 bits and the exchange is of a register with itself, so a
    // processor changes only the flags. Valgrind reads the six words and writes `rdx`; none of this
    // module's requests changes the program's memory.
    unsafe {
        std::arch::asm!(
            "rol rdi, 3",
            "rol rdi, 13",
            "rol rdi, 61",
            "rol rdi, 51",
            "xchg rbx, rbx",
            in("rax") block.as_ptr(),
            inout("rdx") answer,
            options(nostack),
        );
    }
    answer
}

#[cfg(target_arch = "aarch64")]
#[inline(always)]
fn exchange(block: &[usize; 6]) -> usize {
    let mut answer = 0;
    // SAFETY: the rotations add up to 128 bits and the `orr` is of a register with itself, so a
    // processor changes nothing. Valgrind reads the six words and writes `x3`; none of this
    // module's requests changes the program's memory.
    unsafe {
        std::arch::asm!(
            "ror x12, x12, #3",
            "ror x12, x12, #13",
            "ror x12, x12, #51",
            "ror x12, x12, #61",
            "orr x10, x10, x10",
            in("x4") block.as_ptr(),
            inout("x3") answer,
            options(nostack),
        );
    }
    answer
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn exchange(_block: &[usize; 6]) -> usize {
    0
}
