//! One layer of the dynamic program's choices, at two bits an entry.

/// For each end `j`, the index of the boundary before it.
///
/// The indices never fall as `j` rises, so entry number `e` with index `i` is stored by setting
/// bit `e + i`. A plain array would take 2.5 GB for ten million values and 64 buckets.
pub(super) struct Splits {
    first: usize,
    entries: usize,
    bits: Vec<u64>,
}

impl Splits {
    /// Room for the ends from `first` to `distinct − 1`.
    pub(super) fn new(first: usize, distinct: usize) -> Self {
        Self {
            first,
            entries: 0,
            bits: vec![0; (2 * distinct).div_ceil(64)],
        }
    }

    /// Records the index for the next end. It must not be below the one before.
    pub(super) fn push(&mut self, index: usize) {
        let bit = self.entries + index;
        self.bits[bit / 64] |= 1 << (bit % 64);
        self.entries += 1;
    }

    /// The index that was recorded for `end`.
    pub(super) fn get(&self, end: usize) -> usize {
        let entry = end - self.first;
        let mut to_skip = entry;
        let mut place = 0;
        while self.bits[place].count_ones() as usize <= to_skip {
            to_skip -= self.bits[place].count_ones() as usize;
            place += 1;
        }
        let word = (0..to_skip).fold(self.bits[place], |word, _| word & (word - 1));
        place * 64 + word.trailing_zeros() as usize - entry
    }
}
