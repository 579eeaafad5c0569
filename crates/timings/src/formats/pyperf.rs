//! pyperf's JSON: the `values` of each run, each the average of `loops` times `inner_loops` calls.

use crate::SourceUnit::Seconds;
use crate::batches::averages;
use crate::benchmarks::Benchmarks;
use crate::costs::Costs;
use crate::error::Result;
use crate::json::Node;

const REMEDY: &str = "run pyperf with `--loops 1`, and no inner loops";
/// Each stands in the suite, a benchmark or a run: at the highest level at which it holds.
const METADATA: [&str; 3] = ["metadata.unit", "metadata.loops", "metadata.inner_loops"];

pub(super) fn list<'a>(root: Node<'a>, found: &mut Benchmarks<'a>) -> Result<()> {
    let (suite_name, suite) = (root.member("metadata.name")?, root.members(METADATA)?);
    for benchmark in root.member("benchmarks")?.items()? {
        let name = benchmark.member("metadata.name")?.or(suite_name);
        found.add(&name.text(), "", move || read(suite, benchmark))?;
    }
    Ok(())
}

fn read(suite: [Node; 3], benchmark: Node) -> Result<Costs> {
    let (shared, mut batches) = (benchmark.members(METADATA)?, Vec::new());
    for run in benchmark.member("runs")?.items()? {
        let own = run.members(METADATA)?;
        let [unit, loops, inner] = [0, 1, 2].map(|at| own[at].or(shared[at]).or(suite[at]));
        let unit = match unit.exists() {
            true => unit.time_unit("run pyperf without `--track-memory` and `--tracemalloc`")?,
            false => Seconds,
        };
        let size = loops.count(1)?.saturating_mul(inner.count(1)?);
        // A run that only calibrates has no values.
        let [values, samples] = run.members(["values", "samples"])?;
        let costs = values.or(samples).costs(unit)?;
        batches.extend(costs.into_iter().map(|cost| (cost, size)));
    }
    Ok(averages(&batches, Seconds, REMEDY))
}
