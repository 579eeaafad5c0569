//! A plan: cost against bucket count, with the baseline.

use std::collections::BTreeMap;

use super::chart::{Chart, Series, Shape, extent};
use super::scale::Scale;
use ctopt_formats::plan::Plan;
use ctopt_planner::words;

/// A schedule with few buckets can send many replies to a far ceiling. Costs above this multiple
/// of the dearer finalist's are left off the scale.
const SHOWN_MULTIPLE: f64 = 2.0;

pub fn chart(plan: &Plan) -> Chart {
    let unit = plan.unit;
    let mut lines: BTreeMap<&str, BTreeMap<usize, f64>> = BTreeMap::new();
    // Candidates come cheapest first, so the first at a bucket count is its best key.
    for leaky in plan
        .candidates
        .iter()
        .filter(|candidate| !candidate.constant_time)
    {
        lines
            .entry(&leaky.backend)
            .or_default()
            .entry(leaky.buckets)
            .or_insert(leaky.mean_cost);
    }
    let finalists = || {
        plan.baseline
            .iter()
            .chain(&plan.best_leaky)
            .map(|best| best.mean_cost)
    };
    let limit = SHOWN_MULTIPLE * extent(finalists())[1];
    let costs = || lines.values().flat_map(|line| line.values().copied());
    let shown = extent(costs().filter(|&cost| cost <= limit).chain(finalists()));
    let y = Scale::costs("mean cost", shown, unit);

    let mut notes = Vec::new();
    let beyond: Vec<f64> = costs().filter(|&cost| !y.contains(cost)).collect();
    if !beyond.is_empty() {
        let dearest = words::cost(extent(beyond.iter().copied())[1], unit);
        notes.push(format!(
            "Above the scale: {}, up to {dearest}.",
            words::counted(beyond.len() as u64, "point")
        ));
    }
    notes.push(
        plan.choice
            .as_ref()
            .map_or("There is no safe choice.".to_owned(), |choice| {
                let padding = if choice.constant_time {
                    String::new()
                } else {
                    format!(" in {}", words::counted(choice.buckets as u64, "bucket"))
                };
                format!(
                    "The choice: {} at {} bits{padding}.",
                    choice.backend, choice.key_bits
                )
            }),
    );
    let baseline = plan.baseline.iter().map(|baseline| {
        Series::new(
            format!("constant time: {}", baseline.backend),
            Shape::Level(baseline.mean_cost),
        )
    });
    let leaky = lines.iter().map(|(&backend, line)| {
        Series::new(
            backend,
            Shape::Line(
                line.iter()
                    .map(|(&buckets, &cost)| (buckets as f64, cost))
                    .collect(),
            ),
        )
    });
    let most = lines
        .values()
        .filter_map(|line| line.keys().max())
        .max()
        .map_or(3, |&most| most.max(3));
    Chart {
        title: format!(
            "{} with the security of a {}-bit key",
            plan.workload, plan.key.reference_bits
        ),
        x: Scale::whole(
            "buckets, each count with its cheapest safe key",
            [if plan.enforce.is_some() { 1.0 } else { 2.0 }, most as f64],
        ),
        y,
        series: baseline.chain(leaky).collect(),
        notes,
    }
}
