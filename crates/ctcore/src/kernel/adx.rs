//! The x86-64 kernel.

use std::arch::{asm, is_x86_feature_detected};

use super::Kind;
pub(super) use super::portable::select;

pub(super) fn is_supported() -> bool {
    is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("adx")
        && is_x86_feature_detected!("avx2")
}

/// `acc += a * factor`; returns the limb carried out.
fn add_row(acc: &mut [u64], a: &[u64], factor: u64) -> u64 {
    let mut carry = 0;
    for (x, &y) in acc.iter_mut().zip(a) {
        // SAFETY: touches registers alone.
        unsafe {
            asm!(
                "xor {z:e}, {z:e}", "mulx {hi}, {lo}, {lo}", "adcx {x}, {lo}", "adox {x}, {c}",
                "adcx {hi}, {z}", "adox {hi}, {z}", "mov {c}, {hi}",
                z = out(reg) _, hi = out(reg) _, lo = inout(reg) y => _, x = inout(reg) *x,
                c = inout(reg) carry, in("rdx") factor, options(pure, nomem, nostack),
            );
        }
    }
    carry
}

pub(super) fn mul(product: &mut [u64], a: &[u64], b: &[u64]) {
    Kind::Adx.record();
    product.fill(0);
    for (i, &factor) in b.iter().enumerate() {
        product[i + a.len()] = add_row(&mut product[i..], a, factor);
    }
}

pub(super) fn square(product: &mut [u64], a: &[u64]) {
    mul(product, a, a);
}

pub(super) use super::portable::reduce;
