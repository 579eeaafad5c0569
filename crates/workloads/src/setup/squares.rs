//! A group that has no small subgroup, and whose members are quick to recognise.

use num_bigint::BigUint;

use super::draw::Draw;
use super::jacobi::jacobi;
use super::modulus::{FACTOR_BITS, LONGEST_PRIME, SharedModulus};
use super::primes;

/// The least length of a prime factor of the group's order, unless the whole order is shorter.
const ORDER_FACTOR_BITS: usize = 256;

/// The squares modulo a prime `p`, where `(p - 1) / 2` is a product of large primes, as in Lim and
/// Lee's construction. Such a prime takes about as long to find as any other, where a safe prime
/// takes minutes. A random square all but surely generates the group.
///
/// A modulus above [`LONGEST_PRIME`] is a product of such primes, and the group is still cyclic.
pub(crate) struct Squares {
    primes: Vec<BigUint>,
}

impl Squares {
    pub(crate) fn new(draw: &mut Draw, bits: usize) -> Self {
        let (mut primes, mut product) = (Vec::new(), BigUint::from(1u8));
        while bits > LONGEST_PRIME && bits - product.bits() as usize > 2 * FACTOR_BITS {
            let prime = prime_near(&primes::candidate(draw, FACTOR_BITS, 1), draw);
            product *= &prime;
            primes.push(prime);
        }
        // The aim is the middle of the range, which no search leaves.
        let aim = BigUint::from(3u8) << (bits - 2) | draw.bits(bits - 3);
        primes.push(prime_near(&(aim / product), draw));
        Self { primes }
    }

    pub(crate) fn modulus(&self) -> SharedModulus {
        let totient: BigUint = self.primes.iter().map(|prime| prime - 1u8).product();
        SharedModulus {
            value: self.primes.iter().product(),
            inverter: totient - 1u8,
        }
    }

    pub(crate) fn contains(&self, number: &BigUint) -> bool {
        self.primes.iter().all(|prime| jacobi(number, prime) == 1)
    }
}

/// A prime close to `aim` that is one more than twice a product of large primes.
fn prime_near(aim: &BigUint, draw: &mut Draw) -> BigUint {
    let mut cofactor = BigUint::from(2u8);
    while (aim.bits() - cofactor.bits()) as usize > 2 * ORDER_FACTOR_BITS {
        cofactor *= primes::random(draw, ORDER_FACTOR_BITS);
    }
    let start = (aim / &cofactor) | BigUint::from(1u8);
    primes::next_with_multiple(&start, &cofactor) * cofactor + 1u8
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::setup::Oracle;

    #[test]
    fn the_members_are_the_squares_and_their_order_has_no_small_factor() {
        let draw = &mut Draw::new(1, *b"testtest", 0);
        for bits in [128, 515, 1030, LONGEST_PRIME + 1] {
            let group = Squares::new(draw, bits);
            let SharedModulus { value, inverter } = group.modulus();
            assert_eq!(value.bits(), bits as u64);
            let order = (inverter + 1u8) >> group.primes.len();
            assert!((2..2000u32).all(|small| (&order % small).bits() > 0));
            let number = draw.nonzero_below(&value);
            let square = number.pow(2) % &value;
            assert_eq!(Oracle::new(&value).power(&square, &order), 1u8.into());
            assert!(group.contains(&square));
            for outsider in [&value - square, BigUint::ZERO, &value - 1u8] {
                assert!(!group.contains(&outsider), "{bits}");
            }
        }
    }
}
