//! What a table's columns mean: by the registry if a known tool wrote it, and otherwise by name.

use super::head::Head;
use super::row::counts_up;
use super::{clocks, summary};
use crate::error::{Result, refusal};
use crate::formats::tables::{FailureTest, KNOWN, TableFormat, UNKNOWN, failure_test};
use crate::lines::Line;
use crate::name::{Meaning, Role, bare_unit, is_label, is_setting};
use crate::options::{Menu, folded};
use crate::quantity::{Quantity, is_numeric};
use crate::reading::no_timings;
use crate::text::{listed, quoted};

/// How many columns of labels are followed, which bounds the work on a row.
const MAX_LABELS: usize = 6;

pub(crate) struct Table {
    pub(super) head: Head,
    pub(super) format: &'static TableFormat,
    pub(super) format_name: &'static str,
    /// The columns' names for messages: `column 2` where there is none.
    pub(super) titles: Vec<String>,
    /// The columns' names without their units.
    aliases: Vec<String>,
    /// The columns' folded names; for a nested field, that of the last part of its path.
    pub(super) keys: Vec<String>,
    pub(super) meanings: Vec<Meaning>,
    /// The columns that divide the rows into series.
    pub(super) labels: Vec<usize>,
}

impl Table {
    /// Understands a table by its start, whose first lines are given too.
    pub(crate) fn find(start: &str, lines: &[Line], expects_columns: bool) -> Result<Self> {
        let head = Head::find(start, lines, expects_columns)?;
        let (syntax, names, rows) = head.parts();
        let mut names = names.to_vec();
        let headerless = KNOWN
            .iter()
            .filter_map(|format| format.headerless.as_ref())
            .find(|known| {
                let fitting = rows
                    .iter()
                    .filter(|row| (known.fits)(&|column| row.cell(column)));
                head.layout().is_some_and(|layout| layout.header.is_none())
                    && names.len() >= known.columns.split(' ').count()
                    && fitting.count() * 2 > rows.len()
            });
        for (name, known) in names
            .iter_mut()
            .zip(headerless.iter().flat_map(|known| known.columns.split(' ')))
        {
            known.clone_into(name);
        }

        let title = |(index, name): (usize, &String)| match name.as_str() {
            "" => format!("column {}", index + 1),
            name => name.to_owned(),
        };
        let leaves = names.iter().map(|name| {
            name.rsplit('.')
                .next()
                .filter(|_| head.layout().is_none())
                .unwrap_or(name)
        });
        let alias = |name: &str| match name.rsplit_once([' ', '_', '(', '[']) {
            Some((stem, unit)) if bare_unit(unit).is_some() => stem.to_owned(),
            _ => name.to_owned(),
        };
        let mut table = Self {
            format: &UNKNOWN,
            format_name: syntax,
            titles: names.iter().enumerate().map(title).collect(),
            aliases: leaves.clone().map(alias).collect(),
            keys: leaves.map(folded).collect(),
            meanings: names.iter().map(|name| Meaning::of(name)).collect(),
            labels: Vec::new(),
            head,
        };
        let has_all =
            |signature: &&str| signature.split(' ').all(|name| table.place(name).is_some());
        if let Some(format) = KNOWN
            .iter()
            .find(|format| format.signatures.iter().any(has_all))
        {
            (table.format, table.format_name) = (format, format.name);
            table.labels = table.places(format.classes);
        } else {
            table.labels = (0..names.len())
                .filter(|&column| table.is_label(column))
                .take(MAX_LABELS)
                .collect();
        }
        summary::check(&table)?;
        Ok(table)
    }

    /// The columns that may mark a failure, from the surest, each with its test.
    pub(super) fn outcomes(&self) -> Vec<(usize, FailureTest)> {
        let mut found = Vec::new();
        for name in self.format.outcome.split_whitespace() {
            // `upstream_status` and `error.message` tell too, but a known tool has just its own.
            let fits = |&column: &usize| {
                let (key, title) = (&self.keys[column], &self.titles[column]);
                let is_kin = (name.starts_with("status") && key.ends_with(name))
                    || title.split('.').next() == Some(name);
                key == name || (is_kin && !self.is_known())
            };
            found.extend(
                (0..self.keys.len())
                    .filter(fits)
                    .take(MAX_LABELS)
                    .map(|column| (column, failure_test(name))),
            );
        }
        found
    }

