//! The 99th percentile of latency against the load.

use ctopt_formats::capacity::{Capacity, Row};
use ctopt_planner::words;

use super::chart::{Chart, Series, Shape, extent};
use super::scale::Scale;
use crate::render::capacity::label;

pub fn chart(capacity: &Capacity) -> Chart {
    let line = |row: &Row| {
        let points = row
            .curve
            .iter()
            .map(|point| (point.load_per_s, point.p99 as f64));
        let name = format!("{}: {}", label(row), words::counted(row.workers?, "worker"));
        Some(Series::new(name, Shape::Line(points.collect())))
    };
    let mut series: Vec<Series> = capacity.rows.iter().filter_map(line).collect();
    series.push(Series::new(
        "the load",
        Shape::Marks(vec![capacity.load_per_s]),
    ));
    series.extend(
        (capacity.max_p99).map(|limit| Series::new("the limit", Shape::Level(limit as f64))),
    );

    let points = || capacity.rows.iter().flat_map(|row| &row.curve);
    let loads = points()
        .map(|point| point.load_per_s)
        .chain([capacity.load_per_s]);
    let latencies = points().map(|point| point.p99).chain(capacity.max_p99);
    let left_out = capacity.rows.iter().filter(|row| row.workers.is_none());
    Chart {
        title: format!("{}: p99 against load", capacity.workload),
        x: Scale::linear("load (requests a second)", [0.0, extent(loads)[1]]),
        y: Scale::costs(
            "p99, with queueing",
            [0.0, extent(latencies.map(|ns| ns as f64))[1]],
            capacity.unit,
        ),
        series,
        notes: left_out
            .map(|row| format!("{} can't meet the limit.", label(row)))
            .collect(),
    }
}
