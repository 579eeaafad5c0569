//! Comparison and selection. Announced lengths play no part in a comparison.

use crate::{Choice, Nat, limbs, word};

impl Nat {
    /// Whether the value is zero.
    pub fn is_zero(&self) -> Choice {
        limbs::is_zero(&self.limbs)
    }

    /// Whether the value is odd.
    pub fn is_odd(&self) -> Choice {
        self.bit(0)
    }

    /// Whether `self == other`.
    pub fn ct_eq(&self, other: &Self) -> Choice {
        word::is_zero(self.pairs(other).fold(0, |any, (x, y)| any | (x ^ y)))
    }

    /// Whether `self < other`.
    pub fn ct_lt(&self, other: &Self) -> Choice {
        let subtract = |borrow, (x, y): (u64, u64)| x.borrowing_sub(y, borrow).1;
        Choice::from_bit(self.pairs(other).fold(false, subtract).into())
    }

    /// Whether `self <= other`.
    pub fn ct_le(&self, other: &Self) -> Choice {
        !other.ct_lt(self)
    }

    /// Whether `self > other`.
    pub fn ct_gt(&self, other: &Self) -> Choice {
        other.ct_lt(self)
    }

    /// Whether `self >= other`.
    pub fn ct_ge(&self, other: &Self) -> Choice {
        !self.ct_lt(other)
    }

    /// `if choice { yes } else { no }`, as long as the longer of them.
    pub fn select(choice: Choice, yes: &Self, no: &Self) -> Self {
        let chosen = yes.pairs(no).map(|(x, y)| word::select(choice, x, y));
        Self::from_limbs(chosen.collect(), yes.bits.max(no.bits))
    }

    /// The limbs of both numbers side by side, the shorter padded with zeros.
    fn pairs(&self, other: &Self) -> impl ExactSizeIterator<Item = (u64, u64)> {
        let (a, b) = (self.limbs(), other.limbs());
        (0..a.len().max(b.len())).map(move |index| (limbs::at(a, index), limbs::at(b, index)))
    }
}
