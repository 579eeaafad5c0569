//! A pool of keys, for workloads where a key takes far longer to make than to use.

use std::collections::HashMap;

use super::draw::{Draw, KeyPattern};

/// Keys of one length, each made when it is first picked. They follow from the seed alone.
pub(crate) struct Pool<K> {
    seed: u64,
    size: usize,
    keys: HashMap<(KeyPattern, usize), K>,
}

impl<K> Pool<K> {
    pub(crate) fn new(seed: u64, key_bits: usize) -> Self {
        Self {
            seed,
            // Doubling the length makes a key about twelve times as slow to find.
            size: match key_bits {
                ..=2560 => 64,
                2561..=4608 => 16,
                _ => 4,
            },
            keys: HashMap::new(),
        }
    }

    /// The key of this pattern that `pick` chooses.
    pub(crate) fn key(
        &mut self,
        pick: &mut Draw,
        pattern: KeyPattern,
        make: impl FnOnce(&mut Draw) -> K,
    ) -> &K {
        let index = pick.index(self.size);
        let mut draw = Draw::new(self.seed, *b"pool    ", index);
        self.keys
            .entry((pattern, index))
            .or_insert_with(|| make(&mut draw))
    }
}
