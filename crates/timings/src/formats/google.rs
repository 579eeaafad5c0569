//! Google Benchmark's JSON: an entry for each repetition, with its average `real_time`.

use crate::SourceUnit::Nanoseconds;
use crate::batches::averages;
use crate::benchmarks::{Benchmarks, only_a_summary};
use crate::costs::Costs;
use crate::distinct::Distinct;
use crate::error::{Result, refusal};
use crate::json::Node;
use crate::text::quoted;

/// Version 1.7 refuses the newer spelling, `--benchmark_min_time=1x`.
const REMEDY: &str = "run with `--benchmark_min_time=0 --benchmark_repetitions=1000`, and without \
                      `--benchmark_report_aggregates_only`";

pub(super) fn list<'a>(root: Node<'a>, found: &mut Benchmarks<'a>) -> Result<()> {
    let (mut names, mut runs) = (Distinct::default(), Vec::new());
    for run in root.member("benchmarks")?.items()? {
        let [run_name, name, kind] = run.members(["run_name", "name", "run_type"])?;
        let name = run_name.or(name).text();
        // Before `run_type`, only the name told a statistic from a repetition.
        let suffixes = ["_mean", "_median", "_stddev", "_BigO", "_RMS"];
        let stem = suffixes.iter().find_map(|suffix| name.strip_suffix(suffix));
        let stem = stem.filter(|_| !kind.exists());
        let place = names.place(stem.unwrap_or(&name))?;
        runs.resize_with(names.names.len(), Vec::new);
        if stem.is_none() && !kind.text().eq_ignore_ascii_case("aggregate") {
            runs[place].push(run);
        }
    }
    for (name, runs) in names.names.iter().zip(runs) {
        // Settings such as `/iterations:1` follow the name that the user gave.
        let parts: Vec<_> = name.split('/').filter(|part| !part.contains(':')).collect();
        found.add(name, &parts.join("/"), move || read(&runs))?;
    }
    Ok(())
}

fn read(runs: &[Node]) -> Result<Costs> {
    let first = runs.first().ok_or_else(|| only_a_summary(REMEDY))?;
    let (mut batches, mut unit) = (Vec::new(), Nanoseconds);
    for &run in runs {
        let [failed, skipped, why, why_skipped] =
            run.members(["error_occurred", "skipped", "error_message", "skip_message"])?;
        let [time, time_unit, size] = run.members(["real_time", "time_unit", "iterations"])?;
        if failed.text() == "true" || skipped.text() == "true" {
            let why = quoted(&why.or(why_skipped).text());
            let error = refusal!("this run failed or was skipped ({why}); mend it and run again");
            return Err(run.blame(error));
        } else if !size.exists() {
            return Err(run.blame(refusal!("this run lacks `iterations`; export it again")));
        }
        unit = time_unit.time_unit("export the file again")?;
        batches.push((time.cost(unit)?, size.count(1)?));
    }
    let mut costs = averages(&batches, unit, REMEDY);
    if let threads @ 2.. = first.member("threads")?.count(1)? {
        costs.notes.push(format!(
            "the benchmark ran on {threads} threads, so `real_time` may be less than one \
             operation takes"
        ));
    }
    Ok(costs)
}
