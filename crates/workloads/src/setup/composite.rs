//! A product of two secret primes, for Paillier and Pedersen.

use num_bigint::BigUint;

use super::draw::Draw;
use super::primes;

pub(crate) struct Composite {
    pub modulus: BigUint,
    pub totient: BigUint,
}

impl Composite {
    pub(crate) fn new(draw: &mut Draw, bits: usize) -> Self {
        let [p, q] = [bits / 2, bits.div_ceil(2)].map(|bits| primes::factor(draw, bits));
        Self {
            modulus: &p * &q,
            totient: (p - 1u8) * (q - 1u8),
        }
    }
}
