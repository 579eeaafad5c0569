//! When two cost tables belong together, and joining them.

use ctopt_formats::Unit;
use ctopt_formats::costs::{Cell, Table};
use ctopt_planner::scheme::Scheme;
use ctopt_planner::table::blinding;

use crate::measuring::race::was_raced;

/// Why the cells of two tables can't be compared, if they can't.
pub fn difference(old: &Table, new: &Table) -> Option<String> {
    other_scheme(old, new).or_else(|| other_method(old, new))
}

/// Why the cells of `new` can't be added to `old`, if they can't. The way that old cells were
/// measured doesn't matter where all of them are replaced.
pub fn conflict(old: &Table, new: &Table) -> Option<String> {
    let remains = |cell: &Cell| new.find(&cell.backend, cell.key_bits).is_none();
    other_scheme(old, new)
        .or_else(|| other_method(old, new).filter(|_| old.cells.iter().any(remains)))
}

fn differ<T: PartialEq + std::fmt::Display>(
    what: &str,
    [old, new]: [Option<T>; 2],
) -> Option<String> {
    let (old, new) = old.zip(new).filter(|(old, new)| old != new)?;
    Some(format!("its {what} is {old}, and this run's is {new}"))
}

/// A field that matters only to times and cycles: both instruction meters count the same thing, on
/// any processor with the same kernel.
fn timed<'a>(table: &Table, field: &'a Option<String>) -> Option<&'a String> {
    field.as_ref().filter(|_| table.unit != Unit::Instructions)
}

fn other_scheme(old: &Table, new: &Table) -> Option<String> {
    let both = [old, new];
    let schemes = both.map(|table| Scheme::of_table(table).ok());
    let modulus = |scheme: Scheme| {
        scheme
            .keys
            .modulus_bits()
            .map_or("not fixed".to_owned(), |bits| bits.to_string())
    };
    differ("unit", both.map(|table| Some(table.unit)))
        .or_else(|| differ("workload", schemes.map(|scheme| Some(scheme?.workload))))
        .or_else(|| differ("family", schemes.map(|scheme| Some(scheme?.keys.family()))))
        .or_else(|| differ("modulus size", schemes.map(|scheme| scheme.map(modulus))))
        .or_else(|| differ("meter", both.map(|table| timed(table, &table.meter))))
}

fn other_method(old: &Table, new: &Table) -> Option<String> {
    let both = [old, new];
    // Each cell of a race names its own kernel, so two races need not agree. The user's code runs on no
    // kernel of ours.
    let needs_no_kernel = |cell: &Cell| cell.kernel.is_some() || cell.is_users_code();
    let one_kernel = !(was_raced(old) && new.cells.iter().all(needs_no_kernel));
    differ("processor", both.map(|table| timed(table, &table.cpu)))
        .or_else(|| {
            differ("kernel", both.map(|table| table.kernel.as_ref())).filter(|_| one_kernel)
        })
        .or_else(|| {
            differ(
                "number of threads",
                both.map(|table| table.threads.or(Some(1))),
            )
        })
        .or_else(|| differ("blinding", both.map(blinding)))
}

/// Takes in the cells of `new`, each in place of any of the same backend and key size.
pub fn absorb(table: &mut Table, new: Table) {
    table
        .cells
        .retain(|cell| new.find(&cell.backend, cell.key_bits).is_none());
    // The table's meter, kernel and versions are about to be the new run's, so old cells keep their own.
    for cell in &mut table.cells {
        if new.meter.is_some() && new.meter != table.meter {
            cell.meter = cell.meter.take().or(table.meter.clone());
        }
        if new.kernel.is_some() && new.kernel != table.kernel && !cell.is_users_code() {
            cell.kernel = cell.kernel.take().or(table.kernel.clone());
        }
        cell.library = cell
            .library
            .take()
            .or(table.versions.get(&cell.backend).cloned());
    }
    table.cells.extend(new.cells);
    table
        .cells
        .sort_by(|a, b| (&a.backend, a.key_bits).cmp(&(&b.backend, b.key_bits)));
    (table.seed, table.date, table.cpu) = (new.seed, new.date, new.cpu);
    table.threads = new.threads;
    table.meter = new.meter.or(table.meter.take());
    table.kernel = new.kernel.or(table.kernel.take());
    table.versions.extend(new.versions);
}
