//! Operations on residues. None allocates.

use super::{Montgomery, Residue, Scratch};
use crate::kernel::{Finish, Operands, chain};

impl Montgomery {
    /// `out = a * b`.
    #[inline]
    pub fn mul(&self, out: &mut Residue, a: &Residue, b: &Residue, scratch: &mut Scratch) {
        self.product(out, Some(a), Some(b), scratch);
    }

    /// `acc *= b`.
    #[inline]
    pub fn mul_assign(&self, acc: &mut Residue, b: &Residue, scratch: &mut Scratch) {
        self.product(acc, None, Some(b), scratch);
    }

    /// `out = a * a`.
    #[inline]
    pub fn square(&self, out: &mut Residue, a: &Residue, scratch: &mut Scratch) {
        self.product(out, Some(a), None, scratch);
    }

    /// `acc *= acc`.
    #[inline]
    pub fn square_assign(&self, acc: &mut Residue, scratch: &mut Scratch) {
        self.product(acc, None, None, scratch);
    }

    /// `out = a + b`.
    #[inline]
    pub fn add(&self, out: &mut Residue, a: &Residue, b: &Residue) {
        chain::add_mod(
            &mut out.limbs,
            Some(&a.limbs),
            &b.limbs,
            self.modulus.limbs(),
        );
    }

    /// `acc += b`.
    #[inline]
    pub fn add_assign(&self, acc: &mut Residue, b: &Residue) {
        chain::add_mod(&mut acc.limbs, None, &b.limbs, self.modulus.limbs());
    }

    /// `out = a - b`.
    #[inline]
    pub fn sub(&self, out: &mut Residue, a: &Residue, b: &Residue) {
        chain::sub_mod(
            &mut out.limbs,
            Some(&a.limbs),
            &b.limbs,
            self.modulus.limbs(),
        );
    }

    /// `acc -= b`.
    #[inline]
    pub fn sub_assign(&self, acc: &mut Residue, b: &Residue) {
        chain::sub_mod(&mut acc.limbs, None, &b.limbs, self.modulus.limbs());
    }

    /// `x /= R`, fully reduced even if `x` was only below R.
    pub(super) fn divide_by_r(&self, x: &mut Residue, scratch: &mut Scratch) {
        let mut unit = self.zero();
        unit.limbs[0] = 1;
        self.mul_assign(x, &unit, scratch);
    }

    /// `acc *= b`, or `acc *= acc`.
    #[inline]
    pub(super) fn limb_product(
        &self,
        acc: &mut [u64],
        b: Option<&[u64]>,
        finish: Finish,
        wide: &mut [u64],
    ) {
        self.kernel
            .montgomery(acc, &self.operands(None, b, finish), wide);
    }

    #[inline]
    fn product(
        &self,
        out: &mut Residue,
        a: Option<&Residue>,
        b: Option<&Residue>,
        scratch: &mut Scratch,
    ) {
        let job = self.operands(
            a.map(Residue::limbs),
            b.map(Residue::limbs),
            Finish::BelowModulus,
        );
        self.kernel
            .montgomery(&mut out.limbs, &job, &mut scratch.wide);
    }

    #[inline]
    fn operands<'a>(
        &'a self,
        a: Option<&'a [u64]>,
        b: Option<&'a [u64]>,
        finish: Finish,
    ) -> Operands<'a> {
        Operands {
            a,
            b,
            modulus: self.modulus.limbs(),
            inverse: *self.inverse,
            finish,
        }
    }
}
