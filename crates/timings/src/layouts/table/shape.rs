//! Divides a table's first rows into titles, header and data.
//!
//! The risk is that a bad first row passes for a header or a title, and a sample is lost. So a row
//! in doubt goes to the data, where it is refused with its line.

use std::collections::HashSet;

use super::cells::{CellParser, Delimiter};
use crate::comments::{banner_lines, comment};
use crate::error::Result;
use crate::lines::Lines;
use crate::name::{Heading, Role, bare_unit, is_failure};
use crate::quantity::is_numeric;
use crate::record::{Record, counts_up, usual};
use crate::text::{counted, quoted, trim};

/// How many rows, and cells of each, are searched for a name for timings. That is slow to tell.
const SEARCHED: usize = 64;

/// How a delimiter divides a file.
pub(crate) struct Shape {
    pub delimiter: Delimiter,
    /// One name for each column; empty names where there is no header.
    pub names: Vec<String>,
    /// The last line before the data, other than blank lines and comments.
    pub preamble_end: u64,
    /// Whether the first of several columns numbers the rows.
    pub is_numbered: bool,
    /// The first rows of data. There is at least one.
    pub rows: Vec<Record>,
    pub notes: Vec<String>,
}

impl Shape {
    /// The shape of the `start` of a file, if a cell there is a number.
    pub(super) fn under(delimiter: Delimiter, start: &str) -> Result<Option<Self>> {
        let mut rows = Vec::new();
        let outcome = first_rows(delimiter, start, &mut rows);
        let banner = banner_lines(start);
        rows.retain(|row| row.line > banner);
        let numeric = numeric_columns(&rows);
        let Some(first) = rows.iter().position(|row| is_data(row, &numeric)) else {
            // After a number, a fault comes up again with the data.
            return outcome.map(|()| None);
        };
        let width = usual(rows[first..].iter().map(Record::width));
        let mut firsts = Vec::from_iter(rows.iter().map(|row| row.cell(0)));
        firsts.retain(|cell| is_numeric(cell));
        let is_numbered = width > 1 && firsts.len() * 2 > rows.len() - first && counts_up(firsts);
        let top = preamble_length(&rows, first, &numeric, width);
        let below = rows[top..rows.len() - 1].iter();
        let subheads = below.take_while(|row| is_subhead(row)).count();
        let mut titles = Vec::from_iter(rows.drain(..top + subheads));
        let mut preamble_end = titles.last().map_or(banner, |row| row.line);
        let subheads = titles.split_off(top);

        // A lone cell above several columns is a title, but R and pandas put no name above their
        // row numbers. Between commas, the cell that has none may be a decimal one.
        let is_index = is_numbered && delimiter != Delimiter::Byte(b',');
        // The names are moved only where a name for timings would otherwise stand over none.
        let is_misplaced =
            |(at, name): (usize, &str)| Heading::of(name).is_timed() && (at == 0 || !numeric[at]);
        let is_short = |row: &Record| {
            let mut names = row.cells().take(SEARCHED).enumerate();
            is_index && row.len() + 1 == width && names.any(is_misplaced)
        };
        let mut header = titles.pop_if(|row| row.width() > 1 || width == 1 || is_short(row));
        if let Some(row) = header.as_mut().filter(|row| is_short(row)) {
            row.places.insert(0, 0..0);
        }
        let mut notes = Vec::new();
        if let Some(first) = titles.first() {
            let (count, line) = (counted(titles.len() as u64, "line"), first.line);
            let text = quoted(&Vec::from_iter(first.filled()).join(" "));
            notes.push(format!(
                "passed over {count} above the table, from line {line}: {text}"
            ));
        }
        let is_odd = |row: &&Record| row.width() == 1 && !names_timings(row);
        if let Some(row) = header.as_ref().filter(is_odd) {
            let (line, name) = (row.line, quoted(row.cell(0)));
            notes.push(format!("line {line}, {name}, was taken for the header"));
            // Under what may well be a title, an empty cell is a blank row.
            if name.contains(' ') {
                preamble_end = rows[0].line - 1;
            }
        } else if header.is_none() {
            let commented = commented_header(delimiter, start, rows[0].line);
            header = commented.filter(|row| row.width() == width);
        }
        let mut names = match &header {
            Some(header) => header.cells().map(str::to_owned).collect(),
            None => vec![String::new(); usual(rows.iter().map(Record::len))],
        };
        for row in &subheads {
            let units = names.iter_mut().zip(row.cells());
            for (name, unit) in units.filter(|(_, cell)| bare_unit(cell).is_some()) {
                *name = trim(&format!("{name} {unit}")).to_owned();
            }
        }
        Ok(Some(Self {
            delimiter,
            names,
            preamble_end,
            is_numbered,
            rows,
            notes,
        }))
    }

    /// Whether a header names several columns, and as many as the rows have.
    pub(crate) fn fits_header(&self) -> bool {
        // The first line of a log may have as many words as the next one.
        let has = |marks: fn(char) -> bool| self.names.iter().any(|name| name.contains(marks));
        let is_timed = || self.names.iter().any(|name| Heading::of(name).is_timed());
        let is_prose = self.delimiter == Delimiter::Spaces
            && (has(|c| c == ':' || c == '=') || (has(char::is_numeric) && !is_timed()));
        let length = usual(self.rows.iter().map(Record::len));
        length > 1 && self.names.len() == length && !self.names.concat().is_empty() && !is_prose
    }

    /// Whether commas or semicolons divide the cells.
    pub(crate) fn has_commas(&self) -> bool {
        matches!(self.delimiter, Delimiter::Byte(b',' | b';'))
    }
}

