//! The cores and request slots that a plan's choice takes.

use ctopt_formats::Warning;
use ctopt_formats::plan::Capacity;
use ctopt_game::{Offer, Plan};

use crate::capacity::{self, Contender, Curves, Demand};
use crate::error::Result;

/// What the choice takes, where its costs are in ns. The planned means set the least, and a limit
/// on the 99th percentile may raise that.
pub fn needed(
    plan: &Plan,
    demand: Demand,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Capacity>> {
    let Some(choice) = plan.choice().map(|choice| choice.offer) else {
        return Ok(None);
    };
    let baseline = plan.baseline().map(|baseline| baseline.offer);
    let mut sized = Capacity {
        load_per_s: demand.load_per_s,
        utilization: demand.utilization,
        max_p99: demand.p99,
        workers: Some(demand.by_utilization(choice.mean_cost())),
        cores: Some(demand.by_utilization(choice.cell().mean())),
        baseline_cores: baseline.map(|baseline| demand.by_utilization(baseline.cell().mean())),
        rows: Vec::new(),
    };
    if demand.p99.is_some() {
        let contender = |offer: Offer| {
            Contender::new(offer.cell(), offer.schedule(), plan.game().enforcement())
        };
        let rival = baseline.filter(|_| !choice.cell().constant_time());
        let contenders = Vec::from_iter([choice].into_iter().chain(rival).map(contender));
        let rows = capacity::rows(&contenders, demand, Curves::Without, warnings)?;
        let larger = |planned: Option<u64>, simulated: Option<u64>| Some(planned?.max(simulated?));
        sized.workers = larger(sized.workers, rows[0].workers);
        sized.cores = larger(sized.cores, rows[0].cores);
        sized.baseline_cores = larger(sized.baseline_cores, rows[rows.len() - 1].cores);
        sized.rows = rows;
    }
    Ok(Some(sized))
}
