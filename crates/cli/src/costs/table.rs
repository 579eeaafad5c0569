//! The cost table's file format.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use ctopt_bucketing::{Samples, Unit};
use ctopt_game::{Cell, Family, Keys};
use ctopt_workloads::{Backend, Blinding, Workload};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

use crate::input::file::{self, Limit};
use crate::input::{BackendName, Name, Whole, json};

pub const FORMAT: &str = "ctopt-costs";
pub const LIMIT: Limit = Limit(1024);

/// Measured costs of backends at key sizes. Readers ignore unknown fields; `bench` keeps them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(title = "ctopt cost table")]
pub struct Table {
    #[schemars(extend("const" = FORMAT))]
    format: String,
    #[schemars(extend("const" = json::VERSION))]
    version: Whole,
    /// What every cost is in.
    pub unit: Name<Unit>,
    /// What the key sizes are sizes of.
    pub family: Name<Family>,
    /// The fixed modulus size of a prime-order subgroup.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modulus_bits: Option<Whole>,
    /// The operation that was measured.
    pub workload: Name<Workload>,
    #[serde(flatten)]
    pub run: Run,
    pub cells: Vec<TableCell>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// The latest run of `bench` that wrote to a table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    /// The meter that was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meter: Option<String>,
    /// The seed of the keys, the inputs and their order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<Whole>,
    /// When it started, in RFC 3339.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    /// The processor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu: Option<String>,
    /// The arithmetic kernel: `adx` or `portable`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel: Option<String>,
    /// The version of ctopt, and of the library behind each backend that has one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub versions: BTreeMap<String, String>,
}

/// One backend at one key size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TableCell {
    pub backend: BackendName,
    pub constant_time: bool,
    pub key_bits: Whole,
    /// The blinding that ran inside each sample. Absent where `bench` can't know.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blinding: Option<CellBlinding>,
    /// The `date` of the run that measured this cell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    /// The `seed` of the run that measured this cell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<Whole>,
    /// The cost of the backend's most expensive key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_case: Option<Whole>,
    /// One cost for each operation, each with a fresh key and input, in the order taken.
    #[serde(serialize_with = "on_one_line")]
    pub samples: Vec<Whole>,
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

/// How the input of each sample was blinded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CellBlinding {
    /// Not at all: the backend is constant-time, or its cell gets no leak bound.
    None,
    /// From a precomputed pair, squared after each use.
    Squared,
    /// With fresh randomness.
    Fresh,
}

impl From<Option<Blinding>> for CellBlinding {
    fn from(blinding: Option<Blinding>) -> Self {
        match blinding {
            None => Self::None,
            Some(Blinding::Fresh) => Self::Fresh,
            Some(_) => Self::Squared,
        }
    }
}

/// Keeps a pretty-printed table to a few lines a cell.
fn on_one_line<S: Serializer>(samples: &[Whole], serializer: S) -> Result<S::Ok, S::Error> {
    serde_json::value::to_raw_value(samples)
        .map_err(serde::ser::Error::custom)?
        .serialize(serializer)
}

impl Table {
    /// A table with no cells yet.
    pub fn new(unit: Unit, keys: Keys, workload: Workload, run: Run) -> Self {
        Self {
            format: FORMAT.to_owned(),
            version: Whole(json::VERSION),
            unit: Name(unit),
            family: Name(keys.family()),
            modulus_bits: keys.modulus_bits().map(|bits| Whole(bits.into())),
            workload: Name(workload),
            run,
            cells: Vec::new(),
            unknown: Map::new(),
        }
    }

    pub fn load(path: &Path) -> Result<Self> {
        file::load(path, LIMIT, Self::parse)
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let table: Self = json::document(bytes, FORMAT, "ctopt bench")?;
        let mut seen = BTreeMap::new();
        for (index, cell) in table.cells.iter().enumerate() {
            if let Some(first) = seen.insert((&cell.backend.0, cell.key_bits.0), index) {
                bail!(
                    "`cells[{first}]` and `cells[{index}]` are both {}; remove one",
                    cell.label()
                );
            }
            cell.to_cell(table.unit.0)
                .with_context(|| format!("`cells[{index}]` ({})", cell.label()))?;
        }
        Ok(table)
    }

