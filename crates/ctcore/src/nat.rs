//! Natural numbers with an announced length.

use std::fmt;

use crate::wipe::Wiped;

/// A natural number whose value is secret and whose announced length is public.
///
/// The value is below `2^bits()`, and may have any number of leading zeros. It is wiped on drop,
/// and `Debug` shows only the announced length.
#[derive(Clone)]
pub struct Nat {
    /// Exactly `bits.div_ceil(64)` limbs, least significant first, zero above `bits`.
    limbs: Wiped,
    bits: usize,
}

impl Nat {
    /// The number with these limbs, least significant first, modulo `2^bits`.
    pub fn from_limbs(limbs: Vec<u64>, bits: usize) -> Self {
        Self::from_wiped(limbs.into(), bits)
    }

    pub(crate) fn from_wiped(mut limbs: Wiped, bits: usize) -> Self {
        let count = bits.div_ceil(64);
        if limbs.len() != count {
            limbs = Wiped::resized(&limbs, count);
        }
        if let Some(top) = limbs.last_mut() {
            *top &= u64::MAX >> (64 * count - bits);
        }
        Self { limbs, bits }
    }

    /// Zero, announced as `bits` long.
    pub fn zero(bits: usize) -> Self {
        Self::from_wiped(Wiped::zeros(bits.div_ceil(64)), bits)
    }

    /// The `bits().div_ceil(64)` limbs, least significant first.
    #[inline]
    pub fn limbs(&self) -> &[u64] {
        &self.limbs
    }

    /// The announced length.
    #[inline]
    pub fn bits(&self) -> usize {
        self.bits
    }
}

impl fmt::Debug for Nat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Nat")
            .field("bits", &self.bits)
            .finish_non_exhaustive()
    }
}
