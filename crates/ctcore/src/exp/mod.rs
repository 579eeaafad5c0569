//! Constant-time exponentiation strategies, each written once over [`Monoid`].
//!
//! The operations done depend on the exponent's announced length, and never on its value.

mod modular;
mod window;

pub use modular::{pow_always_multiply, pow_window};
pub(crate) use window::cheapest_width;
pub use window::fixed_window;
#[doc(hidden)]
pub use window::{Table, fixed_window_in};

use crate::kernel::chain;
use crate::{Choice, Nat};

/// An associative operation with an identity. For curve points, read "add" for "multiply" and
/// "double" for "square".
///
/// A strategy is constant-time only if these methods are. They must be right for all operands,
/// including the identity and two equal ones. `&mut self` lets them keep scratch space.
pub trait Monoid {
    /// What is multiplied. Strategies copy with `clone_from` inside their loops, so implement
    /// that without allocating.
    type Element: Clone;

    /// The identity.
    fn identity(&mut self) -> Self::Element;

    /// `acc *= b`.
    fn mul_assign(&mut self, acc: &mut Self::Element, b: &Self::Element);

    /// `acc *= acc`.
    fn square_assign(&mut self, acc: &mut Self::Element);

    /// `acc = b` if `choice`.
    fn assign_if(&mut self, acc: &mut Self::Element, b: &Self::Element, choice: Choice);

    /// An empty table for [`fixed_window`], with room for `entries`.
    #[doc(hidden)]
    fn table(&self, entries: usize) -> impl Table<Self> + use<Self>
    where
        Self: Sized,
    {
        window::Scanned(Vec::<Self::Element>::with_capacity(entries))
    }
}

/// `base^exponent`, with a squaring and a multiplication for every announced bit. The bit decides
/// whether the product is kept.
pub fn always_multiply<M: Monoid>(monoid: &mut M, base: &M::Element, exponent: &Nat) -> M::Element {
    let mut acc = monoid.identity();
    let mut product = acc.clone();
    for position in (0..exponent.bits()).rev() {
        monoid.square_assign(&mut acc);
        product.clone_from(&acc);
        monoid.mul_assign(&mut product, base);
        monoid.assign_if(
            &mut acc,
            &product,
            Choice::from_bit(digit(exponent, position, 1)),
        );
    }
    acc
}

/// The `width` bits of `exponent` from the public `position` up, for a width below 64.
#[doc(hidden)]
#[inline]
pub fn digit(exponent: &Nat, position: usize, width: u32) -> u64 {
    chain::bits_at(exponent.limbs(), position, width)
}
