//! Refuses a table whose rows are summaries, whichever column is asked for.

use super::columns::Table;
use super::head::Head;
use super::row::counts_up;
use crate::error::{Result, refusal};
use crate::name::{Meaning, Role, among, are_measures, counts_runs, is_count};
use crate::quantity::size_of_number;
use crate::split_number;
use crate::text::quoted;

/// How many other columns each one is held against, which bounds the work on a wide table.
const MAX_MEASURES: usize = 16;

pub(crate) fn refuse_summary(table: &Table) -> Result<()> {
    let columns = match table.is_known() {
        true => table.places(table.format.batch_size),
        false => (0..table.titles.len()).collect(),
    };
    let is_measure = |&column: &usize| {
        table.head.is_numeric(column)
            && table.meanings[column].role != Role::Bookkeeping
            && !table.labels.contains(&column)
    };
    let measures = Vec::from_iter(
        (0..table.titles.len())
            .filter(is_measure)
            .take(MAX_MEASURES),
    );
    for column in columns {
        if let Some(what) = summary_in(table, column, &measures) {
            return Err(refusal!(
                NotTimings,
                "the table is a summary, not the time of each operation: its column {} {what}; \
                 export the single timings, or rename that column if it misleads",
                quoted(&table.titles[column])
            ));
        }
    }
    Ok(())
}

/// What makes a column part of a summary, if anything. `measures` are the columns of quantities.
fn summary_in(table: &Table, column: usize, measures: &[usize]) -> Option<&'static str> {
    let (head, role) = (&table.head, |column: usize| table.meanings[column].role);
    let others = Vec::from_iter(measures.iter().copied().filter(|&other| other != column));
    // Markdown writes `**5.1 ± 0.2 ms**`.
    let cells = head
        .column(column)
        .map(|cell| cell.trim_start_matches(['±', '*', ' ']));
    let sizes = Vec::from_iter(cells.filter_map(|cell| size_of_number(split_number(cell).0)));
    // A statistic of the samples in a cell at their side doesn't make them a summary.
    let mostly =
        |fits: fn(&&f64) -> bool| sizes.iter().filter(fits).count() * 2 > head.rows().len();
    let has_samples = others
        .iter()
        .any(|&other| matches!(role(other), Role::Timing | Role::Unknown));
    // A histogram names each bin once, and a list of timings may give the bucket of each.
    let tags_timings = among("bin bucket", &table.keys[column])
        && head.distinct(column) * 2 < head.rows().len()
        && others
            .iter()
            .any(|&other| table.meanings[other].unit.is_some());
    Some(match role(column) {
        Role::Summary if mostly(|_| true) && !tags_timings => "is a statistic",
        Role::Average if mostly(|_| true) && has_samples => "is a mean",
        // An error that is mostly 0 or 1 marks failures.
        _ if mostly(|&&size| size != 0.0 && size != 1.0) && is_margin(table, column, &others) => {
            "is a margin of error"
        }
        _ if sizes.iter().any(|&size| size > 1.0)
            && !others.is_empty()
            && counts_operations(table, column) =>
        {
            "is a count of operations, in a batch or in a bin of a histogram"
        }
        _ if column == 0 && head.layout().is_some() && names_statistics(head) => {
            "names statistics or bins"
        }
        _ => return None,
    })
}

/// Whether a column is named like a margin of error. Beside `ok_ms`, `error_ms` is a class.
fn is_margin(table: &Table, column: usize, others: &[usize]) -> bool {
    let (name, key) = (&*table.titles[column], &*table.keys[column]);
    let is_of_a_time = |&other: &usize| are_measures([name, &table.titles[other]]);
    let is_class = others
        .iter()
        .any(|&other| among("ok success valid", &table.keys[other]));
    ["±", "+/-", "+-"].iter().any(|sign| name.starts_with(sign))
        || (among("error err scoreerror marginoferror", key) && !is_class)
        || (key.starts_with("err")
            && table.meanings[column].unit.is_some()
            && others.iter().any(is_of_a_time))
}

fn counts_operations(table: &Table, column: usize) -> bool {
    let head = &table.head;
    // `n`, `freq` and `percent` mean other things too, unless the edges of bins stand before them.
    let rises = |column| head.rows().len() > 2 && head.numbers(column).is_sorted_by(|a, b| a < b);
    let follows_bins = || {
        column > 0
            && head.is_numeric(column - 1)
            && table.meanings[column - 1].role != Role::Bookkeeping
            && rises(column - 1)
            && !rises(column)
    };
    let numbers_rows = || {
        let mut cells = Vec::from_iter(head.column(column));
        cells.dedup();
        counts_up(cells.into_iter())
    };
    // A log with a status has a line for each request, whatever else it counts.
    let is_of_requests = || {
        head.layout().is_none()
            && !counts_runs(&table.titles[column])
            && table
                .outcomes()
                .iter()
                .any(|&(other, _)| head.distinct(other) > 0)
    };
    (is_count(&table.titles[column])
        || (among("n freq percent", &table.keys[column]) && follows_bins()))
        && !numbers_rows()
        && !is_of_requests()
}

/// Whether the rows start with `50%`, `90%` and so on, with `<10ms`, `<20ms`, or as Prometheus's
/// do with `sign_sum`, `sign_count`.
fn names_statistics(head: &Head) -> bool {
    let is_statistic =
        |cell: &str| cell.starts_with(['<', '≤']) || Meaning::of(cell).role == Role::Summary;
    let is_counted_sum = |cell: &str| {
        let stem = cell.strip_suffix("_sum");
        stem.is_some()
            && head
                .column(0)
                .any(|other| other.strip_suffix("_count") == stem)
    };
    head.distinct(0) == head.rows().len()
        && ((head.rows().len() > 2 && head.column(0).all(is_statistic))
            || head.column(0).any(is_counted_sum))
}
