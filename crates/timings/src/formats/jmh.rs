//! JMH's `-rf json`: histograms of single operations in sample mode, and averages in the others.

use std::iter::repeat_n;

use crate::batches::{averages, from_total};
use crate::benchmarks::{Benchmarks, only_a_summary};
use crate::costs::Costs;
use crate::error::{Result, refusal};
use crate::json::Node;
use crate::text::quoted;
use crate::{Batched, limits};

const REMEDY: &str = "run JMH with `-bm sample -bs 1 -rf json`";
const NOTE: &str = "JMH keeps a histogram for each iteration, so the order of the operations is \
    lost; and it times only some calls of a fast method, so the slowest may be missing. Its file \
    doesn't show `@OperationsPerInvocation`, which would make these averages";

pub(super) fn list<'a>(root: Node<'a>, found: &mut Benchmarks<'a>) -> Result<()> {
    for entry in root.items()? {
        let [name, mode] = entry.members(["benchmark", "mode"])?.map(Node::text);
        let mut params = String::new();
        entry.visit(|path, value| match path.strip_prefix("params.") {
            Some(key) if params.len() < limits::NAME_BYTES => {
                params += &format!(" {key}={}", value.text());
            }
            _ => {}
        })?;
        let alias = name.rsplit('.').next().unwrap_or_default().to_owned() + &params;
        let name = format!("{name} {mode}{params}");
        found.add(&name, &alias, move || read(entry, &mode))?;
    }
    Ok(())
}

fn read(entry: Node, mode: &str) -> Result<Costs> {
    let [size, unit, scores, histograms] = entry.members([
        "measurementBatchSize",
        "primaryMetric.scoreUnit",
        "primaryMetric.rawData",
        "primaryMetric.rawDataHistogram",
    ])?;
    if unit.text().to_lowercase().starts_with("ops/") {
        let name = quoted(&unit.text());
        return Err(unit.blame(refusal!("{name} is a throughput, not a time; {REMEDY}")));
    } else if !histograms.or(scores).exists() {
        return Err(unit.blame(only_a_summary(REMEDY)));
    }
    // In every mode, a score is the time of this many calls.
    let (size, unit) = (size.count(1)?, unit.time_unit("run JMH with `-tu ns`")?);
    let (mut batches, mut counts, mut total) = (Vec::new(), Vec::new(), 0);
    for fork in histograms.or(scores).items()? {
        for iteration in fork.items()? {
            if !histograms.exists() {
                batches.push(from_total(iteration.cost(unit)?, size));
                continue;
            }
            for bin in iteration.items()? {
                let [time, count] = Vec::from_iter(bin.items()?.take(3))[..] else {
                    return Err(bin.blame(refusal!("a bin must hold a time and a count")));
                };
                // Checked before any bin is spread out, since a few bytes can claim 10^15 samples.
                total += count.count(0)?;
                limits::check_samples(total, limits::SAMPLES).map_err(|error| bin.blame(error))?;
                counts.push(count.count(0)? as usize);
                batches.push(from_total(time.cost(unit)?, size));
            }
        }
    }
    let mut costs = averages(&batches, unit, REMEDY);
    if histograms.exists() {
        let bins = costs.values.into_iter().zip(counts);
        costs.values = Vec::from_iter(bins.flat_map(|(cost, count)| repeat_n(cost, count)));
        costs.notes.push(NOTE.to_owned());
    } else {
        let reason = format!("one score an iteration, from JMH's {} mode", quoted(mode));
        let remedy = REMEDY;
        costs.batched = Some(Batched { reason, remedy });
    }
    Ok(costs)
}
