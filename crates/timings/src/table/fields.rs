//! Lines whose fields name themselves, as rows: JSON lines and access logs.

use std::collections::BTreeMap;

use super::log;
use super::row::{Row, usual};
use crate::error::{Result, refusal};
use crate::json::{self, Leaf};
use crate::limits;
use crate::lines::{HEAD_ROWS, Line};
use crate::text::{quoted, trim};

/// The columns that the first lines have.
#[derive(Clone)]
pub(super) struct Fields {
    pub is_json: bool,
    /// One name for each column; empty for a log's field that has no key.
    pub names: Vec<String>,
    /// The column of each key or dotted path.
    keyed: BTreeMap<String, usize>,
    /// The columns of a log's other fields, in order. A line with more or fewer has none of them.
    unkeyed: Vec<usize>,
    path: String,
}

impl Fields {
    /// The columns, and the first lines as rows. A line that is broken comes up again with the data.
    pub(super) fn find(lines: &[Line], is_json: bool) -> (Self, Vec<Row>) {
        let mut found = Self {
            is_json,
            names: Vec::new(),
            keyed: BTreeMap::new(),
            unkeyed: Vec::new(),
            path: String::new(),
        };
        // A log's fields are numbered as those of its first line of the usual length.
        let length = |(_, line): &Line| log::fields(line).filter(|(key, _)| key.is_empty()).count();
        let usual = usual(lines, length);
        if let Some((_, line)) = lines.iter().find(|line| !is_json && length(line) == usual) {
            let mut name = "";
            for (key, value) in log::fields(line).take(limits::COLUMNS) {
                if key.is_empty() {
                    found.unkeyed.push(found.names.len());
                    found
                        .names
                        .push(if value.len() == 3 { name } else { "" }.to_owned());
                }
                found.add_key(key);
                name = if log::is_request(value) { "status" } else { "" };
            }
        }
        for (_, line) in lines {
            let _ = each_field(line, is_json, &mut String::new(), &mut |key, _| {
                found.add_key(key)
            });
        }
        // Only the lines of failures have this key, and the first of them may come late.
        if lines.len() == HEAD_ROWS {
            found.add_key("error");
        }
        let rows = lines.iter().filter_map(|(number, line)| {
            let mut row = Row::default();
            found.read(line, *number, &mut row).ok().map(|()| row)
        });
        let rows = rows.collect();
        (found, rows)
    }

    fn add_key(&mut self, key: &str) {
        if (1..=limits::NAME_BYTES).contains(&key.len())
            && !self.keyed.contains_key(key)
            && self.names.len() < limits::COLUMNS
        {
            self.keyed.insert(key.to_owned(), self.names.len());
            self.names.push(key.to_owned());
        }
    }

    pub(super) fn read(&mut self, line: &str, number: u64, row: &mut Row) -> Result<()> {
        row.line = number;
        row.text.clear();
        row.places.clear();
        let (mut unkeyed, mut next, mut twice) = (0, 0, None);
        each_field(line, self.is_json, &mut self.path, &mut |key, value| {
            let column = match key {
                "" => self.unkeyed.get(unkeyed).copied(),
                // Most lines have their keys in one order, which spares the search.
                _ if self.is_json && self.names.get(next).is_some_and(|name| name == key) => {
                    Some(next)
                }
                _ => self.keyed.get(key).copied(),
            };
            unkeyed += usize::from(key.is_empty());
            let Some(column) = column else { return };
            next = column + 1;
            row.places.resize(row.len().max(column + 1), 0..0);
            if !row.places[column].is_empty() {
                twice = Some(quoted(key));
            }
            row.places[column] = row.text.len()..row.text.len() + value.len();
            row.text.push_str(value);
        })?;
        if unkeyed != self.unkeyed.len() {
            for &column in self.unkeyed.iter().take(unkeyed) {
                row.places[column] = 0..0;
            }
        }
        twice.map_or(Ok(()), |key| {
            Err(refusal!(Malformed, "the line has {key} twice; keep one"))
        })
    }
}

fn each_field(
    line: &str,
    is_json: bool,
    path: &mut String,
    visit: &mut dyn FnMut(&str, &str),
) -> Result<()> {
    if is_json {
        path.clear();
        // A byte-order mark starts each of several files that were joined.
        let outcome = json::leaves(trim(line), path, &mut |path, value| match value {
            Leaf::Text(text) => visit(path, &text),
            Leaf::Other(raw) => visit(path, &json::string(raw)),
        });
        return outcome.map_err(|error| json::broken(&error));
    }
    log::fields(line).for_each(|(key, value)| visit(key, value.trim_matches(['[', ']'])));
    Ok(())
}
