//! Operands that stress carries.

use ctopt_ctcore::Nat;
use num_bigint::BigUint;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Every limb count to 70, and some long ones on and off the kernels' block sizes.
pub fn limb_counts() -> impl Iterator<Item = usize> {
    (1..=70).chain([96, 97, 127, 128, 131, 255, 256])
}

pub fn nat(x: &BigUint, bits: usize) -> Nat {
    Nat::from_limbs(x.to_u64_digits(), bits)
}

pub fn big(limbs: &[u64]) -> BigUint {
    let bytes: Vec<u8> = limbs.iter().flat_map(|x| x.to_le_bytes()).collect();
    BigUint::from_bytes_le(&bytes)
}

pub struct Cases(ChaCha8Rng);

impl Cases {
    pub fn new(seed: usize) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed as u64))
    }

    pub fn random(&mut self, limbs: usize) -> BigUint {
        big(&(0..limbs).map(|_| self.0.next_u64()).collect::<Vec<_>>())
    }

    /// Mostly limbs at which a carry starts or stops.
    pub fn spiky(&mut self, limbs: usize) -> BigUint {
        let mut limb = || {
            let pool = [0, 1, !0, !0, !0, !1, 1 << 63, self.0.next_u64()];
            pool[self.0.next_u32() as usize % pool.len()]
        };
        big(&(0..limbs).map(|_| limb()).collect::<Vec<_>>())
    }

    /// Odd moduli of `limbs` limbs, with the lengths to announce.
    pub fn moduli(&mut self, limbs: usize) -> Vec<(BigUint, usize)> {
        let (one, bits) = (BigUint::from(1u8), 64 * limbs);
        let power = |k: usize| &one << k;
        let moduli = [
            (power(bits) - 1u8, bits),
            (power(bits - 1), bits),
            (self.random(limbs) | power(bits - 1), bits),
            (self.spiky(limbs), bits),
            // Around the lengths at which a product can no longer reach R.
            (power(bits - 1) - 1u8, bits - 1),
            (power(bits - 2) - 1u8, bits - 2),
            // A top limb of 1.
            (self.random(limbs - 1) | power(bits - 64), bits - 63),
            // Far shorter than announced.
            (self.random(limbs / 2), bits),
        ];
        moduli.map(|(m, bits)| (m | &one, bits)).into()
    }

    /// Numbers below `modulus`.
    pub fn values(&mut self, modulus: &BigUint, limbs: usize) -> Vec<BigUint> {
        let values = [
            BigUint::ZERO,
            BigUint::from(1u8),
            modulus - 1u8,
            big(&vec![!0; limbs - 1]),
            self.random(limbs),
            self.spiky(limbs),
            self.spiky(limbs),
        ];
        values.map(|x| x % modulus).into()
    }
}
