//! What the reader of a plan should know. Each warning gives the cause and a remedy.

use ctopt_bucketing::Unit;
use ctopt_game::{Candidate, Ceiling, Cell, Plan, Queries};
use ctopt_workloads::Backend;

use super::document::PlanDocument;
use crate::costs::table::CellBlinding;
use crate::costs::{Costs, label};
use crate::output::Warning;
use crate::output::human::{self, Round};
use crate::settings::Settings;

/// The share of a mean above which the ceiling, which is no measurement, distorts it.
const CEILING_SHARE: f64 = 0.02;

/// With fewer samples than this, even the 99th percentile is only the largest one seen.
const FEW_SAMPLES: usize = 100;

pub fn for_plan(
    plan: &Plan,
    costs: &Costs,
    settings: &Settings,
    document: &PlanDocument,
) -> Vec<Warning> {
    let mut warnings = for_costs(costs);
    warnings.extend(too_close(document));
    let could_win = document.unmeasured.iter().filter(|gap| gap.could_win);
    warnings.extend(could_win.map(|gap| Warning::new("unmeasured-keys", gap.explain(costs))));
    warnings.extend(for_equilibrium(plan, costs));
    if let Some(choice) = plan.choice().map(|choice| choice.offer.cell()) {
        warnings.extend(for_staleness(choice, costs));
        let baseline = plan.baseline().filter(|_| !choice.constant_time());
        warnings
            .extend(baseline.and_then(|baseline| for_few_samples(baseline.offer.cell(), costs)));
    }
    if let Some(load) = settings
        .load()
        .filter(|&load| load > plan.game().threat().access_rate())
    {
        let message = format!(
            "The load of {} is above the access rate of {}, which counts honest operations too. \
             Unless the load is spread over several keys, raise the access rate and solve again.",
            human::rate(load.hertz(), Round::Nearest),
            human::rate(document.threat.access_rate, Round::Nearest),
        );
        warnings.push(Warning::new("load-above-rate", message));
    }
    if costs.unit != Unit::Ns {
        let message = format!(
            "A plan in {} compares designs, but can't be enforced or sized for capacity. For one \
             in time, {}.",
            costs.unit,
            costs.hint.anew(costs.workload, "--meter", "time")
        );
        warnings.push(Warning::new("counts-only", message));
    }
    warnings
}

/// The first warning of each kind that any of these plans draws.
pub fn for_many<'a>(plans: impl Iterator<Item = &'a Plan<'a>>, costs: &Costs) -> Vec<Warning> {
    let mut warnings: Vec<Warning> = Vec::new();
    for warning in plans.flat_map(|plan| for_equilibrium(plan, costs)) {
        if warnings.iter().all(|seen| seen.code != warning.code) {
            warnings.push(warning);
        }
    }
    warnings
}

fn for_equilibrium(plan: &Plan, costs: &Costs) -> Vec<Warning> {
    let mut warnings = missing_rivals(plan, costs);
    warnings.extend(ceiling_shares(plan));
    let best_leaky = plan.best_leaky().map(|leaky| leaky.offer.cell());
    let is_best = |cell: &Cell| best_leaky.is_some_and(|best| std::ptr::eq(best, cell));
    for (cell, bucketed) in costs.menu.bucketed().filter(|(cell, _)| is_best(cell)) {
        let (count, queries) = (
            cell.samples().values().len(),
            plan.game().threat().queries(),
        );
        let rule = costs.menu.padding().ceiling;
        warnings.extend(for_ceiling(
            &label(cell),
            bucketed.top,
            rule,
            costs.unit,
            count,
            Some(queries),
        ));
    }
    warnings.extend(
        plan.choice()
            .map_or(Vec::new(), |choice| for_choice(choice.offer.cell(), costs)),
    );
    warnings
}

