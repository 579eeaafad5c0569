//! Refuses a file whose records are summaries, whichever column is asked for.

use super::Columns;
use crate::error::{Result, refuse};
use crate::name::{Heading, Role, among, are_measures, words};
use crate::quantity::size_of_number;
use crate::record::counts_up;
use crate::split_number;

/// Words for a count of operations, and those among them that count a benchmark's runs.
const COUNT: &str = "count counts cnt frequency occurrences hits operations ops calls samples \
    requests reqs batch batchsize invocations observations";
const RUNS: &str = "iterations iters loops runs rounds reps repeats repetitions trials executions";
/// What else the name of such a count may hold.
const COUNTED: &str = "n num number of total size iteration iter sample request call op operation \
    run rep measurement inner";

pub(super) fn refuse_summary(columns: &Columns) -> Result<()> {
    let is_key = |at| columns.role(at) == Role::Bookkeeping || columns.labels.contains(&at);
    let is_measure = |&column: &usize| !is_key(column) && columns.is_numeric(column);
    // A few are enough to compare with, which bounds the work on a wide table.
    let measures = Vec::from_iter(columns.all().filter(is_measure).take(16));
    // A known tool writes single operations, but for JMeter where it counts several in a row.
    let is_suspect = |&at: &usize| !columns.is_known() || columns.keys[at] == "samplecount";
    for column in columns.all().filter(is_suspect) {
        let others = Vec::from_iter(measures.iter().copied().filter(|&other| other != column));
        if let Some(what) = summary_in(columns, column, &others) {
            refuse!(
                "the table is a summary, not the time of each operation: its column {} {what}; \
                 export the single timings, or rename that column if it misleads",
                columns.quoted(column)
            );
        }
    }
    Ok(())
}

/// What makes a column part of a summary, if anything. `others` are the other columns of numbers.
fn summary_in(columns: &Columns, column: usize, others: &[usize]) -> Option<&'static str> {
    // Markdown writes `**5.1 ± 0.2 ms**`.
    let size = |cell: &str| size_of_number(split_number(cell.trim_matches(['±', '*', ' '])).0);
    let sizes = Vec::from_iter(columns.cells(column).filter_map(size));
    // A statistic of the samples in a cell at their side doesn't make them a summary.
    let is_most = |count: usize| count * 2 > columns.records.len();
    let is_filled = is_most(sizes.len());
    let is_sample = |&other: &usize| matches!(columns.role(other), Role::Timing | Role::Unknown);
    // A histogram names each bin once, and a list of timings may give the bucket of each.
    let tags_timings = among("bin bucket", &columns.keys[column])
        && columns.distinct(column) * 2 < columns.records.len()
        && others.iter().any(|&at| columns.headings[at].unit.is_some());
    // An error that is mostly 0 or 1 marks failures.
    let amounts = sizes.iter().filter(|&&size| size != 0.0 && size != 1.0);
    let is_flag = !is_most(amounts.count());
    let counts_many = is_filled && sizes.iter().any(|&size| size > 1.0) && !others.is_empty();
    Some(match columns.role(column) {
        Role::Summary if is_filled && !tags_timings => "is a statistic",
        Role::Average if is_filled && others.iter().any(is_sample) => "is a mean",
        _ if !is_flag && is_margin(columns, column, others) => "is a margin of error",
        _ if counts_many && counts_operations(columns, column) => {
            "is a count of operations, in a batch or in a bin of a histogram"
        }
        _ if column == 0 && !columns.is_log && names_statistics(columns) => {
            "names statistics or bins"
        }
        _ => return None,
    })
}

/// Whether a column is named like a margin of error. Beside `ok_ms`, `error_ms` is a class.
fn is_margin(columns: &Columns, column: usize, others: &[usize]) -> bool {
    let (name, key) = (&*columns.titles[column], &*columns.keys[column]);
    let is_a_time = |&other: &usize| are_measures([name, &columns.titles[other]]);
    let is_success = |&other: &usize| among("ok success valid", &columns.keys[other]);
    let has_unit = columns.headings[column].unit.is_some();
    ["±", "+/-", "+-"].iter().any(|sign| name.starts_with(sign))
        || (among("error err scoreerror marginoferror", key) && !others.iter().any(is_success))
        || (key.starts_with("err") && has_unit && others.iter().any(is_a_time))
}

fn counts_operations(columns: &Columns, column: usize) -> bool {
    let words = words(&columns.titles[column]);
    let has = |list| words.iter().any(|word| among(list, word));
    let fits = |word: &String| [COUNT, RUNS, COUNTED].iter().any(|list| among(list, word));
    let is_n_of = has("n num") && has("iter iteration op call run rep");
    let is_count = words.iter().all(fits) && (has(COUNT) || has(RUNS) || is_n_of);
    // `n`, `freq` and `percent` mean other things too, unless the edges of bins stand before them.
    let rises = |at| columns.records.len() > 2 && columns.numbers(at).is_sorted_by(|a, b| a < b);
    let are_edges =
        |at| columns.is_numeric(at) && columns.role(at) != Role::Bookkeeping && rises(at);
    let counts_bins = among("n freq percent", &columns.keys[column])
        && column.checked_sub(1).is_some_and(are_edges)
        && !rises(column);
    let mut cells = Vec::from_iter(columns.cells(column));
    cells.dedup();
    // A log with a status has a line for each request, whatever else it counts.
    let is_filled = |&(at, _): &_| columns.distinct(at) > 0;
    let is_request = columns.is_log && !has(RUNS) && columns.outcomes().iter().any(is_filled);
    (is_count || counts_bins) && !is_request && !counts_up(cells)
}

/// Whether the rows start with `50%`, `90%` and so on, with `<10ms`, `<20ms`, or as Prometheus's
/// do with `sign_sum`, `sign_count`.
fn names_statistics(columns: &Columns) -> bool {
    let names = Vec::from_iter(columns.cells(0));
    let is_bin =
        |cell: &&str| cell.starts_with(['<', '≤']) || Heading::of(cell).role == Role::Summary;
    let mut sums = names.iter().filter_map(|cell| cell.strip_suffix("_sum"));
    columns.distinct(0) == columns.records.len()
        && ((names.len() > 2 && names.iter().all(is_bin))
            || sums.any(|stem| names.contains(&&*format!("{stem}_count"))))
}
