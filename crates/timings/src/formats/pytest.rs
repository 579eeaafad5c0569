//! pytest-benchmark's JSON: `stats.data`, in seconds, each the average of `iterations` calls.

use crate::SourceUnit::Seconds;
use crate::batches::averages;
use crate::benchmarks::{Benchmarks, only_a_summary};
use crate::costs::Costs;
use crate::error::Result;
use crate::json::Node;

const REMEDY: &str = "call `benchmark.pedantic(f, iterations=1, rounds=1000)`";

pub(super) fn list<'a>(root: Node<'a>, found: &mut Benchmarks<'a>) -> Result<()> {
    for test in root.member("benchmarks")?.items()? {
        let [full, name] = test.members(["fullname", "name"])?;
        found.add(&full.or(name).text(), &name.text(), move || read(test))?;
    }
    Ok(())
}

fn read(test: Node) -> Result<Costs> {
    let [data, size, rounds] = test.members(["stats.data", "stats.iterations", "stats.rounds"])?;
    if !(data.exists() && size.exists()) {
        let remedy = "run pytest with `--benchmark-json FILE`, or add `--benchmark-save-data`";
        return Err(test.blame(only_a_summary(remedy)));
    }
    let size = size.count(1)?;
    let batches = Vec::from_iter(data.costs(Seconds)?.into_iter().map(|cost| (cost, size)));
    let mut costs = averages(&batches, Seconds, REMEDY);
    let (rounds, kept) = (rounds.count(1)?, batches.len() as u64);
    if rounds > kept {
        let note = format!("there were {rounds} rounds but `data` has {kept}, so some are lost");
        costs.notes.push(note);
    }
    Ok(costs)
}
