//! Tells a log's other messages, such as a banner, from requests that lack their time.

use super::Columns;
use super::field::Field;
use crate::name::bare_unit;
use crate::quantity::{Quantity, has_unit, is_numeric};
use crate::record::Record;
use crate::text::regex;

/// What the first lines with a timing have in common.
pub(super) struct UsualLine {
    /// The named fields that all have, each with its value if that is the same word in all.
    shared: Vec<(usize, Option<String>)>,
    /// Whether the timing is found by its place, and not by a name.
    is_placed: bool,
    has_units: bool,
    /// The column of the request, if these are the lines of an access log.
    request: Option<usize>,
}

impl UsualLine {
    pub(super) fn of(columns: &Columns, times: &[usize]) -> Self {
        let is_timed = |record: &&Record| Quantity::parse(record.cell(times[0])).is_some();
        let timed = Vec::from_iter(columns.records.iter().filter(is_timed));
        let route = [columns.path(), columns.method()].map(|field| field.map(Field::column));
        let shared = |column: usize| {
            let first = timed.first()?.cell(column);
            // Another route or status is still a request.
            let is_kind = timed.len() > 1
                && timed.iter().all(|record| record.cell(column) == first)
                && !is_numeric(first)
                && !route.contains(&Some(column));
            let is_shared = timed.iter().all(|record| record.has(column));
            is_shared.then(|| (column, is_kind.then(|| first.to_owned())))
        };
        let is_other = |at: &usize| columns.is_named(*at) && !times.contains(at);
        Self {
            shared: columns.all().filter(is_other).filter_map(shared).collect(),
            is_placed: !columns.is_named(times[0]),
            has_units: timed.iter().all(|record| has_unit(record.cell(times[0]))),
            request: columns.place("request"),
        }
    }

    pub(super) fn is_access_log(&self) -> bool {
        self.request.is_some()
    }

    /// Whether a line is some other message than those that have a timing in the column `time`.
    pub(super) fn is_other_message(&self, record: &Record, time: usize) -> bool {
        let differs = |(column, kind): &(usize, Option<String>)| match kind {
            Some(kind) => record.cell(*column) != kind,
            None => !record.has(*column),
        };
        let may_be_time = |word: &str| match word.trim_matches([',', '(', ')']) {
            word if self.has_units => has_unit(word) || bare_unit(word).is_some(),
            word => is_numeric(word),
        };
        match (self.is_placed, self.request) {
            // A message may have as many words by chance, so a word in that place shows nothing.
            (true, Some(request)) => !record.has(request) && !is_numeric(record.cell(time)),
            _ if record.mentions(time) => false,
            (true, None) => !record.text.split_whitespace().any(may_be_time),
            (false, _) => self.shared.is_empty() || self.shared.iter().any(differs),
        }
    }
}

/// Whether a line holds a duration, or the name of one of the first `classes` as a word.
pub(super) fn may_be_request(line: &str, classes: &[String]) -> bool {
    let duration = regex!(r"(?i)[0-9] ?([nuµμm]?s|[a-z]*sec(ond)?s?|min(ute)?s?)([^a-z]|$)");
    let is_inside = |c: char| c.is_alphanumeric() || c == '_';
    let is_word = |(at, name): (usize, &str)| {
        !line[..at].ends_with(is_inside) && !line[at + name.len()..].starts_with(is_inside)
    };
    let is_named = |name: &String| line.match_indices(name).any(is_word);
    duration.is_match(line) || classes.iter().take(16).any(is_named)
}
