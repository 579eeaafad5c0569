//! The data rows of a table, one at a time.

use std::collections::HashSet;
use std::io::Read;
use std::ops::Range;

use super::head::Layout;
use super::name::is_summary_label;
use super::records::{Delimiter, Records, comment, unquote};
use crate::error::{Result, refusal};
use crate::quantity::is_numeric;
use crate::text::{counted, quoted};

/// Counts rows of one kind for a note, and keeps the line of the first.
#[derive(Default)]
pub(crate) struct Tally {
    count: u64,
    first: u64,
}

impl Tally {
    pub(crate) fn add(&mut self, line: u64) {
        if self.count == 0 {
            self.first = line;
        }
        self.count += 1;
    }

    /// The line of the first row counted, if any was.
    pub(crate) fn first(&self) -> Option<u64> {
        (self.count > 0).then_some(self.first)
    }

    /// Adds the note "`what`: N rows, from line L", if any row was counted.
    pub(crate) fn report(&self, what: &str, notes: &mut Vec<String>) {
        if let Some(first) = self.first() {
            let rows = counted(self.count, "row");
            notes.push(format!("{what}: {rows}, from line {first}"));
        }
    }
}

/// A cursor over the data rows. Whatever it passes over, other than blank rows, ends in a note.
pub(crate) struct Rows<'a, R> {
    layout: &'a Layout,
    records: Records<R>,
    cells: Vec<Range<usize>>,
    ordinary_labels: HashSet<String>,
    comments: Tally,
    headers: Tally,
    joined: Tally,
    short: Tally,
    unnumbered: Tally,
    started: bool,
}

impl<'a, R: Read> Rows<'a, R> {
    /// Starts at the top of the file whose layout is given.
    pub(crate) fn new(layout: &'a Layout, source: R) -> Self {
        Self {
            layout,
            records: Records::new(source),
            cells: Vec::new(),
            ordinary_labels: layout.ordinary_labels(),
            comments: Tally::default(),
            headers: Tally::default(),
            joined: Tally::default(),
            short: Tally::default(),
            unnumbered: Tally::default(),
            started: false,
        }
    }

    pub(crate) fn line(&self) -> u64 {
        self.records.line()
    }

    /// A cell of the current row, unquoted; empty beyond the row's end.
    #[inline]
    pub(crate) fn cell(&self, column: usize) -> &str {
        let cell = self.cells.get(column);
        cell.map_or("", |cell| unquote(&self.records.text()[cell.clone()]))
    }

    /// Moves to the next row of data, and says whether there is one.
    pub(crate) fn advance(&mut self) -> Result<bool> {
        while self.records.advance()? {
            let line = self.line();
            if line > self.layout.preamble_end && self.is_data().map_err(|error| error.at(line))? {
                self.started = true;
                self.records.found_data();
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_data(&mut self) -> Result<bool> {
        let (line, text) = (self.line(), self.records.text());
        let starts_with_digit = text.as_bytes()[0].is_ascii_digit();
        if !starts_with_digit && let Some(comment) = comment(text) {
            // Only a comment with a number in it can be a row put aside.
            let in_table = self.started || self.layout.preamble_end > 0;
            if in_table && comment.bytes().any(|byte| byte.is_ascii_digit()) {
                self.comments.add(line);
            }
            return Ok(false);
        }
        self.layout.delimiter.split(text, &mut self.cells)?;
        if !starts_with_digit {
            let mut cells = (0..self.cells.len()).map(|column| self.cell(column));
            let Some(first) = cells.find(|cell| !cell.is_empty()) else {
                // CSV writers put `""` for a lone empty cell just so that it isn't a blank row.
                return Ok(self.cells.len() == 1);
            };
            if self.repeats_header() {
                self.headers.add(line);
                return Ok(false);
            }
            // Whatever its language, a word in the place of a row number heads a summary.
            let unnumbered = self.layout.numbered && !is_numeric(self.cell(0));
            if (unnumbered && !self.cell(0).is_empty())
                || (is_summary_label(first) && !self.ordinary_labels.contains(first))
            {
                return Err(refusal!(
                    NotTimings,
                    "the row {} looks like a summary, not a timing; if it is one, remove it or start \
                     it with `#`",
                    quoted(first)
                ));
            }
            if unnumbered {
                self.unnumbered.add(line);
            }
        }
        if self.cells.len() != self.layout.names.len() {
            self.check_width()?;
        }
        if self.records.spans_lines() {
            self.joined.add(line);
        }
        Ok(true)
    }

    fn repeats_header(&self) -> bool {
        self.layout.header.as_ref().is_some_and(|header| {
            (header.iter().enumerate()).all(|(column, name)| self.cell(column) == name)
        })
    }

    /// With a cell too many or too few, the wrong one may stand in the column of timings.
    fn check_width(&mut self) -> Result<()> {
        let (count, width) = (self.cells.len(), self.layout.names.len());
        let extra = (width..count).any(|column| !self.cell(column).is_empty());
        if extra || (count < width && self.layout.delimiter == Delimiter::Spaces) {
            return Err(refusal!(
                Malformed,
                "the row has {}, but the table has {}; put quotes around any cell that holds the \
                 delimiter, such as a number with a comma",
                counted(count as u64, "cell"),
                counted(width as u64, "column")
            ));
        }
        if count < width && !self.layout.names[count].is_empty() {
            self.short.add(self.line());
        }
        Ok(())
    }

    /// The notes on the layout and on the rows read.
    pub(crate) fn notes(&self) -> Vec<String> {
        let mut notes = self.layout.notes.clone();
        (self.comments).report("passed over comments among the data", &mut notes);
        (self.headers).report("passed over repeats of the header", &mut notes);
        (self.joined).report("a quoted cell spans several lines", &mut notes);
        (self.unnumbered).report("no row number, like a summary, but kept", &mut notes);
        (self.short).report("fewer cells than the header has, but kept", &mut notes);
        notes
    }
}
