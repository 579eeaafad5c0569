//! Linear passes over limbs. The slices given to one call have equal lengths.

use crate::Choice;

/// `limbs` as an array. Panics unless there are `N`.
#[inline(always)]
pub(super) fn array<const N: usize>(limbs: &[u64]) -> &[u64; N] {
    limbs.try_into().expect("operands of one length")
}

/// Applies `step` along a carry chain. A loop's own counting overwrites the carry flag, so it goes
/// four limbs at a time.
#[inline(always)]
fn ripple(
    acc: &mut [u64],
    b: &[u64],
    mask: u64,
    step: impl Fn(u64, u64, bool) -> (u64, bool),
) -> u64 {
    let mut carry = false;
    let (b_blocks, b_rest) = b[..acc.len()].as_chunks::<4>();
    let (blocks, rest) = acc.as_chunks_mut::<4>();
    for (x, y) in blocks.iter_mut().zip(b_blocks) {
        let y = y.map(|limb| limb & mask);
        for i in 0..4 {
            (x[i], carry) = step(x[i], y[i], carry);
        }
    }
    for (x, y) in rest.iter_mut().zip(b_rest) {
        (*x, carry) = step(*x, y & mask, carry);
    }
    u64::from(carry)
}

// The compiler makes one instruction of each intrinsic, and several of `carrying_add`.
#[cfg(target_arch = "x86_64")]
pub(super) mod step {
    use std::arch::x86_64::{_addcarry_u64, _subborrow_u64};

    #[inline(always)]
    pub(crate) fn add(mut x: u64, y: u64, carry: bool) -> (u64, bool) {
        let carry = _addcarry_u64(u8::from(carry), x, y, &mut x);
        (x, carry != 0)
    }

    #[inline(always)]
    pub(crate) fn sub(mut x: u64, y: u64, borrow: bool) -> (u64, bool) {
        let borrow = _subborrow_u64(u8::from(borrow), x, y, &mut x);
        (x, borrow != 0)
    }
}

#[cfg(not(target_arch = "x86_64"))]
pub(super) mod step {
    #[inline(always)]
    pub(crate) fn add(x: u64, y: u64, carry: bool) -> (u64, bool) {
        x.carrying_add(y, carry)
    }

    #[inline(always)]
    pub(crate) fn sub(x: u64, y: u64, borrow: bool) -> (u64, bool) {
        x.borrowing_sub(y, borrow)
    }
}

/// `acc += b`; returns the carry.
#[inline(always)]
pub(crate) fn add(acc: &mut [u64], b: &[u64]) -> u64 {
    add_masked(acc, b, u64::MAX)
}

/// `acc -= b`; returns the borrow.
#[inline(always)]
pub(crate) fn sub(acc: &mut [u64], b: &[u64]) -> u64 {
    sub_masked(acc, b, u64::MAX)
}

/// `acc += b & mask`; returns the carry.
#[inline(always)]
pub(crate) fn add_masked(acc: &mut [u64], b: &[u64], mask: u64) -> u64 {
    ripple(acc, b, mask, step::add)
}

/// `acc -= b & mask`; returns the borrow.
#[inline(always)]
pub(crate) fn sub_masked(acc: &mut [u64], b: &[u64], mask: u64) -> u64 {
    ripple(acc, b, mask, step::sub)
}

/// Brings `carry:acc`, which is below twice the modulus, below the modulus.
#[inline(always)]
pub(crate) fn reduce_once(acc: &mut [u64], carry: u64, modulus: &[u64]) {
    let borrow = sub(acc, modulus);
    let was_below = Choice::from_bit(borrow) & !Choice::from_bit(carry);
    add_masked(acc, modulus, was_below.mask());
}

/// Doubles `wide` and adds the square of each `a[i]` at limb `2 i`. The sum must fit.
#[inline(always)]
pub(super) fn add_diagonal(wide: &mut [u64], a: &[u64]) {
    let (mut shifted_out, mut carry) = (false, false);
    for ([low, high], &limb) in wide.as_chunks_mut().0.iter_mut().zip(a) {
        let (square_low, square_high) = limb.carrying_mul(limb, 0);
        (*low, shifted_out) = step::add(*low, *low, shifted_out);
        (*high, shifted_out) = step::add(*high, *high, shifted_out);
        (*low, carry) = step::add(*low, square_low, carry);
        (*high, carry) = step::add(*high, square_high, carry);
    }
}

/// `out = a + b` modulo `modulus`, for operands below it. An absent `a` means `out` itself.
#[inline]
pub(crate) fn add_mod(out: &mut [u64], a: Option<&[u64]>, b: &[u64], modulus: &[u64]) {
    modular::<false>(out, a, b, modulus);
}

/// As [`add_mod`], for `a - b`.
#[inline]
pub(crate) fn sub_mod(out: &mut [u64], a: Option<&[u64]>, b: &[u64], modulus: &[u64]) {
    modular::<true>(out, a, b, modulus);
}

fn modular<const SUBTRACT: bool>(out: &mut [u64], a: Option<&[u64]>, b: &[u64], modulus: &[u64]) {
    #[inline(always)]
    fn in_place(subtract: bool, acc: &mut [u64], b: &[u64], modulus: &[u64]) {
        assert!(
            acc.len() == modulus.len() && b.len() == modulus.len(),
            "operands of one length"
        );
        if subtract {
            let borrow = Choice::from_bit(sub(acc, b));
            add_masked(acc, modulus, borrow.mask());
        } else {
            let carry = add(acc, b);
            reduce_once(acc, carry, modulus);
        }
    }

    with_length!(
        out.len(),
        |N| {
            let mut acc = *array::<N>(a.unwrap_or(out));
            in_place(SUBTRACT, &mut acc, array::<N>(b), array::<N>(modulus));
            out.copy_from_slice(&acc);
        },
        {
            if let Some(a) = a {
                out.copy_from_slice(a);
            }
            in_place(SUBTRACT, out, b, modulus);
        }
    );
}

/// `acc = b` if `choice`.
#[inline]
pub(crate) fn assign_if(acc: &mut [u64], b: &[u64], choice: Choice) {
    let mask = choice.mask();
    for (x, &y) in acc.iter_mut().zip(b) {
        *x = (*x & !mask) | (y & mask);
    }
}

/// The 64 bits from the public `position` up, with zeros past the end.
#[inline]
pub(crate) fn word_at(limbs: &[u64], position: usize) -> u64 {
    let at = |index| u128::from(limbs.get(index).copied().unwrap_or(0u64));
    let index = position >> 6;
    ((at(index + 1) << 64 | at(index)) >> (position & 63)) as u64
}

/// The `width` bits of `limbs` from the public `position` up, for a width below 64.
#[inline]
pub(crate) fn bits_at(limbs: &[u64], position: usize, width: u32) -> u64 {
    word_at(limbs, position) & ((1 << width) - 1)
}
