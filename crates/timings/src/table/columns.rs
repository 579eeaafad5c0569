//! Which columns hold timings, and which rows and column the user wants.

use std::io::Read;

use super::delimiter::counts_up;
use super::dialect::{Dialect, k6_unit};
use super::head::Layout;
use super::name::{Meaning, Role, bare_unit, is_any_unit, is_label};
use super::rows::Rows;
use crate::collect::{Collector, Declared, no_timings};
use crate::error::{COLUMN_OPTION, Result, refusal};
use crate::options::{Menu, folded};
use crate::quantity::{Quantity, is_numeric};
use crate::text::{quoted, trim};
use crate::unit::UNIT_NAMES;
use crate::{Batched, SourceUnit};

/// How many columns of labels are followed, which bounds the work on a row.
const MAX_LABELS: usize = 4;

/// A table's layout, with what its columns mean.
pub(crate) struct Table {
    pub layout: Layout,
    pub dialect: Dialect,
    /// The columns' names for messages: `column 2` where there is none.
    pub titles: Vec<String>,
    /// The columns' names without their units.
    aliases: Vec<String>,
    pub folded: Vec<String>,
    meanings: Vec<Meaning>,
    /// The columns that divide the rows into series.
    pub labels: Vec<usize>,
}

/// Keeps the rows in which a column has a value.
pub(crate) struct Filter {
    pub column: usize,
    pub value: String,
}

impl Filter {
    pub(crate) fn keeps(&self, rows: &Rows<impl Read>) -> bool {
        rows.cell(self.column).eq_ignore_ascii_case(&self.value)
    }
}

/// A column that is being read.
pub(crate) struct Source {
    pub column: usize,
    pub batched: Option<Batched>,
    declared: Declared,
    option: Option<SourceUnit>,
    /// A column that gives each row's unit.
    units: Option<usize>,
}

impl Source {
    /// Adds the current row's value.
    pub(crate) fn push(&self, rows: &Rows<impl Read>, values: &mut Collector) -> Result<()> {
        let declared = match self.units.map(|column| rows.cell(column)) {
            None | Some("") => Ok(self.declared),
            Some(cell) => match bare_unit(cell) {
                Some(unit) => self.declared.with(unit, self.option),
                None => Err(refusal!(
                    Unit,
                    "{} is not the unit of a cost; use {UNIT_NAMES}",
                    quoted(cell)
                )),
            },
        };
        let declared = declared.map_err(|error| error.at(rows.line()))?;
        values.push(rows.cell(self.column), declared, rows.line())
    }
}

impl Table {
    pub(crate) fn new(mut layout: Layout) -> Self {
        let dialect = Dialect::recognise(&mut layout);
        let names = &layout.names;
        let folded: Vec<String> = names.iter().map(|name| folded(name)).collect();
        let labels = (0..names.len()).filter(|&column| {
            // `V1` is also R's name for a first column of timings.
            let few = || !layout.is_numeric(column) || layout.distinct(column) <= 2;
            let unnamed = column == 0 && matches!(folded[0].as_str(), "v1" | "");
            is_label(&names[column])
                || (unnamed
                    && names.len() == 2
                    && layout.distinct(0) > 0
                    && few()
                    && (!layout.is_numeric(0) || layout.column(0).all(|cell| cell.len() == 1)))
        });
        let title = |(index, name): (usize, &String)| match name.as_str() {
            "" => format!("column {}", index + 1),
            name => name.to_owned(),
        };
        let alias = |name: &String| match name.rsplit_once([' ', '_', '(', '[']) {
            Some((stem, unit)) if bare_unit(unit).is_some() => stem.to_owned(),
            _ => name.clone(),
        };
        Self {
            labels: labels.take(MAX_LABELS).collect(),
            titles: names.iter().enumerate().map(title).collect(),
            aliases: names.iter().map(alias).collect(),
            meanings: names.iter().map(|name| Meaning::of(name)).collect(),
            folded,
            layout,
            dialect,
        }
    }

