//! A cost table in a few lines.

use std::path::Path;

use ctopt_game::Cell;

use crate::costs::table::{CellBlinding, Table};
use crate::input::file::shown;
use crate::output::{Text, human};

pub fn describe(table: &Table, path: Option<&Path>) -> Text {
    let unit = table.unit.0;
    let mut cells: Vec<(Cell, Option<CellBlinding>)> = table
        .cells
        .iter()
        .filter_map(|cell| Some((cell.to_cell(unit).ok()?, cell.blinding)))
        .collect();
    cells.sort_by_key(|(cell, _)| (cell.key_bits(), cell.median()));
    let row = |(cell, blinding): &(Cell, Option<CellBlinding>)| {
        let kind = match blinding {
            _ if cell.constant_time() => "constant-time",
            None => "leaky",
            Some(CellBlinding::None) => "leaky, unblinded",
            Some(CellBlinding::Squared) => "leaky, squared pair",
            Some(CellBlinding::Fresh) => "leaky, fresh blinding",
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
            human::count(cell.samples().values().len() as u64),
            human::cost(cell.median() as f64, unit),
            format!("{:.2}", cell.median() as f64 / cheapest as f64),
            human::cost(cell.mean(), unit),
            cell.worst_case()
                .map_or("-".to_owned(), |cost| human::cost(cost as f64, unit)),
        ]
    };
    let mut text = Text::default();
    let count = human::counted(cells.len() as u64, "cell");
    text.say(match path {
        Some(path) => format!("{} has {count} of {}.", shown(path), table.workload.0),
        None => format!(
            "Measured {count} of {}. To keep them, name a table with --costs.",
            table.workload.0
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
    if let Some(reason) = table.workload.0.why_unbounded() {
        text.say(format!("`solve` does not take this workload. {reason}"));
    } else if table.workload.0 != ctopt_workloads::Workload::Ecdh && table.run.kernel.is_some() {
        text.say(
            "Moduli are primes of the right size, not safe primes: the sizes alone fix the cost.",
        );
    }
    text
}
