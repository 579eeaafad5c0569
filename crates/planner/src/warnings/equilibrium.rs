//! Warnings about one solved game.

use ctopt_formats::Backend;
use ctopt_formats::names::Named;
use ctopt_formats::{Code, Warning};
use ctopt_game::{Cell, Equilibrium, Offer};

use super::cell;
use crate::costs::Costs;
use ctopt_formats::show;

pub fn for_equilibrium(solved: &Equilibrium, costs: &Costs) -> Vec<Warning> {
    // Boundaries hold only on the processor that was measured. Constant-time code is safe on any.
    let mut warnings = Vec::from_iter(solved.leaky_choice().and(costs.other_cpu.clone()));
    warnings.extend(missing_baseline(solved, costs));
    if costs.menu.cells().all(Cell::constant_time) {
        let message = "No leaky code competed, so constant time was weighed against nothing.";
        warnings.push(Warning::new(Code::NoLeakyCell, message));
    }
    if let Some(leaky) = solved.best_leaky() {
        warnings.extend(about_ceiling(leaky.offer, solved, costs));
    }
    if let Some(choice) = solved.choice() {
        warnings.extend(cell::chosen(choice.offer.cell(), costs));
    }
    warnings
}

/// Whether the ceiling of the best leaky offer is too low, or distorts its cost.
fn about_ceiling(leaky: Offer, solved: &Equilibrium, costs: &Costs) -> Vec<Warning> {
    let (game, own) = (solved.game(), leaky.cell());
    let name = show::cell(own.backend(), own.key_bits());
    let buckets = show::counted(leaky.buckets().get() as u64, "bucket");
    // An offer that would lose with no ceiling at all is not worth more samples.
    let without_ceiling = leaky.mean_cost() * (1.0 - leaky.ceiling_share());
    let matters = solved
        .baseline()
        .is_none_or(|baseline| without_ceiling < baseline.offer.mean_cost());
    let share = cell::ceiling_share(&format!("{name} in {buckets}"), leaky.ceiling_share());
    let too_low = leaky.bucketed().and_then(|bucketed| {
        let seen = (own.samples().values().len(), bucketed.top);
        let (rule, queries) = (costs.menu.padding().ceiling, game.threat().queries());
        cell::ceiling(
            &name,
            seen,
            rule,
            costs.unit,
            Some(queries),
            game.enforcement().is_some(),
        )
    });
    share
        .filter(|_| matters)
        .into_iter()
        .chain(too_low)
        .collect()
}

/// Warns where constant time was not measured at the reference size, or was left out.
fn missing_baseline(solved: &Equilibrium, costs: &Costs) -> Option<Warning> {
    let reference = solved.game().reference().bits();
    let constant_time = || costs.menu.cells().filter(|cell| cell.constant_time());
    let Some(baseline) = solved.baseline().map(|baseline| baseline.offer.cell()) else {
        let long_enough = costs
            .left_out
            .iter()
            .filter(|cell| cell.key_bits >= reference);
        let advice = match long_enough.min_by(|a, b| a.mean.total_cmp(&b.mean)) {
            Some(cell) => format!(
                "The table has {}, which costs {}, but the list of backends leaves it out. Run `{}`.",
                show::cell(&cell.backend, cell.key_bits),
                show::cost(cell.mean, costs.unit),
                costs.advice.solve(costs.advice.admitting(&cell.backend))
            ),
            None => {
                let backend = constant_time()
                    .next()
                    .map_or(Backend::DEFAULT_PAIR[0].label(), Cell::backend);
                costs.advice.to_measure(backend, &[reference])
            }
        };
        let message = format!(
            "No constant-time code with a key of {reference} bits or more competed, so there is no baseline. {advice}"
        );
        return Some(Warning::new(Code::NoBaseline, message));
    };
    let fitting = reference
        ..=costs
            .scheme
            .workload
            .round_key_bits(reference)
            .unwrap_or(reference);
    constant_time().all(|other| !fitting.contains(&other.key_bits())).then(|| {
        let message = format!(
            "The baseline is {}, as constant time was not measured at the reference size; it may \
             cost less there. {}",
            show::cell(baseline.backend(), baseline.key_bits()),
            costs.advice.to_measure(baseline.backend(), &[reference])
        );
        Warning::new(Code::LongBaseline, message)
    })
}
