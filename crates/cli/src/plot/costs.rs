//! A cost table: cost against key length.

use std::collections::BTreeMap;

use ctopt_formats::costs::Table;
use ctopt_planner::table::priced;

use super::chart::{Chart, Point, Series, extent};
use super::scale::Scale;

pub fn chart(table: &Table) -> Chart {
    let unit = table.unit;
    // Constant-time code sorts first.
    let mut lines: BTreeMap<(bool, String), Vec<Point>> = BTreeMap::new();
    for cell in (table.cells.iter()).filter_map(|cell| priced(cell, unit).ok()) {
        let line = lines.entry((!cell.constant_time(), cell.backend().to_owned()));
        line.or_default()
            .push(Point::at(cell.key_bits().into(), cell.median() as f64));
    }
    for line in lines.values_mut() {
        line.sort_by(|a, b| a.x.total_cmp(&b.x));
    }
    let points = || lines.values().flatten();
    Chart {
        title: "What one operation costs at each key length".to_owned(),
        subtitle: format!(
            "{} with {} keys, before any padding",
            table.workload, table.family
        ),
        x: Scale::whole("key length (bits)", extent(points().map(|point| point.x))),
        y: Scale::costs(
            "median cost",
            [0.0, extent(points().map(|point| point.y))[1]],
            unit,
        ),
        series: (lines.into_iter())
            .map(|((leaky, backend), line)| Series::of_code(&backend, !leaky, line))
            .collect(),
        notes: Vec::new(),
    }
}
