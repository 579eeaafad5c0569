//! Checking a plan: its backend under the padder, on this machine.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use ctopt_bucketing::{Padder, Schedule, SystemClock, Unit};
use ctopt_measure::{Meter, Probe, sample};
use ctopt_workloads::{Backend, Blinding, Spec};

use super::budget::{Effort, MOST_SAMPLES};
use super::finding::{Finding, Releases, Subject};
use super::padded::{FRESH, JOBS, Padded, Release};
use super::{backend, lateness};
use ctopt_formats::{Document, Warning};
use ctopt_planner::sampling::{self, Cases, Job};
use ctopt_planner::words;

/// A measured mean this many times the planned one draws a warning. It is `audit`'s default
/// tolerance.
const SLOWER: f64 = 1.1;

/// What a plan says of its choice.
struct Planned {
    spec: Spec,
    mean_cost: f64,
    mean_compute: Option<f64>,
}

pub fn check(path: &Path, effort: &Effort) -> Result<Finding> {
    let plan = ctopt_planner::files::load_plan(path)?;
    let padder = Padder::from_json(plan.to_json()).with_context(|| words::shown(path))?;
    let choice = plan.choice.context("the plan has no `choice`")?;
    let backend = Backend::from_name(&choice.backend).with_context(|| {
        format!(
            "{}: the plan chose `{}`, which is not a backend that ctopt can run; time your own server \
             on two classes of keys, and give that file to `ctopt check`",
            words::shown(path), choice.backend
        )
    })?;
    ensure!(
        choice.mean_cost > 0.0,
        "`choice.mean_cost` is not above zero; solve again"
    );
    let subject = ctopt_planner::subject::Subject::stored(
        &plan.workload,
        &plan.key.family,
        plan.key.modulus_bits,
    )?;
    // Where the plan doesn't say, it is what the bound assumes.
    let blinding = match plan.blinding {
        Some(ctopt_formats::costs::Blinding::Squared) => Blinding::Squared,
        _ => Blinding::Fresh,
    };
    let kernel = ctopt_workloads::Kernel::detect();
    let planned = Planned {
        spec: ctopt_planner::measuring::spec(
            backend,
            subject,
            choice.key_bits,
            blinding,
            kernel,
            "`choice.key_bits`",
        )?,
        mean_cost: choice.mean_cost,
        mean_compute: Some(choice.mean_compute).filter(|&mean| mean > 0.0),
    };
    let mut finding = match padder.schedule().cloned() {
        Some(schedule) => {
            let padder = padder.keep_running_when_exceeded();
            let releases = run_padded(&planned.spec, &padder, effort)?;
            let late = padder.tally().late;
            judge(&planned, &schedule, &releases, late, effort.seed)
        }
        None => unpadded(&planned, effort)?,
    };
    finding
        .warnings
        .extend(finding.releases.as_ref().and_then(slower_than_planned));
    Ok(finding)
}

fn run_padded(spec: &Spec, padder: &Padder, effort: &Effort) -> Result<Vec<Release>> {
    let samples = effort.samples.unwrap_or(MOST_SAMPLES);
    let jobs = JOBS.map(|(class, halves)| Job {
        spec: *spec,
        class,
        samples: (samples * halves).div_ceil(2),
    });
    let cases = Cases::new(&jobs, effort.seed)?;
    let mut probe = Probe::open(Meter::Time)?;
    let mut releases = Vec::new();
    effort.spend(|watch| {
        let _pinned = sampling::pin(&mut probe, &mut |message| watch.warn(message));
        let mut padded = Padded::new(cases, padder, SystemClock::default(), watch.deadline);
        let progress = &mut |done, total| watch.progress(done, total);
        let counts = jobs.map(|job| job.samples);
        let outcome = sample(
            &mut probe,
            &mut padded,
            &counts,
            effort.seed,
            watch.stop,
            progress,
        );
        releases = padded.releases;
        outcome
    })?;
    Ok(releases)
}

fn judge(planned: &Planned, schedule: &Schedule, all: &[Release], late: u64, seed: u64) -> Finding {
    let fresh = || all.iter().filter(|release| release.job == FRESH);
    let overran = |release: &&Release| release.boundary > schedule.last();
    let at = |&boundary: &u64| {
        fresh()
            .filter(|release| release.boundary == boundary)
            .count() as u64
    };
    let overruns = fresh().filter(overran).count() as u64;
    let mut lateness: Vec<_> = fresh().filter_map(|release| release.lateness).collect();
    lateness.sort_unstable();
    let releases = Releases {
        boundaries: schedule.boundaries().to_vec(),
        released: schedule.boundaries().iter().map(at).collect(),
        overruns,
        overruns_on_test_keys: all.iter().filter(overran).count() as u64 - overruns,
        mean_cost: mean(fresh().map(|release| {
            release
                .boundary
                .saturating_add(release.lateness.unwrap_or(0))
        })),
        planned_mean_cost: planned.mean_cost,
        mean_compute: mean(fresh().map(|release| release.work)),
        planned_mean_compute: planned.mean_compute,
        median_lateness: lateness.get(lateness.len() / 2).copied(),
        late,
        operations: fresh().count() as u64,
    };
    Finding {
        subject: Subject::Backend {
            spec: planned.spec,
            meter: Meter::Time,
            seed,
        },
        unit: Unit::Ns,
        tests: lateness::tests(all, schedule),
        releases: Some(releases),
        warnings: Vec::from_iter((late > 0).then(|| late_releases(late, all))),
    }
}

