//! What a table's columns mean: by the registry if a known tool wrote it, and otherwise by name.

use super::head::Head;
use crate::error::Result;
use crate::formats::tables::{FailureTest, KNOWN, TableFormat, UNKNOWN, failure_test};
use crate::lines::Line;
use crate::name::{Meaning, bare_unit, is_label};
use crate::options::{Menu, folded};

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
}
