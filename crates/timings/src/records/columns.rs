//! What the columns hold: by the list of known tools if one wrote the file, and otherwise by their
//! names and their first cells.

use std::collections::HashSet;

use super::summary::refuse_summary;
use crate::error::Result;
use crate::formats::tables::{KNOWN, TableFormat, UNKNOWN};
use crate::layouts::Head;
use crate::name::{Heading, Role, among, bare_unit, is_word};
use crate::number::Mark;
use crate::options::{Choices, folded};
use crate::quantity::{Quantity, is_numeric, size_of_number};
use crate::record::Record;
use crate::text::quoted;

/// The folded names of columns that divide the rows into series.
const LABELS: &str = "class label group backend benchmark benchname implementation impl algorithm \
    variant series name operation op metric keybits keysize bits";
/// How many columns of labels are followed, which bounds the work on a record.
const MAX_LABELS: usize = 6;

pub(super) struct Columns {
    pub(super) layout: &'static str,
    pub(super) is_log: bool,
    /// The first records.
    pub(super) records: Vec<Record>,
    pub(super) format: &'static TableFormat,
    /// The names for messages: `column 2` where there is none.
    pub(super) titles: Vec<String>,
    /// The names without their units.
    aliases: Vec<String>,
    /// The folded names; for a nested field, that of the last part of its path.
    pub(super) keys: Vec<String>,
    pub(super) headings: Vec<Heading>,
    /// The columns that divide the records into series.
    pub(super) labels: Vec<usize>,
}

impl Columns {
    /// The columns of any layout, unless they are those of a summary.
    pub(super) fn new(head: Head) -> Result<Self> {
        let mut names = Vec::from_iter(head.names.iter().map(String::as_str));
        for (known, fits) in KNOWN.iter().filter_map(|format| format.headerless) {
            let known = Vec::from_iter(known.split(' '));
            let fitting = head.records.iter().filter(|row| fits(row)).count();
            let has_room = names.concat().is_empty() && names.len() >= known.len();
            if has_room && fitting * 2 > head.records.len() {
                names[..known.len()].copy_from_slice(&known);
            }
        }
        let title = |(name, number): (&&str, usize)| match *name {
            "" => format!("column {number}"),
            name => name.to_owned(),
        };
        let leaves = names.iter().map(|&name| match name.rsplit_once('.') {
            Some((_, leaf)) if head.is_log => leaf,
            _ => name,
        });
        let alias = |name: &str| match name.rsplit_once([' ', '_', '(', '[']) {
            Some((stem, unit)) if bare_unit(unit).is_some() => stem.to_owned(),
            _ => name.to_owned(),
        };
        let mut columns = Self {
            layout: head.layout,
            is_log: head.is_log,
            format: &UNKNOWN,
            titles: names.iter().zip(1..).map(title).collect(),
            aliases: leaves.clone().map(alias).collect(),
            keys: leaves.map(folded).collect(),
            headings: names.iter().map(|name| Heading::of(name)).collect(),
            labels: Vec::new(),
            records: head.records,
        };
        let has_all = |names: &&str| names.split(' ').all(|name| columns.place(name).is_some());
        let is_it = |known: &&TableFormat| known.signatures.iter().any(has_all);
        if let Some(format) = KNOWN.iter().find(is_it) {
            (columns.format, columns.layout) = (format, format.name);
            columns.labels = columns.places(format.classes);
        } else {
            let labels = columns.all().filter(|&column| columns.is_label(column));
            columns.labels = labels.take(MAX_LABELS).collect();
        }
        refuse_summary(&columns).map(|()| columns)
    }

    pub(super) fn all(&self) -> std::ops::Range<usize> {
        0..self.titles.len()
    }

    pub(super) fn role(&self, column: usize) -> Role {
        self.headings[column].role
    }

    pub(super) fn is_named(&self, column: usize) -> bool {
        !self.keys[column].is_empty()
    }

