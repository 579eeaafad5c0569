//! `ctopt bucket`: the best boundaries for one list of timings, and what they leak.

mod source;

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use ctopt_bucketing::{Schedule, Unit};
use ctopt_game::{Bound, Buckets, Error, Threat};
use ctopt_timings::{Column, SourceUnit};
use schemars::JsonSchema;
use serde::Serialize;

use crate::args::{Flags, PaddingFlags, ThreatFlags};
use crate::costs::table::CellBlinding;
use crate::exit::Status;
use crate::input::{BackendName, Bits, Given, Name, Positive, json};
use crate::output::human::{self, Round};
use crate::output::{Output, Text, Warning};
use crate::plan::document::PaddingPart;
use crate::plan::warnings;
use crate::plot::{self, PlotFlag};
use crate::settings::Settings;

const FORMAT: &str = "ctopt-buckets";

#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("count").required(true))]
pub struct Args {
    /// A file with one timing for each operation, or a cost table; - is standard input
    file: PathBuf,
    /// The number of boundaries, the ceiling included
    #[arg(
        short,
        long,
        value_name = "N",
        group = "count",
        allow_negative_numbers = true
    )]
    buckets: Option<Given<Buckets>>,
    /// Take the most buckets that leak no more than this, given a lifetime and a rate
    #[arg(
        long,
        value_name = "BITS",
        group = "count",
        allow_negative_numbers = true
    )]
    max_leak_bits: Option<Given<Positive>>,
    /// The unit, where the file states none: ns, us, ms, s, instructions or cycles
    #[arg(long, value_name = "UNIT")]
    unit: Option<Given<SourceUnit>>,
    /// The series to read, by name or number, where the file has several
    #[arg(long, value_name = "SERIES")]
    column: Option<Given<Column>>,
    /// In a cost table, the backend of the cell to read
    #[arg(long, value_name = "NAME")]
    backend: Option<Given<BackendName>>,
    /// In a cost table, the key size of the cell to read
    #[arg(long, value_name = "BITS")]
    key_bits: Option<Given<Bits>>,
    /// A config to take the threat, the headroom and the ceiling from
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    padding: PaddingFlags,
    #[command(flatten)]
    threat: ThreatFlags,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    plot: PlotFlag,
}

/// The best boundaries for one list of timings. Costs are in `unit`.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(title = "ctopt buckets")]
pub struct BucketsDocument {
    #[schemars(extend("const" = FORMAT))]
    format: &'static str,
    #[schemars(extend("const" = json::VERSION))]
    version: u64,
    unit: Name<Unit>,
    /// How many timings were read.
    samples: usize,
    padding: PaddingPart,
    buckets: usize,
    /// When replies are released.
    boundaries: Vec<u64>,
    /// How many of the raw timings are released at each boundary.
    released: Vec<u64>,
    /// The mean, with headroom, padding and the ceiling.
    mean_cost: f64,
    /// The mean of the raw timings.
    mean_compute: f64,
    /// The queries that the secret can face, given a lifetime and a rate.
    queries: Option<u64>,
    bound: Option<Name<Bound>>,
    /// The most bits that those queries leak. Null for unblinded timings, which have no bound.
    leak_bits: Option<f64>,
    warnings: Vec<Warning>,
}

