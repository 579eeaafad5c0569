//! Warnings about the costs as a whole, which hold whatever the threat is.

use ctopt_bucketing::{Unit, quantile};
use ctopt_formats::KeyKind;
use ctopt_formats::costs::Table;
use ctopt_formats::show::printable;
use ctopt_formats::{Code, Warning};
use ctopt_game::{Cell, Family};

use super::cell::rsa_padding;
use crate::costs::Costs;
use crate::error::Result;
use crate::scheme::Scheme;
use ctopt_formats::show;

/// A longer key whose median is below this share of a shorter one's is suspect. The medians of
/// neighbouring sizes that were measured in turns differ by a few percent.
const DRIFT_RATIO: f64 = 0.9;

/// The warnings about `costs`. One cost is enough for a schedule that is `enforced`.
pub fn for_costs(costs: &Costs, enforced: bool) -> Vec<Warning> {
    let label = |cell: &Cell| show::cell(cell.backend(), cell.key_bits());
    let mut warnings = costs.warnings.clone();
    for (cell, top) in costs.menu.above_ceiling() {
        let message = format!(
            "{} was left out: with headroom it takes up to {}, which is above the ceiling. Raise \
             the ceiling, or set it to auto.",
            label(cell),
            show::boundary(top, costs.unit)
        );
        warnings.push(Warning::new(Code::AboveCeiling, message));
    }
    let flat = costs
        .menu
        .bucketed()
        .filter(|(_, bucketed)| bucketed.optima.len() == 1);
    for (cell, _) in flat.filter(|_| !enforced && costs.menu.max_buckets().get() > 1) {
        let message = format!(
            "{} has one cost only, so it has no schedule of two buckets and did not compete. To \
             weigh it, set a ceiling above that cost.",
            label(cell)
        );
        warnings.push(Warning::new(Code::SingleValue, message));
    }
    let medians = costs.menu.cells().map(|cell| Median {
        backend: cell.backend(),
        key_bits: cell.key_bits(),
        cost: cell.median(),
    });
    warnings.extend(drift(medians, costs.unit, costs.scheme));
    warnings.extend((costs.scheme.keys.family() == Family::Rsa).then(rsa_padding));
    warnings
}

/// What looks wrong in the costs of a checked table.
pub fn table_warnings(table: &Table) -> Result<Vec<Warning>> {
    let medians = table.cells.iter().map(|cell| Median {
        backend: &cell.backend,
        key_bits: cell.key_bits,
        cost: quantile(&mut Vec::from_iter(cell.samples.iter()), 0.5),
    });
    Ok(drift(medians, table.unit, Scheme::of_table(table)?))
}

/// The median cost of a cell.
#[derive(Clone, Copy)]
struct Median<'a> {
    backend: &'a str,
    key_bits: u32,
    cost: u64,
}

/// Warns of each backend whose longer key was timed well below a shorter one, as happens when the
/// machine's speed drifts between cells that don't take turns.
fn drift<'a>(cells: impl Iterator<Item = Median<'a>>, unit: Unit, scheme: Scheme) -> Vec<Warning> {
    if unit != Unit::Ns || scheme.workload.key_kind() == KeyKind::Curve {
        return Vec::new();
    }
    // Curves have code of their own for each size, and libraries for multiples of eight limbs.
    let favoured = |cell: Median| {
        scheme.keys.modulus_bits().is_none() && cell.key_bits.div_ceil(64).is_multiple_of(8)
    };
    let mut cells = Vec::from_iter(cells);
    cells.sort_by_key(|cell| (cell.backend, cell.key_bits));
    let suspect = |pair: &&[Median]| {
        (pair[1].cost as f64) < DRIFT_RATIO * pair[0].cost as f64
            && (favoured(pair[0]) || !favoured(pair[1]))
    };
    let warn = |pair: &[Median]| {
        let [shorter, longer] = [pair[0], pair[1]].map(|cell| {
            let cost = show::cost(cell.cost as f64, unit);
            format!("{cost} at {} bits", cell.key_bits)
        });
        let message = format!(
            "{} took {shorter}, and only {longer}. The machine's speed probably drifted between the \
             two, and that drift would pick the key size. Measure all sizes in one run on an idle machine, in turns: for \
             your own code, with a [[costs.programs]] entry.",
            printable(pair[0].backend)
        );
        Warning::new(Code::Drift, message)
    };
    let backends = cells.chunk_by(|a, b| a.backend == b.backend);
    backends
        .filter_map(|own| own.windows(2).find(suspect).map(warn))
        .collect()
}
