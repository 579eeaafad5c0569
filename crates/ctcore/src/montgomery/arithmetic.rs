//! Operations on residues. None allocates.
//!
//! A Montgomery product `(a b + q m) / R` is below `a b / R + m`. The three kinds of product differ
//! only in when they then subtract `m`:
//!
//! | kind | operands and result | subtracts |
//! |---|---|---|
//! | plain | below `m` | by mask, if the product is at least `m` |
//! | loose | below `R` | by mask, if the product is at least `R`, which needs no comparison |
//! | vartime | below `m` | by a branch, if the product is at least `m` |

use super::residue::FOREIGN;
use super::{Montgomery, Residue, Scratch};
use crate::Choice;
use crate::kernel::chain;

impl Montgomery {
    /// `out = a * b`.
    #[inline]
    pub fn mul(&self, out: &mut Residue, a: &Residue, b: &Residue, scratch: &mut Scratch) {
        self.kernel.mul(&mut scratch.wide, &a.limbs, &b.limbs);
        self.finish(out, scratch);
    }

    /// `acc *= b`.
    #[inline]
    pub fn mul_assign(&self, acc: &mut Residue, b: &Residue, scratch: &mut Scratch) {
        self.kernel.mul(&mut scratch.wide, &acc.limbs, &b.limbs);
        self.finish(acc, scratch);
    }

    /// `out = a * a`.
    #[inline]
    pub fn square(&self, out: &mut Residue, a: &Residue, scratch: &mut Scratch) {
        self.kernel.square(&mut scratch.wide, &a.limbs);
        self.finish(out, scratch);
    }

    /// `acc *= acc`.
    #[inline]
    pub fn square_assign(&self, acc: &mut Residue, scratch: &mut Scratch) {
        self.kernel.square(&mut scratch.wide, &acc.limbs);
        self.finish(acc, scratch);
    }

    /// `out = a + b`.
    #[inline]
    pub fn add(&self, out: &mut Residue, a: &Residue, b: &Residue) {
        out.assign(a);
        self.add_assign(out, b);
    }

    /// `acc += b`.
    #[inline]
    pub fn add_assign(&self, acc: &mut Residue, b: &Residue) {
        assert!(
            acc.limbs.len() == self.len() && b.limbs.len() == self.len(),
            "{FOREIGN}"
        );
        let carry = chain::add_masked(&mut acc.limbs, &b.limbs, u64::MAX);
        chain::reduce_once(&mut acc.limbs, carry, self.modulus.limbs());
    }

    /// `out = a - b`.
    #[inline]
    pub fn sub(&self, out: &mut Residue, a: &Residue, b: &Residue) {
        out.assign(a);
        self.sub_assign(out, b);
    }

    /// `acc -= b`.
    #[inline]
    pub fn sub_assign(&self, acc: &mut Residue, b: &Residue) {
        assert!(
            acc.limbs.len() == self.len() && b.limbs.len() == self.len(),
            "{FOREIGN}"
        );
        let borrow = chain::sub_masked(&mut acc.limbs, &b.limbs, u64::MAX);
        chain::add_masked(
            &mut acc.limbs,
            self.modulus.limbs(),
            Choice::from_bit(borrow).mask(),
        );
    }

    /// `acc *= b`. Leaks whether the final subtraction was needed, and so something of both.
    #[doc(hidden)]
    #[inline]
    pub fn mul_assign_vartime(&self, acc: &mut Residue, b: &Residue, scratch: &mut Scratch) {
        self.kernel.mul(&mut scratch.wide, &acc.limbs, &b.limbs);
        self.finish_vartime(acc, scratch);
    }

    /// `acc *= acc`. Leaks whether the final subtraction was needed.
    #[doc(hidden)]
    #[inline]
    pub fn square_assign_vartime(&self, acc: &mut Residue, scratch: &mut Scratch) {
        self.kernel.square(&mut scratch.wide, &acc.limbs);
        self.finish_vartime(acc, scratch);
    }

    #[inline]
    pub(super) fn mul_assign_loosely(&self, acc: &mut Residue, b: &Residue, scratch: &mut Scratch) {
        self.kernel.mul(&mut scratch.wide, &acc.limbs, &b.limbs);
        self.finish_loosely(acc, scratch);
    }

    #[inline]
    pub(super) fn square_assign_loosely(&self, acc: &mut Residue, scratch: &mut Scratch) {
        self.kernel.square(&mut scratch.wide, &acc.limbs);
        self.finish_loosely(acc, scratch);
    }

    /// `x /= R`, fully reduced even if `x` was loose.
    pub(super) fn divide_by_r(&self, x: &mut Residue, scratch: &mut Scratch) {
        let (low, high) = scratch.wide.split_at_mut(self.len());
        low.copy_from_slice(&x.limbs);
        high.fill(0);
        self.finish(x, scratch);
    }

    fn reduce(&self, out: &mut Residue, scratch: &mut Scratch) -> u64 {
        let carry = self
            .kernel
            .reduce(&mut scratch.wide, self.modulus.limbs(), *self.inverse);
        out.limbs.copy_from_slice(&scratch.wide[self.len()..]);
        carry
    }

    fn finish(&self, out: &mut Residue, scratch: &mut Scratch) {
        let carry = self.reduce(out, scratch);
        chain::reduce_once(&mut out.limbs, carry, self.modulus.limbs());
    }

    fn finish_loosely(&self, out: &mut Residue, scratch: &mut Scratch) {
        let carry = Choice::from_bit(self.reduce(out, scratch));
        chain::sub_masked(&mut out.limbs, self.modulus.limbs(), carry.mask());
    }

    fn finish_vartime(&self, out: &mut Residue, scratch: &mut Scratch) {
        let modulus = self.modulus.limbs();
        if self.reduce(out, scratch) != 0 || out.limbs.iter().rev().ge(modulus.iter().rev()) {
            chain::sub_masked(&mut out.limbs, modulus, u64::MAX);
        }
    }
}
