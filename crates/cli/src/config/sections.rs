//! The config file, as written. The doc comments are the JSON Schema's descriptions.

use std::path::PathBuf;

use ctopt_game::{
    Adversary, Attack, Bound, Buckets, Family, Group, Headroom, Lifetime, MaxLoss, Rate,
};
use ctopt_measure::Meter;
use ctopt_planner::request::{CeilingRequest, StatedCost};
use ctopt_timings::{Column, SourceUnit};
use ctopt_workloads::{Blinding, Workload};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::input::{
    BackendName, Bits, Given, MachineKinds, Name, Nanoseconds, SampleCount, Utilization, Whole,
};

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
    version: Option<Given<Whole>>,
    pub threat: ThreatSection,
    pub key: KeySection,
    pub buckets: BucketsSection,
    /// With this table, even an empty one, plans are made for a server to enforce.
    pub enforce: Option<EnforceSection>,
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
    /// "generic" (the default), or "sieve" to pay for a leak that speeds up the number field sieve.
    pub attack: Option<Given<Name<Attack>>>,
    /// The adversary's group operations: "1e12/s". It only adds `offline_steps` to the plan.
    pub offline_rate: Option<Given<Rate>>,
}

/// The security to match.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table of settings")]
pub struct KeySection {
    /// The key size that would do with no side channel. Needed here or as a flag, unless there is a group.
    pub reference_bits: Option<Given<Bits>>,
    /// "safe-prime", "wiener", "prime-order" or "rsa". The default is the table's, or else "safe-prime".
    pub family: Option<Given<Name<Family>>>,
    /// The fixed modulus size of a prime-order subgroup.
    pub modulus_bits: Option<Given<Bits>>,
    /// A standard group, such as "ffdhe2048" or "modp3072". It sets the three keys above.
    pub group: Option<Given<Name<Group>>>,
    /// The bits of security that leaky code may lose against the reference. The default is 0.
    pub max_loss_bits: Option<Given<MaxLoss>>,
}

/// How leaky code is padded.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table of settings")]
pub struct BucketsSection {
    /// The most buckets to weigh, from 1 to 64. The default is 8.
    pub max: Option<Given<Buckets>>,
    /// A whole percentage added to each cost. The default is "5%"; "25%" when enforced; and for
    /// instructions "0%", or "1%" from a hardware counter.
    pub headroom: Option<Given<Headroom>>,
    /// The last boundary: "auto" (the default), "observed", a time, or a number for counts.
    pub ceiling: Option<Given<CeilingRequest>>,
}

/// What an enforced plan pays for.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table of settings")]
pub struct EnforceSection {
    /// The most by which a release may still depend on the work. The default is "10 us".
    pub residual: Option<Given<Nanoseconds>>,
    /// The deviation of the random delay that hides the residual. The default is 20 times the residual.
    pub dither: Option<Given<Nanoseconds>>,
    /// The kinds of hardware or build that serve the key in its whole life. The default is 1.
    pub machine_kinds: Option<Given<MachineKinds>>,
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
    /// leaky-window and your programs and commands, and all that was measured competes.
    pub backends: Option<Vec<Given<BackendName>>>,
    /// Your own timings.
    pub files: Vec<FileEntry>,
    /// Your own programs, which `bench` gives inputs to, in turns with every other backend.
    pub programs: Vec<ProgramEntry>,
    /// Your own commands, which `bench` runs one after another.
    pub commands: Vec<CommandEntry>,
}

/// A file of timings of one backend at one key size.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table that describes a file")]
pub struct FileEntry {
    /// Your name for the code that was timed.
    pub backend: Given<BackendName>,
    /// The key size that it was timed at.
    pub key_bits: Given<Bits>,
    /// Whether its time is independent of secrets.
    pub constant_time: Given<bool>,
    /// "fresh" or "squared": how the code blinds its input. A leaky choice is proved only with "fresh".
    pub blinding: Option<Given<Name<Blinding>>>,
    /// The file.
    pub file: PathBuf,
    /// The unit, where the file states none.
    pub unit: Option<Given<SourceUnit>>,
    /// The series, by name or number, where the file has several.
    pub column: Option<Given<Column>>,
    /// The cost of the most expensive key and input: "9 ms".
    pub worst_case: Option<Given<StatedCost>>,
}

/// A program that answers each line of input with the time of one operation, as `ctopt adapter`
/// prints. It is run with no shell, in the config's folder.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table that describes a program")]
pub struct ProgramEntry {
    /// Your name for the code that it times.
    pub backend: Given<BackendName>,
    /// Whether that code's time is independent of secrets.
    pub constant_time: Given<bool>,
    /// "fresh" or "squared": how the code blinds its input. A leaky choice is proved only with "fresh".
    pub blinding: Option<Given<Name<Blinding>>>,
    /// The program and its arguments.
    pub run: Vec<String>,
    /// The time limit for one answer. The default is "10 min".
    pub timeout: Option<Given<Lifetime>>,
}

/// A program that prints one timing a line. It is run with no shell, in the config's folder.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table that describes a command")]
pub struct CommandEntry {
    /// Your name for the code that it times.
    pub backend: Given<BackendName>,
    /// Whether that code's time is independent of secrets.
    pub constant_time: Given<bool>,
    /// "fresh" or "squared": how the code blinds its input. A leaky choice is proved only with "fresh".
    pub blinding: Option<Given<Name<Blinding>>>,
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
    /// "fresh" or "squared". The default is the table's, or else "fresh".
    pub blinding: Option<Given<Name<Blinding>>>,
    /// The samples for each backend and key size. The default is 1000.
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
    /// The latency within which 99% of requests must be answered, queueing included: "20 ms".
    pub p99: Option<Given<Nanoseconds>>,
}
