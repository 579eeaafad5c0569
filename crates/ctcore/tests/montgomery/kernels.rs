use ctopt_ctcore::exp::Monoid;
use ctopt_ctcore::{Kernel, Montgomery, Multiplier, Nat};

use crate::cases::{Cases, limb_counts, nat};
use crate::support::on_this_processor;

/// The words of a few products, in the kernel's own layout.
fn products(kernel: Kernel, modulus: &Nat, base: &Nat) -> Vec<u64> {
    let context = Montgomery::new_odd(modulus, kernel);
    let mut chain = Multiplier::new(&context);
    let base = chain.enter(&context.to_residue(base));
    let mut acc = base.clone();
    chain.square_assign(&mut acc);
    chain.mul_assign(&mut acc, &base);
    let mut words = vec![0; chain.packed_len()];
    chain.pack(&mut words, &acc);
    words
}

/// So what the emulations pass holds for the real lanes. Limbs have `portable` for a twin.
#[test]
fn each_kernel_matches_its_twin_word_for_word() {
    on_this_processor("the comparison with plain Rust", |kernel| {
        let twin = kernel.emulation().unwrap_or(Kernel::PORTABLE);
        for limbs in limb_counts().filter(|_| kernel != twin) {
            let mut cases = Cases::new(limbs);
            for (m, bits) in cases.moduli(limbs) {
                let (m, base) = (nat(&m, bits), nat(&cases.spiky(limbs), bits));
                let [found, expected] = [kernel, twin].map(|k| products(k, &m, &base));
                assert_eq!(found, expected, "{kernel}, {bits} bits");
            }
        }
    });
}

#[test]
fn kernels_are_found_by_name() {
    assert_eq!(Kernel::available()[0], Kernel::detect());
    assert!(["adx", "portable"].contains(&Kernel::for_valgrind()[0].name()));
    assert_eq!(Kernel::from_name("neon"), None);
    for kernel in Kernel::available() {
        assert_eq!(Kernel::from_name(kernel.name()), Some(kernel));
    }
    for emulation in Kernel::emulations() {
        assert_eq!(Kernel::from_name(emulation.name()), None);
    }
}

/// A kernel that detection missed would be left out of every other test.
#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn detection_agrees_with_linux() {
    let text = std::fs::read_to_string("/proc/cpuinfo").unwrap();
    let has = |flag: &str| text.split_whitespace().any(|word| word == flag);
    for (name, more) in [
        ("adx", ""),
        ("adx-limbs", ""),
        ("avx512", "avx512f"),
        ("avx512-ifma", "avx512f avx512ifma"),
    ] {
        let expected = format!("bmi2 adx avx2 {more}").split_whitespace().all(has);
        assert_eq!(Kernel::from_name(name).is_some(), expected, "{name}");
    }
    let is_family = |number| text.contains(&format!("cpu family\t: {number}\n"));
    let was_measured = has("AuthenticAMD") && (is_family(25) || is_family(26));
    let default = Kernel::from_name("avx512-ifma").filter(|_| was_measured);
    assert_eq!(
        Kernel::detect(),
        default.unwrap_or(Kernel::for_valgrind()[0])
    );
}

#[test]
#[cfg(debug_assertions)]
fn a_context_runs_its_own_kernel_alone() {
    for kernel in [Kernel::available(), Kernel::emulations()].concat() {
        for limbs in [1, 12, 13, 32] {
            let number = Nat::zero(64 * limbs);
            Kernel::take_trace();
            products(kernel, &number, &number);
            assert_eq!(Kernel::take_trace(), [kernel]);
            assert_eq!(Kernel::take_trace(), []);
        }
    }
}

#[test]
fn every_row_of_a_table_is_found() {
    for kernel in [Kernel::available(), Kernel::emulations()].concat() {
        for words in (4..=200).step_by(4) {
            let table: Vec<u64> = (0..5 * words as u64)
                .map(|i| !i.rotate_left(i as u32))
                .collect();
            let mut out = vec![1; words];
            for (index, row) in (0..).zip(table.chunks(words)) {
                kernel.select(&mut out, &table, index);
                assert_eq!(out, row, "{kernel}");
            }
        }
    }
}
