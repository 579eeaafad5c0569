//! `ctopt audit`: is a deployed plan still safe, and still near the best?

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use ctopt_bucketing::Unit;
use ctopt_game::{Buckets, Ceiling, Cell, Game, Headroom};
use schemars::JsonSchema;
use serde::Serialize;

use crate::args::Flags;
use crate::costs::{Costs, label};
use crate::exit::Status;
use crate::input::file::shown;
use crate::input::{Given, Name, Share, json};
use crate::output::human::{self, Round};
use crate::output::{Output, Text, Warning};
use crate::plan::deployed::Deployed;
use crate::plan::document::{CandidatePart, Describer, KeyPart, ThreatPart};
use crate::plan::{describe_threat, warnings};
use crate::settings::Settings;

const FORMAT: &str = "ctopt-audit";

/// In instruction counts the last boundary is the worst key's own measured cost, which moves by a
/// few parts in a thousand with the modulus and the input. More than this is a change in the code.
const WORST_CASE_SLACK: f64 = 0.01;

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

/// The most that a cell is known to take.
fn top(cell: &Cell) -> u64 {
    cell.samples().max().max(cell.worst_case().unwrap_or(0))
}

/// A plan with no ceiling never claimed to cover the worst case; it gets a warning instead.
fn worst_case_overruns(deployed: &Deployed, cell: &Cell) -> bool {
    let slack = match deployed.unit {
        Unit::Instructions => WORST_CASE_SLACK,
        _ => 0.0,
    };
    let both = deployed.schedule.as_ref().zip(cell.worst_case());
    !deployed.observed_ceiling
        && both
            .is_some_and(|(schedule, worst)| worst as f64 > schedule.last() as f64 * (1.0 + slack))
}

/// What a pass would leave open.
fn doubts(deployed: &Deployed, cell: &Cell, game: &Game, costs: &Costs) -> Vec<Warning> {
    let mut doubts = warnings::for_choice(cell, costs);
    doubts.extend(warnings::for_staleness(cell, costs));
    doubts.extend(deployed.schedule.as_ref().and_then(|schedule| {
        let rule = match deployed.observed_ceiling {
            true => Ceiling::Observed,
            false => Ceiling::Value(schedule.last()),
        };
        let (samples, queries) = (cell.samples().values().len(), game.threat().queries());
        warnings::for_ceiling(
            &label(cell),
            top(cell),
            rule,
            costs.unit,
            samples,
            Some(queries),
        )
    }));
    doubts
}

fn too_short(deployed: &Deployed, game: &Game, margin: f64) -> String {
    let threat = game.threat();
    let cause = match game.max_queries(deployed.key_bits, deployed.buckets) {
        Some(most) if deployed.buckets != Buckets::ONE => format!(
            "the key is safe for {} queries, and this lifetime and access rate make {}. Keep the rate \
             to {} or the lifetime to {}, or solve again",
            human::count(most.get()),
            human::count(threat.queries().get()),
            human::rate(most.max_rate(threat.lifetime()), Round::Down),
            human::duration(most.max_lifetime(threat.access_rate()), Round::Down),
        ),
        _ => format!(
            "the key is too short for a {}-bit reference. Solve again",
            game.reference().bits()
        ),
    };
    format!(
        "The margin is -{} bits: {cause}.",
        human::figure(-margin, 3, Round::Up)
    )
}

fn safety_failures(
    audit: &AuditDocument,
    deployed: &Deployed,
    cell: Option<&Cell>,
    game: &Game,
) -> Vec<Warning> {
    let mut failures = Vec::new();
    if audit.margin_bits < 0.0 {
        failures.push(Warning::new(
            "negative-margin",
            too_short(deployed, game, audit.margin_bits),
        ));
    }
    let Some((cell, overruns)) = cell.zip(audit.overruns) else {
        return failures;
    };
    match &deployed.schedule {
        Some(schedule) if overruns > 0 => {
            let message = format!(
                "{} the last boundary, {}: the code now takes up to {}. The bound doesn't count \
                 such times; solve again.",
                human::counted(overruns, "overrun") + " of",
                human::boundary(schedule.last(), schedule.unit()),
                human::boundary(top(cell), schedule.unit()),
            );
            failures.push(Warning::new("overrun", message));
        }
        None if !cell.constant_time() => {
            let message = format!(
                "The plan pads nothing, but {} is now leaky; solve again.",
                label(cell)
            );
            failures.push(Warning::new("not-constant-time", message));
        }
        _ => {}
    }
    failures
}

fn cost_failure(audit: &AuditDocument) -> Option<Warning> {
    let excess = audit.excess.filter(|&excess| excess > audit.tolerance)?;
    let message = format!(
        "The plan's cost has an excess of {} over today's best, beyond the tolerance of {}; solve again.",
        human::percent(excess),
        human::percent(audit.tolerance)
    );
    Some(Warning::new("excess", message))
}

fn describe(audit: &AuditDocument, cell: Option<&Cell>) -> Text {
    let cost = |cost| human::cost(cost, audit.unit.0);
    let padded = |buckets| {
        if buckets == 1 {
            "unpadded".to_owned()
        } else {
            format!("in {buckets} buckets")
        }
    };
    let mut text = Text::default();
    text.say(match (audit.passed, audit.safe) {
        (true, _) => "The audit passes: the plan is still safe, and near the best.",
        (_, true) => "The audit fails: the plan is still safe, but no longer near the best.",
        _ => "The audit fails: the plan is no longer safe.",
    });
    audit
        .failures
        .iter()
        .for_each(|failure| text.item(&failure.message));
    text.gap();
    text.field(
        "Plan",
        format!(
            "{} at {} bits, {}",
            audit.backend,
            audit.key_bits,
            padded(audit.buckets)
        ),
    );
    text.field("Margin", format!("{:.2} bits", audit.margin_bits));
    if let (Some(cell), Some(overruns), Some(mean_cost)) = (cell, audit.overruns, audit.mean_cost) {
        text.field(
            "Overruns",
            format!(
                "{overruns} in {}",
                human::counted(cell.samples().values().len() as u64, "sample")
            ),
        );
        text.field(
            "Mean cost",
            format!(
                "{} today; {} was planned",
                cost(mean_cost),
                cost(audit.planned_mean_cost)
            ),
        );
    }
    if let (Some(best), Some(mean), Some(excess)) =
        (&audit.best, audit.best_mean_cost, audit.excess)
    {
        text.field(
            "Best today",
            format!(
                "{}: {} at {} bits, {}",
                cost(mean),
                best.backend,
                best.key_bits,
                padded(best.buckets)
            ),
        );
        text.field(
            "Excess",
            format!(
                "{}, with a tolerance of {}",
                human::percent(excess),
                human::percent(audit.tolerance)
            ),
        );
    }
    text.heading(describe_threat(&audit.threat, &audit.key));
    text
}
