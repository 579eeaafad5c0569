//! The cores and request slots that a plan's choice takes.

use ctopt_formats::plan::Capacity;
use ctopt_game::{Plan, Rate};

/// What the choice takes at `load`, where its costs are in ns.
pub fn needed(plan: &Plan, load: Rate, utilization: f64) -> Option<Capacity> {
    let choice = plan.choice()?.offer;
    // The slack keeps a quotient such as 7 / 0.7 from rounding up to 11.
    let needed = |ns: f64| (load.hertz() * ns / 1e9 / utilization * (1.0 - 1e-12)).ceil() as u64;
    Some(Capacity {
        load_per_s: load.hertz(),
        utilization,
        workers: needed(choice.mean_cost()),
        cores: needed(choice.cell().mean()),
        baseline_cores: (plan.baseline()).map(|baseline| needed(baseline.offer.cell().mean())),
    })
}