/// The warnings that hold whatever the threat is.
pub fn for_costs(costs: &Costs) -> Vec<Warning> {
    let mut warnings = costs.warnings.clone();
    for (cell, top) in costs.menu.above_ceiling() {
        let message = format!(
            "{} was left out: with headroom it takes up to {}, which is above the ceiling. Raise \
             the ceiling, or set it to auto.",
            label(cell),
            human::boundary(top, costs.unit)
        );
        warnings.push(Warning::new("above-ceiling", message));
    }
    let flat = costs
        .menu
        .bucketed()
        .filter(|(_, bucketed)| bucketed.optima.len() == 1);
    for (cell, _) in flat.filter(|_| costs.menu.max_buckets().get() > 1) {
        let message = format!(
            "{} has one cost only, so it has no schedule of two buckets and did not compete. To \
             weigh it, set a ceiling above that cost.",
            label(cell)
        );
        warnings.push(Warning::new("single-value", message));
    }
    warnings
}

/// What a chosen cell's measurement leaves unproved.
pub fn for_choice(cell: &Cell, costs: &Costs) -> Vec<Warning> {
    let name = label(cell);
    let mut warnings = Vec::from_iter(for_few_samples(cell, costs));
    match (cell.constant_time(), costs.blinding(cell)) {
        (false, blinding) => warnings.extend(for_blinding(&name, blinding)),
        (true, None) => {
            let message = format!(
                "That {name} is constant-time was taken on trust. `ctopt check` tests timings for leaks."
            );
            warnings.push(Warning::new("constant-time-on-trust", message));
        }
        (true, _) => {}
    }
    warnings
}

/// Warns of a cell whose backend was measured again without it, and so may have changed since.
pub fn for_staleness(cell: &Cell, costs: &Costs) -> Option<Warning> {
    costs.is_stale(cell).then(|| {
        let message = format!(
            "{} is from an earlier run than other cells of that backend, so it misses any change \
             to the code since. {}",
            label(cell),
            costs.hint.advice(cell.backend(), &[cell.key_bits()])
        );
        Warning::new("stale-cell", message)
    })
}

fn for_few_samples(cell: &Cell, costs: &Costs) -> Option<Warning> {
    let repeats_exactly = cell.constant_time() && costs.unit == Unit::Instructions;
    for_sample_count(&label(cell), cell.samples().values().len()).filter(|_| !repeats_exactly)
}

pub fn for_sample_count(name: &str, count: usize) -> Option<Warning> {
    let message = || {
        format!(
            "{name} has only {}, which says little about slow operations. Take 1000 or more.",
            human::counted(count as u64, "sample")
        )
    };
    (count < FEW_SAMPLES).then(|| Warning::new("few-samples", message()))
}

/// What is known, or not, about the blinding that a leak bound needs.
pub fn for_blinding(name: &str, blinding: Option<CellBlinding>) -> Option<Warning> {
    let (code, message) = match blinding {
        None => (
            "taken-on-trust",
            format!(
                "The blinding and the fresh keys of {name} were taken on trust. The bound holds only \
             if each input is blinded with fresh randomness, not from a squared pair; the costs \
             only if each timing includes that blinding and had a key of its own."
            ),
        ),
        Some(CellBlinding::Squared) => (
            "squared-blinding",
            format!(
                "{name} was priced with a precomputed blinding pair, squared after each use. That only \
             approximates the fresh randomness that the bound assumes; `ctopt bench --blinding \
             fresh` prices the real thing."
            ),
        ),
        Some(CellBlinding::None) => (
            "unblinded",
            format!("{name} was measured with no blinding, so it gets no leak bound."),
        ),
        Some(CellBlinding::Fresh) => return None,
    };
    Some(Warning::new(code, message))
}

