//! Which columns may hold the timings, when the user names none.

use super::Columns;
use crate::costs::no_timings;
use crate::error::{Result, refuse};
use crate::name::{Role, among, words};
use crate::quantity::{has_unit, is_numeric};
use crate::record::{counts_up, rises};
use crate::text::{listed, quoted};

/// Words that may make a time a setting: `timeout_ms`.
const SETTING: &str = "timeout deadline sleep interval limit offset";

/// The columns that may be the timings. There is at least one.
pub(super) fn candidates(columns: &Columns, class: Option<usize>) -> Result<Vec<usize>> {
    if let Some(&column) = columns.places(columns.format.times).first() {
        return Ok(vec![column]);
    }
    // Even a column named like a time may be a clock, or a setting from a log's banner.
    let all = Vec::from_iter(columns.all().filter(|&column| Some(column) != class));
    let mut likely = all.clone();
    likely.retain(|&column| !is_clock(columns, column) && !is_redundant(columns, column));
    candidates_in(columns, &likely).or_else(|_| candidates_in(columns, &all))
}

/// Whether a column holds times of day, or times since 1970 that lie close together.
fn is_clock(columns: &Columns, column: usize) -> bool {
    let (numbers, mut cells) = (columns.numbers(column), columns.cells(column));
    if cells.next().unwrap_or("").matches(':').count() == 2 {
        return numbers.len() > 1 && numbers.is_sorted();
    }
    let is_fine = columns.headings[column].unit.map(|unit| unit.exponent()) == Some(0);
    let least = if is_fine { 1e18 } else { 1e9 };
    let is_close = |&number: &f64| number >= least && (number / numbers[0] - 1.0).abs() < 0.001;
    numbers.len() > 1 && numbers.iter().all(is_close)
}

/// Whether a log's field stands in just one of its lines, or is the place of one that has a name.
fn is_redundant(columns: &Columns, column: usize) -> bool {
    let is_its_name = |other: usize| {
        let mut records = columns.records.iter().filter(|record| record.has(column));
        columns.is_named(other) && records.all(|record| record.cell(other) == record.cell(column))
    };
    let is_place = !columns.is_named(column) && columns.is_numeric(column);
    let is_rare = columns.records.len() > 4 && columns.cells(column).count() <= 1;
    columns.is_log && (is_rare || (is_place && columns.all().take(256).any(is_its_name)))
}

/// Those of the columns `from` that may be the timings.
fn candidates_in(columns: &Columns, from: &[usize]) -> Result<Vec<usize>> {
    let (all, rows) = (from.iter().copied(), columns.records.len());
    let numeric = Vec::from_iter(all.clone().filter(|&column| columns.is_numeric(column)));
    let with_role = |role| numeric.iter().filter(move |&&at| columns.role(at) == role);
    let mut found = Vec::from_iter(all.filter(|&column| is_timed(columns, column)));
    if found.is_empty() {
        found.extend(with_role(Role::Average));
    }
    // A `time` that only rises may be a clock, and one that never changes may be a setting.
    let is_doubtful = |&column: &usize| {
        let words = words(&columns.titles[column]);
        let is_setting = words.iter().any(|word| among(SETTING, word));
        is_setting || (rows > 1 && columns.distinct(column) == 1) || rises(&columns.numbers(column))
    };
    let is_rival = |&&column: &&usize| {
        // Most of a log's numbers are not times, so there it takes more than being left over.
        let is_left = numeric.len() == 1 || !(columns.is_log || counts_up(columns.cells(column)));
        let varies = found.is_empty() || columns.distinct(column) * 2 > rows.min(16);
        is_left && varies && !found.contains(&column) && !columns.labels.contains(&column)
    };
    if found.iter().all(is_doubtful) {
        found.extend(Vec::from_iter(with_role(Role::Unknown).filter(is_rival)));
    }
    if !found.is_empty() {
        return Ok(found);
    }
    for &column in numeric.iter().rev().filter(|_| !columns.is_log) {
        columns.headings[column].admit(&columns.titles[column])?;
    }
    let example = |&column: &usize| {
        let cell = quoted(columns.cells(column).next().unwrap_or_default());
        format!("{} {} ({cell})", column + 1, columns.quoted(column))
    };
    match listed(numeric.iter().map(example)).as_str() {
        _ if columns.titles.len() == 1 => Ok(vec![0]),
        "" => Err(no_timings()),
        list => {
            refuse!(PickSeries => "no column is named like a time; pick one by name or number: {list}")
        }
    }
}

/// Whether a column is named like a time, or has units in its cells.
fn is_timed(columns: &Columns, column: usize) -> bool {
    let (heading, mut cells) = (columns.headings[column], columns.cells(column));
    // A column of bad timings must not send the choice elsewhere, but `Host(s)` is no such column.
    let states_unit = heading.unit.is_some() && !columns.titles[column].ends_with("(s)");
    match heading.role {
        Role::Timing => states_unit || cells.any(is_numeric),
        Role::Unknown => cells.find(|cell| is_numeric(cell)).is_some_and(has_unit),
        _ => false,
    }
}
