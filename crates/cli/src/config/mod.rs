//! The config file, as written. The doc comments are the JSON Schema's descriptions.

mod parse;

use std::path::PathBuf;

use ctopt_game::{Adversary, Bound, Buckets, Family, Headroom, Lifetime, Rate};
use ctopt_measure::Meter;
use ctopt_timings::{Column, Cost, SourceUnit};
use ctopt_workloads::{Blinding, Workload};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::input::{BackendName, Bits, CeilingText, Given, Name, SampleCount, Utilization, Whole};

/// A ctopt config, in TOML or JSON. Paths are relative to the file. Flags override it.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table of settings")]
#[schemars(title = "ctopt config")]
pub struct Config {
    /// For editors; ignored.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// `ctopt-config`, if given.
    format: Option<String>,
    /// The format's version: 1, if given.
    version: Option<Whole>,
    pub threat: ThreatSection,
    pub key: KeySection,
    pub buckets: BucketsSection,
    pub costs: CostsSection,
    pub bench: BenchSection,
    pub capacity: CapacitySection,
}

/// What the key must withstand.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table of settings")]
pub struct ThreatSection {
    /// How long one key is in use, with a unit: "365 days". Needed here or as a flag.
    pub key_lifetime: Option<Given<Lifetime>>,
    /// The most operations under one key, on all servers: "100/s". Needed here or as a flag.
    pub access_rate: Option<Given<Rate>>,
    /// "concurrent" (the default) or "sequential".
    pub adversary: Option<Given<Name<Adversary>>>,
    /// "tight" (the default), "types" or "polynomial".
    pub bound: Option<Given<Name<Bound>>>,
    /// The adversary's group operations: "1e12/s". It only adds `offline_steps` to the plan.
    pub offline_rate: Option<Given<Rate>>,
}

/// The security to match.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table of settings")]
pub struct KeySection {
    /// The key size that would do with no side channel. Needed here or as a flag.
    pub reference_bits: Option<Given<Bits>>,
    /// "safe-prime" (the default), "wiener" or "prime-order".
    pub family: Option<Given<Name<Family>>>,
    /// The fixed modulus size of a prime-order subgroup.
    pub modulus_bits: Option<Given<Bits>>,
}

/// How leaky code is padded.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table of settings")]
pub struct BucketsSection {
    /// The most buckets to weigh, from 1 to 64. The default is 8.
    pub max: Option<Given<Buckets>>,
    /// A whole percentage added to each cost. The default is "5%", and "0%" for instructions.
    pub headroom: Option<Given<Headroom>>,
    /// The last boundary: "auto" (the default), "observed", a time, or a number for counts.
    pub ceiling: Option<Given<CeilingText>>,
}

/// Where the costs come from.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = "a table of settings")]
pub struct CostsSection {
    /// The cost table that `bench` writes and `solve` reads.
    pub table: Option<PathBuf>,
    /// What `bench` runs, and what the files are timings of. The default is the table's, or else
    /// "elgamal".
    pub workload: Option<Given<Name<Workload>>>,
    /// What `bench` measures and what competes. Without it, `bench` measures ct-window,
    /// leaky-window and the commands, and every cell competes.
    pub backends: Option<Vec<Given<BackendName>>>,
    /// Your own timings.
    pub files: Vec<FileEntry>,
    /// Your own programs, which `bench` runs.
    pub commands: Vec<CommandEntry>,
}

/// A file of timings of one backend at one key size.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table that describes a file")]
pub struct FileEntry {
    /// Your name for the code that was timed.
    pub backend: BackendName,
    /// The key size that it was timed at.
    pub key_bits: Given<Bits>,
    /// Whether its time is independent of secrets.
    pub constant_time: Given<bool>,
    /// The file.
    pub file: PathBuf,
    /// The unit, where the file states none.
    pub unit: Option<Given<SourceUnit>>,
    /// The series, by name or number, where the file has several.
    pub column: Option<Given<Column>>,
    /// The cost of the most expensive key and input: "9 ms".
    pub worst_case: Option<Given<Cost>>,
}

/// A program that prints one timing a line. It is run with no shell, in the config's folder.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table that describes a command")]
pub struct CommandEntry {
    /// Your name for the code that it times.
    pub backend: BackendName,
    /// Whether that code's time is independent of secrets.
    pub constant_time: Given<bool>,
    /// The program and its arguments. {key_bits}, {exponent_bits}, {modulus_bits}, {samples} and
    /// {seed} are replaced.
    pub run: Vec<String>,
    /// The unit, where the output states none.
    pub unit: Option<Given<SourceUnit>>,
    /// The time limit for one run. The default is "10 min".
    pub timeout: Option<Given<Lifetime>>,
}

/// How `bench` measures.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table of settings")]
pub struct BenchSection {
    /// "time" (the default), "cpu-time", "cycles", "instructions" or "valgrind".
    pub meter: Option<Given<Name<Meter>>>,
    /// "squared" (the default) or "fresh".
    pub blinding: Option<Given<Name<Blinding>>>,
    /// The samples for each cell. The default is 1000.
    pub samples: Option<Given<SampleCount>>,
    /// Fixes the keys, the inputs and their order.
    pub seed: Option<Given<Whole>>,
    /// Measure every backend at these sizes, in place of those that the threat calls for.
    pub key_bits: Option<Vec<Given<Bits>>>,
}

/// What to size servers for.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table of settings")]
pub struct CapacitySection {
    /// The expected operations: "80/s".
    pub load: Option<Given<Rate>>,
    /// The share of a core or a request slot that may be in use. The default is 0.7.
    pub utilization: Option<Given<Utilization>>,
}
