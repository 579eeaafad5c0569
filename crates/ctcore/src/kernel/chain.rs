//! Linear passes over limbs. The slices given to one call have equal lengths.

use crate::Choice;

/// `acc += b & mask`; returns the carry.
#[inline]
pub(crate) fn add_masked(acc: &mut [u64], b: &[u64], mask: u64) -> u64 {
    let mut carry = false;
    for (x, &y) in acc.iter_mut().zip(b) {
        (*x, carry) = x.carrying_add(y & mask, carry);
    }
    u64::from(carry)
}

/// `acc -= b & mask`; returns the borrow.
#[inline]
pub(crate) fn sub_masked(acc: &mut [u64], b: &[u64], mask: u64) -> u64 {
    let mut borrow = false;
    for (x, &y) in acc.iter_mut().zip(b) {
        (*x, borrow) = x.borrowing_sub(y & mask, borrow);
    }
    u64::from(borrow)
}

/// Brings `carry:acc`, which is below twice the modulus, below the modulus.
#[inline]
pub(crate) fn reduce_once(acc: &mut [u64], carry: u64, modulus: &[u64]) {
    let borrow = sub_masked(acc, modulus, u64::MAX);
    add_masked(acc, modulus, Choice::from_bit(borrow & !carry).mask());
}

/// `acc = b` if `choice`.
#[inline]
pub(crate) fn assign_if(acc: &mut [u64], b: &[u64], choice: Choice) {
    let mask = choice.mask();
    for (x, &y) in acc.iter_mut().zip(b) {
        *x = (*x & !mask) | (y & mask);
    }
}
