//! The one form that every layout gives its data: a table's row, a log's line, a JSON object.

use std::ops::Range;

use crate::text::trim;

/// The fields of one operation. Their names are in the [`Head`](crate::layouts::Head).
#[derive(Clone, Default)]
pub(crate) struct Record {
    /// The line on which the record starts.
    pub line: u64,
    pub text: String,
    /// Where each column's cell is in `text`.
    pub places: Vec<Range<usize>>,
    /// The columns to which a log gave more than one value.
    pub repeated: Vec<usize>,
}

impl Record {
    /// A cell, unquoted. It is empty beyond the record's end.
    #[inline]
    pub(crate) fn cell(&self, column: usize) -> &str {
        let place = self.places.get(column);
        place.map_or("", |place| unquote(&self.text[place.clone()]))
    }

    pub(crate) fn has(&self, column: usize) -> bool {
        !self.cell(column).is_empty()
    }

    /// Whether the record has the field at all, if only with an empty value.
    pub(crate) fn mentions(&self, column: usize) -> bool {
        self.places.get(column).is_some_and(|place| place.end > 0)
    }

    pub(crate) fn len(&self) -> usize {
        self.places.len()
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|column| self.cell(column))
    }

    pub(crate) fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    /// The count of cells, without the empty ones at the end.
    pub(crate) fn width(&self) -> usize {
        let last = (0..self.len()).rfind(|&column| self.has(column));
        last.map_or(0, |last| last + 1)
    }
}

/// A cell without the spaces and quotes around it.
#[inline]
pub(crate) fn unquote(cell: &str) -> &str {
    let cell = trim(cell);
    match cell.as_bytes() {
        [b'"', .., b'"'] | [b'\'', .., b'\''] => trim(&cell[1..cell.len() - 1]),
        // Exporters write `="..."` to keep a spreadsheet from reformatting a value.
        [b'=', b'"', .., b'"'] => trim(&cell[2..cell.len() - 1]),
        _ => cell,
    }
}

/// The median of some numbers, leaning to the larger. That of none is zero.
pub(crate) fn usual<T: Copy + Default + PartialOrd>(numbers: impl IntoIterator<Item = T>) -> T {
    let mut numbers = Vec::from_iter(numbers);
    numbers.resize(numbers.len().max(1), T::default());
    ctopt_bucketing::quantile(&mut numbers, 0.5001)
}

/// Whether the cells are three or more whole numbers, each one above the last.
pub(crate) fn counts_up<'a>(cells: impl IntoIterator<Item = &'a str>) -> bool {
    let numbers: Option<Vec<u64>> = cells.into_iter().map(|cell| cell.parse().ok()).collect();
    let steps_by_one = |before: &u64, after: &u64| after.checked_sub(*before) == Some(1);
    numbers.is_some_and(|numbers| numbers.len() >= 3 && numbers.is_sorted_by(steps_by_one))
}

/// Whether values rise throughout, as eight different timings do once in 40,000 times. A clock's
/// readings may be logged a little out of order, so of many values only some are compared.
pub(crate) fn rises<T: PartialOrd>(values: &[T]) -> bool {
    let mut spaced = Vec::from_iter(values.iter().step_by((values.len() / 24).max(1)));
    spaced.dedup();
    values.len() >= 12 && spaced.len() >= 8 && spaced.is_sorted()
}
