//! Builds records from the entries of a log, whose fields name themselves.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::words::is_timed_entry;
use super::{Head, Visitor};
use crate::comments::comment;
use crate::error::Result;
use crate::limits;
use crate::lines::{HEAD_ROWS, Line};
use crate::record::{Record, usual};
use crate::source::Contents;
use crate::text::{regex, trim};

/// A layout's reader of one entry, which adds each of its fields. It gives `false` for an entry
/// that is no record, and only says something about later ones.
pub(super) type Splitter = Box<dyn FnMut(&str, &mut Fields) -> Result<bool>>;

/// The columns of a log, and the record that is being built.
#[derive(Default)]
pub(super) struct Fields {
    names: Vec<String>,
    keyed: BTreeMap<String, usize>,
    /// The columns of the fields with no key, in order. A line with more or fewer has none of them.
    unkeyed: Vec<usize>,
    /// Whether a new key gets a column, and whether a field with no key does.
    learns_keys: bool,
    learns_unkeyed: bool,
    pub record: Record,
    /// The address of the entry, of which the record's text starts with a copy.
    entry: std::ops::Range<usize>,
    unkeyed_seen: usize,
    keyed_seen: usize,
    /// The columns of the last entry's keys, in order. Most entries have their keys in one order.
    order: Vec<usize>,
}

impl Fields {
    /// Adds a field. One with an empty key is known by its place.
    #[inline]
    pub(super) fn add(&mut self, key: &str, value: &str) {
        let column = if key.is_empty() {
            if self.learns_unkeyed && self.names.len() < limits::COLUMNS {
                self.unkeyed.push(self.names.len());
                self.names.push(String::new());
            }
            self.unkeyed_seen += 1;
            self.unkeyed.get(self.unkeyed_seen - 1).copied()
        } else {
            self.column(key)
        };
        let (Some(column), record) = (column, &mut self.record) else {
            return;
        };
        if record.places.len() <= column {
            record.places.resize(self.names.len(), 0..0);
        }
        let earlier = record.places[column].clone();
        if !earlier.is_empty() && record.text[earlier] != *value {
            record.repeated.push(column);
        }
        let mut start = value.as_ptr().addr().wrapping_sub(self.entry.start);
        if value.is_empty() || start >= self.entry.len() {
            start = record.text.len();
            record.text.push_str(value);
        }
        record.places[column] = start..start + value.len();
    }

    /// Gives a name to a field that was added by its place. The name takes no number from the
    /// fields after it.
    pub(super) fn add_name(&mut self, name: &str, value: &str) {
        if !self.learns_unkeyed {
            self.add(name, value);
        }
    }

    fn column(&mut self, key: &str) -> Option<usize> {
        let turn = self.keyed_seen.min(self.order.len());
        self.keyed_seen += 1;
        if let Some(&column) = self.order.get(turn).filter(|&&at| self.names[at] == key) {
            return Some(column);
        }
        let has_room = key.len() <= limits::NAME_BYTES && self.names.len() < limits::COLUMNS;
        if self.learns_keys && has_room && !self.keyed.contains_key(key) {
            self.keyed.insert(key.to_owned(), self.names.len());
            self.names.push(key.to_owned());
        }
        let column = *self.keyed.get(key)?;
        self.order.resize(self.order.len().max(turn + 1), 0);
        self.order[turn] = column;
        Some(column)
    }

    fn read(&mut self, split: &mut Splitter, line: u64, entry: &str) -> Result<Option<&Record>> {
        // A byte-order mark starts each of several files that were joined.
        let entry = &*without_colours(trim(entry));
        self.entry = entry.as_ptr().addr()..entry.as_ptr().addr() + entry.len();
        self.record.line = line;
        entry.clone_into(&mut self.record.text);
        self.record.places.clear();
        self.record.repeated.clear();
        (self.unkeyed_seen, self.keyed_seen) = (0, 0);
        let is_record = split(entry, self)?;
        if self.unkeyed_seen != self.unkeyed.len() {
            for &column in self.unkeyed.iter().take(self.unkeyed_seen) {
                self.record.places[column] = 0..0;
            }
        }
        Ok(is_record.then_some(&self.record))
    }

    /// The columns and records of the first entries. A broken one comes up again with the data.
    fn learn(splitter: &dyn Fn() -> Splitter, first: &[Line]) -> (Self, Vec<Record>) {
        let (mut fields, split) = (Self::default(), &mut splitter());
        // The fields are numbered as those of the first line of the usual length, among the lines
        // that show a time if several do.
        let mut models = Vec::from_iter(first.iter().filter(|(_, text)| is_timed_entry(text)));
        if models.len() < 2 {
            models = first.iter().collect();
        }
        let count_unkeyed = |(line, text): &&Line| {
            let _ = fields.read(split, *line, text);
            fields.unkeyed_seen
        };
        let counts = Vec::from_iter(models.iter().map(count_unkeyed));
        let usual = usual(counts.iter().copied());
        let model = counts.iter().position(|&count| count == usual);
        (fields.learns_keys, fields.learns_unkeyed) = (true, true);
        if let Some((line, text)) = model.map(|index| models[index]) {
            let _ = fields.read(split, *line, text);
        }
        fields.learns_unkeyed = false;
        let split = &mut splitter();
        let read = |(line, text): &Line| fields.read(split, *line, text).ok()?.cloned();
        let records = first.iter().filter_map(read).collect();
        // Only the lines of failures have this key, and the first of them may come late.
        if first.len() == HEAD_ROWS {
            fields.column("error");
        }
        fields.learns_keys = false;
        (fields, records)
    }
}

/// A line without the escape sequences that colour it on a terminal.
pub(super) fn without_colours(line: &str) -> Cow<'_, str> {
    match memchr::memchr(0x1B, line.as_bytes()) {
        Some(_) => regex!(r"\x1B\[[0-9;]*m").replace_all(line, ""),
        None => line.into(),
    }
}

/// Opens a log whose entries a new `splitter` reads. `entries` gives them all, from the `first`,
/// each with its line, and is told whether it held anything but a comment.
pub(super) fn open<'a>(
    layout: &'static str,
    splitter: &dyn Fn() -> Splitter,
    first: &[Line],
    entries: impl FnOnce(&mut dyn FnMut(u64, &str) -> Result<bool>) -> Result<()> + 'a,
) -> Contents<'a> {
    let (mut fields, records) = Fields::learn(splitter, first);
    let (names, mut split, mut is_late) = (fields.names.clone(), splitter(), false);
    let reader = move |visitor: &mut dyn Visitor| {
        entries(&mut |line, entry| {
            // A line that starts with `#10` may be the tenth request.
            if let Some(text) = comment(entry).filter(|rest| !rest.starts_with(char::is_numeric)) {
                return visitor.comment(line, text, is_late).map(|()| false);
            }
            is_late = true;
            let record = fields.read(&mut split, line, entry);
            let taken = record.and_then(|record| record.map(|own| visitor.record(own)).transpose());
            let taken = taken.map_err(|error| error.at(line).showing(entry))?;
            Ok(taken.is_some() || !entry.is_empty())
        })?;
        Ok(Vec::new())
    };
    let head = Head {
        layout,
        is_log: true,
        names,
        records,
    };
    Contents::Records(head, Box::new(reader))
}
