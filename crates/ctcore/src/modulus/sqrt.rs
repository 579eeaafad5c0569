//! Square roots modulo an odd prime, by Tonelli and Shanks with a fixed sequence of steps.

use crate::{Choice, Error, Modulus, Nat};

impl Modulus {
    /// A square root of `x` modulo an odd prime, and whether `x` has one. If it hasn't, the number
    /// returned is zero. The other root is the negation.
    ///
    /// Nothing of `x` leaks. Of the prime `p`, the number of trailing zeros of `p - 1` leaks; so
    /// does its least non-residue, if there are three or more.
    ///
    /// # Errors
    ///
    /// If the modulus is even or 1, or shows itself composite. This is no primality test: modulo
    /// other composites a root that is returned is right, but one that exists may be missed.
    pub fn sqrt(&self, x: &Nat) -> Result<(Nat, Choice), Error> {
        if !self.is_odd() {
            return Err(Error::NotOddPrime);
        }
        // `p - 1 = odd_part * 2^twos`.
        let twos = (1..self.bits()).find(|&index| self.value().bit(index).reveal());
        let twos = twos.ok_or(Error::NotOddPrime)?;
        let odd_part = self.value().shr(twos);

        let x = self.reduce(x);
        let power = self.exp(&x, &odd_part.shr(1));
        let mut root = self.mul(&power, &x);
        if twos > 1 {
            // Invariants: `root^2 = x * excess`; `unit` has order `2^order`; if `x` is a square,
            // the order of `excess` divides `2^(order - 1)`.
            let mut excess = self.mul(&power, &root);
            let mut unit = self.root_of_unity(&odd_part, twos)?;
            for order in (2..=twos).rev() {
                let sign = (2..order).fold(excess.clone(), |value, _| self.square(&value));
                let settled = sign.ct_eq(&Nat::one());
                root = Nat::select(settled, &root, &self.mul(&root, &unit));
                unit = self.square(&unit);
                excess = Nat::select(settled, &excess, &self.mul(&excess, &unit));
            }
        }
        let exists = self.square(&root).ct_eq(&x);
        Ok((Nat::select(exists, &root, &Nat::zero(0)), exists))
    }

    /// An element of order `2^twos`: the least non-residue to the power `odd_part`.
    fn root_of_unity(&self, odd_part: &Nat, twos: usize) -> Result<Nat, Error> {
        let raise = |candidate| self.exp(&Nat::from_u64(candidate), odd_part);
        if twos == 2 {
            // Two is a non-residue of every prime that is 5 modulo 8.
            return Ok(raise(2));
        }
        // Each candidate is also a Miller-Rabin test, so the search ends for a composite too.
        let minus_one = self.neg(&Nat::one());
        let mut candidate = 2;
        loop {
            let unit = raise(candidate);
            let mut passes = unit.ct_eq(&Nat::one());
            let mut power = unit.clone();
            for _ in 1..twos {
                passes |= power.ct_eq(&minus_one);
                power = self.square(&power);
            }
            if power.ct_eq(&minus_one).reveal() {
                return Ok(unit);
            }
            if !passes.reveal() {
                return Err(Error::NotOddPrime);
            }
            candidate += 1;
        }
    }
}
