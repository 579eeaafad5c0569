//! pytest-benchmark's JSON: `stats.data`, in seconds, each the average of `iterations` calls.

use super::batches::Batches;
use super::json::{Document, Object};
use super::{Results, Timings, only_a_summary};
use crate::error::Result;
use crate::{Options, SourceUnit};

pub(super) fn read<'a>(document: &Document<'a>, _: &Options) -> Result<Option<Results<'a>>> {
    let Some(list) = document.list_with("benchmarks", "stats")? else {
        return Ok(None);
    };
    let mut results = Results::new("pytest-benchmark JSON");
    list.each(|entry| {
        let fields = entry.object()?;
        let (name, stats) = (fields.string("name"), fields.need("stats")?);
        let full = fields
            .get("fullname")
            .map_or(name.clone(), |full| full.string());
        results.add(&full, &name, move || timings(&stats.object()?))
    })?;
    Ok(Some(results))
}

fn timings(stats: &Object) -> Result<Timings> {
    let data = stats.get("data").ok_or_else(|| {
        stats.node.blame(only_a_summary(
            "run pytest with `--benchmark-json FILE`, or add `--benchmark-save-data`",
        ))
    })?;
    let iterations = stats.need("iterations")?.count(1)?;
    let mut batches = Batches::new(SourceUnit::Seconds);
    data.each(|time| {
        batches
            .push_average(time.number()?, time.raw(), iterations)
            .map_err(|error| time.blame(error))
    })?;
    let mut timings = batches.finish("call `benchmark.pedantic(f, iterations=1, rounds=1000)`");
    let (rounds, found) = (stats.count_or_one("rounds")?, timings.values.len() as u64);
    if rounds > found {
        timings.notes.push(format!(
            "there were {rounds} rounds but `data` has {found}, so some are lost"
        ));
    }
    Ok(timings)
}
