//! JMH's `-rf json`: histograms of single operations in sample mode, and averages in the others.

use super::batches::Batches;
use super::json::{Document, Node, Object};
use super::{Results, Timings, only_a_summary};
use crate::error::{Result, refusal};
use crate::text::quoted;
use crate::{Batched, Options, SourceUnit, limits};

const REMEDY: &str = "run JMH with `-bm sample -bs 1 -rf json`";

pub(super) fn read<'a>(document: &Document<'a>, _: &Options) -> Result<Option<Results<'a>>> {
    if !document.root.starts_with_object_having("primaryMetric")? {
        return Ok(None);
    }
    let mut results = Results::new("JMH JSON");
    document.root.each(|entry| {
        let fields = entry.object()?;
        let path = fields.string("benchmark");
        let method = path.rsplit('.').next().unwrap_or_default();
        let mut name = format!("{path} {}", fields.string("mode"));
        let mut alias = method.to_owned();
        if let Some(params) = fields.get("params") {
            for (key, value) in params.object()?.members {
                let param = format!(" {key}={}", value.string());
                name.push_str(&param);
                alias.push_str(&param);
            }
        }
        results.add(&name, &alias, move || timings(&entry.object()?))
    })?;
    Ok(Some(results))
}

fn timings(entry: &Object) -> Result<Timings> {
    let metric = entry.need("primaryMetric")?.object()?;
    let unit = unit(metric.need("scoreUnit")?)?;
    // In every mode, a score is the time of this many calls.
    let batch = entry.count_or_one("measurementBatchSize")?;
    let mut batches = Batches::new(unit);
    if let Some(forks) = metric.get("rawDataHistogram") {
        let mut counts = Vec::new();
        let mut total = 0;
        each_iteration(forks, |histogram| {
            histogram.each(|bin| {
                let (time, count) = pair(bin)?;
                // Checked before any bin is spread out, since a few bytes can claim 10^15 samples.
                total += count;
                limits::check_samples(total).map_err(|error| bin.blame(error))?;
                counts.push(count as usize);
                batches
                    .push_total(time.number()?, time.raw(), batch)
                    .map_err(|error| time.blame(error))
            })
        })?;
        let mut timings = batches.finish(REMEDY);
        let mut values = Vec::with_capacity(total as usize);
        for (&value, count) in timings.values.iter().zip(counts) {
            values.resize(values.len() + count, value);
        }
        timings.values = values;
        timings.notes.push(
            "JMH keeps a histogram for each iteration, so the order of the operations is lost; and \
             it times only some calls of a fast method, so the slowest may be missing. Its \
             file doesn't show `@OperationsPerInvocation`, which would make these averages"
                .to_owned(),
        );
        return Ok(timings);
    }
    let forks = metric.get("rawData");
    let forks = forks.ok_or_else(|| metric.node.blame(only_a_summary(REMEDY)))?;
    each_iteration(forks, |score| {
        batches
            .push_total(score.number()?, score.raw(), batch)
            .map_err(|error| score.blame(error))
    })?;
    let reason = format!(
        "one score an iteration, from JMH's {} mode",
        quoted(&entry.string("mode"))
    );
    Ok(Timings {
        batched: Some(Batched {
            reason,
            remedy: REMEDY,
        }),
        ..batches.finish(REMEDY)
    })
}

fn unit(node: Node) -> Result<SourceUnit> {
    let text = node.string().to_ascii_lowercase();
    let time = text.strip_suffix("/op").and_then(SourceUnit::spelled);
    let time = time.filter(|unit| unit.unit() == ctopt_bucketing::Unit::Ns);
    time.ok_or_else(|| {
        let shown = quoted(&text);
        node.blame(match text.starts_with("ops/") {
            true => refusal!(NotTimings, "{shown} is a throughput, not a time; {REMEDY}"),
            false => refusal!(Unit, "the unit {shown} isn't read; run JMH with `-tu ns`"),
        })
    })
}

fn each_iteration<'a>(
    forks: Node<'a>,
    mut visit: impl FnMut(Node<'a>) -> Result<()>,
) -> Result<()> {
    forks.each(|fork| fork.each(&mut visit))
}

/// A bin's time and count.
fn pair(bin: Node) -> Result<(Node, u64)> {
    let broken = || {
        bin.blame(refusal!(
            Malformed,
            "a bin must be a time and a count; export the file again"
        ))
    };
    let mut items = Vec::with_capacity(2);
    bin.each(|item| {
        items.push(item);
        if items.len() > 2 {
            Err(broken())
        } else {
            Ok(())
        }
    })?;
    match items[..] {
        [time, count] => Ok((time, count.count(0)?)),
        _ => Err(broken()),
    }
}
