//! Square roots modulo an odd prime `p`, where `p - 1 = odd_part * 2^twos`.
//!
//! Each method gives a root if there is one, and rubbish if not; squaring it tells which.

use crate::{Choice, Error, Modulus, Montgomery, Nat, Residue, Scratch};

impl Modulus {
    /// A square root of `x` modulo an odd prime, and whether `x` has one. If it hasn't, the number
    /// returned is zero. The other root is the negation.
    ///
    /// Nothing of `x` leaks. Of the prime `p`, the number of trailing zeros of `p - 1` leaks. If
    /// there are three or more, so does its least non-residue, which the first call searches for.
    ///
    /// # Errors
    ///
    /// If the modulus is even or 1, or shows itself composite. This is no primality test: modulo
    /// other composites a root that is returned is right, but one that exists may be missed.
    pub fn sqrt(&self, x: &Nat) -> Result<(Nat, Choice), Error> {
        let context = self.montgomery().ok_or(Error::NotOddPrime)?;
        let twos = (1..self.bits()).find(|&index| self.value().bit(index).reveal());
        let mut field = Field {
            context,
            scratch: context.scratch(),
            twos: twos.ok_or(Error::NotOddPrime)?,
        };

        let x = context.to_residue(x);
        let root = match field.twos {
            1 => field.lagrange(&x),
            2 => field.atkin(&x),
            _ => {
                let unit = self.root_of_unity.get_or_init(|| field.root_of_unity());
                field.tonelli_shanks(&x, unit.clone().ok_or(Error::NotOddPrime)?)
            }
        };
        let exists = field.mul(&root, &root).ct_eq(&x);
        let root = Nat::select(exists, &context.to_nat(&root), &Nat::zero(0));
        Ok((root, exists))
    }
}

struct Field<'a> {
    context: &'a Montgomery,
    scratch: Scratch,
    twos: usize,
}

impl Field<'_> {
    /// For `p = 3` modulo 4: `x^((p + 1) / 4)`.
    fn lagrange(&mut self, x: &Residue) -> Residue {
        self.mul(&self.half_odd_power(x), x)
    }

    /// For `p = 5` modulo 8, where 2 is a non-residue: with `b = (2x)^((p - 5) / 8)`, the number
    /// `i = 2x b^2` squares to -1, and so `x b (i - 1)` squares to `x`.
    fn atkin(&mut self, x: &Residue) -> Residue {
        let mut twice = x.clone();
        self.context.add_assign(&mut twice, x);
        let b = self.half_odd_power(&twice);
        let (b_squared, x_b) = (self.mul(&b, &b), self.mul(x, &b));
        let mut i = self.mul(&twice, &b_squared);
        self.context.sub_assign(&mut i, &self.context.one());
        self.mul(&x_b, &i)
    }

    /// For any `p`, in about `twos^2 / 2` squarings. Every step is taken, and kept by a mask.
    fn tonelli_shanks(&mut self, x: &Residue, mut unit: Residue) -> Residue {
        let one = self.context.one();
        let power = self.half_odd_power(x);
        let mut root = self.mul(&power, x);
        let mut excess = self.mul(&power, &root);
        // Invariants: `root^2 = x * excess`; `unit` has order `2^order`; if `x` is a square, the
        // order of `excess` divides `2^(order - 1)`.
        for order in (2..=self.twos).rev() {
            let mut sign = excess.clone();
            (2..order).for_each(|_| self.square(&mut sign));
            let unsettled = !sign.ct_eq(&one);
            root.assign_if(&self.mul(&root, &unit), unsettled);
            self.square(&mut unit);
            excess.assign_if(&self.mul(&excess, &unit), unsettled);
        }
        root
    }

    /// An element of order `2^twos`: the least non-residue to the power `odd_part`. Each candidate
    /// is also a Miller-Rabin test, so the search ends for a composite too, with `None`.
    fn root_of_unity(&mut self) -> Option<Residue> {
        let context = self.context;
        let odd_part = context.modulus().shr(self.twos);
        let (one, mut minus_one) = (context.one(), context.zero());
        context.sub_assign(&mut minus_one, &one);
        let mut candidate = one.clone();
        loop {
            context.add_assign(&mut candidate, &one);
            let unit = context.pow(&candidate, &odd_part);
            let (mut power, mut passes) = (unit.clone(), unit.ct_eq(&one));
            for _ in 1..self.twos {
                passes |= power.ct_eq(&minus_one);
                self.square(&mut power);
            }
            if power.ct_eq(&minus_one).reveal() {
                return Some(unit);
            }
            if !passes.reveal() {
                return None;
            }
        }
    }

    /// `x^((odd_part - 1) / 2)`.
    fn half_odd_power(&self, x: &Residue) -> Residue {
        let exponent = self.context.modulus().shr(self.twos + 1);
        self.context.pow(x, &exponent)
    }

    fn mul(&mut self, a: &Residue, b: &Residue) -> Residue {
        let mut product = a.clone();
        self.context.mul_assign(&mut product, b, &mut self.scratch);
        product
    }

    fn square(&mut self, x: &mut Residue) {
        self.context.square_assign(x, &mut self.scratch);
    }
}
