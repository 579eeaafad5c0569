//! Checking a backend as it would be deployed, with its blinding: that is where the leaks that
//! remain are, in the unblinding for one.

use anyhow::Result;
use ctopt_measure::{Interleaving, Meter};
use ctopt_timings::leak::{self, MIN_SAMPLES_FOR_ANY_VERDICT};
use ctopt_workloads::{Backend, Class, Spec, Workload};

use super::budget::{Effort, MOST_SAMPLES};
use super::finding::{Conclusion, Finding, Role, Subject, Test};
use crate::output;
use ctopt_formats::Warning;
use ctopt_planner::sampling::{Job, Sampler};

/// Exact counts need few samples, and Valgrind is slow.
const VALGRIND_SAMPLES: usize = 30;

/// The tests that can raise the alarm.
const COMPARISONS: usize = 2;

pub fn check(spec: &Spec, meter: Meter, effort: &Effort) -> Result<Finding> {
    spec.check()?;
    let mut sampler = Sampler::open(meter, &mut |message| output::warn(&message))?;
    let meter = sampler.meter();
    let samples = effort.samples.unwrap_or(match meter {
        Meter::Valgrind => VALGRIND_SAMPLES,
        _ => MOST_SAMPLES,
    });
    let jobs = jobs(spec, samples);
    let values = effort.spend(|watch| {
        let progress = &mut |done, total| watch.progress(done, total);
        sampler.run(&jobs, effort.seed, watch.stop, progress, &mut |message| {
            watch.warn(message)
        })
    })?;

    let order = Interleaving::new(&jobs.map(|job| job.samples), effort.seed);
    let taken = in_order(order, &values);
    let test = |name, role, [(a, first), (b, second)]: [(usize, &str); 2]| {
        let class = |job| {
            [(a, leak::Class::A), (b, leak::Class::B)]
                .into_iter()
                .find(|&(own, _)| own == job)
        };
        let observations = taken
            .iter()
            .filter_map(|&(job, value)| Some((class(job)?.1, value)));
        Test::new(
            name,
            role,
            [first, second],
            observations.collect(),
            COMPARISONS,
        )
    };
    let mut finding = Finding {
        subject: Subject::Backend {
            spec: *spec,
            meter,
            seed: effort.seed,
        },
        unit: meter.unit(),
        tests: vec![
            test("keys", Role::Test, [(0, "light keys"), (1, "heavy keys")]),
            test(
                "inputs",
                Role::Test,
                [(2, "a fixed input"), (3, "random inputs")],
            ),
            test(
                "null control",
                Role::NullControl,
                [(2, "a fixed input"), (4, "the same input")],
            ),
            test(
                "known leak",
                Role::KnownLeak,
                [(5, "light keys"), (6, "heavy keys")],
            ),
        ],
        releases: None,
        warnings: Vec::new(),
    };
    if finding.conclusion() == Conclusion::NoDifference && !spec.backend.constant_time() {
        finding.warnings.push(Warning::new(
            ctopt_formats::Code::NotConstantTime,
            format!(
                "{} is not constant-time, though this test saw nothing: its branches or addresses \
                 depend on the key. Treat it as leaky.",
                spec.backend
            ),
        ));
    }
    Ok(finding)
}

/// The classes of the two tests, the null control's twin, and the two classes of the known leak.
fn jobs(spec: &Spec, samples: usize) -> [Job; 7] {
    // A bare exponentiation of the same size, whose cases are the quickest to make. Its leak is
    // so large that a quarter of the samples shows it.
    let mut known = *spec;
    (known.backend, known.workload) = (Backend::LeakySquareMultiply, Workload::Exp);
    let fewer = (samples / 4).max(samples.min(2 * MIN_SAMPLES_FOR_ANY_VERDICT));
    [
        (*spec, Class::LightKey, samples),
        (*spec, Class::HeavyKey, samples),
        (*spec, Class::FixedInput, samples),
        (*spec, Class::RandomInput, samples),
        (*spec, Class::FixedInput, samples),
        (known, Class::LightKey, fewer),
        (known, Class::HeavyKey, fewer),
    ]
    .map(|(spec, class, samples)| Job {
        spec,
        class,
        samples,
    })
}

/// Each value with its job, in the order that the sampling loop took them. The leak test needs it
/// to allow for bursts of noise.
fn in_order(order: Interleaving, values: &[Vec<u64>]) -> Vec<(usize, u64)> {
    let mut left: Vec<_> = values.iter().map(|values| values.iter()).collect();
    let taken = order.filter_map(|job| Some((job, *left[job].next()?)));
    taken.take(values.iter().map(Vec::len).sum()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_of_a_run_that_was_cut_short_is_recovered() {
        let order = Interleaving::new(&[MOST_SAMPLES, MOST_SAMPLES / 4], 3);
        let taken: Vec<_> = order.clone().zip(0..50).collect();
        let mut values = vec![Vec::new(); 2];
        taken
            .iter()
            .for_each(|&(job, value)| values[job].push(value));
        assert_eq!(in_order(order, &values), taken);
    }
}
