//! The variable-time strategies, run on residues.

use ctopt_ctcore::{Montgomery, Multiplier, Nat, Power};

use crate::{sliding_window_vartime, square_multiply_vartime};

/// Runs `strategy` on `base`, converting on the way in and out.
pub(crate) fn pow_with<'a>(
    mut monoid: Multiplier<'a>,
    base: &Nat,
    strategy: impl FnOnce(&mut Multiplier<'a>, &Power) -> Power,
) -> Nat {
    let context = monoid.context();
    let base = monoid.enter(&context.to_residue(base));
    let power = strategy(&mut monoid, &base);
    context.to_nat(&monoid.leave(power))
}

/// `base^exponent` modulo the context's modulus, by [`square_multiply_vartime`]. Leaks the
/// exponent, and through any final subtractions something of the base and the modulus.
pub fn pow_square_multiply_vartime(context: &Montgomery, base: &Nat, exponent: &Nat) -> Nat {
    pow_with(Multiplier::new_vartime(context), base, |monoid, base| {
        square_multiply_vartime(monoid, base, exponent)
    })
}

/// `base^exponent` modulo the context's modulus, by [`sliding_window_vartime`]. Leaks the
/// exponent, and through any final subtractions something of the base and the modulus.
pub fn pow_window_vartime(context: &Montgomery, base: &Nat, exponent: &Nat) -> Nat {
    pow_with(Multiplier::new_vartime(context), base, |monoid, base| {
        sliding_window_vartime(monoid, base, exponent)
    })
}
