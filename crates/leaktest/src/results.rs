//! All that a leak test showed, and the verdict that follows.

use ctopt_formats::check::{Check, Examined, Reason, Role, Verdict};
use ctopt_formats::{Code, Tag, Unit, Warning};

use crate::comparison::Compared;
use crate::error::Result;

/// The shift that a pass must rule out, in ns, cycles or instructions, unless the user or a plan
/// names another. Crosby, Wallach and Riedi's remote attacker resolves 100 ns over a local network.
pub const DEFAULT_RESOLUTION: f64 = 100.0;

/// A score of so many times its threshold is beyond chance, however often one looks.
const PLAIN: f64 = 2.0;

/// The result of a check.
#[derive(Clone, Debug)]
pub struct Checked {
    /// The verdict and its evidence.
    pub document: Check,
    /// The values of the deciding comparison's two classes, for a plot.
    pub values: [Vec<u64>; 2],
}

/// All that a leak test showed.
#[derive(Clone, Debug)]
pub struct Results {
    /// The document, with what is known apart from the comparisons. If its `reason` is a leak, that
    /// overrules them, and any other but `NoDifference` overrules all but a difference. If its
    /// `samples` stay zero, they become those of the deciding comparison.
    pub check: Check,
    pub comparisons: Vec<Compared>,
}

impl Results {
    pub fn new(source: Examined, unit: Unit, comparisons: Vec<Compared>) -> Self {
        let check = Check {
            format: Tag::default(),
            version: 1,
            verdict: Verdict::Inconclusive,
            reason: Reason::NoDifference,
            detail: None,
            unit,
            deciding: None,
            samples: 0,
            seconds: None,
            resolution: Some(DEFAULT_RESOLUTION),
            resolution_met: None,
            source,
            plan: None,
            margin_bits: None,
            flaws: Vec::new(),
            releases: None,
            deadline: None,
            suggested_deadline: None,
            slower_p99: None,
            tests: Vec::new(),
            instruments: Vec::new(),
            trace: None,
            findings: None,
            warnings: Vec::new(),
        };
        Self { check, comparisons }
    }

    pub fn warn(&mut self, code: Code, message: impl Into<String>) {
        self.check.warnings.push(Warning::new(code, message));
    }

    /// Notes a leak or a doubt that no comparison shows. The first leak stands, or else the first
    /// doubt.
    pub fn note(&mut self, reason: Reason, detail: Option<String>) {
        let gravity = |reason: Reason| match reason.verdict() {
            Verdict::NoLeakFound => 0,
            Verdict::Inconclusive => 1,
            Verdict::Leak => 2,
        };
        if gravity(reason) > gravity(self.check.reason) {
            (self.check.reason, self.check.detail) = (reason, detail);
        }
    }

    fn with_role(&self, role: Role) -> impl Iterator<Item = &Compared> {
        self.comparisons.iter().filter(move |one| one.role == role)
    }

    /// The finest resolution that every test of costs has met.
    fn resolution_met(&self) -> Option<f64> {
        let tests = self.with_role(Role::Test).map(Compared::statistics);
        let each = tests.filter(|test| !test.of_shares);
        let each: Option<Vec<_>> = each.map(|test| test.ruled_out).collect();
        each?.into_iter().reduce(f64::max)
    }

    /// Why the comparisons can't vouch for a pass, even though none found a difference.
    fn shortcoming(&self) -> Option<Reason> {
        let tests = || self.with_role(Role::Test);
        let undecided = tests()
            .chain(self.with_role(Role::NullControl))
            .find(|one| one.verdict() == Verdict::Inconclusive);
        let resolution = self.check.resolution.unwrap_or(DEFAULT_RESOLUTION);
        if tests().any(Compared::is_sorted) {
            Some(Reason::SortedTimes)
        } else if undecided.is_some_and(|one| one.analysis.coarse) {
            Some(Reason::CoarseClock)
        } else if undecided.is_some() {
            Some(Reason::TooFewSamples)
        } else if !self.with_role(Role::KnownLeak).all(Compared::differs) {
            Some(Reason::KnownLeakMissed)
        } else if self.resolution_met().is_none_or(|met| met > resolution) {
            Some(Reason::ResolutionNotReached)
        } else {
            let suspect = |test: &Compared| test.analysis.one_sided_delays >= Some(resolution);
            tests().any(suspect).then_some(Reason::RareDelays)
        }
    }

