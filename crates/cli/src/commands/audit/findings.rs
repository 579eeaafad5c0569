//! What fails an audit, and what a pass leaves open.

use ctopt_bucketing::Unit;
use ctopt_game::{Buckets, Ceiling, Cell, Game};

use super::AuditDocument;
use crate::costs::{Costs, label};
use crate::output::Warning;
use crate::output::human::{self, Round};
use crate::plan::deployed::Deployed;
use crate::plan::warnings;

/// In instruction counts the last boundary is the worst key's own measured cost, which moves by a
/// few parts in a thousand with the modulus and the input. More than this is a change in the code.
const WORST_CASE_SLACK: f64 = 0.01;

/// The most that a cell is known to take.
fn top(cell: &Cell) -> u64 {
    cell.samples().max().max(cell.worst_case().unwrap_or(0))
}

/// A plan with no ceiling never claimed to cover the worst case; it gets a warning instead.
pub fn worst_case_overruns(deployed: &Deployed, cell: &Cell) -> bool {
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
pub fn doubts(deployed: &Deployed, cell: &Cell, game: &Game, costs: &Costs) -> Vec<Warning> {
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

pub fn safety_failures(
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

pub fn cost_failure(audit: &AuditDocument) -> Option<Warning> {
    let excess = audit.excess.filter(|&excess| excess > audit.tolerance)?;
    let message = format!(
        "The plan's cost has an excess of {} over today's best, beyond the tolerance of {}; solve again.",
        human::percent(excess),
        human::percent(audit.tolerance)
    );
    Some(Warning::new("excess", message))
}
