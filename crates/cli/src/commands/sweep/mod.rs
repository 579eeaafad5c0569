//! `ctopt sweep`: the equilibrium as one input varies.

mod axis;
mod crossover;
mod hole;
mod report;

use std::collections::BTreeMap;

use anyhow::Result;
use ctopt_bucketing::Unit;
use ctopt_game::{Gap, Plan};
use ctopt_workloads::Workload;
use schemars::JsonSchema;
use serde::Serialize;

use crate::args::Flags;
use crate::costs::{Costs, Source};
use crate::exit::Status;
use crate::input::{Name, json};
use crate::output::{self, Output, Warning};
use crate::plan::document::{Describer, Verdict};
use crate::plan::unmeasured::{self, Unmeasured};
use crate::plan::warnings;
use crate::plot::{self, PlotFlag};
use crate::settings::Settings;
pub use axis::Axis;
use crossover::Crossover;

const FORMAT: &str = "ctopt-sweep";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The input to vary
    #[arg(long, value_name = "INPUT", ignore_case = true)]
    vary: Axis,
    /// The lowest value, such as 1/s, "1 day" or 1024 [default: 0.01/s, 1 day, 1024]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    from: Option<String>,
    /// The highest value [default: 1e6/s, 10000 days, 4096]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    to: Option<String>,
    /// How many values: in equal ratios, or for sizes in equal steps
    #[arg(long, value_name = "N", default_value_t = 25, value_parser = clap::value_parser!(u64).range(2..=100_000))]
    points: u64,
    /// These values, in place of a range
    #[arg(long, value_name = "A,B", value_delimiter = ',', conflicts_with_all = ["from", "to", "points"])]
    values: Option<Vec<String>>,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    output: Output,
    /// Print CSV in place of text. A file for --out that ends in .csv gets it too
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    plot: PlotFlag,
}

/// The equilibrium as one input varies. Costs are in `unit`.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(title = "ctopt sweep")]
pub struct SweepDocument {
    #[schemars(extend("const" = FORMAT))]
    format: &'static str,
    #[schemars(extend("const" = json::VERSION))]
    version: u64,
    pub vary: Axis,
    pub workload: Name<Workload>,
    pub unit: Name<Unit>,
    sources: Vec<Source>,
    /// In rising order of value.
    pub points: Vec<Point>,
    pub crossovers: Vec<Crossover>,
    /// The keys that could have won somewhere, had they been measured.
    unmeasured: Vec<Unmeasured>,
    warnings: Vec<Warning>,
}

/// The equilibrium at one value.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Point {
    /// Per second, in seconds, or in bits.
    pub value: f64,
    queries: u64,
    #[serde(flatten)]
    pub verdict: Verdict,
}

pub fn run(args: Args) -> Result<Status> {
    let (settings, axis) = (Settings::with_threat(args.flags.clone())?, args.vary);
    let values = values(&args, &settings)?;
    let games = values
        .iter()
        .map(|&value| axis.game(&settings, value))
        .collect::<Result<Vec<_>>>()?;
    args.output.check(&settings.input_paths())?;
    args.plot.check(&args.output)?;

    let costs = Costs::load(&settings)?;
    let solved = values
        .iter()
        .zip(games)
        .map(|(&value, game)| Ok((value, game.solve(&costs.menu)?)));
    let plans: Vec<(f64, Plan)> = solved.collect::<Result<_>>()?;
    let mut crossovers = Vec::new();
    for pair in plans.windows(2) {
        crossovers.extend(crossover::between(
            &pair[0], &pair[1], axis, &settings, &costs,
        )?);
    }
    let unmeasured = unmeasured::by_backend(gaps(&plans, axis), &costs);
    let mut warnings = warnings::for_costs(&costs);
    warnings.extend(unmeasured.iter().map(|gap| {
        Warning::new(
            "unmeasured-keys",
            format!("At some points, {}", gap.explain(&costs)),
        )
    }));
    let holes = crossovers.iter().flat_map(|crossover| &crossover.hole);
    warnings.extend(holes.map(|hole| hole.warning(&costs)));
    warnings.extend(warnings::for_many(
        plans.iter().map(|(_, plan)| plan),
        &costs,
    ));
    let mut describer = Describer::default();
    let point = |(value, plan): &(f64, Plan)| Point {
        value: *value,
        queries: plan.game().threat().queries().get(),
        verdict: describer.verdict(plan),
    };
    let document = SweepDocument {
        format: FORMAT,
        version: json::VERSION,
        vary: axis,
        workload: Name(costs.workload),
        unit: Name(costs.unit),
        sources: costs.sources.clone(),
        points: plans.iter().map(point).collect(),
        crossovers,
        unmeasured,
        warnings,
    };

    args.plot.draw(|| plot::sweep::chart(&document))?;
    let text = report::describe(&document);
    if args.csv || (args.output.names("csv") && !args.output.json) {
        args.output.deliver(
            Some(report::csv(&document)?),
            args.csv,
            text,
            &document.warnings,
        )?;
    } else {
        args.output.emit(&document, text, &document.warnings)?;
    }
    // The rows have no place for these.
    for crossover in document.crossovers.iter().filter(|_| args.csv) {
        output::note(&crossover.sentence(axis));
    }
    Ok(Status::answer(
        document
            .points
            .iter()
            .any(|point| point.verdict.choice.is_some()),
    ))
}

/// The values to solve at, rising and distinct.
fn values(args: &Args, settings: &Settings) -> Result<Vec<f64>> {
    let axis = args.vary;
    let mut values = match &args.values {
        Some(texts) => texts
            .iter()
            .map(|text| axis.parse(text, "--values"))
            .collect::<Result<_>>()?,
        None => {
            let [from, to] = axis.default_range();
            let end = |text: &Option<String>, flag, default| {
                text.as_ref()
                    .map_or(Ok(default), |text| axis.parse(text, flag))
            };
            axis.spread(
                [end(&args.from, "--from", from)?, end(&args.to, "--to", to)?],
                args.points,
                settings,
            )?
        }
    };
    values.sort_by(f64::total_cmp);
    values.dedup();
    Ok(values)
}

/// The gaps that could have won. Against one reference, the longest key that a bucket count needs
/// anywhere serves it everywhere, so only that is kept.
fn gaps<'a>(plans: &[(f64, Plan<'a>)], axis: Axis) -> Vec<Gap<'a>> {
    let mut gaps = BTreeMap::new();
    for (_, plan) in plans {
        let reference = (axis == Axis::ReferenceBits).then(|| plan.game().reference().bits());
        for gap in plan.gaps().into_iter().filter(|gap| gap.could_win) {
            gaps.insert((gap.backend, gap.buckets, reference), gap);
        }
    }
    gaps.into_values().collect()
}
