//! A cost table: cost against key length.

use std::collections::BTreeMap;

use super::chart::{Chart, Series, Shape, extent};
use super::scale::Scale;
use ctopt_formats::costs::Table;
use ctopt_planner::table::priced;

pub fn chart(table: &Table) -> Chart {
    let unit = table.unit;
    let mut lines: BTreeMap<String, Vec<(f64, f64)>> = BTreeMap::new();
    for cell in table
        .cells
        .iter()
        .filter_map(|cell| priced(cell, unit).ok())
    {
        let kind = if cell.constant_time() {
            "constant-time"
        } else {
            "leaky"
        };
        let point = (f64::from(cell.key_bits()), cell.median() as f64);
        lines
            .entry(format!("{} ({kind})", cell.backend()))
            .or_default()
            .push(point);
    }
    lines
        .values_mut()
        .for_each(|line| line.sort_by(|a, b| a.0.total_cmp(&b.0)));
    let points = || lines.values().flatten();
    Chart {
        title: format!(
            "{} with {} keys, before any padding",
            table.workload, table.family
        ),
        x: Scale::whole("key length (bits)", extent(points().map(|point| point.0))),
        y: Scale::costs(
            "median cost",
            [0.0, extent(points().map(|point| point.1))[1]],
            unit,
        ),
        series: lines
            .into_iter()
            .map(|(name, line)| Series::new(name, Shape::Line(line)))
            .collect(),
        notes: Vec::new(),
    }
}