    /// Whether the samples are enough for a pass, if there is no leak.
    pub fn are_enough(&self) -> bool {
        self.shortcoming().is_none()
    }

    /// Whether there is a leak that more samples could not put in doubt.
    pub fn plainly_leak(&self) -> bool {
        let is_plain = |test: &Compared| test.differs() && test.analysis.strength > PLAIN;
        match self.reason() {
            Reason::ClassesDiffer => self.with_role(Role::Test).any(is_plain),
            // More samples may yet show the size of this leak.
            Reason::NotConstantTime => false,
            other => other.verdict() == Verdict::Leak,
        }
    }

    /// Why the verdict is what it is. The controls can only weaken it.
    pub fn reason(&self) -> Reason {
        let known = self.check.reason;
        let differ = self.with_role(Role::Test).any(Compared::differs);
        let control_failed = self.with_role(Role::NullControl).any(Compared::differs);
        if known.verdict() == Verdict::Leak || (known != Reason::NoDifference && !differ) {
            known
        } else if control_failed {
            Reason::NullControlFailed
        } else if differ {
            Reason::ClassesDiffer
        } else {
            self.shortcoming().unwrap_or(known)
        }
    }

    /// Of the tests with the gravest verdict, the one that came nearest to an alarm.
    pub fn deciding(&self) -> Option<&Compared> {
        let rank = |test: &Compared| {
            (
                test.differs(),
                test.verdict() == Verdict::Inconclusive,
                test.differs() || !test.statistics().of_shares,
                test.analysis.strength,
            )
        };
        self.with_role(Role::Test)
            .reduce(|best, test| if rank(test) > rank(best) { test } else { best })
    }

    /// Runs a second test if this one passed. The first that does not pass stands for both.
    pub fn and_then(mut self, second: impl FnOnce() -> Result<Self>) -> Result<Self> {
        if self.reason().verdict() != Verdict::NoLeakFound {
            return Ok(self);
        }
        let second = second()?;
        if second.reason().verdict() != Verdict::NoLeakFound {
            return Ok(second);
        }
        self.comparisons.extend(second.comparisons);
        let both = self.check.seconds.zip(second.check.seconds);
        self.check.seconds = both.map(|(first, second)| first + second);
        Ok(self)
    }

    pub fn conclude(self) -> Checked {
        let (mut document, deciding) = (self.check.clone(), self.deciding());
        document.reason = self.reason();
        document.verdict = document.reason.verdict();
        document.resolution = deciding.and(document.resolution);
        document.resolution_met = self.resolution_met();
        if document.reason != self.check.reason {
            document.detail = None;
        }
        if document.reason == Reason::ResolutionNotReached {
            let steps = self
                .with_role(Role::Test)
                .filter_map(|test| test.analysis.step);
            let step = steps
                .reduce(f64::max)
                .filter(|&step| Some(step) > document.resolution);
            document.detail = step.map(|step| {
                let step = ctopt_formats::show::cost(step, document.unit);
                format!(
                    "The times come in steps of {step}, and no number of samples resolves less."
                )
            });
        }
        document.deciding = deciding.map(|test| test.statistics().clone());
        document.tests = self.comparisons.iter().map(Compared::document).collect();
        if document.samples == 0 {
            document.samples = deciding.map_or(0, |test| test.observations.len() as u64);
        }
        let values = deciding.map(Compared::values).unwrap_or_default();
        Checked { document, values }
    }
}

#[cfg(test)]
impl Results {
    /// The results of comparisons that a test has made up.
    pub fn of(unit: Unit, comparisons: Vec<Compared>) -> Self {
        let source = Examined::StandIn {
            stand_in_work: [0; 2],
            seed: 0,
        };
        Self::new(source, unit, comparisons)
    }
}

#[cfg(test)]
mod tests {
    use ctopt_timings::Class;

    use super::*;
    use crate::statistics::Design;

