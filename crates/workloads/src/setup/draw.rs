//! Seeded random numbers, and keys of a chosen pattern.

use ctopt_leaky::{sliding_window_worst_case, square_multiply_worst_case};
use num_bigint::BigUint;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha20Rng;

use crate::convert::big;

/// What the bits of a key look like below its top one, which is always set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum KeyPattern {
    Uniform,
    /// The costliest for square-and-multiply.
    WorstForBits,
    /// The costliest for sliding windows.
    WorstForWindows,
    Light,
    Heavy,
    Weight(usize),
}

/// A reproducible stream of random numbers.
#[derive(Clone, Debug)]
pub(crate) struct Draw(ChaCha20Rng);

impl Draw {
    /// Streams that differ in any argument are independent.
    pub(crate) fn new(seed: u64, purpose: [u8; 8], variant: usize) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8..16].copy_from_slice(&purpose);
        key[16..24].copy_from_slice(&(variant as u64).to_le_bytes());
        Self(ChaCha20Rng::from_seed(key))
    }

    /// An independent stream, which depends on how far this one has come.
    pub(crate) fn fork(&mut self) -> Self {
        Self(ChaCha20Rng::from_rng(&mut self.0))
    }

    /// Uniform below `2^bits`.
    pub(crate) fn bits(&mut self, bits: usize) -> BigUint {
        let mut bytes = vec![0; bits.div_ceil(8)];
        self.0.fill_bytes(&mut bytes);
        BigUint::from_bytes_le(&bytes) >> (8 * bytes.len() - bits)
    }

    /// From 1 to `limit - 1`, within `2^-64` of uniform.
    pub(crate) fn nonzero_below(&mut self, limit: &BigUint) -> BigUint {
        self.bits(limit.bits() as usize + 64) % (limit - 1u8) + 1u8
    }

    /// Below `limit`, which is small enough to make the bias negligible.
    pub(crate) fn index(&mut self, limit: usize) -> usize {
        (self.0.next_u64() % limit as u64) as usize
    }

    /// A key of exactly `bits` bits.
    pub(crate) fn key(&mut self, bits: usize, pattern: KeyPattern) -> BigUint {
        let top = BigUint::from(1u8) << (bits - 1);
        let weight = match pattern {
            KeyPattern::Uniform => return top | self.bits(bits - 1),
            KeyPattern::WorstForBits => return big(&square_multiply_worst_case(bits)),
            KeyPattern::WorstForWindows => return big(&sliding_window_worst_case(bits)),
            KeyPattern::Light => bits / 16,
            KeyPattern::Heavy => bits - bits / 16,
            KeyPattern::Weight(weight) => weight,
        };
        let mut key = top;
        let mut places: Vec<u64> = (0..bits as u64 - 1).collect();
        for _ in 1..weight.min(bits) {
            let pick = self.index(places.len());
            key.set_bit(places.swap_remove(pick), true);
        }
        key
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_have_their_length_and_weight() {
        let mut draw = Draw::new(1, *b"testtest", 0);
        for (pattern, weight) in [
            (KeyPattern::Light, 13),
            (KeyPattern::Heavy, 208),
            (KeyPattern::Weight(1), 1),
            (KeyPattern::Weight(100), 100),
            (KeyPattern::Weight(221), 221),
            (KeyPattern::WorstForBits, 221),
        ] {
            let key = draw.key(221, pattern);
            assert_eq!((key.bits(), key.count_ones()), (221, weight), "{pattern:?}");
        }
        assert!((0..50).all(|_| draw.key(221, KeyPattern::Uniform).bits() == 221));
    }
}
