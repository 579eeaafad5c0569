//! A product of two secret primes, for Paillier, Pedersen and the proofs about them.

use num_bigint::BigUint;

use super::draw::Draw;
use super::primes;

pub(crate) struct Composite {
    pub modulus: BigUint,
    pub totient: BigUint,
}

impl Composite {
    pub(crate) fn new(draw: &mut Draw, bits: usize) -> Self {
        Self::of(bits, |bits| primes::factor(draw, bits))
    }

    /// A Blum integer: both primes are 3 modulo 4.
    pub(crate) fn blum(draw: &mut Draw, bits: usize) -> Self {
        Self::of(bits, |bits| primes::blum_factor(draw, bits))
    }

    fn of(bits: usize, prime: impl FnMut(usize) -> BigUint) -> Self {
        let [p, q] = [bits / 2, bits.div_ceil(2)].map(prime);
        Self {
            modulus: &p * &q,
            totient: (p - 1u8) * (q - 1u8),
        }
    }
}
