//! The cost table, which `bench` writes and `solve` reads.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::document::{parse, write};
use crate::lenient::whole;
use crate::names::Named;
pub use crate::packed::PackedSamples;
use crate::{
    Backend, Blinding, Document, Error, Evidence, Family, Header, Meter, Tag, Unit, Workload,
};

/// Measured costs of backends at key sizes. Readers ignore unknown fields; `bench` keeps them.
/// The fields from `meter` to `versions` describe the latest run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(title = "ctopt cost table")
)]
pub struct Table {
    /// The kind of document.
    pub format: Tag<Self>,
    /// The format's version: 1.
    #[serde(deserialize_with = "whole")]
    pub version: u64,
    /// What every cost is in.
    pub unit: Unit,
    /// What the key sizes are sizes of.
    pub family: Family,
    /// The fixed modulus size of a prime-order subgroup.
    #[serde(
        default,
        deserialize_with = "whole",
        skip_serializing_if = "Option::is_none"
    )]
    pub modulus_bits: Option<u32>,
    /// The operation that was measured.
    pub workload: Workload,
    /// The meter that was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meter: Option<String>,
    /// The seed of the keys, the inputs and their order.
    #[serde(
        default,
        deserialize_with = "whole",
        skip_serializing_if = "Option::is_none"
    )]
    pub seed: Option<u64>,
    /// When the run started, in RFC 3339.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    /// The processor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu: Option<String>,
    /// The arithmetic kernel, such as `adx` or `portable`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel: Option<String>,
    /// How many threads ran each operation at once. Where absent, one did.
    #[serde(
        default,
        deserialize_with = "whole",
        skip_serializing_if = "Option::is_none"
    )]
    pub threads: Option<u32>,
    /// The version of ctopt, and of the library behind each backend that has one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub versions: BTreeMap<String, String>,
    /// Present in the file of a run that did not finish.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unfinished: Option<Unfinished>,
    /// One for each backend and key size.
    pub cells: Vec<Cell>,
    /// The fields that this release doesn't know.
    #[serde(flatten, skip_deserializing)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub unknown: Unknown,
}

/// What a run of `bench` had set out to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Unfinished {
    /// The cells that it was to measure.
    pub cells: Vec<CellName>,
    /// Whether it was to start its table afresh.
    pub replace: bool,
}

/// What tells a cell from the others of its table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CellName {
    /// The backend.
    pub backend: String,
    /// The key's size.
    pub key_bits: u32,
}

/// One backend at one key size.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Cell {
    /// The code that was measured.
    pub backend: String,
    /// Whether its cost is independent of secrets.
    pub constant_time: bool,
    /// The key's size.
    #[serde(deserialize_with = "whole")]
    pub key_bits: u32,
    /// The blinding that ran inside each sample. Absent where that is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blinding: Option<Blinding>,
    /// The `date` of the run that measured this cell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    /// The `seed` of the run that measured this cell.
    #[serde(
        default,
        deserialize_with = "whole",
        skip_serializing_if = "Option::is_none"
    )]
    pub seed: Option<u64>,
    /// The meter that measured this cell. Where absent, the table's did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meter: Option<String>,
    /// The name and version of the library that this cell was measured on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub library: Option<String>,
    /// The kernel that won the race at this size, and was measured. Where absent, the table names
    /// the kernel.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel: Option<String>,
    /// For the user's own code, what stands behind `constant_time` and `blinding`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// How many threads ran the operation at once. Where absent, one did.
    #[serde(
        default,
        deserialize_with = "whole",
        skip_serializing_if = "Option::is_none"
    )]
    pub threads: Option<u32>,
    /// The cost of the backend's most expensive key.
    #[serde(
        default,
        deserialize_with = "whole",
        skip_serializing_if = "Option::is_none"
    )]
    pub worst_case: Option<u64>,
    /// One cost for each operation, each with a fresh key and input, in the order taken.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<u64>"))]
    pub samples: PackedSamples,
    /// The fields that this release doesn't know.
    #[serde(flatten, skip_deserializing)]
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub unknown: Unknown,
}

impl Cell {
    /// Whether it is of the user's own code, which may have taken the name of one of our backends.
    pub fn is_users_code(&self) -> bool {
        self.evidence.is_some() || Backend::find(&self.backend).is_none()
    }
}

/// Fields that are kept as the text that they were, which takes no more memory than the file.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(transparent)]
pub struct Unknown(BTreeMap<Box<str>, Box<RawValue>>);

impl PartialEq for Unknown {
    fn eq(&self, other: &Self) -> bool {
        let [own, other] =
            [self, other].map(|all| all.0.iter().map(|(key, value)| (key, value.get())));
        own.eq(other)
    }
}

/// The fields of an object, each as its place in the text.
type Fields<'a> = BTreeMap<Box<str>, &'a RawValue>;

impl Unknown {
    fn among(mut fields: Fields, known: &str) -> Self {
        fields.retain(|key, _| known.split(' ').all(|known| known != &**key));
        let owned = fields.into_iter().map(|(key, text)| (key, text.to_owned()));
        Self(owned.collect())
    }
}

const TABLE_FIELDS: &str = "format version unit family modulus_bits workload meter seed date cpu kernel threads versions unfinished cells";
const CELL_FIELDS: &str = "backend constant_time key_bits blinding date seed meter library kernel evidence threads worst_case samples";

impl Document for Table {
    const FORMAT: &str = "ctopt-costs";

    fn from_json(json: &[u8]) -> Result<Self, Error> {
        Header::from_json(json)?.check(Self::FORMAT, Self::NEWEST)?;
        // Tracking the path costs time on long lists, so it is done only to describe a failure.
        serde_json::from_slice(json).or_else(|_| parse(json))
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        write(self, out)
    }
}

impl Table {
    /// Reads a table that is to be written back, with the fields that this release doesn't know.
    pub fn from_json_keeping_unknown(json: &[u8]) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Cells<'a> {
            #[serde(borrow)]
            cells: Vec<Fields<'a>>,
        }
        let mut table = Self::from_json(json)?;
        table.unknown = Unknown::among(parse(json)?, TABLE_FIELDS);
        for (cell, fields) in table.cells.iter_mut().zip(parse::<Cells>(json)?.cells) {
            cell.unknown = Unknown::among(fields, CELL_FIELDS);
        }
        Ok(table)
    }

    /// The meter that measured one of this table's cells, if it is one of ctopt's.
    pub fn meter_of(&self, cell: &Cell) -> Option<Meter> {
        Meter::find(cell.meter.as_ref().or(self.meter.as_ref())?)
    }

    /// The cell of a backend at a key size.
    pub fn find(&self, backend: &str, key_bits: u32) -> Option<&Cell> {
        self.cells
            .iter()
            .find(|cell| cell.backend == backend && cell.key_bits == key_bits)
    }
}