    pub(crate) fn menu(&self) -> Menu<'_> {
        Menu::new(&self.titles, &self.aliases)
    }

    /// Whether the names leave no doubt that this column, and no other, holds the timings.
    pub(crate) fn is_plainly_timings(&self, column: usize) -> bool {
        let is_rival = |other: usize| {
            self.meanings[other].role == Role::Unknown
                && self.layout.is_numeric(other)
                && !counts_up(self.layout.column(other))
        };
        matches!(self.meanings[column].role, Role::Timing | Role::Average)
            && !(0..self.titles.len()).any(is_rival)
    }

    /// The columns that may be the timings, when the user names none. Never empty.
    pub(crate) fn candidates(&self) -> Result<Vec<usize>> {
        if let Some(column) = self.dialect.timings() {
            return Ok(vec![column]);
        }
        let all = 0..self.titles.len();
        let numeric: Vec<usize> = all.clone().filter(|&c| self.layout.is_numeric(c)).collect();
        let role = |column: usize| self.meanings[column].role;
        let has_units = |column: usize| {
            let cell = self.layout.column(column).find_map(Quantity::parse);
            cell.is_some_and(|quantity| quantity.unit.is_some())
        };
        let has_numbers = |column: usize| self.layout.column(column).any(is_numeric);
        // A column of bad timings must not send the choice elsewhere, but `Host(s)` is no such column.
        let is_prose = |column: usize| self.titles[column].ends_with("(s)");
        let timed = all.clone().filter(|&column| match role(column) {
            Role::Timing => {
                has_numbers(column) || (self.meanings[column].unit.is_some() && !is_prose(column))
            }
            Role::Unknown => has_units(column),
            _ => false,
        });
        let unknown = numeric.iter().copied().filter(|&column| {
            let counter = numeric.len() > 1 && counts_up(self.layout.column(column));
            role(column) == Role::Unknown && !counter && !self.labels.contains(&column)
        });
        let with = |wanted: Role| numeric.iter().copied().filter(move |&c| role(c) == wanted);
        let timed: Vec<usize> = timed.collect();
        if !timed.is_empty() {
            return Ok(timed);
        }
        // Beside `stddev` and `max`, no other number is a sample either.
        if let Some(summary) = with(Role::Summary).next() {
            self.meanings[summary].admit(&self.titles[summary])?;
        }
        for found in [with(Role::Average).collect(), unknown.collect::<Vec<_>>()] {
            if !found.is_empty() {
                return Ok(found);
            }
        }
        for &column in numeric.iter().rev() {
            self.meanings[column].admit(&self.titles[column])?;
        }
        match (all.len(), numeric.is_empty()) {
            (1, _) => Ok(vec![0]),
            (_, true) => Err(no_timings()),
            (_, false) => Err(refusal!(
                Column,
                "no column looks like timings; pick one by name or number with {COLUMN_OPTION}: {}",
                self.menu().list(all)
            )),
        }
    }

    /// Prepares to read a column, or refuses one that holds no timings.
    pub(crate) fn source(
        &self,
        column: usize,
        filters: &[Filter],
        option: Option<SourceUnit>,
    ) -> Result<Source> {
        let meaning = self.meanings[column];
        let mut batched = meaning.admit(&self.titles[column])?;
        let mut unit = meaning.unit;
        if self.dialect.timings() == Some(column) {
            unit = unit.or(self.dialect.unit());
        }
        // In a long table, the metric's name plays the part of the header.
        let metrics = filters
            .iter()
            .filter(|filter| self.folded[filter.column].starts_with("metric"));
        for Filter { value: metric, .. } in metrics {
            let known = match self.dialect {
                Dialect::K6 { .. } => k6_unit(metric)?,
                _ => None,
            };
            let meaning = Meaning::of(metric);
            batched = batched.or(meaning.admit(metric)?);
            unit = unit.or(known).or(meaning.unit);
        }
        self.check_single_operations(column)?;
        Ok(Source {
            column,
            batched,
            declared: Declared::new(unit, option)?,
            option,
            units: self.unit_column(column, unit.is_some()),
        })
    }

    /// The column that gives the units of `column`: one so named, or one of units just after it.
    fn unit_column(&self, column: usize, has_unit: bool) -> Option<usize> {
        let all = |units: usize, is_unit: fn(&str) -> bool| {
            self.layout.distinct(units) > 0 && self.layout.column(units).all(is_unit)
        };
        let is_named = |name: &String| matches!(name.as_str(), "unit" | "units" | "timeunit");
        let named = self.folded.iter().position(is_named);
        // Beside `time_ms`, a `unit` of `A` or `B` is the device under test.
        let named = named.filter(|&units| !has_unit || all(units, is_any_unit));
        let next = column + 1;
        let unnamed = self.folded.get(next).is_some_and(String::is_empty);
        named.or((unnamed && all(next, is_any_unit)).then_some(next))
    }

    /// Refuses a table whose rows are percentiles, or batches or bins of several operations.
    fn check_single_operations(&self, column: usize) -> Result<()> {
        for (other, name) in self
            .folded
            .iter()
            .enumerate()
            .filter(|&(other, _)| other != column)
        {
            let cells = || self.layout.column(other);
            let is_many = |cell: &str| cell.parse().is_ok_and(|size: f64| size > 1.0);
            let counts = || cells().any(is_many) && !counts_up(cells());
            let what = match name.as_str() {
                "iterations" | "iters" | "iterationcount" | "batchsize" | "loops" if counts() => {
                    "a batch"
                }
                "count" | "frequency" | "occurrences" if counts() => "a bin of a histogram",
                "percentile" | "quantile" | "percentageserved" => "a percentile",
                _ => continue,
            };
            return Err(refusal!(
                Ambiguous,
                "by the column {}, each row is {what}, not one operation; give the single timings \
                 or the tool's JSON, or rename that column if it misleads",
                quoted(&self.titles[other])
            ));
        }
        Ok(())
    }

    /// Reads `NAME=VALUE` as a filter, if `NAME` is a column.
    pub(crate) fn filter(&self, text: &str) -> Result<Option<Filter>> {
        let Some((name, value)) = text.split_once('=') else {
            return Ok(None);
        };
        let value = trim(value).to_owned();
        Ok(self
            .menu()
            .find(name)?
            .map(|column| Filter { column, value }))
    }
}
