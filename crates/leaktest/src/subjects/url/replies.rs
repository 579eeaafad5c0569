//! What a service's replies show.

use std::collections::{BTreeMap, BTreeSet};

use ctopt_formats::check::{Reason, Releases, Role, Source};
use ctopt_formats::plan::Enforce;
use ctopt_formats::{Code, Unit, Warning};
use ctopt_planner::words;
use ctopt_timings::leak::Class;

use super::client::Reply;
use super::service::Service;
use crate::comparison::{Comparison, Observations, in_turns};
use crate::results::Results;
use crate::stored::{Stored, mean};

const TEST: usize = 0;
pub const NULL_CONTROL: usize = 1;

const CLASSES: [&str; 2] = ["request A", "request B"];
/// A dither's mean, in its standard deviations.
const MEAN_DITHER: u64 = 8;
const MISSED_DEADLINE: u16 = 504;
/// The statuses with which a request is turned away before any work: too large, too frequent, or
/// one too many.
const REFUSALS: [u16; 3] = [413, 429, 503];
/// Those of a wrong address, method or type, or of an upstream that doesn't answer. A 400, 401 or
/// 403 may well come from the operation itself.
const MISDIRECTED: [u16; 9] = [301, 307, 308, 404, 405, 415, 501, 502, 504];

pub struct Replies {
    url: String,
    names: [String; 2],
    same_requests: bool,
    seed: u64,
    pub plan: Option<Stored>,
    /// Those of the test, and of the null control, which sends the first request twice.
    pub taken: [Vec<(Class, Reply)>; 2],
}

impl Replies {
    pub fn new(service: &Service, plan: Option<Stored>, seed: u64) -> Self {
        Self {
            url: service.url.clone(),
            names: service.bodies.each_ref().map(|body| body.0.clone()),
            same_requests: service.bodies[0].1 == service.bodies[1].1,
            seed,
            plan,
            taken: Default::default(),
        }
    }

    /// Behind a proxy, such a status at a boundary is the upstream's answer, like any other.
    pub fn is_refusal(&self, reply: &Reply) -> bool {
        let first = (self.plan.as_ref()).and_then(|plan| plan.choice.boundaries.first());
        REFUSALS.contains(&reply.status) && first.is_none_or(|&first| reply.head < first)
    }

    fn answers(&self, comparison: usize) -> impl Iterator<Item = &(Class, Reply)> + Clone {
        (self.taken[comparison].iter()).filter(|(_, reply)| !self.is_refusal(reply))
    }

    fn observe(&self, comparison: usize, time: impl Fn(&Reply) -> u64) -> Observations {
        (self
            .answers(comparison)
            .map(|(side, reply)| (*side, time(reply))))
        .collect()
    }

    fn statuses(&self) -> [BTreeMap<String, u64>; 2] {
        let mut statuses = [BTreeMap::new(), BTreeMap::new()];
        for (side, reply) in &self.taken[TEST] {
            *statuses[*side as usize]
                .entry(reply.status.to_string())
                .or_default() += 1;
        }
        statuses
    }

    pub fn source(&self) -> Source {
        Source::Url {
            url: self.url.clone(),
            requests: self.names.clone(),
            statuses: self.statuses(),
            seed: self.seed,
        }
    }

    pub fn judge(&self) -> Results {
        let all = || {
            self.answers(TEST)
                .chain(self.answers(NULL_CONTROL))
                .map(|seen| seen.1)
        };
        let refused = self.taken.iter().map(Vec::len).sum::<usize>() - all().count();
        let mut results = Results::new(self.source(), Vec::new());
        if all().all(|reply| MISDIRECTED.contains(&reply.status)) {
            results.reason = Reason::NotServed;
        }
        // Refusals are left out of the times, so they get a test of their own.
        let extra_tests = usize::from(refused > 0);
        let proxied = (self.plan.as_ref()).and_then(|plan| Some((plan, plan.enforce?)));
        let tests = match proxied {
            Some((plan, enforce)) => {
                self.compare_releases(Timetable::of(plan, enforce), extra_tests, &mut results)
            }
            None => self.compare_times(extra_tests, &mut results),
        };
        if refused > 0 {
            let turned_away =
                (self.taken[TEST].iter()).map(|(side, reply)| (*side, self.is_refusal(reply)));
            let test = Comparison::of_shares("refused".into(), CLASSES, turned_away, tests);
            results
                .comparisons
                .insert(results.comparisons.len() - 1, test);
        }
        results.warnings = self.warnings(refused);

        let Some(plan) = &self.plan else {
            return results;
        };
        let mut releases = Releases {
            mean_cost: mean(all().map(|reply| reply.whole)),
            ..plan.planned()
        };
        if let Some((plan, enforce)) = proxied {
            let timetable = Timetable::of(plan, enforce);
            let count = |bucket| all().filter(|r| timetable.bucket(r) == bucket).count() as u64;
            let early = all()
                .filter(|reply| reply.head < timetable.boundaries[0])
                .count();
            let mut lateness: Vec<_> = all().map(|reply| timetable.lateness(&reply)).collect();
            lateness.sort_unstable();
            releases.released = (0..timetable.boundaries.len()).map(count).collect();
            releases.overruns = count(timetable.boundaries.len());
            releases.early = Some(early as u64);
            releases.median_lateness = lateness.get(lateness.len() / 2).copied();
            if early > 0 {
                results.reason = Reason::EarlyReply;
            }
        }
        plan.complete(results, releases)
    }

