//! hyperfine's `--export-json`, in seconds: `times` up to version 1, and `measurements` from 2.

use crate::SourceUnit::Seconds;
use crate::benchmarks::{Benchmarks, only_a_summary};
use crate::costs::Costs;
use crate::error::Result;
use crate::json::Node;

pub(super) fn list<'a>(root: Node<'a>, found: &mut Benchmarks<'a>) -> Result<()> {
    let note = "each timing is a whole process, with its start-up and exit";
    found.notes.push(note.to_owned());
    for entry in root.member("results")?.items()? {
        let [name, command] = entry.members(["name", "command"])?;
        let (name, command) = (name.or(command).text(), command.text());
        found.add(&name, &command, move || read(entry))?;
    }
    Ok(())
}

fn read(entry: Node) -> Result<Costs> {
    let [times, codes, runs] = entry.members(["times", "exit_codes", "measurements"])?;
    if !times.or(runs).exists() {
        let error = only_a_summary("keep all that `hyperfine --export-json` writes");
        return Err(entry.blame(error));
    }
    let mut costs = Costs::new(Seconds, times.costs(Seconds)?);
    // A run that a signal ended has the code `null`.
    let has_failed = |code: Node| !matches!(&*code.text(), "" | "0" | "0.0");
    let mut failures = Vec::from_iter(codes.items()?.map(has_failed));
    for run in runs.items()?.filter(|_| !times.exists()) {
        let [time, unit, code] =
            run.members(["time_wall_clock.value", "time_wall_clock.unit", "exit_code"])?;
        let unit = unit.time_unit("export the file again")?;
        costs.values.push(time.cost(unit)?);
        failures.push(has_failed(code));
    }
    let (runs, times) = (failures.len(), costs.values.len());
    // An adversary sees the time of a failure too, so dropping those runs would be no safer.
    if let failed @ 1.. = failures.iter().filter(|&&has_failed| has_failed).count() {
        costs.notes.push(format!(
            "{failed} of the {runs} runs failed (see their exit codes), and were kept; a failed \
             run may not have done the operation at all"
        ));
    }
    if runs > times {
        let note = format!("there are {runs} exit codes but {times} times, so some are lost");
        costs.notes.push(note);
    }
    Ok(costs)
}
