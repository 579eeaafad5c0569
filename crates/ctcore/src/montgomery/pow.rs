//! The constant-time strategies, run on residues.

use super::{Montgomery, Multiplier, Power, Residue};
use crate::Nat;
use crate::exp::{self, Table};
use crate::kernel::ScannedRows;

impl Table<Multiplier<'_>> for ScannedRows {
    fn store(&mut self, monoid: &Multiplier<'_>, index: usize, x: &Power) {
        monoid.pack(self.row(index), x);
    }

    fn load(&mut self, monoid: &Multiplier<'_>, index: usize, out: &mut Power) {
        monoid.unpack(out, self.row(index));
    }

    fn select(&mut self, monoid: &mut Multiplier<'_>, index: u64, out: &mut Power) {
        monoid.unpack(out, self.select(index));
    }
}

impl Montgomery {
    /// `base^exponent` by [`exp::fixed_window`]: the fastest constant-time strategy.
    pub fn pow(&self, base: &Residue, exponent: &Nat) -> Residue {
        let mut monoid = Multiplier::new(self);
        let width = self.window_width(exponent.bits());
        let mut table = ScannedRows::new(self.kernel, 1 << width, monoid.packed_len());
        let base = monoid.enter(base);
        let power = exp::fixed_window_in(&mut monoid, &mut table, width, &base, exponent);
        monoid.leave(power)
    }

    /// `base^exponent` by [`exp::always_multiply`].
    pub fn pow_always_multiply(&self, base: &Residue, exponent: &Nat) -> Residue {
        let mut monoid = Multiplier::new(self);
        let base = monoid.enter(base);
        let power = exp::always_multiply(&mut monoid, &base, exponent);
        monoid.leave(power)
    }

    /// The window that [`Montgomery::pow`] uses for an exponent of this announced length.
    #[doc(hidden)]
    pub fn window_width(&self, exponent_bits: usize) -> u32 {
        // At 32 limbs a multiplication takes about 2400 cycles, and scanning an entry 6.
        exp::cheapest_width(exponent_bits, 12 * self.len())
    }
}
