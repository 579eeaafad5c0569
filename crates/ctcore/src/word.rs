//! Comparison and selection of 64-bit words, with no branch on their values.

use crate::Choice;

/// Whether `x` is zero.
#[inline]
pub fn is_zero(x: u64) -> Choice {
    lt(x, 1)
}

/// Whether `x == y`.
#[inline]
pub fn eq(x: u64, y: u64) -> Choice {
    is_zero(x ^ y)
}

/// Whether `x < y`.
#[inline]
pub fn lt(x: u64, y: u64) -> Choice {
    Choice::from_bit(u64::from(x.overflowing_sub(y).1))
}

/// Whether `x <= y`.
#[inline]
pub fn le(x: u64, y: u64) -> Choice {
    !lt(y, x)
}

/// Whether `x > y`.
#[inline]
pub fn gt(x: u64, y: u64) -> Choice {
    lt(y, x)
}

/// Whether `x >= y`.
#[inline]
pub fn ge(x: u64, y: u64) -> Choice {
    !lt(x, y)
}

/// `if choice { yes } else { no }`.
#[inline]
pub fn select(choice: Choice, yes: u64, no: u64) -> u64 {
    no ^ (choice.mask() & (yes ^ no))
}
