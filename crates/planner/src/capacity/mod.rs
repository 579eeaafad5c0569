//! `capacity`: the workers, cores and machines that a load takes, by simulating its queues.

mod balancer;
mod histogram;
mod latency;
mod queue;
mod rows;
mod saved;
mod service;
mod sizing;
#[cfg(test)]
mod tests;

use ctopt_bucketing::Unit;
use ctopt_formats::capacity::{Capacity, Fleet};
use ctopt_formats::costs::Table;
use ctopt_formats::plan::{self as stored, Plan};
use ctopt_formats::{Code, Warning};
use ctopt_game::Cell;

use crate::Setting;
use crate::costs;
use crate::error::{Error, Place, Result, refuse};
use crate::limits;
use crate::request::{CapacityRequest, Request};
use crate::table;
use crate::warnings;
use ctopt_formats::show::{self, Round};
pub(crate) use histogram::{histogram, samples};
pub use rows::Curves;
pub(crate) use rows::{Contender, Question, rows};
pub(crate) use sizing::Demand;

/// A row for each cell of the request's costs, unpadded. Where backends are listed, they come in
/// that order. Given `machines` in place of a load, each row has the largest load that they serve.
pub fn of_costs(request: &Request, machines: Option<u64>, curves: Curves) -> Result<Capacity> {
    let demand = demand(request, None, machines)?;
    let costs = costs::load(request)?;
    check_unit(costs.unit)?;
    let mut cells: Vec<&Cell> = costs.menu.cells().collect();
    let listed = request.costs.backends.as_deref().unwrap_or_default();
    cells.sort_by_key(|cell| listed.iter().position(|name| name == cell.backend()));
    let unpadded = |cell: &&Cell| Contender::unpadded(cell, costs.provenance(cell).threads);
    let contenders = narrowed(cells.iter().map(unpadded).collect(), request)?;

    let mut warnings = costs.warnings.clone();
    warnings.extend(costs.other_cpu.clone());
    let shown = |cell: &&Cell| contenders.iter().any(|contender| contender.is(cell));
    let shown = cells.into_iter().filter(shown);
    warnings.extend(shown.filter_map(|cell| warnings::few_samples(cell, &costs)));
    document(costs.scheme.workload, &contenders, demand, curves, warnings)
}

/// A row for each cell of a table that was just measured.
pub fn of_table(request: &Request, table: &Table) -> Result<Capacity> {
    check_unit(table.unit)?;
    let samples = table.cells.iter().map(|cell| cell.samples.len());
    limits::check_job(table.cells.len(), samples.sum())?;
    let contenders = table.cells.iter().map(|cell| {
        let priced = table::priced(cell, table.unit)?;
        Ok(Contender::unpadded(&priced, cell.threads.or(Some(1))))
    });
    let contenders = contenders.collect::<Result<Vec<_>>>()?;
    let demand = demand(request, None, None)?;
    document(
        table.workload,
        &contenders,
        demand,
        Curves::Without,
        Vec::new(),
    )
}

/// A row for a plan's choice, padded as planned, and one for its baseline. Their times are those of
/// the request's costs if it names any, and otherwise those that the plan records.
pub fn of_plan(
    request: &Request,
    plan: &Plan,
    machines: Option<u64>,
    curves: Curves,
) -> Result<Capacity> {
    check_unit(plan.unit)?;
    let demand = demand(request, Some(plan), machines)?;
    let has_costs = request.costs.table.is_some() || !request.costs.files.is_empty();
    let costs = has_costs.then(|| costs::load(request)).transpose()?;
    let mut warnings = Vec::new();
    if let Some(costs) = &costs {
        warnings.extend(costs.warnings.iter().chain(&costs.other_cpu).cloned());
    }
    let contenders = narrowed(
        saved::contenders(plan, costs.as_ref(), &mut warnings)?,
        request,
    )?;
    let mut capacity = document(plan.workload, &contenders, demand, curves, warnings)?;
    if contenders[0].is_enforced() && capacity.load_per_s > plan.threat.access_rate {
        let message = format!(
            "The plan lets one key answer {}, and its proxies refuse the rest. To serve {} with one \
             key, raise the access rate and solve again.",
            show::rate(plan.threat.access_rate, Round::Nearest),
            show::rate(capacity.load_per_s, Round::Nearest),
        );
        capacity
            .warnings
            .push(Warning::new(Code::LoadAboveRate, message));
    }
    Ok(capacity)
}

fn document(
    workload: ctopt_formats::Workload,
    contenders: &[Contender],
    (demand, question): (Demand, Question),
    curves: Curves,
    mut warnings: Vec<Warning>,
) -> Result<Capacity> {
    let rows = rows(contenders, demand, question, curves, &mut warnings)?;
    let (load_per_s, machines) = match (question, demand.fleet) {
        (Question::LargestLoad(in_service), Some(fleet)) => (
            rows.first()
                .and_then(|row| row.max_load_per_s)
                .unwrap_or(0.0),
            Some(in_service + u64::from(fleet.spare)),
        ),
        _ => (demand.load_per_s, None),
    };
    Ok(Capacity {
        format: Default::default(),
        version: 1,
        workload,
        unit: Unit::Ns,
        load_per_s,
        max_utilization: demand.utilization,
        max_p99: demand.p99,
        fleet: demand.fleet,
        machines,
        rows,
        warnings,
    })
}

