//! The strategies, on numbers modulo a context's modulus.

use crate::{Montgomery, Nat};

/// `base^exponent` modulo the context's modulus, by [`always_multiply`](super::always_multiply).
pub fn pow_always_multiply(context: &Montgomery, base: &Nat, exponent: &Nat) -> Nat {
    context.to_nat(&context.pow_always_multiply(&context.to_residue(base), exponent))
}

/// `base^exponent` modulo the context's modulus, by [`fixed_window`](super::fixed_window).
pub fn pow_window(context: &Montgomery, base: &Nat, exponent: &Nat) -> Nat {
    context.to_nat(&context.pow(&context.to_residue(base), exponent))
}
