//! Reading and writing cost tables, and what makes one valid.

use std::collections::BTreeMap;
use std::path::Path;

use ctopt_bucketing::{Samples, Unit};
use ctopt_formats::Document;
use ctopt_formats::costs::{self as stored, Table};
use ctopt_formats::names::Named;
use ctopt_formats::{Backend, Blinding};
use ctopt_game::{Cell, checked_worst_case};

use crate::error::{Error, Place, Result, bad_input, refuse};
use crate::files::{self, unreadable};
use crate::limits;
use crate::save;
use crate::scheme::Scheme;
use ctopt_formats::names;
use ctopt_formats::show;

const MAKER: &str = "ctopt bench";

/// Reads a table, and checks it.
pub fn load(path: &Path) -> Result<Table> {
    files::load(path, limits::TABLE, parse)
}

/// The same for a table that is to be written back, with the fields that this release doesn't know.
pub fn load_whole(path: &Path) -> Result<Table> {
    files::load(path, limits::TABLE, |text| {
        checked(Table::from_json_keeping_unknown(text.as_bytes()))
    })
}

/// Saves a table, unless it would be too large to open again.
pub fn write(path: &Path, table: &Table) -> Result<()> {
    save::write_document(path, table, Some(limits::TABLE))
}

/// Parses a table, and checks it.
pub fn parse(text: &str) -> Result<Table> {
    checked(Table::from_json(text.as_bytes()))
}

fn checked(read: Result<Table, ctopt_formats::Error>) -> Result<Table> {
    let mut table = read.map_err(|error| unreadable(error, MAKER))?;
    Scheme::of_table(&table)?;
    let mut seen = BTreeMap::new();
    for (index, cell) in table.cells.iter_mut().enumerate() {
        cell.backend = names::backend(&cell.backend)
            .map_err(Error::Input)
            .at(format_args!("`cells[{index}].backend`"))?;
        if let Some(first) = seen.insert((cell.backend.clone(), cell.key_bits), index) {
            refuse!(
                "`cells[{first}]` and `cells[{index}]` are both {}; remove one",
                label(cell)
            );
        }
        check(cell).at(place(index, cell))?;
    }
    Ok(table)
}

/// A cell as messages name it.
pub fn label(cell: &stored::Cell) -> String {
    show::cell(&cell.backend, cell.key_bits)
}

pub(crate) fn place(index: usize, cell: &stored::Cell) -> String {
    format!("`cells[{index}]` ({})", label(cell))
}

/// Refuses a cell that no table may hold.
pub fn check(cell: &stored::Cell) -> Result<()> {
    check_class(&cell.backend, cell.constant_time, cell.library.as_deref())?;
    Samples::check(cell.samples.iter()).map_err(|error| bad_input!("{error}"))?;
    checked_worst_case(cell.worst_case)?;
    Ok(())
}

/// A stored cell's samples, unpacked.
pub(crate) fn samples(cell: &stored::Cell, unit: Unit) -> Result<Samples> {
    Samples::new(unit, cell.samples.iter().collect()).map_err(|error| bad_input!("{error}"))
}

/// A cell of a checked table, as the game prices it.
pub(crate) fn priced(cell: &stored::Cell, unit: Unit) -> Result<Cell> {
    let priced = Cell::new(
        cell.backend.clone(),
        cell.constant_time,
        cell.key_bits,
        samples(cell, unit)?,
        cell.worst_case,
    )?;
    Ok(priced.with_blinding(cell.blinding))
}

/// Refuses to class as constant-time a backend that is known not to be: in that version of its
/// library, or in any.
pub fn check_class(backend: &str, constant_time: bool, library: Option<&str>) -> Result<()> {
    let leaky = |known: Backend| match library {
        Some(_) => !known.constant_time_in(library),
        None => !known.can_be_constant_time(),
    };
    if constant_time && Backend::find(backend).is_some_and(leaky) {
        refuse!("{backend} is not constant-time; set `constant_time` to false");
    }
    Ok(())
}

/// The blinding that ctopt's own backends were measured with, if any was blinded.
pub fn blinding(table: &Table) -> Option<Blinding> {
    let ours = table.cells.iter().filter(|cell| !cell.is_users_code());
    ours.filter_map(|cell| cell.blinding)
        .find(|&used| used != Blinding::None)
}
