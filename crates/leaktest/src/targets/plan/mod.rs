//! Checking a plan: its safety, and its backend under its release times on this machine.

mod lateness;
mod padded;
mod stand_in;

use std::time::Duration;

use ctopt_bench::sampling::{self, Cases, Job};
use ctopt_enforce::{Enforcer, Slots};
use ctopt_formats::check::{Examined, Releases};
use ctopt_formats::names::Named;
use ctopt_formats::plan::Plan;
use ctopt_game::Keys;
use ctopt_measure::{Meter, Probe};
use ctopt_workloads::{Backend, Blinding, Spec};
use tokio::runtime::{Builder, Runtime};

use super::backend;
use super::reviewed::{ReviewedPlan, mean};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::results::Results;
use crate::run::{Effort, LeakTest, Limits, Resolution, Session};
use padded::{JOBS, Padded, Release};

/// How long the test of a plan's releases may take to rule out its residual.
const RELEASE_TIME: Duration = Duration::from_secs(240);

pub fn check(plan: &Plan, session: &mut Session<'_>) -> Result<Results> {
    let (reviewed, seed) = (ReviewedPlan::read(plan)?, session.effort.seed);
    if !reviewed.flaws.is_empty() {
        let source = Examined::Backend {
            backend: reviewed.choice.backend.clone(),
            workload: plan.workload,
            key_bits: reviewed.choice.key_bits,
            blinding: plan.blinding.filter(|&used| used != Blinding::None),
            kernel: None,
            meter: Meter::Time,
            seed,
        };
        return Ok(reviewed.refuted(source));
    }
    let Some(backend) = Backend::find(&reviewed.choice.backend) else {
        return match reviewed.choice.constant_time {
            true => Err(Error::UnknownBackend(reviewed.choice.backend)),
            false => stand_in::check(&reviewed, RELEASE_TIME, session),
        };
    };
    let spec = spec(backend, plan, &reviewed)?;
    if reviewed.choice.constant_time {
        return check_constant_time(spec, plan, &reviewed, session);
    }
    check_leaky(spec, &reviewed, session)
}

/// Tests the backend's releases inside this process. If they pass, it tests their way out of the
/// proxy, where most of the residual arises. Each test has half of the time.
fn check_leaky(spec: Spec, reviewed: &ReviewedPlan, session: &mut Session<'_>) -> Result<Results> {
    let seed = session.effort.seed;
    let session = &mut Session {
        effort: &Effort {
            time: session.effort.time.map(|time| time / 2),
            ..*session.effort
        },
        interrupted: session.interrupted,
        observer: session.observer,
    };
    // These threads start before the work's is pinned, or they would share its core.
    let inside = session.run(&mut PaddedTest {
        enforcer: Enforcer::without_ledger(reviewed.timetable()?, Slots::default())?,
        clients: runtime()?,
        cases: Cases::new(&jobs(spec, 0), seed)?,
        reviewed,
        spec,
        seed,
        releases: Vec::new(),
    })?;
    inside.and_then(|| stand_in::check(reviewed, RELEASE_TIME / 2, session))
}

fn runtime() -> std::io::Result<Runtime> {
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(1).enable_all().build()
}

/// No measurement could pass a plan that is not proved, so it gets only the usual time.
fn limits(plan: &ReviewedPlan, time: Duration) -> Limits {
    let usual = Limits::default();
    let time = plan.unproved.map_or(time, |_| usual.time);
    Limits { time, ..usual }
}

fn spec(backend: Backend, plan: &Plan, ReviewedPlan { choice, .. }: &ReviewedPlan) -> Result<Spec> {
    let keys = Keys::new(plan.key.family, plan.key.modulus_bits).map_err(Error::plan)?;
    let mut spec = Spec::new(backend, plan.workload, choice.key_bits);
    spec.modulus_bits = keys.modulus_bits().unwrap_or(spec.key_bits);
    spec.exponent_bits = keys.exponent_bits(spec.key_bits).map_err(Error::plan)?;
    // Where the plan doesn't say, it is what the bound assumes.
    if plan.blinding == Some(Blinding::Squared) {
        spec.blinding = Blinding::Squared;
    }
    spec.check()?;
    spec.kernel = spec.fastest_kernel();
    Ok(spec)
}

fn jobs(spec: Spec, samples: usize) -> [Job; JOBS.len()] {
    JOBS.map(|(class, halves)| Job {
        spec,
        class,
        samples: (samples * halves).div_ceil(2),
    })
}

/// A constant-time plan pads nothing, so its test is that of its backend.
fn check_constant_time(
    spec: Spec,
    plan: &Plan,
    reviewed: &ReviewedPlan,
    session: &mut Session<'_>,
) -> Result<Results> {
    let residual = plan.enforce.map(|enforce| Resolution {
        size: enforce.residual_ns as f64,
        unit: plan.unit,
    });
    let session = &mut Session {
        effort: &Effort {
            resolution: session.effort.resolution.or(residual),
            ..*session.effort
        },
        interrupted: session.interrupted,
        observer: session.observer,
    };
    let mut results = backend::check(spec, Meter::Time, session)?;
    let on_fresh_keys = &results.comparisons[0].observations;
    let mean_cost = mean(on_fresh_keys.iter().map(|&(_, cost)| cost));
    results.check.samples = on_fresh_keys.len() as u64;
    let releases = Releases {
        mean_cost,
        mean_compute: mean_cost,
        ..reviewed.planned()
    };
    Ok(reviewed.complete(results, releases))
}

/// A leaky plan's backend, with each result held until its release.
struct PaddedTest<'a> {
    reviewed: &'a ReviewedPlan,
    spec: Spec,
    seed: u64,
    cases: Cases,
    /// It has no ledger, as the keys are thrown away.
    enforcer: Enforcer,
    clients: Runtime,
    releases: Vec<Release>,
}

impl LeakTest for PaddedTest<'_> {
    fn limits(&self) -> Limits {
        limits(self.reviewed, RELEASE_TIME / 2)
    }

    fn sample(&mut self, samples: usize, budget: &mut Budget<'_>) -> Result<()> {
        let mut probe = Probe::open(Meter::Time)?;
        let _pinned = sampling::pin(&mut probe, &mut |message| budget.observer.warn(&message));
        let counts = jobs(self.spec, samples).map(|job| job.samples);
        let (seed, stop) = (
            self.seed.wrapping_add(self.releases.len() as u64),
            budget.stop,
        );
        let mut padded = Padded {
            inner: &mut self.cases,
            enforcer: &self.enforcer,
            clients: &self.clients,
            stop,
            warm: Default::default(),
            releases: &mut self.releases,
        };
        let progress = &mut |done, total| budget.progress(done, total);
        let outcome = ctopt_measure::sample(&mut probe, &mut padded, &counts, seed, stop, progress);
        outcome.error.map_or(Ok(()), |error| Err(error.into()))
    }

    fn results(&self) -> Results {
        let source = backend::source(&self.spec, Meter::Time, self.seed);
        lateness::judge(self.reviewed, source, &self.releases)
    }
}
