//! Arithmetic on slices of limbs, least significant first. Only their lengths leak.
//!
//! Every step wraps or carries explicitly: an overflow check would be a branch on a secret.

use crate::kernel::chain;
use crate::kernel::opaque;
use crate::{Choice, word};

/// `a += b`; returns the carry.
pub(crate) fn add(a: &mut [u64], b: &[u64]) -> Choice {
    assert_eq!(a.len(), b.len());
    Choice::from_bit(chain::add_masked(a, b, u64::MAX))
}

/// `a -= b`; returns the borrow.
pub(crate) fn sub(a: &mut [u64], b: &[u64]) -> Choice {
    assert_eq!(a.len(), b.len());
    Choice::from_bit(chain::sub_masked(a, b, u64::MAX))
}

/// `a += b` if `choice`; returns the carry.
pub(crate) fn add_if(choice: Choice, a: &mut [u64], b: &[u64]) -> Choice {
    assert_eq!(a.len(), b.len());
    Choice::from_bit(chain::add_masked(a, b, choice.mask()))
}

/// `a = -a` in two's complement, if `choice`.
pub(crate) fn negate_if(choice: Choice, a: &mut [u64]) {
    let mask = choice.mask();
    let mut carry = choice.bit();
    for limb in a {
        let (sum, overflow) = (*limb ^ mask).overflowing_add(carry);
        (*limb, carry) = (sum, overflow.into());
    }
}

/// Whether every limb is zero.
pub(crate) fn is_zero(a: &[u64]) -> Choice {
    word::is_zero(a.iter().fold(0, |any, limb| any | limb))
}

/// Whether the top bit is set: the sign, in two's complement.
pub(crate) fn is_negative(a: &[u64]) -> Choice {
    Choice::from_bit(a.last().map_or(0, |top| top >> 63))
}

/// Limb `index`, or zero past the end.
#[inline]
pub(crate) fn at(a: &[u64], index: usize) -> u64 {
    a.get(index).copied().unwrap_or(0)
}

/// `high * 2^64 + low`.
#[inline(always)]
pub(crate) fn join(high: u64, low: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

/// `a -= b * factor`; returns what is still to be taken from the next limb up.
pub(crate) fn sub_multiple(a: &mut [u64], b: &[u64], factor: u64) -> u64 {
    assert_eq!(a.len(), b.len());
    let mut owed = 0;
    for (x, &y) in a.iter_mut().zip(b) {
        let (low, high) = y.carrying_mul(factor, owed);
        let (difference, borrow) = x.overflowing_sub(low);
        (*x, owed) = (difference, high.wrapping_add(borrow.into()));
    }
    owed
}

/// Fills `out` with the limbs of `a * b` from limb `first` up.
///
/// Word products below limb `first` are never formed, so their carries are missing: the result is
/// exact if `first` is zero, and otherwise short by less than `first * 2^64`.
pub(crate) fn product(out: &mut [u64], a: &[u64], b: &[u64], first: usize) {
    let (mut sum, mut overflows) = (0u128, 0u64);
    for (column, limb) in (first..).zip(out) {
        let start = (column + 1).saturating_sub(b.len());
        let end = a.len().min(column + 1);
        if start < end {
            let partners = &b[column + 1 - end..column + 1 - start];
            let mut add = |x: u64, y: u64| {
                let (next, overflow) = sum.overflowing_add(u128::from(x) * u128::from(y));
                // Without the barrier LLVM regroups the overflows, and compares to find each again.
                (sum, overflows) = (next, opaque(overflows.wrapping_add(overflow.into())));
            };
            // LLVM doesn't unroll this loop, whose counting costs as much as its work.
            let (a_runs, a_rest) = a[start..end].as_chunks::<4>();
            let (b_rest, b_runs) = partners.as_rchunks::<4>();
            for (x, y) in a_runs.iter().zip(b_runs.iter().rev()) {
                (0..4).for_each(|i| add(x[i], y[3 - i]));
            }
            for (&x, &y) in a_rest.iter().zip(b_rest.iter().rev()) {
                add(x, y);
            }
        }
        *limb = sum as u64;
        (sum, overflows) = (join(overflows, (sum >> 64) as u64), 0);
    }
}
