//! The kernel in plain Rust.

use super::Kind;
use crate::word;

/// `acc += a * factor`; returns the limb carried out.
#[inline(always)]
fn add_row(acc: &mut [u64], a: &[u64], factor: u64) -> u64 {
    let mut carry = 0;
    for (x, &y) in acc.iter_mut().zip(a) {
        (*x, carry) = y.carrying_mul_add(factor, *x, carry);
    }
    carry
}

pub(super) fn mul(product: &mut [u64], a: &[u64], b: &[u64]) {
    Kind::Portable.record();
    product.fill(0);
    for (i, &factor) in b.iter().enumerate() {
        product[i + a.len()] = add_row(&mut product[i..], a, factor);
    }
}

pub(super) fn square(product: &mut [u64], a: &[u64]) {
    mul(product, a, a);
}

pub(super) fn reduce(wide: &mut [u64], modulus: &[u64], inverse: u64) -> u64 {
    let n = modulus.len();
    let mut carry = false;
    for i in 0..n {
        let factor = wide[i].wrapping_mul(inverse);
        let top = add_row(&mut wide[i..], modulus, factor);
        (wide[i + n], carry) = wide[i + n].carrying_add(top, carry);
    }
    u64::from(carry)
}

pub(super) fn select(out: &mut [u64], table: &[u64], stride: usize, index: u64) {
    out.fill(0);
    for (i, row) in (0..).zip(table.chunks_exact(stride)) {
        let mask = word::eq(i, index).mask();
        for (x, &y) in out.iter_mut().zip(row) {
            *x |= y & mask;
        }
    }
}