/// Whether the last boundary is likely to be overrun by a cell that takes up to `top`.
pub fn for_ceiling(
    name: &str,
    top: u64,
    rule: Ceiling,
    unit: Unit,
    samples: usize,
    queries: Option<Queries>,
) -> Option<Warning> {
    match rule {
        Ceiling::Observed => {
            let total = queries.map_or(String::new(), |queries| {
                let expected = queries.get() as f64 / (samples + 1) as f64;
                format!(
                    " (about {} in the key's lifetime)",
                    human::figure(expected, 3, Round::Up)
                )
            });
            let message = format!(
                "With the `observed` ceiling, expect up to one query in {} to overrun the last \
                 boundary of {name}{total}. The bound doesn't count those times; use the `auto` \
                 ceiling to deploy.",
                human::count(samples as u64 + 1)
            );
            Some(Warning::new("observed-ceiling", message))
        }
        Ceiling::Value(ceiling) if unit == Unit::Ns && ceiling < 2 * top => {
            let message = format!(
                "The ceiling of {} is below twice the largest time of {name}, {}, so \
                 overruns are likely, and the bound doesn't count them. Raise the ceiling.",
                human::boundary(ceiling, unit),
                human::boundary(top, unit)
            );
            Some(Warning::new("tight-ceiling", message))
        }
        _ => None,
    }
}

/// Warns where the ceiling's own value makes up too much of a mean.
pub fn for_ceiling_share(subject: &str, share: f64) -> Option<Warning> {
    let message = || {
        format!(
            "The ceiling makes up {} of the mean cost of {subject}. It counts as one more sample, \
             so more samples would shrink that share.",
            human::percent(share)
        )
    };
    (share > CEILING_SHARE).then(|| Warning::new("ceiling-share", message()))
}

/// One warning for all candidates, which names the cheapest that is affected.
fn ceiling_shares(plan: &Plan) -> Option<Warning> {
    let affected = |candidate: &&Candidate| candidate.offer.ceiling_share() > CEILING_SHARE;
    let mut affected = plan.candidates().iter().filter(affected);
    let offer = affected.next()?.offer;
    let others = match affected.count() as u64 {
        0 => String::new(),
        more => format!(
            ", and over 2% for {}",
            human::counted(more, "dearer candidate")
        ),
    };
    let subject = format!(
        "{} in {} buckets{others}",
        label(offer.cell()),
        offer.buckets()
    );
    for_ceiling_share(&subject, offer.ceiling_share())
}

fn too_close(document: &PlanDocument) -> Option<Warning> {
    let [low, high] = document
        .saving_interval
        .filter(|&[low, high]| low <= 0.0 && high >= 0.0)?;
    let message = format!(
        "The saving's 95% interval, {} to {}, includes zero. The constant-time choice is as good, \
         and assumes less.",
        human::percent(low),
        human::percent(high)
    );
    Some(Warning::new("too-close", message))
}

/// Warns where one side of the comparison was not measured as it should be.
fn missing_rivals(plan: &Plan, costs: &Costs) -> Vec<Warning> {
    let mut warnings = Vec::new();
    let reference = plan.game().reference().bits();
    let constant_time = || costs.menu.cells().filter(|cell| cell.constant_time());
    let advice = |backend: Option<&str>| {
        costs
            .hint
            .advice(backend.unwrap_or(Backend::CtWindow.name()), &[reference])
    };
    let fitting = costs
        .workload
        .round_key_bits(reference)
        .unwrap_or(reference);
    match plan.baseline().map(|baseline| baseline.offer.cell()) {
        None => {
            let advice = advice(constant_time().next().map(Cell::backend));
            let message = format!(
                "No constant-time cell of {reference} bits or more competed, so there is no baseline. {advice}"
            );
            warnings.push(Warning::new("no-baseline", message));
        }
        Some(cell)
            if constant_time().all(|other| !(reference..=fitting).contains(&other.key_bits())) =>
        {
            let message = format!(
                "The baseline is {}, as constant time was not measured at the reference size; it \
                 may cost less there. {}",
                label(cell),
                advice(Some(cell.backend()))
            );
            warnings.push(Warning::new("long-baseline", message));
        }
        Some(_) => {}
    }
    if costs.menu.cells().all(Cell::constant_time) {
        let message = "No leaky cell competed, so constant time was weighed against nothing.";
        warnings.push(Warning::new("no-leaky-cell", message));
    }
    warnings
}
