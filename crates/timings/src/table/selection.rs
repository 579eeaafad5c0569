//! The columns and rows that the user asks for.

use super::columns::Table;
use super::row::Row;
use crate::collect::{Collector, Declared};
use crate::error::{Result, refusal};
use crate::name::{Meaning, bare_unit, is_any_unit, stated_unit, states_foreign_unit};
use crate::text::{garbled, quoted, trim};
use crate::unit::UNIT_NAMES;
use crate::{Batched, SourceUnit};

/// Keeps the rows in which a column has a value.
pub(super) struct Filter {
    pub column: usize,
    pub value: String,
    garbled: String,
    /// Where the value is not known yet: its number among those of the column, from 1.
    pub number: Option<usize>,
    /// Whether the value is a default that holds only if the column has no other.
    pub must_be_sole: bool,
}

impl Filter {
    pub(super) fn new(column: usize, value: &str) -> Self {
        let value = trim(value).to_owned();
        Self {
            column,
            garbled: garbled(&value),
            value,
            number: None,
            must_be_sole: false,
        }
    }

    pub(super) fn keeps(&self, row: &Row) -> bool {
        let cell = row.cell(self.column);
        cell.eq_ignore_ascii_case(&self.value) || cell == self.garbled
    }
}

/// The user's choice of a column, taken apart at its commas.
#[derive(Default)]
pub(super) struct Selection {
    pub columns: Vec<usize>,
    pub filters: Vec<Filter>,
    /// The column of classes, if two of its values were picked.
    pub class: Option<usize>,
    /// The parts that name no column: a label, or two classes.
    pub labels: Option<String>,
}

impl Selection {
    /// With `two_classes`, a number among several parts is a class, and otherwise a column.
    pub(super) fn parse(table: &Table, wanted: Option<&str>, two_classes: bool) -> Result<Self> {
        let (mut selection, mut labels) = (Self::default(), Vec::new());
        let metric = table
            .format
            .metric
            .and_then(|(name, default)| Some((table.place(name)?, default)));
        let numbers_pick_metrics = metric.is_some_and(|(_, default)| default.is_empty());
        // A name or a label may hold commas itself.
        let is_label = |whole: &str| {
            let named = whole
                .split_once('=')
                .filter(|(name, _)| !name.contains(','));
            let value = named.map_or(whole, |(_, value)| value);
            table
                .labels
                .iter()
                .any(|&column| table.head.column(column).any(|cell| cell == value))
        };
        let parts: Vec<&str> = match wanted {
            Some(whole) if table.menu().find(whole)?.is_some() || is_label(whole) => vec![whole],
            Some(whole) => whole.split(',').collect(),
            None => Vec::new(),
        };
        for &part in &parts {
            let is_label = trim(part).parse::<u64>().is_ok()
                && (numbers_pick_metrics || (two_classes && parts.len() > 1));
            if let Some(column) = table.menu().find(part)?.filter(|_| !is_label) {
                selection.columns.push(column);
            } else if let Some((name, value)) = part.split_once('=')
                && let Some(column) = table.menu().find(name)?
            {
                selection.filters.push(Filter::new(column, value));
            } else {
                labels.push(part);
            }
        }
        // `label=a,label=b` picks two classes.
        if let [first, second] = &selection.filters[..]
            && two_classes
            && first.column == second.column
            && labels.is_empty()
        {
            selection.class = Some(first.column);
            selection.labels = Some(format!("{},{}", first.value, second.value));
            selection.filters.clear();
        }
        // The rows mix several metrics, so one of them is always picked.
        if let Some((column, default)) = metric.filter(|(column, _)| selection.is_free(*column)) {
            let named = if two_classes && labels.len() == 2 {
                None
            } else {
                labels.pop()
            };
            let mut filter = Filter::new(column, named.unwrap_or(default));
            filter.number = named
                .unwrap_or("1")
                .parse()
                .ok()
                .filter(|_| numbers_pick_metrics);
            filter.must_be_sole = filter.value.is_empty();
            selection.filters.push(filter);
        }
        if !labels.is_empty() {
            selection.labels = Some(labels.join(","));
        }
        Ok(selection)
    }

    /// Whether no filter fixes a column's value.
    pub(super) fn is_free(&self, column: usize) -> bool {
        self.filters.iter().all(|filter| filter.column != column)
    }
}