/// Adds the rows that aren't empty.
fn first_rows(delimiter: Delimiter, start: &str, rows: &mut Vec<Record>) -> Result<()> {
    let (mut lines, mut parser) = (Lines::new(start.as_bytes()), CellParser::new(delimiter));
    while lines.advance()? {
        if comment(lines.line()).is_none() {
            let mut row = Record::default();
            parser.split(&mut lines, &mut row)?;
            rows.extend((row.width() > 0).then_some(row));
        }
    }
    Ok(())
}

/// The header that NumPy and gnuplot write: the last comment above a line, if its cells read as
/// names of columns and not as prose.
fn commented_header(delimiter: Delimiter, start: &str, line: u64) -> Option<Record> {
    let (mut lines, mut last, mut rows) = (Lines::new(start.as_bytes()), None, Vec::new());
    while lines.advance().ok()? && lines.number() < line {
        last = comment(lines.line()).map(str::to_owned).or(last);
    }
    first_rows(delimiter, trim(&last?), &mut rows).ok()?;
    let is_name = |cell: &str| cell.split(' ').count() <= 3 && !cell.split(' ').any(is_numeric);
    let is_known = |cell: &str| Heading::of(cell).role != Role::Unknown;
    rows.pop_if(|row| row.filled().all(is_name) && row.filled().any(is_known))
}

/// For each column, whether it holds numbers in most of the later rows.
fn numeric_columns(rows: &[Record]) -> Vec<bool> {
    let numeric = Vec::from_iter(rows.iter().filter(|row| row.filled().any(is_numeric)));
    let mut votes = vec![0; rows.iter().map(Record::len).max().unwrap_or(0)];
    for row in &numeric[numeric.len() / 2..] {
        for (count, cell) in votes.iter_mut().zip(row.cells()) {
            *count += usize::from(is_numeric(cell));
        }
    }
    let most = votes.iter().copied().max().unwrap_or(0);
    votes.into_iter().map(|count| count * 2 > most).collect()
}

/// Whether a row has a number in one of the `numeric` columns.
fn is_data(row: &Record, numeric: &[bool]) -> bool {
    let mut cells = row.cells().zip(numeric);
    cells.any(|(cell, &is_numeric_column)| is_numeric_column && is_numeric(cell))
}

/// How many rows are titles and the header. The row `first` is the first that looks like data.
fn preamble_length(rows: &[Record], first: usize, numeric: &[bool], width: usize) -> usize {
    // Under a plain name for timings, such as `time_ns`, any words are bad data.
    let is_header = |&at: &usize| {
        let row = &rows[at];
        let is_plain = row.width() > 1 || (width == 1 && row.cell(0).split(' ').count() <= 2);
        is_plain && !is_subhead(row) && !is_data(row, numeric) && names_timings(row)
    };
    // Settings such as `Samples,1000` may stand above it. Each starts with a word of its own.
    let mut keys = HashSet::new();
    let below = (first..rows.len() - 1).take_while(|&at| {
        let key = rows[at].cell(0);
        !is_numeric(key) && keys.insert(key)
    });
    let below = below.filter(|&at| is_data(&rows[at + 1], numeric));
    let mut searched = (0..first).rev().take(SEARCHED).chain(below.take(SEARCHED));
    if let Some(header) = searched.find(is_header) {
        return header + 1;
    }
    // A header may hold numbers, as in `run,2048,3072`, or the `,0` and `0,1` of pandas.
    if let [row, next, ..] = &rows[first..]
        && numeric[0]
        && rows[..first].iter().all(|row| row.width() == 1)
        && match row.cell(0) {
            "" => row.cell(1) == "0",
            "0" => row.cells().eq(["0", "1"]) && next.cell(0).len() > 1,
            name => !is_numeric(name) && !is_failure(name),
        }
    {
        return first + 1;
    }
    let is_title = |row: &Record| !is_subhead(row) && !is_bad_data(row, &rows[first..], numeric);
    let last_title = rows[..first].iter().rposition(is_title);
    last_title.map_or(0, |last| last + 1)
}

/// Whether a row with no number where the `body` has them is a measurement all the same: it has
/// failures in their place, or one of the body's labels.
fn is_bad_data(row: &Record, body: &[Record], numeric: &[bool]) -> bool {
    let filled = (0..row.len()).filter(|&column| row.has(column));
    let (numbers, labels): (Vec<usize>, Vec<usize>) = filled.partition(|&column| numeric[column]);
    let is_known = |&at: &usize| body.iter().any(|other| other.cell(at) == row.cell(at));
    let is_repeated = || body.iter().any(|other| other.cells().eq(row.cells()));
    (!numbers.is_empty() && numbers.iter().all(|&column| is_failure(row.cell(column))))
        || (labels.iter().take(3).any(is_known) && !names_timings(row) && !is_repeated())
}

/// Whether a cell is a short name for timings, and so no title.
fn names_timings(row: &Record) -> bool {
    row.filled().take(SEARCHED).any(|cell| {
        let heading = Heading::of(cell);
        let is_brief = heading.unit.is_some() || !cell.contains(' ');
        let is_value = is_numeric(cell) || cell.starts_with('#');
        (is_brief && heading.is_timed() && !is_value) || cell == "V2"
    })
}

/// Whether a row holds only units and rules, as one below the header may. A lone `-` or `--` is a
/// value.
fn is_subhead(row: &Record) -> bool {
    let is_part =
        |cell: &str| cell.chars().all(|c| "-=+: ".contains(c)) || bare_unit(cell).is_some();
    let is_sure = |cell: &str| cell.len() >= 3 || cell.contains(':') || bare_unit(cell).is_some();
    row.filled().all(is_part) && row.filled().any(is_sure)
}
