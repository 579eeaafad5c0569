//! The group to blind in, for modular exponentiation.

use ctopt_ctcore::exp::Monoid;
use ctopt_ctcore::{Choice, Montgomery, Residue, Scratch};

/// Constant-time multiplication of fully reduced residues.
#[derive(Debug)]
pub struct Modular {
    context: Montgomery,
    scratch: Scratch,
}

impl Modular {
    /// Multiplication modulo the context's modulus.
    pub fn new(context: Montgomery) -> Self {
        let scratch = context.scratch();
        Self { context, scratch }
    }
}

impl Monoid for Modular {
    type Element = Residue;

    fn identity(&mut self) -> Residue {
        self.context.one()
    }

    fn mul_assign(&mut self, acc: &mut Residue, b: &Residue) {
        self.context.mul_assign(acc, b, &mut self.scratch);
    }

    fn square_assign(&mut self, acc: &mut Residue) {
        self.context.square_assign(acc, &mut self.scratch);
    }

    #[inline]
    fn assign_if(&mut self, acc: &mut Residue, b: &Residue, choice: Choice) {
        acc.assign_if(b, choice);
    }
}
