//! `ctopt sweep`: the equilibrium as one input varies.

use anyhow::{Result, anyhow, bail};
use ctopt_formats::show::Round;
use ctopt_formats::sweep::{Axis, Sweep};
use ctopt_game::{Lifetime, Rate};
use ctopt_planner::sweep::{self, Values};
use ctopt_report::{plot, render};

use crate::exit::Status;
use crate::help;
use crate::input::{Bits, Given, Input, Name};
use crate::output::{self, Output};
use crate::plot::PlotFlag;
use crate::settings::{self, FileFlags, Flags};

const MOST_POINTS: u64 = 100_000;

#[derive(Debug, clap::Args)]
#[command(
    args = settings::flags(settings::SOLVING),
    mut_args = help::common(&[
        "vary", "from", "to", "points", "values", "config", "costs", "csv", "out", "plot",
    ]),
    after_help = "Example:\n  ctopt sweep --config ctopt.toml --vary access-rate --plot sweep.svg",
)]
pub struct Args {
    /// The input to vary
    #[arg(long, value_name = "INPUT")]
    vary: Given<Name<Axis>>,
    /// The lowest value, such as 1/s, "1 day" or 1024 [default: 0.01/s, 1 day, 1024]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    from: Option<String>,
    /// The highest value [default: 1e6/s, 10000 days, 4096]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    to: Option<String>,
    /// How many values: in equal ratios, or for sizes in equal steps
    #[arg(long, value_name = "N", default_value_t = 25)]
    #[arg(value_parser = clap::value_parser!(u64).range(2..=MOST_POINTS))]
    points: u64,
    /// These values, in place of a range
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    #[arg(conflicts_with_all = ["from", "to", "points"])]
    values: Option<Vec<String>>,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    output: Output,
    /// Print CSV in place of text. A file for --out that ends in .csv gets it too
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    plot: PlotFlag,
}

pub fn run(mut args: Args) -> Result<Status> {
    args.flags.files = args.files.clone();
    let request = args.flags.request_with_threat()?;
    let (axis, output) = (args.vary.value.0, &args.output);
    let values = values(&args, axis)?;
    output.check_with_plot::<Sweep>(&args.plot, &request.input_paths())?;
    let sweep = sweep::run(&request, axis, &values)?;

    args.plot.draw(|| plot::sweep::chart(&sweep))?;
    let text = render::sweep::text(&sweep);
    let csv = || render::sweep::csv(&sweep);
    output.emit_or_csv(&sweep, args.csv, csv, text, &sweep.warnings)?;
    // The rows have no place for these.
    for crossover in sweep.crossovers.iter().filter(|_| args.csv) {
        output::note(&render::sweep::sentence(crossover, axis));
    }
    let any_safe = sweep.points.iter().any(|point| point.choice.is_some());
    Ok(Status::answer(any_safe))
}

fn values(args: &Args, axis: Axis) -> Result<Values> {
    let parse = |text: &str, flag: &str| {
        let value = match axis {
            Axis::AccessRate => Rate::read(text.as_ref()).map(Rate::hertz),
            Axis::KeyLifetime => Lifetime::read(text.as_ref()).map(Lifetime::seconds),
            Axis::ReferenceBits => Bits::read(text.as_ref()).map(|bits| bits.0.into()),
        };
        value.map_err(|reason| anyhow!("{flag}: {reason}"))
    };
    if let Some(texts) = &args.values {
        if texts.len() as u64 > MOST_POINTS {
            bail!("--values: there are more than {MOST_POINTS}, which is the limit; give fewer");
        }
        let values = texts.iter().map(|text| parse(text, "--values"));
        return Ok(Values::Listed(values.collect::<Result<_>>()?));
    }
    let [from, to] = match axis {
        Axis::AccessRate => ["0.01/s", "1e6/s"],
        Axis::KeyLifetime => ["1 day", "10000 days"],
        Axis::ReferenceBits => ["1024", "4096"],
    };
    let ends = [
        parse(args.from.as_deref().unwrap_or(from), "--from")?,
        parse(args.to.as_deref().unwrap_or(to), "--to")?,
    ];
    if ends[0] > ends[1] {
        let [from, to] = ends.map(|end| sweep::show(axis, end, Round::Nearest));
        bail!("--from, {from}, is above --to, {to}; give both, the lower as --from");
    }
    Ok(Values::Range(ends, args.points))
}
