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

    /// Sharing loads and stores, two rows take 2.7 cycles a product; one takes 3.6.
    #[inline(always)]
    fn add_two_rows(acc: &mut [u64], a: &[u64], [low, high]: [u64; 2]) -> [u64; 2] {
        let (mut first, mut second, mut previous) = (0, 0, 0u64);
        for (x, &y) in acc.iter_mut().zip(a) {
            (*x, first) = y.carrying_mul_add(low, *x, first);
            (*x, second) = previous.carrying_mul_add(high, *x, second);
            previous = y;
        }
        previous.carrying_mul_add(high, first, second).into()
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

/// The vector product's twin, a column at a time. Without vectors it is several times slower than
/// limbs, so exponentiation never picks it.
pub(super) fn digit_product(
    acc: &mut [u64],
    b: Option<&[u64]>,
    modulus: &DigitModulus,
    work: &mut [u64],
) {
    Kind::Portable.record();
    let (shape, n) = (modulus.shape, modulus.shape.count);
    let column = |a: &[u64], b: &[u64], k: usize| -> i128 {
        let term = |i| i64::from(a[PAD + i] as i32) * i64::from(b[PAD + k - i] as i32);
        ((k + 1).saturating_sub(n)..n.min(k + 1))
            .map(|i| i128::from(term(i)))
            .sum()
    };
    let quotient = &mut work[2 * n..];
    let mut sum = 0;
    for k in 0..2 * n {
        sum += column(acc, b.unwrap_or(acc), k);
        if k < n {
            quotient[PAD + k] = 0;
        }
        sum += column(quotient, &modulus.digits, k);
        if k < n {
            let mut factor = sum * i128::from(modulus.inverse[PAD] as i32);
            quotient[PAD + k] = shape.take_digit(&mut factor);
            sum += i128::from(quotient[PAD + k] as i32) * i128::from(modulus.digits[PAD] as i32);
            sum >>= shape.width;
        } else {
            // No later column reads this digit of the operand.
            acc[PAD + k - n] = shape.take_digit(&mut sum);
        }
    }
}
