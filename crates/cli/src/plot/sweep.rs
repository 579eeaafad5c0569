//! A sweep: both costs, and the crossovers.

use super::chart::{Chart, Series, Shape, extent};
use super::scale::Scale;
use crate::render::sweep::{sentence, title};
use ctopt_formats::plan::Candidate;
use ctopt_formats::sweep::{Axis, Point, Sweep};
use ctopt_planner::words;

/// As a key runs out of margin, its best schedule can send many replies to a far ceiling. Leaky
/// costs above this multiple of the dearest baseline, or of the cheapest leaky cost, are left off.
const SHOWN_MULTIPLE: f64 = 3.0;

pub fn chart(sweep: &Sweep) -> Chart {
    let line = |pick: fn(&Point) -> &Option<Candidate>| -> Vec<(f64, f64)> {
        let points = sweep.points.iter();
        points
            .filter_map(|point| Some((point.value, pick(point).as_ref()?.mean_cost)))
            .collect()
    };
    let (baseline, leaky) = (
        line(|point| &point.baseline),
        line(|point| &point.best_leaky),
    );
    let costs = |line: &[(f64, f64)]| Vec::from_iter(line.iter().map(|point| point.1));
    let limit = match sweep.vary {
        Axis::ReferenceBits => f64::INFINITY,
        _ => SHOWN_MULTIPLE * extent(costs(&baseline))[1].max(extent(costs(&leaky))[0]),
    };
    let (shown, beyond): (Vec<f64>, Vec<f64>) = [costs(&baseline), costs(&leaky)]
        .concat()
        .into_iter()
        .partition(|&cost| cost <= limit);

    let values = extent(sweep.points.iter().map(|point| point.value));
    let x = match sweep.vary {
        Axis::AccessRate => Scale::ratios("access rate (queries a second)", values, 1.0),
        Axis::KeyLifetime => Scale::ratios("key lifetime (days)", values, 86_400.0),
        Axis::ReferenceBits => Scale::whole("reference size (bits)", values),
    };
    let mut notes: Vec<String> = sweep
        .crossovers
        .iter()
        .take(4)
        .map(|crossover| sentence(crossover, sweep.vary))
        .collect();
    if !beyond.is_empty() {
        notes.push(format!(
            "Above the scale: {}.",
            words::counted(beyond.len() as u64, "leaky point")
        ));
    }
    if leaky.len() < sweep.points.len() {
        let missing = words::counted((sweep.points.len() - leaky.len()) as u64, "point");
        notes.push(format!(
            "At {missing}, no leaky key that was measured is safe."
        ));
    }
    let mut series = vec![
        Series::new("constant time", Shape::Line(baseline)),
        Series::new("best leaky choice, padded", Shape::Line(leaky)),
    ];
    if !sweep.crossovers.is_empty() {
        let places = sweep.crossovers.iter().map(|crossover| crossover.value);
        series.push(Series::new("crossover", Shape::Marks(places.collect())));
    }
    Chart {
        title: format!("{}: cost against {}", sweep.workload, title(sweep.vary)),
        x,
        y: Scale::costs("mean cost", [0.0, extent(shown)[1]], sweep.unit),
        series,
        notes,
    }
}
