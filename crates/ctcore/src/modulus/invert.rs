//! Modular inversion.

use crate::{Choice, Modulus, Nat, gcd};

impl Modulus {
    /// `1/x`, and whether it exists, which is when `x` is coprime to the modulus. If it doesn't,
    /// the number returned is zero.
    pub fn invert(&self, x: &Nat) -> (Nat, Choice) {
        let x = self.reduce(x);
        let (inverse, exists) = if self.is_odd() {
            gcd::invert(&x, self.value())
        } else {
            self.invert_modulo_even(&x)
        };
        (Nat::select(exists, &inverse, &Nat::zero(0)), exists)
    }

    /// Only an odd `x` has an inverse, so the two can change roles. With `y = 1/m` modulo `x`, the
    /// number `1 + m*(x - y)` is a multiple of `x`, and the quotient is the inverse.
    fn invert_modulo_even(&self, x: &Nat) -> (Nat, Choice) {
        let (y, coprime) = gcd::invert(self.value(), x);
        let multiple = self.value().mul(&x.wrapping_sub(&y)).add(&Nat::one());
        // The quotient is `m + 1` when `x` is 1, and otherwise below `m`.
        let quotient = divide_exactly(&multiple.resized(self.bits()), x);
        (self.reduce(&quotient), coprime & x.is_odd())
    }
}

/// `multiple / odd` modulo two to their announced length, which must be the same. It works from
/// the lowest limb up, so unlike long division it doesn't need the true length of `odd`.
fn divide_exactly(multiple: &Nat, odd: &Nat) -> Nat {
    let inverse = gcd::invert_word(odd.limbs()[0]);
    let mut limbs = multiple.padded(multiple.bits());
    for index in 0..limbs.len() {
        let rest = &mut limbs[index..];
        let digit = rest[0].wrapping_mul(inverse);
        crate::limbs::sub_multiple(rest, &odd.limbs()[..rest.len()], digit);
        // That cleared the limb, which now stores the quotient's.
        rest[0] = digit;
    }
    Nat::from_wiped(limbs, multiple.bits())
}
