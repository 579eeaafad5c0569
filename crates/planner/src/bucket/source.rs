//! The samples that `bucket` works on: a timing file, or one cell of a cost table.

use std::io::{Cursor, Read};
use std::path::PathBuf;

use ctopt_bucketing::Samples;
use ctopt_formats::Blinding;
use ctopt_formats::costs::{Cell, Table};
use ctopt_formats::names::Named;
use ctopt_formats::{Code, Header, Warning};
use ctopt_timings::{Column, Options};

use crate::costs::read_with_doubts;
use crate::error::{Error, Place, Remedy, Result};
use crate::file_kind::Kind;
use crate::files;
use crate::limits;
use crate::table;
use ctopt_formats::show::shown;

/// Which timings to read.
#[derive(Clone, Debug)]
pub struct Selection {
    /// A timing file or a cost table.
    pub path: PathBuf,
    /// How to read it. In a cost table, the column is a cell's backend or number.
    pub options: Options,
    /// In a cost table, the cell's backend.
    pub backend: Option<String>,
    /// In a cost table, the cell's key size.
    pub key_bits: Option<u32>,
    /// Words that tell the user how to apply a remedy, for a warning.
    pub advise: fn(ctopt_timings::Remedy) -> &'static str,
}

/// Samples, and what is known of how they were taken.
pub struct Timings {
    pub name: String,
    pub samples: Samples,
    pub worst_case: Option<u64>,
    /// `None` where the source doesn't say.
    pub blinding: Option<Blinding>,
    pub from_counter: bool,
}

/// Enough to pass a byte-order mark and any likely run of white space.
const PEEK_BYTES: u64 = 4096;

/// `makes_plan` says that the boundaries are to be deployed, so that doubtful times are refused.
pub fn read(
    selection: &Selection,
    makes_plan: bool,
    warnings: &mut Vec<Warning>,
) -> Result<Timings> {
    let name = shown(&selection.path);
    let mut reader = files::open(&selection.path)?;
    let mut bytes = Vec::new();
    files::read_up_to(&mut reader, &mut bytes, PEEK_BYTES).at(&name)?;
    if may_be_ours(&bytes) {
        let starts_as_ours = matches!(Kind::of(&bytes[..]), Ok(Kind::Document(_)));
        files::read_up_to(&mut reader, &mut bytes, limits::TABLE.bytes() + 1).at(&name)?;
        if starts_as_ours || names_our_format(&bytes) {
            return files::within(bytes, limits::TABLE)
                .and_then(|bytes| table::parse(&ctopt_timings::decode_text(&bytes)?))
                .and_then(|table| from_table(&table, selection))
                .at(name);
        }
    }
    if selection.backend.is_some() || selection.key_bits.is_some() {
        let problem =
            format!("{name} is not a cost table, so a backend and a key size pick nothing");
        return Err(Error::NeedsFlag(problem, Remedy::PickSeries));
    }
    let (reader, path) = (Cursor::new(bytes).chain(reader), &selection.path);
    let (samples, doubts) = read_with_doubts(reader, path, &selection.options, false, warnings)?;
    for doubt in doubts {
        if makes_plan {
            return Err(doubt).at(format!("no plan can be made from {name}"));
        }
        let remedy = match &doubt {
            Error::Timings(error) => error.remedy().map(selection.advise),
            _ => None,
        };
        let message = format!(
            "{name}: {doubt}. {}",
            remedy.unwrap_or("No plan is made from such times.")
        );
        warnings.push(Warning::new(Code::FileNote, message));
    }
    Ok(Timings {
        name,
        samples,
        worst_case: None,
        blinding: None,
        from_counter: false,
    })
}

/// Whether the start of a file is that of one JSON object. Only those are read whole, to tell a cost
/// table from other tools' JSON; JSON lines, which may be far larger, are streamed.
fn may_be_ours(start: &[u8]) -> bool {
    let ascii: Vec<u8> = start.iter().copied().filter(u8::is_ascii_graphic).collect();
    let values = serde_json::Deserializer::from_slice(&ascii).into_iter::<serde::de::IgnoredAny>();
    ascii.first() == Some(&b'{') && values.take(2).count() < 2
}

fn names_our_format(json: &[u8]) -> bool {
    let text = ctopt_timings::decode_text(json).unwrap_or_default();
    let header = Header::from_json(text.as_bytes()).unwrap_or_default();
    header
        .format
        .is_some_and(|format| format.starts_with("ctopt-"))
}

fn from_table(table: &Table, selection: &Selection) -> Result<Timings> {
    let unit = table.unit;
    let options = &selection.options;
    if options.pattern.is_some() || !options.conditions.is_empty() {
        let problem = "a cost table has no lines or fields for a pattern or a condition".to_owned();
        return Err(Error::NeedsFlag(problem, Remedy::PickCell));
    }
    if options
        .unit
        .is_some_and(|given| unit.label().parse().ok() != Some(given))
    {
        return Err(Error::NeedsFlag(
            format!("its costs are in {unit}, which contradicts the unit given"),
            Remedy::DropUnit,
        ));
    }
    let column = options.column.as_ref().map(Column::text);
    let fits = |&(index, cell): &(usize, &Cell)| {
        selection
            .backend
            .as_ref()
            .is_none_or(|name| *name == cell.backend)
            && selection.key_bits.is_none_or(|bits| bits == cell.key_bits)
            && column.is_none_or(|column| column == cell.backend || column.parse() == Ok(index + 1))
    };
    let mut found = table.cells.iter().enumerate().filter(fits);
    let cell = match (found.next(), found.next()) {
        (Some((_, cell)), None) => cell,
        (first, _) => {
            let fitting = if first.is_some() {
                "several measurements fit"
            } else {
                "no measurement fits"
            };
            let cells = table
                .cells
                .iter()
                .zip(1..)
                .map(|(cell, number)| format!("\n  {number} {}", table::label(cell)));
            return Err(Error::NeedsFlag(
                format!("{fitting}:{}", cells.collect::<String>()),
                Remedy::PickCell,
            ));
        }
    };
    // Whatever a cell says or leaves out, some workloads have no blinding to rely on.
    let blinded = table.workload.is_covered();
    Ok(Timings {
        name: table::label(cell),
        samples: table::samples(cell, unit)?,
        worst_case: cell.worst_case,
        blinding: if blinded {
            cell.blinding
        } else {
            Some(Blinding::None)
        },
        from_counter: table.meter_of(cell).is_some_and(|meter| !meter.is_exact()),
    })
}
