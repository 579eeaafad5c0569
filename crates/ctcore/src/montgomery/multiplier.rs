//! Modular exponentiation: the constant-time strategies, run on residues.

use super::{Montgomery, Residue, Scratch};
use crate::exp::{self, Monoid, Table};
use crate::wipe::Wiped;
use crate::{Choice, Nat};

/// Constant-time multiplication of loose residues: below R, but perhaps not below the modulus.
/// Pass a result through [`Multiplier::tighten`] before any other use.
#[derive(Debug)]
pub struct Multiplier<'a> {
    context: &'a Montgomery,
    scratch: Scratch,
}

impl<'a> Multiplier<'a> {
    /// A multiplier with scratch space of its own.
    pub fn new(context: &'a Montgomery) -> Self {
        let scratch = context.scratch();
        Self { context, scratch }
    }

    /// Brings `x` below the modulus.
    pub fn tighten(&mut self, mut x: Residue) -> Residue {
        self.context
            .mul_assign(&mut x, &self.context.one, &mut self.scratch);
        x
    }
}

impl Monoid for Multiplier<'_> {
    type Element = Residue;

    fn identity(&mut self) -> Residue {
        self.context.one()
    }

    #[inline]
    fn mul_assign(&mut self, acc: &mut Residue, b: &Residue) {
        self.context.mul_assign_loosely(acc, b, &mut self.scratch);
    }

    #[inline]
    fn square_assign(&mut self, acc: &mut Residue) {
        self.context.square_assign_loosely(acc, &mut self.scratch);
    }

    #[inline]
    fn assign_if(&mut self, acc: &mut Residue, b: &Residue, choice: Choice) {
        acc.assign_if(b, choice);
    }
}

/// Residues in one block of memory, which the kernel scans.
struct Rows {
    limbs: Wiped,
    stride: usize,
}

impl Table<Multiplier<'_>> for Rows {
    fn store(&mut self, index: usize, x: &Residue) {
        self.limbs[index * self.stride..][..x.limbs.len()].copy_from_slice(&x.limbs);
    }

    fn load(&self, index: usize, out: &mut Residue) {
        let n = out.limbs.len();
        out.limbs
            .copy_from_slice(&self.limbs[index * self.stride..][..n]);
    }

    fn select(&self, monoid: &mut Multiplier<'_>, index: u64, out: &mut Residue) {
        let kernel = monoid.context.kernel;
        kernel.select(&mut out.limbs, &self.limbs, self.stride, index);
    }
}

impl Montgomery {
    /// `base^exponent` by [`exp::fixed_window`]: the fastest constant-time strategy.
    pub fn pow(&self, base: &Residue, exponent: &Nat) -> Residue {
        let width = self.window_width(exponent.bits());
        let stride = self.len();
        let mut table = Rows {
            limbs: Wiped::zeros(stride << width),
            stride,
        };
        let mut monoid = Multiplier::new(self);
        let power = exp::fixed_window_in(&mut monoid, &mut table, width, base, exponent);
        monoid.tighten(power)
    }

    /// `base^exponent` by [`exp::always_multiply`].
    pub fn pow_always_multiply(&self, base: &Residue, exponent: &Nat) -> Residue {
        let mut monoid = Multiplier::new(self);
        let power = exp::always_multiply(&mut monoid, base, exponent);
        monoid.tighten(power)
    }

    /// The window that [`Montgomery::pow`] uses for an exponent of this announced length.
    #[doc(hidden)]
    pub fn window_width(&self, exponent_bits: usize) -> u32 {
        exp::cheapest_width(exponent_bits, 8 * self.len())
    }
}
