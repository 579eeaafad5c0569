//! Google Benchmark's JSON: an entry for each repetition, with its average `real_time`.

use super::batches::Batches;
use super::json::{Document, Node, Object};
use super::{Results, Timings, only_a_summary};
use crate::distinct::Distinct;
use crate::error::{Result, refusal};
use crate::text::quoted;
use crate::{Options, SourceUnit};

const REMEDY: &str = "run with `--benchmark_min_time=1x --benchmark_repetitions=1000`, and without \
                      `--benchmark_report_aggregates_only`";

pub(super) fn read<'a>(document: &Document<'a>, _: &Options) -> Result<Option<Results<'a>>> {
    let Some(list) = document.list_with("benchmarks", "name")? else {
        return Ok(None);
    };
    if document.top.get("context").is_none() && !list.starts_with_object_having("real_time")? {
        return Ok(None);
    }
    let mut names = Distinct::default();
    let mut runs: Vec<Vec<Node>> = Vec::new();
    list.each(|entry| {
        let fields = entry.object()?;
        let name = fields
            .get("run_name")
            .map_or(fields.string("name"), Node::string);
        // Before `run_type`, only the name told a statistic from a repetition.
        let suffixes = ["_mean", "_median", "_stddev", "_BigO", "_RMS"];
        let stem = suffixes.iter().find_map(|suffix| name.strip_suffix(suffix));
        let (name, is_statistic) = match fields.get("run_type") {
            Some(kind) => (&*name, kind.string().eq_ignore_ascii_case("aggregate")),
            None => (stem.unwrap_or(&name), stem.is_some()),
        };
        let place = names.place(name).map_err(|error| entry.blame(error))?;
        runs.resize_with(names.names.len(), Vec::new);
        if !is_statistic {
            runs[place].push(entry);
        }
        Ok(())
    })?;
    let mut results = Results::new("Google Benchmark JSON");
    for (name, runs) in names.names.iter().zip(runs) {
        // Settings such as `/iterations:1` follow the name that the user gave.
        let parts = name.split('/').filter(|part| !part.contains(':'));
        results.add(name, &parts.collect::<Vec<_>>().join("/"), move || {
            timings(&runs)
        })?;
    }
    Ok(Some(results))
}

fn timings(runs: &[Node]) -> Result<Timings> {
    let first = runs
        .first()
        .ok_or_else(|| only_a_summary(REMEDY))?
        .object()?;
    let first_unit = unit(&first)?;
    let mut batches = Batches::new(first_unit);
    for node in runs {
        let run = node.object()?;
        if ["error_occurred", "skipped"]
            .iter()
            .any(|flag| run.string(flag) == "true")
        {
            let message = quoted(&(run.string("error_message") + run.string("skip_message")));
            let error = refusal!(
                NotTimings,
                "this run failed or was skipped ({message}); mend it and run again"
            );
            return Err(node.blame(error));
        }
        if unit(&run)? != first_unit {
            let error = refusal!(
                Unit,
                "the runs of one benchmark differ in `time_unit`; export the file again"
            );
            return Err(node.blame(error));
        }
        let (time, size) = (run.need("real_time")?, run.need("iterations")?.count(1)?);
        batches
            .push_average(time.number()?, time.raw(), size)
            .map_err(|error| time.blame(error))?;
    }
    let mut timings = batches.finish(REMEDY);
    if let threads @ 2.. = first.count_or_one("threads")? {
        timings.notes.push(format!(
            "the benchmark ran on {threads} threads, so `real_time` may be less than one operation takes"
        ));
    }
    Ok(timings)
}

fn unit(run: &Object) -> Result<SourceUnit> {
    let node = run.need("time_unit")?;
    let text = node.string();
    let unit = SourceUnit::spelled(&text).filter(|unit| unit.unit() == ctopt_bucketing::Unit::Ns);
    unit.ok_or_else(|| {
        node.blame(refusal!(
            Unit,
            "{} is not a unit of time; export the file again",
            quoted(&text)
        ))
    })
}
