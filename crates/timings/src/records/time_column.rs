//! A column of timings that is being read, and the places that may state its unit.

use super::Columns;
use super::filter::Filter;
use crate::collect::{Collector, ColumnUnit};
use crate::comments::{DELIMITERS, stated_unit, states_foreign_unit};
use crate::error::{Result, refuse};
use crate::name::{Heading, bare_unit, is_any_unit};
use crate::record::Record;
use crate::text::{quoted, trim};
use crate::{Batched, Condition, SourceUnit};

pub(super) struct TimeColumn<'a> {
    columns: &'a Columns,
    pub column: usize,
    pub batched: Option<Batched>,
    /// The line of its first empty cell, where it is shorter than the other columns.
    pub ended: Option<u64>,
    unit: ColumnUnit,
    /// A column that gives each record's unit.
    units: Option<usize>,
}

impl<'a> TimeColumn<'a> {
    /// Prepares to read a column, or refuses one that holds no timings.
    pub(super) fn new(
        columns: &'a Columns,
        column: usize,
        filters: &[Filter],
        given: Option<SourceUnit>,
    ) -> Result<Self> {
        let (format, title) = (columns.format, &columns.titles[column]);
        let (mut unit, mut batched) = (format.unit, None);
        if !columns.places(format.times).contains(&column) {
            let heading = columns.headings[column];
            (unit, batched) = (heading.unit, heading.admit(title)?);
            // A column that the user added to a tool's file says what it is, as `db_ms` does.
            if columns.is_known() && (unit.is_none() || bare_unit(title).is_some()) {
                let (title, times) = (quoted(title), format.times.replace(' ', ", "));
                refuse!(PickSeries => "in {}, {title} is no duration; those are: {times}", columns.layout);
            }
        }
        // In a table of several metrics, the metric's name plays the part of the header.
        let is_metric = |own: &&Filter| columns.keys[own.field().column()].starts_with("metric");
        let metrics = filters.iter().filter(is_metric);
        for Condition { value, .. } in metrics.filter_map(|filter| filter.wanted().next()) {
            let heading = Heading::of(value);
            unit = unit.or((format.metric_unit)(value)?).or(heading.unit);
            batched = batched.or(heading.admit(value)?);
        }
        // The units are in a column so named, or in an unnamed one just after the timings. Beside
        // `time_ms`, a `unit` of `A` or `B` is the device under test.
        let has_units =
            |&at: &usize| columns.distinct(at) > 0 && columns.cells(at).all(is_any_unit);
        let mut named = columns.places("unit units time_unit").into_iter();
        let named = named.find(|units| unit.is_none() || has_units(units));
        let next = Some(column + 1).filter(|at| !columns.is_log && has_units(at));
        Ok(Self {
            columns,
            column,
            batched,
            ended: None,
            unit: ColumnUnit::new(unit, given)?,
            units: named.or(next.filter(|&at| columns.keys.get(at).is_some_and(String::is_empty))),
        })
    }

    /// Adds a record's value, whose `text` is given.
    pub(super) fn push(&self, text: &str, record: &Record, values: &mut Collector) -> Result<()> {
        let (mut unit, cell) = (self.unit, self.units.map_or("", |at| record.cell(at)));
        if !cell.is_empty() {
            unit = unit.and(bare_unit(cell).map_or_else(|| cell.parse(), Ok)?, cell)?;
        }
        values.push(text, unit, record.line)
    }

    /// Refuses a comment that gives the column another unit or place, as where two files were
    /// joined. `is_late` says that it stands below the first record.
    pub(super) fn check_comment(&self, comment: &str, is_late: bool) -> Result<()> {
        let (columns, comment, marks) = (self.columns, trim(comment), DELIMITERS);
        let divides = |c: char| marks.contains(&c) || (c == ' ' && !comment.contains(marks));
        let names = Vec::from_iter(comment.split(divides).map(trim));
        let own = (names.len() == columns.titles.len()).then(|| names[self.column]);
        let title = columns.titles[self.column].as_str();
        let has_moved = own.is_some_and(|own| own != title) && names.contains(&title);
        if is_late && (has_moved || states_foreign_unit(comment)) {
            refuse!(
                "{} gives the rows below it another unit or order of columns; convert them, or \
                 keep one part of the file",
                quoted(comment)
            );
        }
        let clauses = comment.split(marks).flat_map(|clause| clause.split(" ("));
        let clauses = [comment].into_iter().chain(clauses.filter(|_| is_late));
        let is_new = |&unit: &_| columns.headings.iter().all(|own| own.unit != Some(unit));
        let stated = own.and_then(stated_unit);
        let stated = stated.or_else(|| clauses.filter_map(stated_unit).find(is_new));
        stated.map_or(Ok(()), |unit| self.unit.and(unit, comment).map(drop))
    }
}
