//! Limb storage that clears itself.

use std::ops::{Deref, DerefMut};

/// Limbs of a fixed count, zeroed on drop. They never grow, so no reallocation leaves a copy.
pub(crate) struct Wiped(Vec<u64>);

impl Wiped {
    #[allow(clippy::slow_vector_initialization)]
    pub(crate) fn zeros(count: usize) -> Self {
        // `vec![0; n]` calls `calloc`, which in glibc bypasses the per-thread cache.
        let mut limbs = Vec::with_capacity(count);
        limbs.resize(count, 0);
        Self(limbs)
    }

    /// The first `count` limbs of `limbs`, padded with zeros.
    pub(crate) fn resized(limbs: &[u64], count: usize) -> Self {
        let mut copy = Vec::with_capacity(count);
        copy.extend_from_slice(&limbs[..count.min(limbs.len())]);
        copy.resize(count, 0);
        Self(copy)
    }

    /// Keeps the first `count` limbs. The others stay in the allocation until it is wiped.
    pub(crate) fn truncate(&mut self, count: usize) {
        self.0.truncate(count);
    }
}

impl Clone for Wiped {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        if self.len() == source.len() {
            self.copy_from_slice(source);
        } else {
            *self = source.clone();
        }
    }
}

impl From<Vec<u64>> for Wiped {
    fn from(limbs: Vec<u64>) -> Self {
        Self(limbs)
    }
}

impl Deref for Wiped {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        &self.0
    }
}

impl DerefMut for Wiped {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u64] {
        &mut self.0
    }
}

impl Drop for Wiped {
    fn drop(&mut self) {
        // Old limbs may lie past the length.
        self.0.clear();
        self.0.resize(self.0.capacity(), 0);
        zeroize::optimization_barrier(self.0.as_slice());
    }
}
