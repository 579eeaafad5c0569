//! Tells the comments among a table's rows from rows and values that start as comments do.

use super::columns::Table;
use super::row::{Delimiter, unquote};
use crate::error::{Result, refusal};
use crate::lines::{comment, is_marked_value, starts_with_spreadsheet_value};
use crate::quantity::{is_numeric, unreadable};
use crate::text::{Tally, quoted, trim};

/// Follows the comments of a table whose timings are in `column`.
pub(super) struct Comments<'a> {
    table: &'a Table,
    column: usize,
    /// Whether the first column holds words, as a path that starts with `//` is.
    starts_with_words: bool,
    is_below_row: bool,
    /// The last line that was surely a comment.
    last_sure: Option<u64>,
    /// A lone `#`. It is a cell too narrow for its number, unless it frames a comment.
    lone: Option<u64>,
    passed: Tally,
}

impl<'a> Comments<'a> {
    pub(super) fn new(table: &'a Table, column: usize) -> Self {
        Self {
            table,
            column,
            starts_with_words: !table.head.is_numeric(0),
            is_below_row: false,
            last_sure: None,
            lone: None,
            passed: Tally::default(),
        }
    }

    /// Whether a line other than a comment has gone by.
    pub(super) fn is_below_row(&self) -> bool {
        self.is_below_row
    }

    /// The text of the next line, if it is a comment. One that may be data is refused.
    pub(super) fn read<'t>(&mut self, text: &'t str, line: u64) -> Result<Option<&'t str>> {
        let (text, layout) = (trim(text), self.table.head.layout());
        let width = self.table.titles.len();
        let is_spaced = layout.is_some_and(|layout| layout.delimiter == Delimiter::Spaces);
        // Where spaces divide the cells, a row has all of them, and `#### a` may be one.
        let fills_row = || text.split_whitespace().count() == width;
        if self.is_below_row && is_spaced && starts_with_spreadsheet_value(text) && fills_row() {
            return Err(unreadable(text).at(line));
        }
        let Some(rest) = comment(text) else {
            self.is_below_row = true;
            return self.check_lone().map(|()| None);
        };
        let is_in_body = layout.is_none_or(|layout| line > layout.preamble_end);
        let is_late = is_in_body && self.is_below_row;
        let starts_as_row = is_late || (is_in_body && rest.starts_with(char::is_numeric));
        if starts_as_row && self.may_be_row(text, rest) {
            let error = refusal!(
                Malformed,
                "{} may be a row as well as a comment; put its first cell in quotes, or if it is \
                 a comment, start it with `# `",
                quoted(text)
            );
            return Err(error.at(line));
        }
        let may_be_value = is_late && layout.is_some() && (!is_spaced || fills_row());
        if may_be_value && text == "#" {
            if self.last_sure != Some(line - 1) {
                self.lone.get_or_insert(line);
            }
        } else if may_be_value && is_marked_value(text) && !self.repeats_header(rest) {
            return Err(unreadable(text).at(line));
        } else {
            self.lone.take_if(|lone| *lone + 1 == line);
            self.last_sure = Some(line);
        }
        if self.is_below_row {
            self.passed.add(line);
        }
        Ok(Some(rest))
    }

    /// The note on the comments that stood among the rows.
    pub(super) fn finish(self) -> Result<Option<String>> {
        self.check_lone()?;
        Ok(self.passed.note("passed over comments among the data"))
    }

    fn check_lone(&self) -> Result<()> {
        self.lone
            .map_or(Ok(()), |line| Err(unreadable("#").at(line)))
    }

    fn repeats_header(&self, rest: &str) -> bool {
        let first = rest.split([',', ';', '\t', '|', ' ']).next();
        first == Some(self.table.titles[0].as_str())
    }

    /// Whether the mark may be part of a row's first cell, as in `#10,55` or `//sign,55`. `rest`
    /// is what follows the mark.
    fn may_be_row(&self, text: &str, rest: &str) -> bool {
        let (table, width) = (self.table, self.table.titles.len());
        if rest.starts_with(' ') || (text.starts_with('/') && !self.starts_with_words) {
            return false;
        }
        let cells = match table.head.layout().map(|layout| layout.delimiter) {
            None => return rest.contains(&format!("{}=", table.titles[self.column])),
            Some(Delimiter::None) => return false,
            Some(Delimiter::Byte(byte)) => Vec::from_iter(rest.split(char::from(byte))),
            Some(Delimiter::Spaces) => Vec::from_iter(rest.split_whitespace()),
        };
        // Quoted cells may hold the delimiter, and so move the timing to the right.
        let extra = cells.len().checked_sub(width);
        let extra = extra.filter(|&extra| extra == 0 || rest.contains('"'));
        extra.is_some_and(|extra| {
            let places = &cells[self.column..=self.column + extra];
            places.iter().any(|cell| is_numeric(unquote(cell)))
        })
    }
}
