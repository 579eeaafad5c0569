//! Taint checks for tests. Memcheck reports each branch and address that depends on undefined
//! memory, so a secret that is marked undefined shows where it leaks.
//!
//! A test runs twice. Natively it calls [`rerun_under_memcheck`] with its own name; under Valgrind
//! it marks its secrets and counts the errors:
//!
//! ```no_run
//! use ctopt_measure::valgrind::taint;
//!
//! if !taint::running_on_valgrind() {
//!     return taint::rerun_under_memcheck("module::this_test", &[("KERNEL", "portable")]);
//! }
//! let key = taint::secret(7_u64);
//! assert_eq!(taint::errors_in(|| key.wrapping_mul(3)), 0);
//! ```

use std::hint::black_box;
use std::process::Command;

use super::request;

/// Set in the child, so that a child that can't see Valgrind fails instead of starting another.
const CHILD_MARK: &str = "CTOPT_MEMCHECK_CHILD";

/// Whether this process runs under Valgrind.
pub fn running_on_valgrind() -> bool {
    request::send(request::RUNNING_ON_VALGRIND, 0, 0) != 0
}

fn mark<T: ?Sized>(state: usize, value: &T) {
    let address = std::ptr::from_ref(value).cast::<u8>().expose_provenance();
    request::send(state, address, size_of_val(value));
}

/// Exposes a mutable address: behind a shared one the compiler keeps using its unmarked copy.
fn marked<T>(state: usize, mut value: T) -> T {
    let address = (&raw mut value).expose_provenance();
    request::send(state, address, size_of::<T>());
    value
}

/// Marks the bytes of a slice or value as secret, but not what they point to: pass `&vector[..]`,
/// not `&vector`. The compiler may hold a copy of a local variable, which stays unmarked: use
/// [`secret`] for those.
pub fn mark_undefined<T: ?Sized>(value: &T) {
    mark(request::MAKE_MEM_UNDEFINED, value);
}

/// Marks the bytes of a slice or value as public. See [`mark_undefined`].
pub fn mark_defined<T: ?Sized>(value: &T) {
    mark(request::MAKE_MEM_DEFINED, value);
}

/// The same value, marked as secret.
pub fn secret<T>(value: T) -> T {
    marked(request::MAKE_MEM_UNDEFINED, value)
}

/// The same value, marked as public.
pub fn public<T>(value: T) -> T {
    marked(request::MAKE_MEM_DEFINED, value)
}

/// How many errors memcheck has found so far, repeats included.
pub fn count_errors() -> usize {
    request::send(request::COUNT_ERRORS, 0, 0)
}

/// How many errors memcheck finds while `operation` runs. Its result is dropped afterwards.
///
/// # Panics
///
/// Outside Valgrind, where the count would always be zero.
pub fn errors_in<T>(operation: impl FnOnce() -> T) -> usize {
    assert!(running_on_valgrind(), "errors are counted only in memcheck");
    let before = count_errors();
    let result = black_box(black_box(operation)());
    let after = count_errors();
    drop(result);
    after - before
}

/// Runs one test of the current test binary under memcheck, with extra environment variables.
/// `test` is its full name as `cargo test` prints it.
///
/// Valgrind hides some processor features, so detect them natively and pass them in `environment`.
/// Memcheck's errors alone don't fail the child, as controls must cause some: assert on
/// [`errors_in`].
///
/// # Panics
///
/// If Valgrind is missing, or the child fails or runs no test. The message has the child's output,
/// with memcheck's reports.
pub fn rerun_under_memcheck(test: &str, environment: &[(&str, &str)]) {
    assert!(
        std::env::var_os(CHILD_MARK).is_none(),
        "the child asked to run under memcheck again; test `running_on_valgrind` first"
    );
    let binary = std::env::current_exe().expect("the test binary has a path");
    let output = Command::new("valgrind")
        .args(["--command-line-only=yes", "-q", "--tool=memcheck"])
        // Memcheck otherwise stops counting after many errors, and later checks pass unseen.
        .args(["--error-limit=no", "--leak-check=no", "--vgdb=no"])
        .arg(binary)
        .args([test, "--exact", "--include-ignored", "--nocapture"])
        .args(["--test-threads=1", "--color=never"])
        .envs(environment.iter().copied())
        .env(CHILD_MARK, "1")
        .output()
        .unwrap_or_else(|error| panic!("can't run valgrind ({error}); install its package"));
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success(),
        "`{test}` failed under memcheck with {environment:?} ({}):\n{stdout}\n{stderr}",
        output.status
    );
    assert!(
        stdout.contains("test result: ok. 1 passed;"),
        "no test named `{test}` ran under memcheck; give the full name, with its modules:\n{stdout}"
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_do_nothing_natively() {
        assert!(!running_on_valgrind());
        assert_eq!(public(secret(41_u64)), 41);
        assert_eq!(count_errors(), 0);
    }

    #[test]
    #[ignore = "needs Valgrind"]
    fn memcheck_sees_secret_addresses() {
        if !running_on_valgrind() {
            let name = "valgrind::taint::tests::memcheck_sees_secret_addresses";
            return rerun_under_memcheck(name, &[("PASSED_ON", "yes")]);
        }
        assert_eq!(std::env::var("PASSED_ON").unwrap(), "yes");
        let table = black_box([3_u8; 256]);
        let look_up = |index: u8| errors_in(|| table[usize::from(index)]);
        let key = secret(9_u8);
        assert_eq!(errors_in(|| key ^ 5), 0);
        for _repeat in 0..2 {
            assert!(look_up(key) > 0);
        }
        assert_eq!(look_up(public(key)), 0);

        let keys = black_box(vec![1_u8, 2, 3]);
        mark_undefined(&keys[1..]);
        assert_eq!(look_up(keys[0]), 0);
        assert!(look_up(keys[2]) > 0);
        mark_defined(&keys[..]);
        assert_eq!(look_up(keys[2]), 0);
    }

    #[test]
    #[ignore = "needs Valgrind"]
    #[should_panic = "no test named `absent` ran"]
    fn a_wrong_test_name_fails() {
        rerun_under_memcheck("absent", &[]);
    }
}