    fn is_label(&self, column: usize) -> bool {
        let head = &self.head;
        // `V1` is R's name for a first column.
        let is_unnamed = head.layout().is_some()
            && matches!(&*self.keys[column], "" | "v1")
            && head.distinct(column) > 0;
        let is_first_of_two = column == 0 && self.titles.len() == 2;
        let holds_labels = || match head.is_numeric(column) {
            true => {
                is_first_of_two
                    && head.distinct(0) <= 2
                    && head.column(0).all(|cell| cell.len() == 1)
            }
            false => {
                is_first_of_two
                    || head.column(column).all(|cell| {
                        cell.starts_with(char::is_alphabetic) && bare_unit(cell).is_none()
                    })
            }
        };
        is_label(&self.keys[column]) || (is_unnamed && holds_labels())
    }

    pub(super) fn is_known(&self) -> bool {
        !self.format.signatures.is_empty()
    }

    /// The column that the registry names so.
    pub(super) fn place(&self, name: &str) -> Option<usize> {
        if name.contains(char::is_uppercase) {
            return self.titles.iter().position(|title| title == name);
        }
        let name = folded(name);
        let whole = self.titles.iter().position(|title| folded(title) == name);
        whole.or_else(|| self.keys.iter().position(|key| *key == name))
    }

    /// The columns of one of the registry's lists that the table has, in the list's order.
    pub(super) fn places(&self, names: &str) -> Vec<usize> {
        names
            .split_whitespace()
            .filter_map(|name| self.place(name))
            .collect()
    }

    pub(super) fn menu(&self) -> Menu<'_> {
        Menu::new(&self.titles, &self.aliases)
    }

    /// The columns that may be the timings, when the user names none. Never empty.
    pub(super) fn candidates(&self, class: Option<usize>) -> Result<Vec<usize>> {
        if let Some(&column) = self.places(self.format.times).first() {
            return Ok(vec![column]);
        }
        let (head, role) = (&self.head, |column: usize| self.meanings[column].role);
        let all = (0..self.titles.len()).filter(|&column| Some(column) != class);
        let numeric: Vec<usize> = all
            .clone()
            .filter(|&column| head.is_numeric(column))
            .collect();
        let has_units = |column| {
            head.column(column)
                .find_map(Quantity::parse)
                .is_some_and(|cell| cell.unit.is_some())
        };
        // A column of bad timings must not send the choice elsewhere, but `Host(s)` is no such column.
        let states_unit = |column: usize| {
            self.meanings[column].unit.is_some() && !self.titles[column].ends_with("(s)")
        };
        let timed = all.clone().filter(|&column| match role(column) {
            Role::Timing => head.column(column).any(is_numeric) || states_unit(column),
            Role::Unknown => has_units(column),
            _ => false,
        });
        let averages = numeric
            .iter()
            .copied()
            .filter(|&column| role(column) == Role::Average);
        let unknown = numeric.iter().copied().filter(|&column| {
            // Most of a log's numbers are no times, so there it takes more than being left over.
            let is_rival =
                numeric.len() == 1 || (head.layout().is_some() && !counts_up(head.column(column)));
            role(column) == Role::Unknown && is_rival && !self.labels.contains(&column)
        });
        let mut found: Vec<usize> = timed.collect();
        if found.is_empty() {
            found.extend(averages);
        }
        // A `time` that only rises may be a clock, and one that never changes may be a setting.
        let is_doubtful = |&column: &usize| {
            head.rises(column)
                || is_setting(&self.titles[column])
                || (head.rows().len() > 1 && head.distinct(column) == 1)
        };
        if found.iter().all(is_doubtful) {
            let varies = |&column: &usize| {
                found.is_empty() || head.distinct(column) * 2 > head.rows().len().min(16)
            };
            let rivals: Vec<usize> = unknown
                .filter(|column| !found.contains(column))
                .filter(varies)
                .collect();
            found.extend(rivals);
        }
        if !found.is_empty() {
            return clocks::check(self, &found).map(|()| found);
        }
        for &column in numeric.iter().rev().filter(|_| head.layout().is_some()) {
            self.meanings[column].admit(&self.titles[column])?;
        }
        let example = |&column: &usize| {
            format!(
                "{} {} ({})",
                column + 1,
                quoted(&self.titles[column]),
                quoted(head.column(column).next().unwrap_or_default())
            )
        };
        match (self.titles.len(), numeric.is_empty()) {
            (1, _) => Ok(vec![0]),
            (_, true) => Err(no_timings()),
            (_, false) => Err(refusal!(
                Column => PickSeries,
                "no column is named like a time; pick one by name or number: {}",
                listed(numeric.iter().map(example))
            )),
        }
    }
}
