//! Which of a table's columns may hold the timings.

use super::clocks;
use super::columns::Table;
use super::row::counts_up;
use crate::error::{Result, refusal};
use crate::name::{Role, is_setting};
use crate::quantity::{Quantity, is_numeric};
use crate::reading::no_timings;
use crate::text::{listed, quoted};

/// The columns that may be the timings, when the user names none. Never empty.
pub(super) fn candidates(table: &Table, class: Option<usize>) -> Result<Vec<usize>> {
    if let Some(&column) = table.places(table.format.times).first() {
        return Ok(vec![column]);
    }
    let (head, role) = (&table.head, |column: usize| table.meanings[column].role);
    let all = (0..table.titles.len()).filter(|&column| Some(column) != class);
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
        table.meanings[column].unit.is_some() && !table.titles[column].ends_with("(s)")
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
        role(column) == Role::Unknown && is_rival && !table.labels.contains(&column)
    });
    let mut found: Vec<usize> = timed.collect();
    if found.is_empty() {
        found.extend(averages);
    }
    // A `time` that only rises may be a clock, and one that never changes may be a setting.
    let is_doubtful = |&column: &usize| {
        head.rises(column)
            || is_setting(&table.titles[column])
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
        return clocks::check(table, &found).map(|()| found);
    }
    for &column in numeric.iter().rev().filter(|_| head.layout().is_some()) {
        table.meanings[column].admit(&table.titles[column])?;
    }
    let example = |&column: &usize| {
        format!(
            "{} {} ({})",
            column + 1,
            quoted(&table.titles[column]),
            quoted(head.column(column).next().unwrap_or_default())
        )
    };
    match (table.titles.len(), numeric.is_empty()) {
        (1, _) => Ok(vec![0]),
        (_, true) => Err(no_timings()),
        (_, false) => Err(refusal!(
            Column => PickSeries,
            "no column is named like a time; pick one by name or number: {}",
            listed(numeric.iter().map(example))
        )),
    }
}
