//! The flags of `check`.

use std::ffi::OsString;
use std::path::PathBuf;

use ctopt_game::{Family, Group, Lifetime};
use ctopt_leaktest::{Header, Resolution};
use ctopt_measure::Meter;
use ctopt_timings::{Column, SourceUnit};
use ctopt_workloads::{Backend, Blinding, Workload};

use crate::input::{Bits, Given, Hex, LineKind, Name, SampleCount, Whole};
use crate::output::Output;
use crate::plot::PlotFlag;

#[derive(Clone, Debug, clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// Test timings of two classes; - is standard input
    #[arg(value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// Test your own program, which times one operation for each line; `ctopt adapter` prints one
    #[arg(last = true, value_name = "PROGRAM")]
    pub program: Vec<OsString>,
    /// Test a backend with light against heavy keys, and fixed against random inputs
    #[arg(long, value_name = "NAME", requires = "key_bits")]
    pub backend: Option<Given<Name<Backend>>>,
    /// Work a plan's safety out again, and run its backend under it; with --url, hold a proxy to it
    #[arg(long, value_name = "FILE")]
    pub plan: Option<PathBuf>,
    /// Test your own service with two requests; nothing else is contacted
    #[arg(long, value_name = "URL")]
    pub url: Option<String>,

    /// The key's length; with --group or --modulus-bits, the exponent's [default for a program: 2048]
    #[arg(long, value_name = "BITS", help_heading = "Key")]
    pub key_bits: Option<Given<Bits>>,
    /// The fixed modulus size of a prime-order subgroup
    #[arg(long, value_name = "BITS", help_heading = "Key")]
    pub modulus_bits: Option<Given<Bits>>,

    /// Any workload of bench [default: elgamal]
    #[arg(long, value_name = "NAME", help_heading = "Backend")]
    pub workload: Option<Given<Name<Workload>>>,
    /// For a leaky backend [default: squared]
    #[arg(long, value_name = "NAME", help_heading = "Backend")]
    pub blinding: Option<Given<Name<Blinding>>>,
    /// What the key's length is a length of [default: safe-prime]
    #[arg(long, value_name = "NAME", help_heading = "Backend")]
    pub family: Option<Given<Name<Family>>>,
    /// What to measure [default: time]
    #[arg(long, value_name = "NAME", help_heading = "Backend")]
    pub meter: Option<Given<Name<Meter>>>,

    /// The lines that the program gets [default: bytes]
    #[arg(long, value_name = "KIND", help_heading = "Program")]
    pub inputs: Option<Given<Name<LineKind>>>,
    /// The secret's length [default: 32, or that of --fixed]
    #[arg(long, value_name = "N", help_heading = "Program")]
    pub input_bytes: Option<Given<Whole>>,
    /// The secret that random ones are compared with [default: zeros]
    #[arg(long, value_name = "HEX", help_heading = "Program")]
    pub fixed: Option<Given<Hex>>,
    /// The standard group for --inputs exp, with its usual short exponent
    #[arg(
        long,
        value_name = "NAME",
        conflicts_with = "modulus_bits",
        help_heading = "Program"
    )]
    pub group: Option<Given<Name<Group>>>,
    /// Find each branch and address that depends on the secret, under Valgrind's memcheck
    #[arg(long, help_heading = "Program")]
    pub taint: bool,
    /// Also write the findings as SARIF, for code scanning
    #[arg(
        long,
        value_name = "FILE",
        requires = "taint",
        help_heading = "Program"
    )]
    pub sarif: Option<PathBuf>,

    /// A file with the body of a request; give two
    #[arg(long, value_name = "FILE", help_heading = "Service")]
    pub request: Vec<PathBuf>,
    /// A header of both requests, as in curl: "Name: value"
    #[arg(short = 'H', long, value_name = "HEADER", help_heading = "Service")]
    pub header: Vec<Header>,
    /// The method of both requests [default: POST]
    #[arg(short = 'X', long, value_name = "NAME", help_heading = "Service")]
    pub method: Option<String>,
    /// A status, beside the 2xx, that the operation itself answers with, such as 400
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = clap::value_parser!(u16).range(200..600), help_heading = "Service")]
    pub expect_status: Vec<u16>,

    /// Pass only if a shift of this size would have shown, and stop measuring once it would
    #[arg(
        long,
        value_name = "COST",
        allow_hyphen_values = true,
        help_heading = "Measuring"
    )]
    pub resolution: Option<Given<Resolution>>,
    /// Stop measuring after this long [default: "20 s"; no limit with --samples]
    #[arg(
        long,
        value_name = "DURATION",
        allow_hyphen_values = true,
        help_heading = "Measuring"
    )]
    pub time_budget: Option<Given<Lifetime>>,
    /// Stop at this many samples a class [default: as many as fit; 30 under valgrind; 5 with --taint]
    #[arg(long, value_name = "N", help_heading = "Measuring")]
    pub samples: Option<Given<SampleCount>>,
    /// Give up on a program or a service that takes longer over one answer [default: "20 s"; "2 min" with --taint]
    #[arg(
        long,
        value_name = "DURATION",
        allow_hyphen_values = true,
        help_heading = "Measuring"
    )]
    pub timeout: Option<Given<Lifetime>>,
    /// Fixes the keys, the inputs and their order
    #[arg(long, value_name = "N", help_heading = "Measuring")]
    pub seed: Option<Given<Whole>>,

    /// ns, us, ms, s, instructions or cycles, where the file doesn't say
    #[arg(long, value_name = "UNIT", help_heading = "File")]
    pub unit: Option<Given<SourceUnit>>,
    /// The two classes, by name or number, where the file has more; or its column of timings
    #[arg(long, value_name = "A,B", help_heading = "File")]
    pub column: Option<Given<Column>>,
    /// The column that holds each row's class, by name or number
    #[arg(long, value_name = "NAME", help_heading = "File")]
    pub class: Option<Given<Column>>,

    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub plot: PlotFlag,
}
