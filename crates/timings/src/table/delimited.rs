//! Tells a delimited table's rows of data from its other rows.

use std::collections::HashSet;

use super::layout::Layout;
use super::row::{Delimiter, Row, Splitter};
use crate::error::{Result, refusal};
use crate::lines::Lines;
use crate::name::is_summary_label;
use crate::quantity::is_numeric;
use crate::text::{Tally, counted, quoted};

/// Reads rows. Whatever it passes over, other than blank rows, ends in a note.
pub(super) struct Delimited<'a> {
    layout: &'a Layout,
    splitter: Splitter,
    /// The words that start several of the first rows. `sum` then names an operation, not a total.
    ordinary_labels: HashSet<&'a str>,
    headers: Tally,
    joined: Tally,
    short: Tally,
    unnumbered: Tally,
}

impl<'a> Delimited<'a> {
    pub(super) fn new(layout: &'a Layout) -> Self {
        let mut seen = HashSet::new();
        let firsts = layout.rows.iter().filter_map(|row| row.filled().next());
        let again =
            firsts.filter(|&cell| !seen.insert(cell) && !cell.to_lowercase().contains("total"));
        let [headers, joined, short, unnumbered] = Default::default();
        Self {
            layout,
            splitter: Splitter::new(layout.delimiter),
            ordinary_labels: again.collect(),
            headers,
            joined,
            short,
            unnumbered,
        }
    }

    /// Reads the row that starts on the current line, and says whether it is data.
    pub(super) fn read(&mut self, lines: &mut Lines, row: &mut Row) -> Result<bool> {
        self.splitter.split(lines, row)?;
        if row.line <= self.layout.preamble_end {
            return Ok(false);
        }
        self.layout.keyed.iter().for_each(|key| key.strip(row));
        if !row.cell(0).starts_with(|c: char| c.is_ascii_digit()) {
            let Some(first) = row.filled().next() else {
                // CSV writers put `""` for a lone empty cell just so that it isn't a blank row.
                return Ok(row.len() == 1);
            };
            let is_header = |header: &Row| {
                (0..header.len()).all(|column| row.cell(column) == header.cell(column))
            };
            if self.layout.header.as_ref().is_some_and(is_header) {
                self.headers.add(row.line);
                return Ok(false);
            }
            // Whatever its language, a word in the place of a row number heads a summary.
            let unnumbered = self.layout.numbered && !is_numeric(row.cell(0));
            if (unnumbered && !row.cell(0).is_empty())
                || (is_summary_label(first) && !self.ordinary_labels.contains(first))
            {
                return Err(refusal!(
                    NotTimings,
                    "the row {} looks like a summary, not a timing; if it is one, remove it or \
                     start it with `# `",
                    quoted(first)
                ));
            }
            if unnumbered {
                self.unnumbered.add(row.line);
            }
        }
        if row.len() != self.layout.names.len() {
            self.check_width(row)?;
        }
        if lines.number() > row.line {
            self.joined.add(row.line);
        }
        Ok(true)
    }

    /// With a cell too many or too few, the wrong one may stand in the column of timings.
    fn check_width(&mut self, row: &Row) -> Result<()> {
        let (count, width) = (row.len(), self.layout.names.len());
        if row.width() > width || (count < width && self.layout.delimiter == Delimiter::Spaces) {
            return Err(refusal!(
                Malformed,
                "the row has {}, but the table has {}; put quotes around any cell that holds the \
                 delimiter, such as a number with a comma",
                counted(count as u64, "cell"),
                counted(width as u64, "column")
            ));
        }
        if count < width && !self.layout.names[count].is_empty() {
            self.short.add(row.line);
        }
        Ok(())
    }

    /// The notes on the layout and on the rows read.
    pub(super) fn notes(&self) -> Vec<String> {
        let notes = [
            self.headers.note("passed over repeats of the header"),
            self.joined.note("a quoted cell spans several lines"),
            self.unnumbered
                .note("no row number, like a summary, but kept"),
            self.short.note("fewer cells than the header has, but kept"),
        ];
        self.layout
            .notes
            .iter()
            .cloned()
            .chain(notes.into_iter().flatten())
            .collect()
    }
}