pub fn run(args: Args) -> Result<Status> {
    let settings = Settings::new(Flags {
        config: args.config.clone(),
        threat: args.threat.clone(),
        padding: args.padding.clone(),
        ..Flags::default()
    })?;
    let wants_bound = args.max_leak_bits.is_some()
        || settings.lifetime().is_some()
        || settings.access_rate().is_some();
    let threat = wants_bound.then(|| settings.threat()).transpose()?;
    args.output
        .check(&[settings.input_paths(), vec![args.file.clone()]].concat())?;
    args.plot.check(&args.output)?;

    let mut warnings = Vec::new();
    let timings = source::read(&args, &mut warnings)?;
    let (name, samples, unit) = (&timings.name, &timings.samples, timings.samples.unit());
    let bounded = threat.filter(|_| timings.blinding != Some(CellBlinding::None));
    let wanted = match (&args.buckets, args.max_leak_bits.as_ref().zip(bounded)) {
        (Some(buckets), _) => buckets.value,
        (None, Some((limit, threat))) => {
            let mut counts = settings.bucket_limit().unwrap_or(Buckets::MAX).up_to();
            counts
                .rfind(|&buckets| leak_bits(&threat, buckets) <= limit.value.0)
                .unwrap_or(Buckets::ONE)
        }
        (None, None) => {
            bail!("{name} was measured with no blinding, so it has no leak bound; give --buckets")
        }
    };
    let padding = settings.padding(unit)?;
    let bucketed = padding.bucket(samples, timings.worst_case, wanted).map_err(|error| match error {
        Error::AboveCeiling { top, .. } => anyhow!(
            "{}: with headroom {name} takes up to {}, which is above the ceiling; raise it, or set it to auto",
            settings.ceiling_place(),
            human::boundary(top, unit)
        ),
        other => other.into(),
    })?;
    let buckets = Buckets::new(bucketed.optima.len() as u64)?;
    let optimum = &bucketed.optima[buckets.get() - 1];

    let count = samples.values().len();
    if buckets < wanted && args.buckets.is_some() {
        let message = format!(
            "There are only {}, so there are no more buckets than that.",
            human::counted(buckets.get() as u64, "distinct value")
        );
        warnings.push(Warning::new("fewer-buckets", message));
    }
    if args.buckets.is_none() && settings.bucket_limit() == Some(buckets) {
        let message = format!(
            "This is the most buckets that --max-buckets or `buckets.max` allows, {buckets}; more \
             may be within the limit on the leak."
        );
        warnings.push(Warning::new("fewer-buckets", message));
    }
    if buckets == Buckets::ONE {
        let message = "One bucket leaks nothing only while no reply is ever late. A late reply is a \
                       second time, so budget for the leak of two buckets.";
        warnings.push(Warning::new("one-bucket", message));
    }
    warnings.extend(warnings::for_sample_count(name, count));
    warnings.extend(warnings::for_ceiling(
        name,
        bucketed.top,
        padding.ceiling,
        unit,
        count,
        threat.map(|threat| threat.queries()),
    ));
    let share = bucketed.ceiling.map_or(0.0, |ceiling| {
        ceiling as f64 / (count + 1) as f64 / optimum.mean
    });
    warnings.extend(warnings::for_ceiling_share(name, share));
    if threat.is_some() {
        warnings.extend(
            timings
                .blinding
                .and_then(|known| warnings::for_blinding(name, Some(known))),
        );
    }
    warnings.extend(bounded.map(|_| Warning::new("leak-bound-only", LEAK_BOUND_ONLY)));

    let document = BucketsDocument {
        format: FORMAT,
        version: json::VERSION,
        unit: Name(unit),
        samples: count,
        padding: PaddingPart::new(padding),
        buckets: buckets.get(),
        boundaries: optimum.schedule.boundaries().to_vec(),
        released: released(&optimum.schedule, samples.values()),
        mean_cost: optimum.mean,
        mean_compute: samples.mean(),
        queries: threat.map(|threat| threat.queries().get()),
        bound: bounded.map(|threat| Name(threat.bound())),
        leak_bits: bounded.map(|threat| leak_bits(&threat, buckets)),
        warnings,
    };
    args.plot
        .draw(|| plot::histogram::with_boundaries(name, samples, &optimum.schedule))?;
    args.output
        .emit(&document, describe(&document, name), &document.warnings)?;
    Ok(Status::Done)
}

const LEAK_BOUND_ONLY: &str = "The leak bound holds for one long-lived secret whose every input is \
    blinded with fresh randomness. It bounds the bits leaked, and is no bound on recovering an RSA \
    key: a part of its bits can be enough to factor the modulus.";

fn leak_bits(threat: &Threat, buckets: Buckets) -> f64 {
    threat.bound().leak_bits(buckets, threat.queries().get())
}

fn released(schedule: &Schedule, costs: &[u64]) -> Vec<u64> {
    let mut counts = vec![0; schedule.boundaries().len()];
    for bucket in costs.iter().filter_map(|&cost| schedule.bucket_of(cost)) {
        counts[bucket] += 1;
    }
    counts
}

fn describe(document: &BucketsDocument, name: &str) -> Text {
    let unit = document.unit.0;
    let mut text = Text::default();
    text.say(format!(
        "Pad to {}, chosen from {} of {name} with {}% headroom.",
        human::counted(document.buckets as u64, "bucket"),
        human::counted(document.samples as u64, "timing"),
        document.padding.headroom_percent
    ));
    text.gap();
    let row = |(&boundary, &count): (&u64, &u64)| {
        [
            human::boundary(boundary, unit),
            human::count(count),
            human::percent(count as f64 / document.samples as f64),
        ]
    };
    text.table(
        ["release at", "timings", "share"],
        document.boundaries.iter().zip(&document.released).map(row),
    );
    text.gap();
    text.field(
        "Mean cost",
        format!(
            "{}, which is {} above the {} of computing",
            human::cost(document.mean_cost, unit),
            human::percent(document.mean_cost / document.mean_compute - 1.0),
            human::cost(document.mean_compute, unit)
        ),
    );
    text.field(
        "Leak",
        match (document.leak_bits, document.queries) {
            (Some(_), _) if document.buckets == 1 => "none, as long as no reply is late".to_owned(),
            (Some(bits), Some(queries)) => format!(
                "at most {} bits in {} queries",
                human::figure(bits, 4, Round::Up),
                human::count(queries)
            ),
            (_, Some(_)) => "no bound".to_owned(),
            (_, None) => "give --key-lifetime and --access-rate for a bound".to_owned(),
        },
    );
    text
}