fn late_releases(late: u64, all: &[Release]) -> Warning {
    let worst = all.iter().filter_map(|release| release.lateness).max();
    let message = format!(
        "{} of {} came well after the boundary, by up to {}: this machine held up the wait. The \
         bound doesn't cover an adversary who can cause or observe that; give the server cores of \
         its own.",
        words::counted(late, "release"),
        words::count(all.len() as u64),
        words::cost(worst.unwrap_or(0) as f64, Unit::Ns)
    );
    Warning::new(ctopt_formats::Code::LateReleases, message)
}

/// A constant-time plan pads nothing, so it stands or falls with its backend.
fn unpadded(planned: &Planned, effort: &Effort) -> Result<Finding> {
    let mut finding = backend::check(&planned.spec, Meter::Time, effort)?;
    let on_fresh_keys = &finding.tests[0].observations;
    let mean_cost = mean(on_fresh_keys.iter().map(|&(_, cost)| cost));
    finding.releases = Some(Releases {
        boundaries: Vec::new(),
        released: Vec::new(),
        overruns: 0,
        overruns_on_test_keys: 0,
        mean_cost,
        planned_mean_cost: planned.mean_cost,
        mean_compute: mean_cost,
        planned_mean_compute: planned.mean_compute,
        median_lateness: None,
        late: 0,
        operations: on_fresh_keys.len() as u64,
    });
    Ok(finding)
}

fn mean(values: impl Iterator<Item = u64>) -> Option<f64> {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| {
        (count + 1.0, sum + value as f64)
    });
    (count > 0.0).then(|| sum / count)
}

fn slower_than_planned(releases: &Releases) -> Option<Warning> {
    let ratio = releases.mean_cost? / releases.planned_mean_cost;
    (ratio > SLOWER).then(|| {
        let message = format!(
            "An operation costs {} more here than the plan says. Run `ctopt bench` on this \
             machine and solve again, with more headroom if it is noisy.",
            words::percent(ratio - 1.0)
        );
        Warning::new(ctopt_formats::Code::SlowerThanPlanned, message)
    })
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use ctopt_workloads::Workload;

    use super::super::finding::Conclusion;
    use super::super::padded::simulated;
    use super::super::text;
    use super::*;

    /// Longer than any simulated sleep overshoots.
    const SPIN: Duration = Duration::from_micros(50);

    /// Checks a plan of 2, 3 and 4 ms, where light, fresh and heavy keys take so many µs.
    fn simulate(work: [u64; 3], spin: Duration, limit: Duration) -> Finding {
        let schedule = Schedule::new(Unit::Ns, vec![2_000_000, 3_000_000, 4_000_000]).unwrap();
        let planned = Planned {
            spec: Spec::new(Backend::LeakyWindow, Workload::Elgamal, 2078),
            mean_cost: 2e6,
            mean_compute: None,
        };
        judge(
            &planned,
            &schedule,
            &simulated::releases(&schedule, work, spin, limit),
            0,
            1,
        )
    }

    #[test]
    fn the_bucket_is_paid_for() {
        let finding = simulate([1000, 1800, 2500], SPIN, Duration::MAX);
        assert_eq!(finding.conclusion(), Conclusion::NoDifference);
        let releases = finding.releases.as_ref().unwrap();
        assert_eq!(
            (&releases.released[..], releases.overruns),
            (&[200, 0, 0][..], 0)
        );
        assert!((2e6..2.001e6).contains(&releases.mean_cost.unwrap()));
        assert_eq!(slower_than_planned(releases), None);
        assert!(text::of(&finding).plain().starts_with("No leak found"));
    }

    #[test]
    fn lateness_that_follows_the_work_is_a_leak() {
        let finding = simulate([1000, 1800, 2500], Duration::ZERO, Duration::MAX);
        assert_eq!(finding.conclusion(), Conclusion::ClassesDiffer);
        assert_eq!(finding.deciding().report.effect, -8000.0);
        assert!(
            text::of(&finding)
                .plain()
                .contains("on light keys are released 8 µs later")
        );
    }

    #[test]
    fn an_overrun_on_any_key_fails_the_plan() {
        let finding = simulate([2100, 2800, 4100], SPIN, Duration::MAX);
        assert_eq!(finding.conclusion(), Conclusion::Overrun);
        let releases = finding.releases.as_ref().unwrap();
        assert_eq!(
            (releases.overruns, releases.overruns_on_test_keys),
            (0, 100)
        );
        assert!(
            slower_than_planned(releases)
                .unwrap()
                .message
                .contains("50.0% more")
        );
    }

    #[test]
    fn classes_that_share_no_bucket_settle_nothing() {
        let finding = simulate([1000, 2500, 3500], SPIN, Duration::MAX);
        assert_eq!(finding.conclusion(), Conclusion::TooFewSamples);
    }

    #[test]
    fn no_wait_outlasts_the_time_budget() {
        let finding = simulate([1000, 1800, 2500], SPIN, Duration::from_millis(1));
        assert_eq!(finding.conclusion(), Conclusion::TooFewSamples);
        assert_eq!(finding.releases.unwrap().median_lateness, None);
    }
}
