//! Divides a table's lines into cells.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use crate::error::{Result, refuse};
use crate::limits;
use crate::lines::Lines;
use crate::name::bare_unit;
use crate::quantity::is_numeric;
use crate::record::Record;

/// What divides a row into cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Delimiter {
    /// Nothing: the row is one cell.
    None,
    Byte(u8),
    /// Runs of spaces, except before a unit, as in `3 ms` or `time (ms)`.
    Spaces,
}

/// A CSV parser that is fed a line at a time. So a quote in a comment opens nothing, a space may
/// stand before a quote, and an unclosed quote is an error where it would swallow the later rows.
pub(super) struct CellParser {
    delimiter: Delimiter,
    /// Built when a row first needs it.
    parser: Option<Reader>,
}

impl CellParser {
    pub(super) fn new(delimiter: Delimiter) -> Self {
        let parser = None;
        Self { delimiter, parser }
    }

    /// Reads the row that starts on the current line.
    pub(super) fn split(&mut self, lines: &mut Lines, row: &mut Record) -> Result<()> {
        row.line = lines.number();
        row.places.clear();
        let line = lines.line().trim_matches(' ');
        line.clone_into(&mut row.text);
        match self.delimiter {
            Delimiter::None if line.strip_prefix('"').is_none_or(|rest| rest.contains('"')) => {
                row.places.push(0..line.len());
            }
            // Most rows have no quote, and cutting them at the delimiter is much quicker.
            Delimiter::Byte(delimiter) if memchr::memchr(b'"', line.as_bytes()).is_none() => {
                let mut start = 0;
                for cell in line.as_bytes().split(|&byte| byte == delimiter) {
                    row.places.push(start..start + cell.len());
                    start += cell.len() + 1;
                }
            }
            _ => self.parse(lines, row).map_err(|error| error.at(row.line))?,
        }
        if self.delimiter == Delimiter::Spaces {
            row.places.dedup_by(|cell, before| {
                let (number, unit) = (&row.text[before.clone()], &row.text[cell.clone()]);
                let is_bare = || number.ends_with(char::is_numeric) && is_numeric(number);
                let joins =
                    bare_unit(unit).is_some() && (unit.starts_with(['(', '[']) || is_bare());
                before.end = if joins { cell.end } else { before.end };
                joins
            });
        }
        limits::check_columns(row.len()).map_err(|error| error.at(row.line))
    }

    /// Writes the cells to the row's text, with a space between them.
    fn parse(&mut self, lines: &mut Lines, row: &mut Record) -> Result<()> {
        let byte = match self.delimiter {
            // No UTF-8 holds this byte.
            Delimiter::None => 0xFF,
            Delimiter::Byte(byte) => byte,
            Delimiter::Spaces => b' ',
        };
        let build = || ReaderBuilder::new().delimiter(byte).build();
        let parser = self.parser.get_or_insert_with(build);
        let (mut bytes, mut start, mut end) = (std::mem::take(&mut row.text).into_bytes(), 0, 0);
        loop {
            let line = lines.line().trim_end_matches(' ').as_bytes();
            bytes.resize(end + line.len() + 2, 0);
            for mut input in [line, b"\n"] {
                while !input.is_empty() {
                    while start == end && input[0] == b' ' {
                        input = &input[1..];
                    }
                    let (result, read, written) = parser.read_field(input, &mut bytes[end..]);
                    (input, end) = (&input[read..], end + written);
                    if let ReadFieldResult::Field { record_end } = result {
                        row.places.push(start..end);
                        if record_end {
                            bytes.truncate(end);
                            row.text = String::from_utf8(bytes).expect("it was cut at ASCII");
                            return Ok(());
                        }
                        bytes[end] = b' ';
                        (start, end) = (end + 1, end + 1);
                    }
                }
            }
            if end > limits::LINE_BYTES || !lines.advance()? {
                refuse!("a quote opens here and is not closed; close it or remove it");
            }
        }
    }
}