    /// A comparison of exact counts, `samples` a class, that differ by `effect`.
    fn counts(role: Role, samples: usize, effect: u64) -> Compared {
        let observations = [(Class::A, 1000), (Class::B, 1000 + effect)].repeat(samples);
        let (name, design) = (
            format!("{samples} {effect}"),
            Design::in_turns(Unit::Instructions, 2),
        );
        Compared::costs(&name, ["a", "b"], observations, &design).with_role(role)
    }

    fn results(tests: [(usize, u64); 2], null: u64, known: u64) -> Results {
        let tests = tests.map(|(samples, effect)| counts(Role::Test, samples, effect));
        let controls = [
            counts(Role::NullControl, 50, null),
            counts(Role::KnownLeak, 50, known),
        ];
        Results::of(Unit::Instructions, [tests, controls].concat())
    }

    #[test]
    fn the_controls_can_only_weaken_a_verdict() {
        let (same, differ, few) = ((50, 0), (50, 7), (3, 0));
        for (tests, null, known, reason) in [
            ([same, same], 0, 9, Reason::NoDifference),
            ([same, same], 0, 0, Reason::KnownLeakMissed),
            ([same, same], 9, 9, Reason::NullControlFailed),
            ([same, few], 0, 9, Reason::TooFewSamples),
            ([few, differ], 0, 0, Reason::ClassesDiffer),
            ([differ, same], 9, 9, Reason::NullControlFailed),
        ] {
            assert_eq!(results(tests, null, known).reason(), reason);
        }
    }

    #[test]
    fn a_null_control_with_too_few_samples_has_not_held() {
        let mut results = results([(50, 0); 2], 0, 9);
        results.comparisons[2] = counts(Role::NullControl, 3, 0);
        assert_eq!(results.reason(), Reason::TooFewSamples);
        assert!(!results.are_enough());
    }

    #[test]
    fn a_resolution_or_a_doubt_withholds_a_pass_and_never_a_leak() {
        let mut both = [0, 7].map(|effect| results([(50, effect); 2], 0, 9));
        let mut after = |change: fn(&mut Results)| {
            both.iter_mut().for_each(change);
            both.each_ref().map(Results::reason)
        };
        assert_eq!(
            after(|results| results.check.resolution = Some(0.5)),
            [Reason::ResolutionNotReached, Reason::ClassesDiffer]
        );
        assert_eq!(
            after(|results| results.note(Reason::UnprovedPlan, None)),
            [Reason::UnprovedPlan, Reason::ClassesDiffer]
        );
        assert_eq!(
            after(|results| results.note(Reason::Overrun, None)),
            [Reason::Overrun; 2]
        );
    }

    #[test]
    fn equal_traces_pass_unless_the_clock_finds_a_difference() {
        for (tests, null, reason) in [
            ([(3, 0); 2], 0, Reason::EqualTraces),
            ([(50, 0); 2], 9, Reason::EqualTraces),
            ([(50, 7); 2], 0, Reason::ClassesDiffer),
            ([(50, 7); 2], 9, Reason::NullControlFailed),
        ] {
            let mut results = results(tests, null, 9);
            results.check.reason = Reason::EqualTraces;
            assert_eq!(results.reason(), reason);
        }
    }

    #[test]
    fn two_tests_pass_only_if_both_do() {
        let (same, differ, few) = ((50, 0), (50, 7), (3, 0));
        for (first, second, reason, comparisons) in [
            (same, same, Reason::NoDifference, 8),
            (same, differ, Reason::ClassesDiffer, 4),
            (same, few, Reason::TooFewSamples, 4),
            (differ, same, Reason::ClassesDiffer, 4),
        ] {
            let both = results([first; 2], 0, 9).and_then(|| Ok(results([second; 2], 0, 9)));
            let both = both.unwrap();
            assert_eq!(
                (both.reason(), both.comparisons.len()),
                (reason, comparisons)
            );
        }
    }

    #[test]
    fn the_gravest_test_decides_and_never_a_control() {
        let deciding = |tests| results(tests, 0, 99).conclude().document.deciding;
        assert_eq!(deciding([(3, 0), (50, 7)]).unwrap().test, "50 7");
        assert_eq!(deciding([(50, 0), (3, 0)]).unwrap().test, "3 0");
    }
}
