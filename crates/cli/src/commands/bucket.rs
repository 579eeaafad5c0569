//! `ctopt bucket`: the best boundaries for one list of timings, and what they leak.

use std::path::PathBuf;

use anyhow::{Context, Result};
use ctopt_game::Buckets;
use ctopt_planner::Setting;
use ctopt_planner::bucket::{self, Count, Selection};
use ctopt_report::plot::histogram;
use ctopt_report::render;

use crate::exit::Status;
use crate::help;
use crate::input::{BackendName, Bits, Given, Positive, ReadFlags, value};
use crate::output::Output;
use crate::plot::PlotFlag;
use crate::remedy;
use crate::settings::{self, FlagGroup, Flags, flag};

#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(
    allow_negative_numbers = true,
    group = clap::ArgGroup::new("count").required(true),
    args = settings::flags(&[FlagGroup::Padding, FlagGroup::Threat, FlagGroup::Enforcing]),
    arg = flag(Setting::Blinding)
        .help("How the timed code blinds its input, where the file doesn't say; only fresh is proved")
        .help_heading("Threat"),
    mut_args = help::common(&[
        "buckets", "max-leak-bits", "unit", "column", "where", "key-lifetime", "access-rate", "json", "plot",
    ]),
    after_help = "Example:\n  ctopt bucket times.csv --buckets 3 --plot buckets.svg\n  ctopt bucket access.log --column rt --unit s --where path=/sign --buckets 3",
)]
pub struct Args {
    /// A file with one timing for each operation, or a cost table; - is standard input
    file: PathBuf,
    /// The number of boundaries, the ceiling included
    #[arg(short, long, value_name = "N", group = "count")]
    buckets: Option<Given<Buckets>>,
    /// Take the most buckets that leak no more than this, given a lifetime and a rate
    #[arg(long, value_name = "BITS", group = "count")]
    max_leak_bits: Option<Given<Positive>>,
    /// In a cost table, the backend to read
    #[arg(long, value_name = "NAME")]
    backend: Option<Given<BackendName>>,
    /// In a cost table, the key size to read
    #[arg(long, value_name = "BITS")]
    key_bits: Option<Given<Bits>>,
    #[command(flatten)]
    read: ReadFlags,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    plot: PlotFlag,
}

pub fn run(args: Args) -> Result<Status> {
    let (request, output) = (args.flags.request()?, &args.output);
    let inputs = [request.input_paths(), vec![args.file.clone()]].concat();
    output.check_with_plot::<ctopt_formats::buckets::Buckets>(&args.plot, &inputs)?;
    let within = value(&args.max_leak_bits).map(|bits| Count::Within(bits.0));
    let count = value(&args.buckets).map(Count::Exactly).or(within);
    let count = count.context("give --buckets or --max-leak-bits")?;
    let selection = Selection {
        path: args.file,
        options: args.read.options(),
        advise: remedy::for_file,
        backend: value(&args.backend).map(|name| name.0),
        key_bits: value(&args.key_bits).map(|bits| bits.0),
    };
    let (found, samples) = bucket::run(&request, &selection, count)?;
    let chart = || {
        histogram::with_boundaries(
            &found.source,
            samples.into_values(),
            &found.boundaries,
            found.unit,
        )
    };
    args.plot.draw(chart)?;
    output.emit(&found, render::buckets::text(&found), &found.warnings)?;
    Ok(Status::Done)
}
