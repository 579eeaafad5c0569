//! The constant-time strategies, run on residues.

use super::{Montgomery, Multiplier, Power, Residue};
use crate::Nat;
use crate::exp::{self, Table};
use crate::kernel::Aligned;

/// Packed powers in one block of memory, which the kernel scans.
struct Rows {
    table: Aligned,
    /// The row last selected.
    row: Aligned,
}

impl Table<Multiplier<'_>> for Rows {
    fn store(&mut self, monoid: &Multiplier<'_>, index: usize, x: &Power) {
        monoid.pack(&mut self.table[index * self.row.len()..], x);
    }

    fn load(&mut self, monoid: &Multiplier<'_>, index: usize, out: &mut Power) {
        monoid.unpack(out, &self.table[index * self.row.len()..]);
    }

    fn select(&mut self, monoid: &mut Multiplier<'_>, index: u64, out: &mut Power) {
        monoid
            .context()
            .kernel
            .select(&mut self.row, &self.table, index);
        monoid.unpack(out, &self.row);
    }
}

impl Montgomery {
    /// `base^exponent` by [`exp::fixed_window`]: the fastest constant-time strategy.
    pub fn pow(&self, base: &Residue, exponent: &Nat) -> Residue {
        let mut monoid = Multiplier::new(self);
        let width = self.window_width(exponent.bits());
        let row = Aligned::zeros(monoid.packed_len().next_multiple_of(4));
        let mut table = Rows {
            table: Aligned::zeros(row.len() << width),
            row,
        };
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
