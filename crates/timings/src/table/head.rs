//! The first rows of a file, under the syntax that fits them.

use std::collections::HashSet;

use serde::de::IgnoredAny;

use super::fields::Fields;
use super::layout::Layout;
use super::log;
use super::row::{Delimiter, Row};
use crate::error::Result;
use crate::lines::Line;
use crate::number::Mark;
use crate::quantity::{Quantity, is_numeric, size_of_number};
use crate::text::trim;

pub(super) enum Head {
    Delimited(Layout),
    Fields(Fields, Vec<Row>),
}

/// Whether most of the first lines, and at least two, are each a JSON object.
pub(crate) fn is_json_lines(lines: &[Line]) -> bool {
    let is_object =
        |line: &str| line.starts_with('{') && serde_json::from_str::<IgnoredAny>(line).is_ok();
    let objects = lines
        .iter()
        .filter(|(_, line)| is_object(trim(line)))
        .count();
    objects >= 2 && objects * 2 > lines.len()
}

impl Head {
    pub(super) fn find(start: &str, lines: &[Line], expects_columns: bool) -> Result<Self> {
        let is_json = is_json_lines(lines);
        if !is_json {
            let layout = Layout::find(start, expects_columns);
            // A table's cells may hold `bits=2048` too.
            let most = |fits: fn(&str) -> bool| {
                lines.iter().filter(|(_, line)| fits(line)).count() * 2 > lines.len()
            };
            let is_table = |layout: &Layout| {
                let is_header = |row: &Row| row.len() > 1 && row.len() == layout.rows[0].len();
                (matches!(layout.delimiter, Delimiter::Byte(b',' | b';')) && most(log::has_cells))
                    || layout.header.as_ref().is_some_and(is_header)
            };
            if !most(log::is_entry) || layout.as_ref().is_ok_and(is_table) {
                return layout.map(Self::Delimited);
            }
        }
        let (fields, rows) = Fields::find(lines, is_json);
        Ok(Self::Fields(fields, rows))
    }

    pub(super) fn layout(&self) -> Option<&Layout> {
        match self {
            Self::Delimited(layout) => Some(layout),
            Self::Fields(..) => None,
        }
    }

    /// The name of the syntax, the names of the columns, and the first rows of data.
    pub(super) fn parts(&self) -> (&'static str, &[String], &[Row]) {
        match self {
            Self::Delimited(Layout {
                delimiter: Delimiter::None,
                names,
                rows,
                ..
            }) => ("plain text", names, rows),
            Self::Delimited(layout) => ("CSV", &layout.names, &layout.rows),
            Self::Fields(fields, rows) if fields.is_json => ("JSON lines", &fields.names, rows),
            Self::Fields(fields, rows) => ("access log", &fields.names, rows),
        }
    }

    pub(super) fn rows(&self) -> &[Row] {
        self.parts().2
    }

    /// The cells of a column, without the empty ones.
    pub(super) fn column(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows()
            .iter()
            .map(move |row| row.cell(column))
            .filter(|cell| !cell.is_empty())
    }

    /// The numbers in a column, whatever their units.
    pub(super) fn numbers(&self, column: usize) -> Vec<f64> {
        self.column(column).filter_map(size_of_number).collect()
    }

    pub(super) fn median(&self, column: usize) -> f64 {
        let mut numbers = self.numbers(column);
        numbers.sort_by(f64::total_cmp);
        numbers.get(numbers.len() / 2).copied().unwrap_or(0.0)
    }

    pub(super) fn distinct(&self, column: usize) -> usize {
        self.column(column).collect::<HashSet<_>>().len()
    }

    /// Whether at least half of a column's cells are numbers.
    pub(super) fn is_numeric(&self, column: usize) -> bool {
        let numbers = self.column(column).filter(|cell| is_numeric(cell)).count();
        numbers > 0 && numbers * 2 >= self.column(column).count()
    }

    /// Whether a column's numbers never fall, as those of a clock or a counter don't. Twelve
    /// timings do that once in 5 · 10^8 times.
    pub(super) fn rises(&self, column: usize) -> bool {
        let numbers = self.numbers(column);
        numbers.len() >= 12 && numbers.is_sorted() && numbers.first() < numbers.last()
    }

    /// The decimal mark of the numbers, if those that show one agree.
    pub(super) fn mark(&self) -> Option<Mark> {
        // One mark at most, since `192.168.100.200` is no evidence.
        let cells = self.rows().iter().flat_map(Row::cells);
        let mut cells = cells
            .filter(|cell| cell.matches(['.', ',']).count() == 1)
            .filter(|cell| is_numeric(cell));
        if self.layout().is_none() {
            // Programs write these files, and with a decimal point unless a comma shows.
            return cells.all(|cell| !cell.contains(',')).then_some(Mark::Point);
        }
        let mut marks = cells.filter_map(|cell| Quantity::parse(cell)?.needs());
        let first = marks.next()?;
        marks.all(|mark| mark == first).then_some(first)
    }
}
