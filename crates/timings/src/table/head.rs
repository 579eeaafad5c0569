//! Works out a table's layout from its first rows.

use std::collections::HashSet;

use super::delimiter;
use super::name::{Meaning, Role, bare_unit, is_summary_label};
use super::preamble::{Parts, Row, usual};
use super::records::{Delimiter, Records, comment};

use crate::error::Result;
use crate::number::Mark;
use crate::quantity::{Quantity, is_numeric};
use crate::text::{counted, quoted, trim};

/// How many rows decide the layout.
const HEAD_ROWS: usize = 1000;

pub(crate) struct HeadRow {
    pub line: u64,
    pub text: String,
}

impl HeadRow {
    fn divide(&self, delimiter: Delimiter) -> Result<Row> {
        let cells = delimiter
            .cells(&self.text)
            .map_err(|error| error.at(self.line))?;
        Ok(Row {
            line: self.line,
            cells: cells
                .iter()
                .map(|cell| cell.replace("\"\"", "\""))
                .collect(),
        })
    }
}

/// The shape of a table.
pub(crate) struct Layout {
    pub delimiter: Delimiter,
    /// One name for each column; empty names where there is no header.
    pub names: Vec<String>,
    /// The last line before the data, other than blank lines and comments.
    pub preamble_end: u64,
    /// The header's cells, to recognise it where files were joined.
    pub header: Option<Vec<String>>,
    /// Whether the first of several columns numbers the rows.
    pub numbered: bool,
    /// The first rows of data.
    pub rows: Vec<Vec<String>>,
    pub notes: Vec<String>,
}

impl Layout {
    /// Reads the layout from `head`, the whole lines at the start of a file.
    pub(crate) fn find(head: &[u8], is_whole: bool, expects_columns: bool) -> Result<Self> {
        let (head, comments) = first_rows(head, is_whole)?;
        let delimiter = delimiter::find(&head, expects_columns)?;
        let mut rows = head
            .iter()
            .map(|row| row.divide(delimiter))
            .collect::<Result<Vec<_>>>()?;
        rows.retain(|row| row.width() > 0);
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
            let above = comments.iter().rfind(|row| row.line < parts.body[0].line);
            let above = above.and_then(|row| row.divide(delimiter).ok());
            parts.header = above.filter(|row| row.width() == parts.width && is_list_of_names(row));
        }
        Ok(Self {
            delimiter,
            names: names(&parts, delimiter),
            preamble_end: parts.preamble_end,
            numbered: parts.numbered && parts.width > 1,
            header: parts.header.map(|row| row.cells),
            rows: parts.body.into_iter().map(|row| row.cells).collect(),
            notes,
        })
    }

    /// The first row, if only the user's choice of a column kept it from being one number.
    pub(crate) fn divided_number(&self) -> Option<String> {
        let glue = match self.delimiter {
            Delimiter::Byte(b',') => ",",
            Delimiter::Spaces => " ",
            _ => return None,
        };
        let is_number = |row: &Vec<String>| row.len() > 1 && is_numeric(&row.join(glue));
        let doubtful = self.header.is_none() && !self.numbered && self.rows.iter().all(is_number);
        doubtful.then(|| self.rows[0].join(glue))
    }

    /// The cells of a column in the first rows, without the empty ones.
    pub(crate) fn column(&self, column: usize) -> impl Iterator<Item = &str> {
        let cells = self.rows.iter().filter_map(move |row| row.get(column));
        cells.map(String::as_str).filter(|cell| !cell.is_empty())
    }

    pub(crate) fn distinct(&self, column: usize) -> usize {
        self.column(column).collect::<HashSet<_>>().len()
    }

    /// Whether at least half of a column's first cells are numbers.
    pub(crate) fn is_numeric(&self, column: usize) -> bool {
        let numbers = self.column(column).filter(|cell| is_numeric(cell)).count();
        numbers > 0 && numbers * 2 >= self.column(column).count()
    }

    /// The decimal mark of the numbers in the first rows, if those that show one agree.
    pub(crate) fn mark(&self) -> Option<Mark> {
        // One mark at most, since `192.168.100.200` is no evidence.
        let cells = self
            .rows
            .iter()
            .flatten()
            .filter(|cell| cell.matches(['.', ',']).count() == 1);
        let mut marks = cells.filter_map(|cell| Quantity::parse(cell)?.needs());
        let first = marks.next()?;
        marks.all(|mark| mark == first).then_some(first)
    }

    /// The words such as `sum` that start several rows, and so name an operation, not a total.
    pub(crate) fn ordinary_labels(&self) -> HashSet<String> {
        let firsts = self
            .rows
            .iter()
            .filter_map(|row| row.iter().find(|cell| !cell.is_empty()));
        let mut seen = HashSet::new();
        let again = firsts.filter(|cell| is_summary_label(cell) && !seen.insert(*cell));
        again
            .filter(|cell| !cell.to_lowercase().contains("total"))
            .cloned()
            .collect()
    }
}

/// The first rows, and the comments among them.
fn first_rows(head: &[u8], is_whole: bool) -> Result<(Vec<HeadRow>, Vec<HeadRow>)> {
    let mut records = Records::new(head);
    let (mut rows, mut comments) = (Vec::new(), Vec::new());
    while rows.len() < HEAD_ROWS {
        match records.advance() {
            Ok(true) => {}
            Ok(false) if rows.is_empty() && !is_whole => return Err(crate::lines::no_data()),
            Err(error) if rows.is_empty() || is_whole => return Err(error),
            // The head may end inside a quoted cell. A real fault comes up again with the data.
            Ok(false) | Err(_) => break,
        }
        let (list, text) = match comment(records.text()) {
            Some(text) => (&mut comments, trim(text)),
            None => (&mut rows, records.text()),
        };
        let (line, text) = (records.line(), text.to_owned());
        list.push(HeadRow { line, text });
    }
    Ok((rows, comments))
}

/// Whether a comment's cells read as names of columns, and not as prose.
fn is_list_of_names(row: &Row) -> bool {
    let is_name = |cell: &str| cell.split(' ').count() <= 3 && !cell.split(' ').any(is_numeric);
    let is_known = |cell: &str| Meaning::of(cell).role != Role::Unknown;
    row.filled().all(is_name) && row.filled().any(is_known)
}

/// A name for each column, with its unit from the row of units.
fn names(parts: &Parts, delimiter: Delimiter) -> Vec<String> {
    let mut names = match &parts.header {
        Some(header) => header.cells.clone(),
        None => vec![String::new(); usual(&parts.body, |row| row.cells.len())],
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
        .zip(parts.units.iter().flat_map(|row| &row.cells))
    {
        if let Some(unit) = bare_unit(unit) {
            *name = trim(&format!("{name} {unit}")).to_owned();
        }
    }
    names
}
