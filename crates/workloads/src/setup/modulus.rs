//! The modulus that all backends share at one size and seed.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use num_bigint::BigUint;

use super::draw::Draw;
use super::primes;

/// The longest modulus that is a prime. A search grows with the fourth power of the length: it
/// takes seconds here, and would take many minutes at 16384 bits.
pub(super) const LONGEST_PRIME: usize = 5120;

/// The length of the factors of a longer modulus.
pub(super) const FACTOR_BITS: usize = 1024;

/// A random modulus of no special form, under which a random number is all but surely invertible.
///
/// It is a prime, or above [`LONGEST_PRIME`] a product of large primes. Arithmetic costs the same
/// either way.
#[derive(Clone, Debug)]
pub(crate) struct SharedModulus {
    pub value: BigUint,
    /// The exponent that inverts: Euler's totient less one, so `p - 2` for a prime.
    pub inverter: BigUint,
}

impl SharedModulus {
    pub(crate) fn new(bits: usize, seed: u64) -> Self {
        static FOUND: Mutex<BTreeMap<(usize, u64), SharedModulus>> = Mutex::new(BTreeMap::new());
        let mut found = FOUND.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = found.entry((bits, seed));
        let mut draw = Draw::new(seed, *b"modulus ", bits);
        entry
            .or_insert_with(|| Self::search(&mut draw, bits))
            .clone()
    }

    fn search(draw: &mut Draw, bits: usize) -> Self {
        let (mut value, mut totient) = (BigUint::from(1u8), BigUint::from(1u8));
        while bits > LONGEST_PRIME && bits - value.bits() as usize > 2 * FACTOR_BITS {
            let factor = primes::random(draw, FACTOR_BITS);
            totient *= &factor - 1u8;
            value *= factor;
        }
        loop {
            // The last factor is aimed so that the product is uniform over its length.
            let start = (primes::candidate(draw, bits, 1) / &value) | BigUint::from(1u8);
            let last = primes::next(&start, 2);
            let product = &value * &last;
            if product.bits() == bits as u64 {
                return Self {
                    value: product,
                    inverter: totient * (last - 1u8) - 1u8,
                };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::setup::Oracle;

    #[test]
    fn the_inverter_inverts_under_a_prime_and_a_product() {
        for bits in [521, LONGEST_PRIME + 1] {
            let SharedModulus { value, inverter } = SharedModulus::new(bits, 1);
            assert_eq!((value.bits(), inverter.bits()), (bits as u64, bits as u64));
            assert_eq!(inverter == &value - 2u8, bits <= LONGEST_PRIME);
            let inverse = Oracle::new(&value).power(&77u8.into(), &inverter);
            assert_eq!(inverse * 77u8 % value, 1u8.into());
        }
    }
}
