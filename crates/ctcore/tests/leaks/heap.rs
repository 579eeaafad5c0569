//! No secret is left in freed memory.

use ctopt_ctcore::{Kernel, Nat};

use crate::allocator::left_behind;
use crate::catalogue;
use crate::inputs::Secrets;

#[test]
fn no_operation_frees_a_secret_unwiped() {
    let observer = &mut |name: &str, operation: &mut dyn FnMut() -> u64| {
        assert_eq!(left_behind(operation), 0, "{name}");
    };
    let secrets = &mut Secrets::seeded(1);
    for kernel in Kernel::available() {
        for bits in [64, 521, 2048, 2078, 4096] {
            catalogue::all(observer, secrets, kernel, bits);
        }
        catalogue::square_roots(observer, secrets, kernel);
        catalogue::blinding(observer, secrets, kernel, 2048);
        catalogue::power(observer, secrets, kernel, [1024; 2]);
        catalogue::chain(observer, secrets, kernel, 1024);
        for bits in [256, 384, 521] {
            catalogue::curve(observer, secrets, kernel, bits);
        }
    }
}

#[test]
fn a_vector_handed_over_is_wiped_in_full() {
    let secret = || vec![u64::MAX; 8];
    assert_eq!(left_behind(secret), 8, "the control");
    for bits in [0, 64, 512, 1024] {
        assert_eq!(left_behind(|| Nat::from_limbs(secret(), bits)), 0);
    }
    let mut with_spare_capacity = secret();
    with_spare_capacity.truncate(2);
    assert_eq!(left_behind(|| Nat::from_limbs(with_spare_capacity, 128)), 0);
}