    pub fn find(&self, backend: &str, key_bits: u64) -> Option<&TableCell> {
        self.cells
            .iter()
            .find(|cell| cell.backend.0 == backend && cell.key_bits.0 == key_bits)
    }
}

impl TableCell {
    /// The cell as messages name it.
    pub fn label(&self) -> String {
        format!("{} at {} bits", self.backend, self.key_bits.0)
    }

    pub fn to_cell(&self, unit: Unit) -> Result<Cell> {
        check_class(&self.backend, self.constant_time)?;
        let Ok(key_bits) = u32::try_from(self.key_bits.0) else {
            bail!("no key has {} bits; correct `key_bits`", self.key_bits.0);
        };
        let samples = Samples::new(unit, self.samples.iter().map(|cost| cost.0).collect())?;
        let worst_case = self.worst_case.map(|cost| cost.0);
        Ok(Cell::new(
            self.backend.0.clone(),
            self.constant_time,
            key_bits,
            samples,
            worst_case,
        )?)
    }
}

/// Refuses to class as constant-time a backend that is known not to be.
pub fn check_class(backend: &BackendName, constant_time: bool) -> Result<()> {
    if constant_time && Backend::from_name(&backend.0).is_some_and(|known| !known.constant_time()) {
        bail!("{backend} is not constant-time; set `constant_time` to false");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn sample() -> Value {
        json!({"format": "ctopt-costs", "version": 1, "unit": "ns", "family": "safe-prime", "workload": "elgamal",
               "cells": [{"backend": "leaky-window", "constant_time": false, "key_bits": 2078, "samples": [3, 4]}]})
    }

    fn with(pointer: &str, value: Value) -> Result<Table> {
        let mut table = sample();
        *table.pointer_mut(pointer).unwrap() = value;
        Table::parse(table.to_string().as_bytes())
    }

    #[test]
    fn other_tools_spellings_read_the_same() {
        let clean = with("/version", json!(1)).unwrap();
        let spellings = [
            ("/version", json!(1.0)),
            ("/unit", json!(" NS ")),
            ("/cells/0/key_bits", json!("2078")),
            ("/cells/0/samples", json!([3.0, "4"])),
        ];
        for (pointer, value) in spellings {
            assert_eq!(with(pointer, value).unwrap(), clean, "{pointer}");
        }
    }

    #[test]
    fn faults_are_placed() {
        let cell = &sample()["cells"][0];
        let faults = [
            ("/version", json!(2), "ctopt-costs version 2"),
            ("/format", json!("ctopt-plan"), "not `ctopt-costs`"),
            ("/unit", json!("ms"), "`unit`"),
            ("/cells/0/samples", json!([]), "no samples"),
            ("/cells/0/samples", json!([1, -1]), "cells[0].samples[1]"),
            ("/cells/0/samples", json!([3.1]), "whole number"),
            ("/cells/0/key_bits", json!(1u64 << 40), "key_bits"),
            ("/cells/0/constant_time", json!(true), "not constant-time"),
            ("/cells", json!([cell, cell]), "remove one"),
        ];
        for (pointer, value, expected) in faults {
            let error = format!("{:#}", with(pointer, value).unwrap_err());
            assert!(error.contains(expected), "{error}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_table_is_written_back_whole(
            samples in prop::collection::vec(1..=Samples::MAX_VALUE, 1..20),
            name in "x\\PC{0,12}x",
            note in any::<String>(),
        ) {
            let mut written = sample();
            written["cpu"] = json!(note);
            written["x-note"] = json!({"text": note});
            written["cells"][0]["x-note"] = json!(note);
            written["cells"][0]["backend"] = json!(name);
            written["cells"][0]["samples"] = json!(samples);
            let table = Table::parse(written.to_string().as_bytes()).unwrap();
            let again: Value = serde_json::from_str(&crate::output::to_json(&table).unwrap()).unwrap();
            prop_assert_eq!(again, written);
        }

        #[test]
        fn a_table_cut_short_is_refused(cut in 0usize..150) {
            prop_assert!(Table::parse(&sample().to_string().as_bytes()[..cut]).is_err());
        }
    }
}
