//! The taint check: memcheck reports each branch and address that depends on a secret.

use std::cell::Cell;
use std::hint::black_box;

use ctopt_ctcore::{Kernel, Montgomery, Nat, exp};
use ctopt_measure::valgrind::taint;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::catalogue;
use crate::inputs::Secrets;

const KERNEL: &str = "CTOPT_TEST_KERNEL";

/// Runs `check` under memcheck, once for each kernel, and asserts that no other kernel ran.
/// Valgrind hides ADX from its child, so the parent detects the kernels and names them.
fn on_each_kernel(test: &str, check: impl Fn(Kernel)) {
    if taint::running_on_valgrind() {
        let kernel = Kernel::from_name_undetected(&std::env::var(KERNEL).unwrap()).unwrap();
        check(kernel);
        return assert_eq!(Kernel::take_trace(), [kernel]);
    }
    if cfg!(debug_assertions) {
        panic!("overflow checks branch on secrets; run this test with --release");
    }
    let kernels = Kernel::available();
    if cfg!(target_arch = "x86_64") {
        assert!(
            kernels.len() > 1,
            "needs a processor that runs the ADX kernel"
        );
    }
    let test = format!("memcheck::{test}");
    std::thread::scope(|scope| {
        for kernel in kernels {
            let test = &test;
            scope.spawn(move || taint::rerun_under_memcheck(test, &[(KERNEL, kernel.name())]));
        }
    });
}

#[test]
#[ignore = "needs Valgrind and a release build"]
fn no_operation_branches_on_a_secret() {
    on_each_kernel("no_operation_branches_on_a_secret", |kernel| {
        let secrets = &mut Secrets::seeded(1);
        let bits = Cell::new(0);
        let mut digests = Vec::new();
        let observer = &mut |name: &str, operation: &mut dyn FnMut() -> u64| {
            let (name, mut digest) = (format!("`{name}` at {} bits", bits.get()), 0);
            assert_eq!(taint::errors_in(|| digest = operation()), 0, "{name} leaks");
            digests.push((name, digest));
        };
        for limbs in (1..=70).chain([96, 128]) {
            // A full top limb at a third of the counts.
            bits.set(64 * limbs - [0, 34, 61][limbs % 3]);
            catalogue::all(observer, secrets, kernel, bits.get());
        }
        for length in [64, 256, 521, 1024, 2048, 2078, 3072] {
            bits.set(length);
            catalogue::power(observer, secrets, kernel, [length; 2]);
            catalogue::blinding(observer, secrets, kernel, length);
        }
        bits.set(128);
        catalogue::square_roots(observer, secrets, kernel);

        // Silence proves nothing unless the secrets reached each result, so leak them all now.
        for (name, digest) in digests {
            let leak = || black_box(&[0_u8; 65])[digest.count_ones() as usize];
            assert!(taint::errors_in(leak) > 0, "{name} was given no secret");
        }

        // Reading text reveals one thing, however long it is: whether it was valid.
        let text = secrets.nat(2048).to_hex();
        assert_eq!(taint::errors_in(|| Nat::from_hex(&text)), 1);
    });
}

#[test]
#[ignore = "needs Valgrind and a release build"]
fn the_leaky_strategies_are_flagged() {
    on_each_kernel("the_leaky_strategies_are_flagged", |kernel| {
        // Only the exponent is secret, and the constant-time strategy shows that this is clean.
        let base = Nat::from_u64(3);
        let m = Montgomery::new(&Nat::from_limbs(vec![u64::MAX; 8], 512), kernel).unwrap();
        let e = Secrets::seeded(2).nat(512);
        let errors =
            |pow: &dyn Fn(&Montgomery, &Nat, &Nat) -> Nat| taint::errors_in(|| pow(&m, &base, &e));
        assert_eq!(errors(&exp::pow_window), 0);
        assert!(errors(&ctopt_leaky::pow_square_multiply_vartime) > 0);
        assert!(errors(&ctopt_leaky::pow_window_vartime) > 0);
        assert!(errors(&ctopt_leaky::pow_scatter_gather_vartime) > 0);
        let permuted = |m: &Montgomery, base: &Nat, e: &Nat| {
            let rng = &mut ChaCha8Rng::seed_from_u64(3);
            ctopt_leaky::pow_permute_scatter_gather_vartime(m, base, e, rng)
        };
        assert!(errors(&permuted) > 0);
        assert!(taint::errors_in(|| e.true_bits_vartime()) > 0);
    });
}