    /// Compares when the replies start and when they end. Returns the number of tests.
    fn compare_times(&self, extra_tests: usize, results: &mut Results) -> usize {
        let design = in_turns(Unit::Ns, 2 + extra_tests);
        let test = |name, times| Comparison::new(name, Role::Test, CLASSES, times, &design);
        results.comparisons = vec![
            test("whole reply", self.observe(TEST, |reply| reply.whole)),
            test("headers", self.observe(TEST, |reply| reply.head)),
            Comparison::null_control(CLASSES[0], self.observe(NULL_CONTROL, |r| r.whole), design),
        ];
        design.comparisons
    }

    /// Compares the share of each bucket in use, and the lateness. Returns the number of tests.
    fn compare_releases(
        &self,
        timetable: Timetable<'_>,
        extra_tests: usize,
        results: &mut Results,
    ) -> usize {
        let buckets = self
            .answers(TEST)
            .map(|(side, reply)| (*side, timetable.bucket(reply)));
        let mut used: BTreeSet<_> = buckets.clone().map(|(_, bucket)| bucket).collect();
        // The share of one of two is the rest of the other's.
        if used.len() == 2 {
            used.pop_first();
        }
        let mut design = in_turns(Unit::Ns, used.len() + 1 + extra_tests);
        design.tolerance = timetable.enforce.residual_ns;
        let share = |bucket: usize| {
            let name = match bucket < timetable.boundaries.len() {
                true => format!("in bucket {}", bucket + 1),
                false => "past the deadline".to_owned(),
            };
            let inside = buckets.clone().map(|(side, own)| (side, own == bucket));
            Comparison::of_shares(name, CLASSES, inside, design.comparisons)
        };
        let lateness = |comparison| self.observe(comparison, |reply| timetable.lateness(reply));
        results.comparisons = used.into_iter().map(share).collect();
        results.comparisons.extend([
            Comparison::new("lateness", Role::Test, CLASSES, lateness(TEST), &design),
            Comparison::null_control(CLASSES[0], lateness(NULL_CONTROL), design),
        ]);
        design.comparisons
    }

    fn warnings(&self, refused: usize) -> Vec<Warning> {
        let mut warnings = Vec::new();
        let mut warn = |code, message| warnings.push(Warning::new(code, message));
        if self.same_requests {
            warn(Code::SameRequests, "The two requests are the same, so they can show no leak. Give two that the service's secret treats differently.".to_owned());
        }
        if refused > 0 {
            let message = format!(
                "The service turned away {} with 413, 429 or 503. Those are left out of the times. \
                 Stop other traffic, and check its limits and the key's budget.",
                words::counted(refused as u64, "request")
            );
            warn(Code::RequestsRefused, message);
        }
        let usual = self
            .statuses()
            .map(|seen| seen.into_iter().max_by_key(|&(_, count)| count));
        if let [Some((a, _)), Some((b, _))] = usual {
            if a != b {
                let message = format!(
                    "Request A mostly got status {a}, and request B {b}. A client sees that without \
                     any timing; if it depends on a secret, answer both alike."
                );
                warn(Code::StatusesDiffer, message);
            } else if !a.starts_with('2') {
                let message = format!(
                    "Both requests mostly got status {a}. Check that they reach the operation, and \
                     don't fail before it."
                );
                warn(Code::ErrorReplies, message);
            }
        }
        warnings
    }
}

/// An enforced plan's release times, as a client sees them.
#[derive(Clone, Copy)]
struct Timetable<'a> {
    boundaries: &'a [u64],
    enforce: Enforce,
}

impl<'a> Timetable<'a> {
    fn of(plan: &'a Stored, enforce: Enforce) -> Self {
        let boundaries = &plan.choice.boundaries;
        Self {
            boundaries,
            enforce,
        }
    }

    /// Of the boundaries that had passed, the one from which the dither best explains the reply.
    fn boundary(&self, reply: &Reply) -> usize {
        let dither = self.enforce.dither_ns.saturating_mul(MEAN_DITHER);
        let passed = 0..self
            .boundaries
            .partition_point(|&boundary| boundary <= reply.head);
        let distance = |&index: &usize| (reply.head - self.boundaries[index]).abs_diff(dither);
        passed.min_by_key(distance).unwrap_or(0)
    }

    /// A missed deadline counts as one more bucket.
    fn bucket(&self, reply: &Reply) -> usize {
        let deadline = self.boundaries[self.boundaries.len() - 1];
        match reply.status == MISSED_DEADLINE && reply.head >= deadline {
            true => self.boundaries.len(),
            false => self.boundary(reply),
        }
    }

    fn lateness(&self, reply: &Reply) -> u64 {
        (reply.whole).saturating_sub(self.boundaries[self.boundary(reply)])
    }
}
