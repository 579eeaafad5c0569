//! A cost table in a few lines.

use std::path::Path;

use ctopt_formats::costs::{Blinding, Table};
use ctopt_game::Cell;
use ctopt_planner::subject::Subject;
use ctopt_planner::table::priced;
use ctopt_planner::words::{self, shown};
use ctopt_workloads::KeyKind;

use crate::output::Text;

pub fn describe(table: &Table, path: Option<&Path>) -> Text {
    let unit = table.unit;
    let mut cells: Vec<(Cell, Option<Blinding>)> = table
        .cells
        .iter()
        .filter_map(|cell| Some((priced(cell, unit).ok()?, cell.blinding)))
        .collect();
    cells.sort_by_key(|(cell, _)| (cell.key_bits(), cell.median()));
    let row = |(cell, blinding): &(Cell, Option<Blinding>)| {
        let kind = match blinding {
            _ if cell.constant_time() => "constant-time",
            None => "leaky",
            Some(Blinding::None) => "leaky, unblinded",
            Some(Blinding::Squared) => "leaky, squared pair",
            Some(Blinding::Fresh) => "leaky, fresh blinding",
        };
        // The cells are sorted, so the first of a size is its cheapest.
        let same_size = cells
            .iter()
            .find(|(other, _)| other.key_bits() == cell.key_bits());
        let cheapest = same_size
            .map_or(cell.median(), |(other, _)| other.median())
            .max(1);
        [
            cell.key_bits().to_string(),
            cell.backend().to_owned(),
            kind.to_owned(),
            words::count(cell.samples().values().len() as u64),
            words::cost(cell.median() as f64, unit),
            format!("{:.2}", cell.median() as f64 / cheapest as f64),
            words::cost(cell.mean(), unit),
            cell.worst_case()
                .map_or("-".to_owned(), |cost| words::cost(cost as f64, unit)),
        ]
    };
    let mut text = Text::default();
    let count = words::counted(cells.len() as u64, "measurement");
    text.say(match path {
        Some(path) => format!("{} has {count} of {}.", shown(path), table.workload),
        None => format!(
            "Measured {count} of {}. To keep them, name a table with --costs.",
            table.workload
        ),
    });
    text.gap();
    let titles = [
        "key bits",
        "<backend",
        "<kind",
        "samples",
        "median",
        "ratio",
        "mean",
        "worst key",
    ];
    text.table(titles, cells.iter().map(row));
    text.heading("The ratio is to the lowest median at the same key size.");
    let workload = Subject::of_table(table)
        .ok()
        .map(|subject| subject.workload);
    match workload.map(|workload| (workload.key_kind(), workload.why_unbounded())) {
        Some((KeyKind::Uncovered, Some(reason))) => text.say(format!("`solve` does not take this workload. {reason}")),
        Some((KeyKind::Family, _)) if table.kernel.is_some() => text.say(
            "Moduli are primes of the right size, not safe primes: the sizes alone fix the cost. No \
             cost includes checking that the input is in the group, which comes before the clock starts.",
        ),
        _ => {}
    }
    text
}
