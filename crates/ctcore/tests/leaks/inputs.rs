//! Secret inputs. Under memcheck their bits are marked undefined; natively they are plain numbers.

use std::hint::black_box;

use ctopt_ctcore::Nat;
use ctopt_measure::valgrind::taint;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A source of secrets. Two sources give numbers of the same shapes.
#[derive(Clone)]
pub enum Secrets {
    Random(Box<ChaCha8Rng>),
    /// Every limb is this one.
    Constant(u64),
}

impl Secrets {
    pub fn seeded(seed: u64) -> Self {
        Self::Random(Box::new(ChaCha8Rng::seed_from_u64(seed)))
    }

    pub fn word(&mut self) -> u64 {
        taint::secret(match self {
            Self::Random(rng) => rng.next_u64(),
            Self::Constant(word) => *word,
        })
    }

    /// A generator whose seed, and so whose output, is secret.
    pub fn rng(&mut self) -> ChaCha8Rng {
        ChaCha8Rng::from_seed([self.word() as u8; 32])
    }

    pub fn nat(&mut self, bits: usize) -> Nat {
        Nat::from_limbs((0..bits.div_ceil(64)).map(|_| self.word()).collect(), bits)
    }

    /// A modulus of two bits or more, in which only the leading bit and the parity are public.
    /// Memcheck tracks single bits, so forcing one also defines it.
    pub fn modulus(&mut self, bits: usize, odd: bool) -> Nat {
        let mut limbs = self.nat(bits).limbs().to_vec();
        limbs[0] = limbs[0] & !1 | u64::from(odd);
        limbs[(bits - 1) / 64] |= 1 << ((bits - 1) % 64);
        Nat::from_limbs(limbs, bits)
    }
}

/// `value` as a secret, but for its leading bit and its lowest `public_bits`.
pub fn partly_secret(value: u64, public_bits: u32) -> Nat {
    let public = 1 << value.ilog2() | ((1 << public_bits) - 1);
    // Without the barrier LLVM merges the two with XOR, through which no bit stays defined.
    let hidden = black_box(value & public) | taint::secret(value) & !public;
    Nat::from_limbs(vec![hidden], value.ilog2() as usize + 1)
}