impl CapacityRequest {
    /// Machines of this size, with the request's spares and balancer.
    pub(crate) fn fleet_of(&self, cores_per_machine: u32) -> Fleet {
        Fleet {
            cores_per_machine,
            spare: self.spare.unwrap_or(1),
            balance: self.balance.unwrap_or_default(),
            like_this_machine: false,
        }
    }

    /// The most cores that a machine may have.
    pub const MOST_CORES: u32 = 4096;
}

/// What was asked. A plan's machines fill in what was not given, and so do its load and limits
/// unless another load is.
fn demand(
    request: &Request,
    plan: Option<&Plan>,
    machines: Option<u64>,
) -> Result<(Demand, Question)> {
    let (mut asked, origin) = (request.capacity, &request.origin);
    let sized = plan.and_then(|plan| {
        plan.capacity
            .as_ref()
            .or(plan.capacity_at_access_rate.as_ref())
    });
    if let Some(fleet) = sized
        .and_then(|sized| sized.fleet)
        .filter(|fleet| !fleet.like_this_machine)
    {
        let cores = fleet
            .cores_per_machine
            .clamp(1, CapacityRequest::MOST_CORES);
        asked.cores_per_machine.get_or_insert(cores);
        asked.spare.get_or_insert(fleet.spare);
        asked.balance.get_or_insert(fleet.balance);
    }
    let mut demand = Demand {
        load_per_s: asked.load.map_or(0.0, |load| load.hertz()),
        utilization: asked.utilization,
        p99: asked.p99,
        fleet: asked.cores_per_machine.map(|cores| asked.fleet_of(cores)),
    };
    let planned = plan.and_then(|plan| plan.capacity.as_ref());
    let usable = |own: &&stored::Capacity| own.load_per_s > 0.0 && own.utilization > 0.0;
    if let Some(planned) = planned.filter(usable).filter(|_| asked.load.is_none()) {
        demand.load_per_s = planned.load_per_s;
        demand.p99 = asked.p99.or(planned.max_p99);
        if !origin.is_for_this_run(Setting::Utilization) {
            demand.utilization = planned.utilization.min(1.0);
        }
    }
    let about_machines = [Setting::Spare, Setting::Balance].map(|one| origin.is_for_this_run(one));
    match (machines, demand.fleet) {
        (_, None) if machines.is_some() || about_machines.contains(&true) => {
            Err(Error::Missing(origin.missing(Setting::CoresPerMachine)))
        }
        (Some(machines), Some(fleet)) if machines <= fleet.spare.into() => refuse!(
            "with {} down, none of {} is left to serve; give more machines, or lower {}",
            show::counted(fleet.spare.into(), "spare"),
            show::counted(machines, "machine"),
            origin.of(Setting::Spare)
        ),
        (Some(machines), Some(fleet)) => Ok((
            demand,
            Question::LargestLoad(machines - u64::from(fleet.spare)),
        )),
        _ if demand.load_per_s > 0.0 => Ok((demand, Question::Size)),
        _ => Err(Error::Missing(origin.missing(Setting::Load))),
    }
}

fn check_unit(unit: Unit) -> Result<()> {
    if unit != Unit::Ns {
        refuse!(
            "the costs are in {unit}, and only times say what a load takes; measure them with the `time` meter"
        );
    }
    Ok(())
}

/// Those of the listed backends and of the sizes on the command line. A config's sizes say what to
/// measure, and narrow nothing.
fn narrowed(mut contenders: Vec<Contender>, request: &Request) -> Result<Vec<Contender>> {
    if let Some(listed) = request
        .costs
        .backends
        .as_ref()
        .filter(|_| request.origin.is_for_this_run(Setting::Backends))
    {
        let known = show::list(contenders.iter().map(Contender::label));
        contenders.retain(|contender| listed.contains(&contender.backend));
        if contenders.is_empty() {
            return Err(Error::Input(format!(
                "there are only {known}; name one of those"
            )))
            .at(request.origin.of(Setting::Backends));
        }
    }
    if let Some(sizes) = request
        .bench
        .key_bits
        .as_ref()
        .filter(|_| request.origin.is_for_this_run(Setting::KeyBits))
    {
        let known: std::collections::BTreeSet<u32> = contenders
            .iter()
            .map(|contender| contender.key_bits)
            .collect();
        if let Some(missing) = sizes.iter().find(|bits| !known.contains(bits)) {
            let problem = format!(
                "nothing was measured at {missing} bits, only at {}; pick from those",
                show::list(known)
            );
            return Err(Error::Input(problem)).at(request.origin.of(Setting::KeyBits));
        }
        contenders.retain(|contender| sizes.contains(&contender.key_bits));
    }
    Ok(contenders)
}
