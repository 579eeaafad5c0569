//! A cost table in a few lines.

use std::path::Path;

use ctopt_formats::costs::{Cell, Table};
use ctopt_formats::{Blinding, Evidence, KeyKind, show};

use crate::Text;
use crate::phrases::{kind, or_dash};

/// Each cell that has samples with their median, by key size and then from the lowest median.
pub(crate) fn medians(table: &Table) -> Vec<(&Cell, f64)> {
    let median = |cell: &Cell| ctopt_game::quantile(&mut Vec::from_iter(cell.samples.iter()), 0.5);
    let cells = table.cells.iter().filter(|cell| !cell.samples.is_empty());
    let mut cells = Vec::from_iter(cells.map(|cell| (cell, median(cell) as f64)));
    cells.sort_by_key(|&(cell, median)| (cell.key_bits, median as u64));
    cells
}

/// A row for each cell of the table that is kept at `path`.
pub fn text(table: &Table, path: Option<&Path>) -> Text {
    let (cells, cost) = (medians(table), |cost| show::cost(cost, table.unit));
    let row = |&(cell, median): &(&Cell, f64)| {
        let kind = match cell.blinding.filter(|_| !cell.constant_time) {
            None => kind(cell.constant_time),
            Some(Blinding::None) => "leaky, unblinded",
            Some(Blinding::Squared) => "leaky, squared pair",
            Some(Blinding::Fresh) => "leaky, fresh blinding",
        };
        let lowest = cells[cells.partition_point(|other| other.0.key_bits < cell.key_bits)].1;
        [
            cell.key_bits.to_string(),
            cell.backend.clone(),
            match cell.evidence {
                Some(Evidence::Traced) => format!("{kind} (traced)"),
                Some(Evidence::Stated) if kind != "leaky" => format!("{kind} (stated)"),
                _ => kind.to_owned(),
            },
            show::count(cell.samples.len() as u64),
            cost(median),
            format!("{:.2}", median / lowest.max(1.0)),
            cost(cell.samples.mean()),
            or_dash(cell.worst_case.map(|worst| cost(worst as f64))),
        ]
    };
    let mut text = Text::default();
    let count = show::counted(cells.len() as u64, "measurement");
    let what = format!("{count} of {}", table.workload);
    text.say(match path {
        Some(path) => format!("{} has {what}.", show::shown(path)),
        None => format!("Took {what}. To keep them, name a table with --costs."),
    });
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
    if let Some(threads @ 2..) = table.threads {
        text.say(format!(
            "Each cost is that of one operation while {threads} threads ran it at once."
        ));
    }
    match table.workload.key_kind() {
        KeyKind::Uncovered(reason) => text.say(format!("`solve` does not take this workload. {reason}")),
        KeyKind::Family if table.kernel.is_some() => text.say(
            "The moduli are primes of the right size, and not safe primes, which would cost the same. \
             The costs leave out the check that an input is in the group.",
        ),
        _ => {}
    }
    text
}
