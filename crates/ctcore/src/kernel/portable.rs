//! The kernel in plain Rust.

use super::Kind;
use super::digits::{DigitModulus, PAD};
use super::schoolbook::Rows;
use crate::word;

pub(super) struct Loops;

impl Rows for Loops {
    const KIND: Kind = Kind::Portable;

    #[inline(always)]
    fn add_row(acc: &mut [u64], a: &[u64], factor: u64) -> u64 {
        let mut carry = 0;
        for (x, &y) in acc.iter_mut().zip(a) {
            (*x, carry) = y.carrying_mul_add(factor, *x, carry);
        }
        carry
    }

    #[inline(always)]
    fn add_diagonal(wide: &mut [u64], a: &[u64]) {
        let (mut shifted_out, mut carry) = (0, false);
        for ([low, high], &limb) in wide.as_chunks_mut().0.iter_mut().zip(a) {
            let pair = u128::from(*high) << 64 | u128::from(*low);
            let sum;
            (sum, carry) =
                (pair << 1 | shifted_out).carrying_add(u128::from(limb) * u128::from(limb), carry);
            (*low, *high, shifted_out) = (sum as u64, (sum >> 64) as u64, pair >> 127);
        }
    }
}

pub(super) fn select(out: &mut [u64], table: &[u64], index: u64) {
    out.fill(0);
    for (i, row) in (0..).zip(table.chunks_exact(out.len())) {
        let mask = word::eq(i, index).mask();
        for (x, &y) in out.iter_mut().zip(row) {
            *x |= y & mask;
        }
    }
}

/// The definition that the vector code must match digit for digit. Without vectors it is several
/// times slower than limbs, so exponentiation never picks it.
pub(super) fn digit_product(
    acc: &mut [u64],
    b: Option<&[u64]>,
    modulus: &DigitModulus,
    work: &mut [u64],
) {
    Kind::Portable.record();
    let (n, width) = (modulus.count(), modulus.width());
    let convolve = |columns: &mut [u64], a: &[u64], b: &[u64]| {
        for (i, x) in a[..n].iter().enumerate() {
            for (column, y) in columns[i..].iter_mut().zip(&b[..n]) {
                *column += x * y;
            }
        }
    };
    let carry_twice = |digits: &mut [u64], columns: &[u64]| {
        digits[..n].copy_from_slice(&columns[..n]);
        for _ in 0..2 {
            let mut carry = 0;
            for x in &mut digits[..n] {
                (*x, carry) = ((*x & ((1 << width) - 1)) + carry, *x >> width);
            }
        }
    };

    let (columns, digits) = work.split_at_mut(2 * n);
    let acc = &mut acc[PAD..];
    convolve(columns, acc, b.map_or(acc, |b| &b[PAD..]));
    carry_twice(digits, columns);
    acc[..n].fill(0);
    convolve(&mut acc[..n], digits, &modulus.inverse()[PAD..]);
    carry_twice(digits, acc);
    convolve(columns, digits, &modulus.digits()[PAD..]);
    columns[n] += modulus.carry_out(columns[n - 2], columns[n - 1]);
    carry_twice(acc, &columns[n..]);
    columns.fill(0);
}
