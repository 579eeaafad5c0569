//! Refuses a table whose rows are summaries, whichever column is asked for.

use super::head::Head;
use super::row::counts_up;
use crate::error::{Result, refusal};
use crate::name::{Meaning, Role, is_count, is_label};
use crate::options::folded;
use crate::quantity::size_of_number;
use crate::text::quoted;

pub(super) fn check(head: &Head, names: &[String]) -> Result<()> {
    let role = |column: usize| Meaning::of(&names[column]).role;
    let measures = (0..names.len()).filter(|&column| {
        head.is_numeric(column) && role(column) != Role::Bookkeeping && !is_label(&names[column])
    });
    let measures: Vec<usize> = measures.collect();
    let has_samples = measures
        .iter()
        .any(|&column| matches!(role(column), Role::Timing | Role::Unknown));
    for (column, name) in names.iter().enumerate() {
        let sizes = || {
            head.column(column)
                .filter_map(|cell| size_of_number(cell.trim_matches(['±', '%', ' '])))
        };
        // A statistic of the samples in a cell at their side doesn't make them a summary.
        let mostly = |fits: fn(f64) -> bool| {
            sizes().filter(|&size| fits(size)).count() * 2 > head.rows().len()
        };
        let what = match role(column) {
            Role::Summary if mostly(|_| true) => "a statistic",
            Role::Average if has_samples && mostly(|_| true) => "a mean",
            // An error that is mostly 0 or 1 marks failures.
            _ if matches!(
                &*folded(name),
                "error" | "err" | "scoreerror" | "marginoferror"
            ) && mostly(|size| size != 0.0 && size != 1.0) =>
            {
                "a margin of error"
            }
            _ if is_count(name)
                && measures.iter().any(|&other| other != column)
                && sizes().any(|size| size > 1.0)
                && !counts_up(head.column(column)) =>
            {
                "a count of operations, in a batch or in a bin of a histogram"
            }
            _ => continue,
        };
        return Err(refusal!(
            NotTimings,
            "the table is a summary, not the time of each operation: its column {} is {what}; \
             export the single timings, or rename that column if it misleads",
            quoted(name)
        ));
    }
    Ok(())
}
