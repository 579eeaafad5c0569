//! Lines as rows, and rows as cells.
//!
//! A general CSV parser won't do here: it lets an unclosed quote swallow the rows after it, and it
//! needs the delimiter before it can find where a row ends.

use std::io::Read;
use std::ops::Range;

use crate::error::{Result, refusal};
use crate::limits;
use crate::lines::Lines;
use crate::text::trim;

/// The rows and comments of a stream, without its blank lines.
pub(crate) struct Records<R> {
    lines: Lines<R>,
    /// The current row, if a quoted cell carried it over several lines.
    joined: Option<String>,
    line: u64,
}

impl<R: Read> Records<R> {
    pub(crate) fn new(source: R) -> Self {
        Self {
            lines: Lines::new(source),
            joined: None,
            line: 0,
        }
    }

    pub(crate) fn text(&self) -> &str {
        self.joined.as_deref().unwrap_or_else(|| self.lines.line())
    }

    /// The line on which the record starts.
    pub(crate) fn line(&self) -> u64 {
        self.line
    }

    pub(crate) fn spans_lines(&self) -> bool {
        self.joined.is_some()
    }

    pub(crate) fn found_data(&mut self) {
        self.lines.found_data();
    }

    /// Moves to the next record, and says whether there is one.
    pub(crate) fn advance(&mut self) -> Result<bool> {
        self.joined = None;
        while self.lines.advance()? {
            let text = self.lines.line();
            if trim(text).is_empty() || is_fence(text) {
                continue;
            }
            self.line = self.lines.number();
            if ends_in_quotes(text, false) && comment(text).is_none() {
                self.joined = Some(self.join()?);
            }
            return Ok(true);
        }
        Ok(false)
    }

    fn join(&mut self) -> Result<String> {
        let mut row = self.lines.line().to_owned();
        while self.lines.advance()? && row.len() + self.lines.line().len() < limits::LINE_BYTES {
            row.push('\n');
            row.push_str(self.lines.line());
            if !ends_in_quotes(self.lines.line(), true) {
                return Ok(row);
            }
        }
        Err(refusal!(
            Malformed,
            "a quote opens here and is not closed; close it or remove it"
        )
        .at(self.line))
    }
}

/// Whether a line is the fence that Markdown puts around a pasted file.
#[inline]
pub(crate) fn is_fence(line: &str) -> bool {
    let language = line.strip_prefix("```");
    language.is_some_and(|language| trim(language).chars().all(char::is_alphabetic))
}

/// Whether a line ends inside a quoted cell, under any delimiter.
fn ends_in_quotes(line: &str, mut inside: bool) -> bool {
    let bytes = line.as_bytes();
    let mut closed_at = None;
    for quote in memchr::memchr_iter(b'"', bytes) {
        if inside {
            (inside, closed_at) = (false, Some(quote));
        } else {
            // A quote opens at the start of a cell, or again where it is doubled.
            let before = bytes[..quote].iter().rposition(|&byte| byte != b' ');
            inside = before.is_none_or(|before| b",;\t|".contains(&bytes[before]))
                || before == closed_at;
        }
    }
    inside
}

/// The text of a comment line. A spreadsheet's error value also starts with `#`, but it stands
/// where a timing should be.
pub(crate) fn comment(line: &str) -> Option<&str> {
    const ERRORS: [&str; 8] = [
        "N/A", "DIV/0!", "VALUE!", "REF!", "NAME?", "NUM!", "NULL!", "NV",
    ];
    let line = trim(line);
    let Some(rest) = line.strip_prefix('#') else {
        return line.strip_prefix("//");
    };
    let cell = rest.split([',', ';', '\t']).next().unwrap_or(rest);
    let is_error = ERRORS.iter().any(|error| cell.eq_ignore_ascii_case(error))
        || (cell.ends_with('!') && cell[..cell.len() - 1].chars().all(char::is_uppercase));
    (!is_error).then_some(rest)
}

/// What divides a row into cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Delimiter {
    /// Nothing: the row is one cell.
    None,
    Byte(u8),
    /// Runs of spaces, except before a unit, as in `3 ms` or `time (ms)`.
    Spaces,
}

impl Delimiter {
    /// Replaces `cells` by the places of the row's cells, quotes included.
    pub(crate) fn split(self, row: &str, cells: &mut Vec<Range<usize>>) -> Result<()> {
        cells.clear();
        let delimiter = match self {
            Self::None => {
                cells.push(0..row.len());
                return Ok(());
            }
            Self::Byte(byte) => byte,
            Self::Spaces => b' ',
        };
        let bytes = row.as_bytes();
        let (mut start, mut index) = (0, 0);
        while let Some(&byte) = bytes.get(index) {
            if byte == delimiter {
                self.add(row, start..index, cells)?;
                start = index + 1;
            } else if byte == b'"'
                && bytes[start..index]
                    .iter()
                    .rfind(|&&byte| byte != b' ')
                    .is_none()
            {
                index = closing_quote(bytes, index);
            }
            index += 1;
        }
        self.add(row, start..row.len(), cells)
    }

    #[inline]
    fn add(self, row: &str, cell: Range<usize>, cells: &mut Vec<Range<usize>>) -> Result<()> {
        if self == Self::Spaces {
            if cell.is_empty() {
                return Ok(());
            }
            if let Some(last) = cells.last_mut()
                && super::name::bare_unit(&row[cell.clone()]).is_some()
                && super::name::takes_unit(&row[last.clone()], &row[cell.clone()])
            {
                last.end = cell.end;
                return Ok(());
            }
        }
        cells.push(cell);
        limits::check_columns(cells.len())
    }

    /// The row's cells, without their quotes.
    pub(crate) fn cells(self, row: &str) -> Result<Vec<&str>> {
        let mut cells = Vec::new();
        self.split(row, &mut cells)?;
        Ok(cells.into_iter().map(|cell| unquote(&row[cell])).collect())
    }
}

/// The place of the quote that closes the one at `open`, or the row's end.
fn closing_quote(row: &[u8], open: usize) -> usize {
    let mut index = open + 1;
    loop {
        match row[index..] {
            [b'"', b'"', ..] => index += 2,
            [b'"', ..] | [] => return index,
            _ => index += 1,
        }
    }
}

/// A cell without the spaces and quotes around it. Doubled quotes inside stay doubled.
#[inline]
pub(crate) fn unquote(cell: &str) -> &str {
    let cell = trim(cell);
    match cell.as_bytes() {
        [b'"', .., b'"'] | [b'\'', .., b'\''] => trim(&cell[1..cell.len() - 1]),
        // How exporters keep a spreadsheet from reformatting a value.
        [b'=', b'"', .., b'"'] => trim(&cell[2..cell.len() - 1]),
        _ => cell,
    }
}
