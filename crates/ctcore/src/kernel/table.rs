//! Rows of words in one block of memory, which a kernel scans.

use super::{Aligned, Kernel};

/// A table that can be read at a secret index. It is wiped on drop.
pub(crate) struct ScannedRows {
    kernel: Kernel,
    rows: Aligned,
    /// The row last selected.
    selected: Aligned,
}

impl ScannedRows {
    /// `count` rows of at least `words` zeros.
    pub(crate) fn new(kernel: Kernel, count: usize, words: usize) -> Self {
        let selected = Aligned::zeros(words.next_multiple_of(kernel.scan_words()));
        let rows = Aligned::zeros(count * selected.len());
        Self {
            kernel,
            rows,
            selected,
        }
    }

    /// The row at a public index.
    pub(crate) fn row(&mut self, index: usize) -> &mut [u64] {
        let words = self.selected.len();
        &mut self.rows[index * words..][..words]
    }

    /// A copy of the row at a secret index.
    pub(crate) fn select(&mut self, index: u64) -> &[u64] {
        self.kernel.select(&mut self.selected, &self.rows, index);
        &self.selected
    }
}
