//! hyperfine's `--export-json`: `results[].times`, in seconds.

use super::json::{Document, Object};
use super::{Results, Timings, only_a_summary};
use crate::error::Result;
use crate::{Options, SourceUnit};

pub(super) fn read<'a>(document: &Document<'a>, _: &Options) -> Result<Option<Results<'a>>> {
    let Some(list) = document.list_with("results", "command")? else {
        return Ok(None);
    };
    let mut results = Results::new("hyperfine JSON");
    results
        .notes
        .push("each timing is a whole process, with its start-up and exit".to_owned());
    list.each(|entry| {
        let command = entry.object()?.string("command");
        results.add(&command, "", move || timings(&entry.object()?))
    })?;
    Ok(Some(results))
}

fn timings(entry: &Object) -> Result<Timings> {
    let times = entry.get("times").ok_or_else(|| {
        (entry.node).blame(only_a_summary(
            "keep the `times` that `hyperfine --export-json` writes",
        ))
    })?;
    let mut timings = Timings::single(SourceUnit::Seconds, times.costs(SourceUnit::Seconds)?);
    let (mut runs, mut failed) = (0, 0);
    if let Some(codes) = entry.get("exit_codes") {
        codes.each(|code| {
            // A run that a signal ended has null.
            runs += 1;
            failed += usize::from(!matches!(&*code.string(), "0" | "0.0"));
            Ok(())
        })?;
    }
    // An adversary sees the time of a failure too, so dropping those runs would be no safer.
    if failed > 0 {
        timings.notes.push(format!(
            "{failed} of the {runs} runs failed (see `exit_codes`), and were kept; a failed run \
             may not have done the operation at all"
        ));
    }
    if runs > timings.values.len() {
        let times = timings.values.len();
        timings.notes.push(format!(
            "there are {runs} exit codes but {times} times, so some are lost"
        ));
    }
    Ok(timings)
}
