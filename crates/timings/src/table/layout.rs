//! Works out a delimited table's layout from its first rows.

use super::delimiter;
use super::keyed::Keyed;
use super::preamble::Parts;
use super::row::{Delimiter, Row, Splitter, usual};
use crate::error::Result;
use crate::lines::Lines;
use crate::name::{Meaning, Role, bare_unit};
use crate::quantity::is_numeric;
use crate::text::{counted, quoted, trim};

/// The shape of a delimited table.
pub(super) struct Layout {
    pub delimiter: Delimiter,
    /// One name for each column; empty names where there is no header.
    pub names: Vec<String>,
    /// The last line before the data, other than blank lines and comments.
    pub preamble_end: u64,
    pub header: Option<Row>,
    /// The columns that take their names from their cells.
    pub keyed: Vec<Keyed>,
    /// Whether the first of several columns numbers the rows.
    pub numbered: bool,
    /// The first rows of data. There is at least one.
    pub rows: Vec<Row>,
    pub notes: Vec<String>,
}

impl Layout {
    /// Reads the layout from the whole lines at the start of a file.
    pub(super) fn find(start: &str, expects_columns: bool) -> Result<Self> {
        let trial = delimiter::find(start, expects_columns)?;
        let (delimiter, mut rows, comments) = (trial.delimiter, trial.rows, trial.comments);
        rows.retain(|row| row.width() > 0);
        // Two rows of `#` with comments between them are a banner, and no overflowed cells.
        let mut banner_end = 0;
        if let [top, bottom, ..] = &rows[..]
            && [top, bottom]
                .iter()
                .all(|row| row.width() == 1 && row.cell(0).trim_matches('#').is_empty())
            && comments
                .iter()
                .any(|(line, _)| (top.line..bottom.line).contains(line))
        {
            banner_end = bottom.line;
            rows.drain(..2);
        }
        let mut parts = Parts::of(rows)?;

        let mut notes = Vec::new();
        if let Some(first) = parts.titles.first() {
            notes.push(format!(
                "passed over {} above the table, from line {}: {}",
                counted(parts.titles.len() as u64, "line"),
                first.line,
                quoted(&first.filled().collect::<Vec<_>>().join(" "))
            ));
        }
        if let Some(row) = &parts.header
            && row.width() == 1
            && !row.names_timings()
        {
            let (line, name) = (row.line, quoted(row.cell(0)));
            notes.push(format!("line {line}, {name}, was taken for the header"));
            // Under what may well be a title, an empty cell is a blank row.
            if row.cell(0).contains(' ') {
                parts.preamble_end = parts.body[0].line - 1;
            }
        }
        if parts.header.is_none() {
            // NumPy and gnuplot write the header as a comment.
            let above = comments
                .iter()
                .rfind(|(line, _)| *line < parts.body[0].line);
            let above = above.and_then(|(_, text)| as_header(text, delimiter));
            parts.header = above.filter(|row| row.width() == parts.width);
        }
        let (mut names, mut keyed) = (names(&parts, delimiter), Vec::new());
        if parts.header.is_none() {
            keyed = Keyed::find(&parts.body);
        }
        for key in &keyed {
            parts.body.iter_mut().for_each(|row| key.strip(row));
            if let Some(name) = names.get_mut(key.column) {
                key.name().clone_into(name);
            }
        }
        Ok(Self {
            delimiter,
            names,
            keyed,
            preamble_end: parts.preamble_end.max(banner_end),
            numbered: parts.numbered && parts.width > 1,
            header: parts.header,
            rows: parts.body,
            notes,
        })
    }

    /// The first row, if only the user's choice of a column kept it from being one number.
    pub(super) fn divided_number(&self) -> Option<String> {
        let glue = match self.delimiter {
            Delimiter::Byte(b',') => ",",
            Delimiter::Spaces => " ",
            _ => return None,
        };
        let joined = |row: &Row| Vec::from_iter(row.cells()).join(glue);
        let is_number = |row: &Row| row.len() > 1 && is_numeric(&joined(row));
        let doubtful = self.header.is_none() && !self.numbered && self.rows.iter().all(is_number);
        doubtful.then(|| joined(&self.rows[0]))
    }
}

/// A comment's cells, if they read as names of columns, and not as prose.
fn as_header(comment: &str, delimiter: Delimiter) -> Option<Row> {
    let (mut lines, mut row) = (Lines::new(trim(comment).as_bytes()), Row::default());
    lines.advance().ok().filter(|&found| found)?;
    Splitter::new(delimiter).split(&mut lines, &mut row).ok()?;
    let is_name = |cell: &str| cell.split(' ').count() <= 3 && !cell.split(' ').any(is_numeric);
    let is_known = |cell: &str| Meaning::of(cell).role != Role::Unknown;
    (row.filled().all(is_name) && row.filled().any(is_known)).then_some(row)
}

/// A name for each column, with its unit from the row of units.
fn names(parts: &Parts, delimiter: Delimiter) -> Vec<String> {
    let mut names = match &parts.header {
        Some(header) => header.cells().map(str::to_owned).collect(),
        None => vec![String::new(); usual(&parts.body, Row::len)],
    };
    // R writes no name above its row numbers. Between commas, the extra cell may be a decimal one.
    if names.len() + 1 == parts.width
        && parts.numbered
        && (parts.width == 2 || delimiter != Delimiter::Byte(b','))
    {
        names.insert(0, String::new());
    }
    for (name, unit) in names
        .iter_mut()
        .zip(parts.units.iter().flat_map(Row::cells))
    {
        if let Some(unit) = bare_unit(unit) {
            *name = trim(&format!("{name} {unit}")).to_owned();
        }
    }
    names
}