    pub(super) fn quoted(&self, column: usize) -> String {
        quoted(&self.titles[column])
    }

    /// The first cells of a column, without the empty ones.
    pub(super) fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        let cells = self.records.iter().map(move |record| record.cell(column));
        cells.filter(|cell| !cell.is_empty())
    }

    /// The numbers among those, whatever their units.
    pub(super) fn numbers(&self, column: usize) -> Vec<f64> {
        self.cells(column).filter_map(size_of_number).collect()
    }

    /// How many different cells are among those.
    pub(super) fn distinct(&self, column: usize) -> usize {
        self.cells(column).collect::<HashSet<_>>().len()
    }

    /// Whether at least half of those are numbers.
    pub(super) fn is_numeric(&self, column: usize) -> bool {
        let numbers = self.cells(column).filter(|cell| is_numeric(cell)).count();
        numbers > 0 && numbers * 2 >= self.cells(column).filter(|&cell| cell != "-").count()
    }

    /// The decimal mark of the first numbers, if those that show one agree.
    pub(super) fn mark(&self) -> Option<Mark> {
        // A cell may have one mark at most, since `192.168.100.200` is no evidence.
        let has_mark = |cell: &&str| cell.matches(['.', ',']).count() == 1 && is_numeric(cell);
        let mut cells = self.records.iter().flat_map(Record::cells).filter(has_mark);
        if self.is_log {
            // Programs write logs, and with a decimal point unless a comma shows.
            return cells.all(|cell| !cell.contains(',')).then_some(Mark::Point);
        }
        let mut marks = cells.filter_map(|cell| Quantity::parse(cell)?.needs());
        let first = marks.next()?;
        marks.all(|mark| mark == first).then_some(first)
    }

    /// The columns that may mark a failure, from the surest, each with the name that it goes by.
    pub(super) fn outcomes(&self) -> Vec<(usize, &'static str)> {
        let mut found = Vec::new();
        for name in self.format.outcome.split_whitespace() {
            // `upstream_status` and `error.message` tell too, but a known tool has just its own.
            let fits = self.all().filter(|&column| {
                let (key, title) = (&self.keys[column], &self.titles[column]);
                let is_related = (name.starts_with("status") && key.ends_with(name))
                    || title.split('.').next() == Some(name);
                key == name || (is_related && !self.is_known())
            });
            found.extend(fits.take(MAX_LABELS).map(|at| (at, name)));
        }
        found
    }

    fn is_label(&self, column: usize) -> bool {
        // `V1` is R's name for a first column.
        if self.is_log || !matches!(&*self.keys[column], "" | "v1") {
            return among(LABELS, &self.keys[column]);
        }
        let (count, mut cells) = (self.distinct(column), self.cells(column));
        let is_first_of_two = column == 0 && self.titles.len() == 2;
        match self.is_numeric(column) {
            true => is_first_of_two && count <= 2 && cells.all(|cell| cell.len() == 1),
            false => count > 0 && (is_first_of_two || cells.all(is_word)),
        }
    }

    /// Whether a known tool wrote the file.
    pub(super) fn is_known(&self) -> bool {
        !self.format.times.is_empty()
    }

    /// The column that a [`TableFormat`] names so.
    pub(super) fn place(&self, name: &str) -> Option<usize> {
        if name.contains(char::is_uppercase) {
            return self.titles.iter().position(|title| title == name);
        }
        let name = folded(name);
        let whole = self.titles.iter().position(|title| folded(title) == name);
        whole.or_else(|| self.keys.iter().position(|key| *key == name))
    }

    /// The columns that the file has of a list of names, in the list's order.
    pub(super) fn places(&self, names: &str) -> Vec<usize> {
        let names = names.split_whitespace();
        names.filter_map(|name| self.place(name)).collect()
    }

    pub(super) fn choices(&self) -> Choices<'_> {
        Choices::new(&self.titles, &self.aliases)
    }
}
