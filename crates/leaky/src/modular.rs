//! The variable-time strategies, run on residues.

use ctopt_ctcore::exp::Monoid;
use ctopt_ctcore::{Choice, Montgomery, Nat, Residue, Scratch};

use crate::{sliding_window_vartime, square_multiply_vartime};

/// Montgomery multiplication that branches on whether to do its final subtraction.
struct Branching<'a> {
    context: &'a Montgomery,
    scratch: Scratch,
}

impl<'a> Branching<'a> {
    fn new(context: &'a Montgomery) -> Self {
        let scratch = context.scratch();
        Self { context, scratch }
    }
}

impl Monoid for Branching<'_> {
    type Element = Residue;

    fn identity(&mut self) -> Residue {
        self.context.one()
    }

    fn mul_assign(&mut self, acc: &mut Residue, b: &Residue) {
        self.context.mul_assign_vartime(acc, b, &mut self.scratch);
    }

    fn square_assign(&mut self, acc: &mut Residue) {
        self.context.square_assign_vartime(acc, &mut self.scratch);
    }

    fn assign_if(&mut self, acc: &mut Residue, b: &Residue, choice: Choice) {
        acc.assign_if(b, choice);
    }
}

/// `base^exponent` modulo the context's modulus, by [`square_multiply_vartime`]. Leaks the
/// exponent, and something of the base and the modulus.
pub fn pow_square_multiply_vartime(context: &Montgomery, base: &Nat, exponent: &Nat) -> Nat {
    let base = context.to_residue(base);
    context.to_nat(&square_multiply_vartime(
        &mut Branching::new(context),
        &base,
        exponent,
    ))
}

/// `base^exponent` modulo the context's modulus, by [`sliding_window_vartime`]. Leaks the
/// exponent, and something of the base and the modulus.
pub fn pow_window_vartime(context: &Montgomery, base: &Nat, exponent: &Nat) -> Nat {
    let base = context.to_residue(base);
    context.to_nat(&sliding_window_vartime(
        &mut Branching::new(context),
        &base,
        exponent,
    ))
}
