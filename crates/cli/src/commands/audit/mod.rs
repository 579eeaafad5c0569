//! `ctopt audit`: is a deployed plan still safe, and still near the best?

mod findings;
mod text;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use ctopt_bucketing::Unit;
use ctopt_game::{Cell, Game, Headroom};
use schemars::JsonSchema;
use serde::Serialize;

use crate::args::Flags;
use crate::costs::Costs;
use crate::exit::Status;
use crate::input::file::shown;
use crate::input::{Given, Name, Share, json};
use crate::output::{Output, Warning};
use crate::plan::deployed::Deployed;
use crate::plan::document::{CandidatePart, Describer, KeyPart, ThreatPart};
use crate::plan::warnings;
use crate::settings::Settings;
use findings::{cost_failure, doubts, safety_failures, worst_case_overruns};
use text::describe;

const FORMAT: &str = "ctopt-audit";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The deployed plan, from `ctopt solve --json`
    #[arg(long, value_name = "FILE")]
    plan: PathBuf,
    /// How much dearer than today's best the plan may be
    #[arg(
        long,
        value_name = "PERCENT",
        default_value = "10%",
        allow_hyphen_values = true
    )]
    tolerance: Given<Share>,
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    output: Output,
}

/// A deployed plan's key and boundaries, priced on today's threat and costs.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(title = "ctopt audit")]
pub struct AuditDocument {
    #[schemars(extend("const" = FORMAT))]
    format: &'static str,
    #[schemars(extend("const" = json::VERSION))]
    version: u64,
    /// Whether there are no `failures`.
    passed: bool,
    /// Whether the margin is not negative, and nothing overruns.
    safe: bool,
    threat: ThreatPart,
    key: KeyPart,
    unit: Name<Unit>,
    backend: String,
    key_bits: u32,
    buckets: usize,
    margin_bits: f64,
    /// Today's samples that pass the plan's last boundary; a worst case that does counts as one.
    /// Null where the plan's key was not measured and the margin alone fails the audit.
    overruns: Option<u64>,
    /// The mean of today's raw samples as the plan releases them. Null in the same case.
    mean_cost: Option<f64>,
    /// The mean that the plan expected, with its headroom and ceiling.
    planned_mean_cost: f64,
    /// Today's equilibrium.
    best: Option<CandidatePart>,
    /// The mean of that equilibrium's raw samples as it releases them.
    best_mean_cost: Option<f64>,
    /// mean_cost / best_mean_cost − 1.
    excess: Option<f64>,
    tolerance: f64,
    /// Why the audit fails.
    failures: Vec<Warning>,
    warnings: Vec<Warning>,
}

pub fn run(args: Args) -> Result<Status> {
    let settings = Settings::with_threat(args.flags)?;
    let game = settings.game()?;
    args.output
        .check(&[settings.input_paths(), vec![args.plan.clone()]].concat())?;
    let deployed = Deployed::load(&args.plan)?;
    let costs = Costs::load(&settings)?;
    check_comparable(&deployed, &game, &costs).with_context(|| shown(&args.plan))?;
    let margin_bits = game.margin_bits(deployed.key_bits, deployed.buckets)?;
    let mut warnings = warnings::for_costs(&costs);
    let cell = match cell_of(&deployed, &costs) {
        Ok(cell) => Some(cell),
        // A greater threat calls for other sizes, and the margin fails with no cell.
        Err(missing) if margin_bits < 0.0 => {
            warnings.push(Warning::new("plan-unmeasured", missing));
            None
        }
        Err(missing) => bail!("{}: {missing}", shown(&args.plan)),
    };
    warnings.extend(cell.map_or(Vec::new(), |cell| doubts(&deployed, cell, &game, &costs)));

    // Both sides are priced on raw samples. The headroom is there to absorb the difference
    // between two measurements, and each side's ceiling is set by one outlier.
    let released = cell.map(|cell| cell.released(deployed.schedule.as_ref(), Headroom::NONE));
    let mean_cost = released.as_ref().map(|released| released.mean);
    let today = game.solve(&costs.menu)?;
    let best_mean_cost = today.choice().map(|best| {
        best.offer
            .cell()
            .released(best.offer.schedule(), Headroom::NONE)
            .mean
    });
    let worst_overruns = cell.is_some_and(|cell| worst_case_overruns(&deployed, cell));
    let mut document = AuditDocument {
        format: FORMAT,
        version: json::VERSION,
        passed: false,
        safe: false,
        threat: ThreatPart::new(&game, &settings),
        key: KeyPart::new(&game),
        unit: Name(costs.unit),
        backend: deployed.backend.0.clone(),
        key_bits: deployed.key_bits,
        buckets: deployed.buckets.get(),
        margin_bits,
        overruns: released.map(|released| released.overruns + u64::from(worst_overruns)),
        mean_cost,
        planned_mean_cost: deployed.mean_cost,
        best: Describer::default().verdict(&today).choice,
        best_mean_cost,
        excess: (mean_cost.zip(best_mean_cost)).map(|(own, best)| own / best - 1.0),
        tolerance: args.tolerance.value.0,
        failures: Vec::new(),
        warnings,
    };
    document.failures = safety_failures(&document, &deployed, cell, &game);
    document.safe = document.failures.is_empty();
    document.failures.extend(cost_failure(&document));
    document.passed = document.failures.is_empty();
    args.output
        .emit(&document, describe(&document, cell), &document.warnings)?;
    if args.output.json || (args.output.path().is_some() && !args.output.names("json")) {
        document
            .failures
            .iter()
            .for_each(|failure| crate::output::note(&format!("failed: {}", failure.message)));
    }
    Ok(Status::answer(document.passed))
}

fn check_comparable(deployed: &Deployed, game: &Game, costs: &Costs) -> Result<()> {
    let remedy = "audit it with the config and the kind of costs that it was solved from";
    if deployed.keys != game.reference().keys() {
        bail!("its key family or modulus size is not the config's; {remedy}");
    }
    if deployed.workload != costs.workload {
        bail!(
            "it is a plan for {}, and the costs are of {}; {remedy}",
            deployed.workload,
            costs.workload
        );
    }
    if deployed.unit != costs.unit {
        bail!(
            "it is in {}, and the costs are in {}; {remedy}",
            deployed.unit,
            costs.unit
        );
    }
    Ok(())
}

/// Today's measurement of what the plan deployed, or how to get one.
fn cell_of<'a>(deployed: &Deployed, costs: &'a Costs) -> Result<&'a Cell, String> {
    let (backend, bits) = (&deployed.backend, deployed.key_bits);
    let mut cells = costs.menu.cells();
    let found = cells.find(|cell| cell.backend() == backend.0 && cell.key_bits() == bits);
    found.ok_or_else(|| {
        let advice = costs.hint.advice(&backend.0, &[bits]);
        format!("{backend} at {bits} bits is not among the costs that compete. {advice}")
    })
}
