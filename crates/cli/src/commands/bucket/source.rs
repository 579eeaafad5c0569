//! The samples that `bucket` works on: a timing file, or one cell of a cost table.

use std::io::{Cursor, Read};

use anyhow::{Context, Result, bail};
use ctopt_bucketing::Samples;
use ctopt_timings::Options;

use super::Args;
use crate::costs::read_timings;
use crate::costs::table::{self, CellBlinding, Table, TableCell};
use crate::input::file::{self, shown};
use crate::input::{json, quoted};
use crate::output::Warning;

/// Samples, and what is known of how they were taken.
pub struct Timings {
    pub name: String,
    pub samples: Samples,
    pub worst_case: Option<u64>,
    /// `None` where it is taken on trust.
    pub blinding: Option<CellBlinding>,
}

/// Enough to pass a byte-order mark and any likely run of white space.
const PEEK_BYTES: u64 = 4096;

pub fn read(args: &Args, warnings: &mut Vec<Warning>) -> Result<Timings> {
    let name = shown(&args.file);
    let mut reader = file::open(&args.file)?;
    let mut bytes = Vec::new();
    reader
        .by_ref()
        .take(PEEK_BYTES)
        .read_to_end(&mut bytes)
        .context(name.clone())?;
    // A cost table is a JSON object, and must be read whole to be told from other tools' JSON.
    if bytes.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'{') {
        bytes = file::read_all(Cursor::new(bytes).chain(&mut reader), table::LIMIT)
            .context(name.clone())?;
        if json::format_of(&bytes).is_some_and(|format| format.starts_with("ctopt-")) {
            return Table::parse(&bytes)
                .and_then(|table| from_table(&table, args))
                .context(name);
        }
    }
    if args.backend.is_some() || args.key_bits.is_some() {
        bail!("{name} is not a cost table, so --backend and --key-bits pick nothing; use --column");
    }
    let options = Options::new(
        args.unit.as_ref().map(|unit| unit.value),
        args.column.as_ref().map(|column| column.value.clone()),
    );
    Ok(Timings {
        samples: read_timings(
            Cursor::new(bytes).chain(reader),
            &args.file,
            &options,
            false,
            warnings,
        )?,
        name,
        worst_case: None,
        blinding: None,
    })
}

fn from_table(table: &Table, args: &Args) -> Result<Timings> {
    let unit = table.unit.0;
    if let Some(given) = args
        .unit
        .as_ref()
        .filter(|given| given.text.to_lowercase() != unit.name())
    {
        bail!(
            "its costs are in {unit}, which contradicts --unit {}; leave --unit out",
            quoted(&given.text)
        );
    }
    let column = args.column.as_ref().map(|column| column.text.as_str());
    let fits = |&(index, cell): &(usize, &TableCell)| {
        args.backend
            .as_ref()
            .is_none_or(|name| name.value == cell.backend)
            && args
                .key_bits
                .as_ref()
                .is_none_or(|bits| u64::from(bits.value.0) == cell.key_bits.0)
            && column
                .is_none_or(|column| column == cell.backend.0 || column.parse() == Ok(index + 1))
    };
    let mut found = table.cells.iter().enumerate().filter(fits);
    let cell = match (found.next(), found.next()) {
        (Some((_, cell)), None) => cell,
        (first, _) => {
            let cells = table
                .cells
                .iter()
                .enumerate()
                .map(|(index, cell)| format!("\n  {} {}", index + 1, cell.label()));
            bail!(
                "{}; pick one with --backend and --key-bits, or by number with --column:{}",
                if first.is_some() {
                    "several cells fit"
                } else {
                    "no cell fits"
                },
                cells.collect::<String>()
            );
        }
    };
    let parsed = cell.to_cell(unit)?;
    // Whatever a cell says or leaves out, these workloads have no blinding to rely on.
    let blinding = if table.workload.0.blinded() {
        cell.blinding
    } else {
        Some(CellBlinding::None)
    };
    Ok(Timings {
        name: cell.label(),
        samples: parsed.samples().clone(),
        worst_case: parsed.worst_case(),
        blinding,
    })
}
