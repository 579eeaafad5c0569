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
fn kernels_are_found_by_name_and_only_measured_ones_by_default() {
    assert_eq!(Kernel::available()[0], Kernel::detect());
    assert!(["adx", "portable"].contains(&Kernel::detect().name()));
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