/// A column of timings that is being read.
pub(super) struct TimeColumn {
    pub column: usize,
    pub batched: Option<Batched>,
    declared: Declared,
    /// A column that gives each row's unit.
    units: Option<usize>,
}

impl TimeColumn {
    /// Prepares to read a column, or refuses one that holds no timings.
    pub(super) fn new(
        table: &Table,
        column: usize,
        filters: &[Filter],
        given: Option<SourceUnit>,
    ) -> Result<Self> {
        let (meaning, title) = (table.meanings[column], &table.titles[column]);
        let (mut unit, mut batched) = (meaning.unit, None);
        if table.places(table.format.times).contains(&column) {
            unit = table.format.unit;
        } else {
            batched = meaning.admit(title)?;
            // A column that the user added to a tool's file says what it is, as `db_ms` does.
            if table.is_known() && (unit.is_none() || bare_unit(title).is_some()) {
                let (title, format, times) = (
                    quoted(title),
                    table.format_name,
                    table.format.times.replace(' ', ", "),
                );
                return Err(refusal!(
                    NotTimings => PickSeries,
                    "in {format}, {title} is no duration; those are: {times}"
                ));
            }
        }
        // In a long table, the metric's name plays the part of the header.
        for filter in filters
            .iter()
            .filter(|filter| table.keys[filter.column].starts_with("metric"))
        {
            let (known, meaning) = (
                (table.format.metric_unit)(&filter.value)?,
                Meaning::of(&filter.value),
            );
            batched = batched.or(meaning.admit(&filter.value)?);
            unit = unit.or(known).or(meaning.unit);
        }
        // The units are in a column so named, or in one of units just after the timings.
        let holds_units = |&units: &usize| {
            table.head.distinct(units) > 0 && table.head.column(units).all(is_any_unit)
        };
        // Beside `time_ms`, a `unit` of `A` or `B` is the device under test.
        let named = table
            .places("unit units time_unit")
            .into_iter()
            .find(|units| unit.is_none() || holds_units(units));
        let next =
            Some(column + 1).filter(|&next| table.keys.get(next).is_some_and(String::is_empty));
        Ok(Self {
            column,
            batched,
            declared: Declared::new(unit, given)?,
            units: named.or(next.filter(holds_units)),
        })
    }

    /// Adds a row's value.
    pub(super) fn push(&self, row: &Row, values: &mut Collector) -> Result<()> {
        let declared = match self.units.map(|column| row.cell(column)) {
            None | Some("") => self.declared,
            Some(cell) => {
                let unknown = || {
                    refusal!(
                        Unit,
                        "{} is not the unit of a cost; use {UNIT_NAMES}",
                        quoted(cell)
                    )
                };
                self.declared
                    .and(bare_unit(cell).ok_or_else(unknown)?, cell)?
            }
        };
        values.push(row.cell(self.column), declared, row.line)
    }

    /// Refuses a comment that gives the column another unit or place, as where two files were
    /// joined. `is_late` says that it stands below the first row.
    pub(super) fn check_comment(&self, table: &Table, comment: &str, is_late: bool) -> Result<()> {
        let (comment, marks) = (trim(comment), [',', ';', '\t', '|']);
        let divides: &[char] = if comment.contains(marks) {
            &marks
        } else {
            &[' ']
        };
        let names: Vec<&str> = comment.split(divides).map(trim).collect();
        let own = names
            .get(self.column)
            .filter(|_| names.len() == table.titles.len());
        let title = table.titles[self.column].as_str();
        let has_moved = own.is_some_and(|&own| own != title) && names.contains(&title);
        if is_late && (has_moved || states_foreign_unit(comment)) {
            return Err(refusal!(
                Unit,
                "{} gives the rows below it another unit or order of columns; convert them, or \
                 keep one part of the file",
                quoted(comment)
            ));
        }
        let is_anothers =
            |&unit: &SourceUnit| table.meanings.iter().any(|other| other.unit == Some(unit));
        let clauses = comment
            .split(marks)
            .flat_map(|clause| clause.split(" ("))
            .filter(|_| is_late);
        let mut units = [comment].into_iter().chain(clauses).filter_map(stated_unit);
        let stated = own
            .and_then(|name| stated_unit(name))
            .or_else(|| units.find(|unit| !is_anothers(unit)));
        stated.map_or(Ok(()), |unit| self.declared.and(unit, comment).map(drop))
    }
}
