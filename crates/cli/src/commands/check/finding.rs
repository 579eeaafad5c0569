//! The tests that a check ran, and what follows from them together.

use ctopt_bucketing::Unit;
use ctopt_measure::Meter;
use ctopt_timings::leak::{self, Class, Report};
use ctopt_workloads::Spec;
use schemars::JsonSchema;
use serde::Serialize;

use ctopt_formats::Warning;

/// The answer. Finding no leak is no proof of constant time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Leak,
    NoLeakFound,
    Inconclusive,
}

/// What a comparison is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// A difference is a leak.
    Test,
    /// Both classes are the same, so a difference is the machine's.
    NullControl,
    /// A backend that is known to leak, so that a run which can see nothing is not passed.
    KnownLeak,
    /// A difference within one bucket that vanishes over all buckets. It may be the machine's,
    /// whose load decides both an operation's bucket and its lateness.
    Confounded,
}

/// One comparison of two classes.
#[derive(Clone, Debug)]
pub struct Test {
    pub name: String,
    pub role: Role,
    /// The names of [`Class::A`] and [`Class::B`].
    pub classes: [String; 2],
    /// In the order taken.
    pub observations: Vec<(Class, u64)>,
    pub report: Report,
}

impl Test {
    /// Compares the classes, as one of `comparisons` that share the rate of false alarms.
    pub fn new(
        name: impl Into<String>,
        role: Role,
        classes: [&str; 2],
        observations: Vec<(Class, u64)>,
        comparisons: usize,
    ) -> Self {
        Self {
            name: name.into(),
            role,
            classes: classes.map(str::to_owned),
            report: leak::compare(&observations, comparisons),
            observations,
        }
    }

    pub fn verdict(&self) -> Verdict {
        match self.report.verdict {
            leak::Verdict::Leak => Verdict::Leak,
            leak::Verdict::NoLeakFound => Verdict::NoLeakFound,
            leak::Verdict::Inconclusive => Verdict::Inconclusive,
        }
    }

    /// The values of each class, in the order taken.
    pub fn values(&self) -> [Vec<u64>; 2] {
        [Class::A, Class::B].map(|class| {
            let own = self.observations.iter().filter(|seen| seen.0 == class);
            own.map(|seen| seen.1).collect()
        })
    }

    /// How far the test went towards an alarm.
    fn strength(&self) -> f64 {
        self.report.t.abs() / self.report.threshold.max(1.0)
    }
}

/// What was checked.
#[derive(Clone, Debug)]
pub enum Subject {
    File { name: String, format: &'static str },
    Backend { spec: Spec, meter: Meter, seed: u64 },
}

/// What a plan's backend did under the padder, on fresh keys unless said otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Releases {
    /// The plan's boundaries. Empty for constant time.
    pub boundaries: Vec<u64>,
    /// How many operations were released at each boundary.
    pub released: Vec<u64>,
    /// How many ended after the last boundary.
    pub overruns: u64,
    /// How many more did so on light or heavy keys.
    pub overruns_on_test_keys: u64,
    /// The mean from entry to release, as measured. Null with no samples.
    pub mean_cost: Option<f64>,
    /// The same in the plan.
    pub planned_mean_cost: f64,
    /// The mean of the work alone, as measured. Null with no samples.
    pub mean_compute: Option<f64>,
    /// The same in the plan.
    pub planned_mean_compute: Option<f64>,
    /// The median time from a boundary to the release. Null where nothing was padded.
    pub median_lateness: Option<u64>,
    /// How many releases, on any key, came over 50 µs after their boundary.
    pub late: u64,
    /// How many operations ran.
    #[serde(skip)]
    pub operations: u64,
}

impl Releases {
    pub fn all_overruns(&self) -> u64 {
        self.overruns + self.overruns_on_test_keys
    }
}

/// Why the verdict is what it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Conclusion {
    /// An operation ended after the plan's last boundary, a time that the plan has not paid for.
    Overrun,
    /// The same class differed from itself, so no difference can be trusted.
    NullControlFailed,
    /// A test told its classes apart.
    ClassesDiffer,
    /// Lateness told classes apart within a bucket, in a way that the machine's load can explain.
    MayFollowLoad,
    /// A test had too few samples.
    TooFewSamples,
    /// A backend that is known to leak was not flagged.
    KnownLeakMissed,
    /// No test told its classes apart, and the controls held.
    NoDifference,
}

impl Conclusion {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Overrun | Self::ClassesDiffer => Verdict::Leak,
            Self::NoDifference => Verdict::NoLeakFound,
            Self::NullControlFailed
            | Self::MayFollowLoad
            | Self::TooFewSamples
            | Self::KnownLeakMissed => Verdict::Inconclusive,
        }
    }
}

/// All that a check found.
#[derive(Clone, Debug)]
pub struct Finding {
    pub subject: Subject,
    pub unit: Unit,
    /// The first is no control.
    pub tests: Vec<Test>,
    pub releases: Option<Releases>,
    pub warnings: Vec<Warning>,
}

impl Finding {
    /// Whether the tests are of lateness, and not of the operation's own cost.
    pub fn padded(&self) -> bool {
        (self.releases.as_ref()).is_some_and(|releases| !releases.boundaries.is_empty())
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Test> {
        self.tests.iter().filter(move |test| test.role == role)
    }

    /// The first test, or null control, that had too few samples to pass.
    pub fn short_of_samples(&self) -> Option<&Test> {
        let mut needed = self
            .with_role(Role::Test)
            .chain(self.with_role(Role::NullControl));
        needed.find(|test| test.verdict() == Verdict::Inconclusive)
    }

    pub fn conclusion(&self) -> Conclusion {
        let any = |role, verdict| self.with_role(role).any(|test| test.verdict() == verdict);
        if self
            .releases
            .as_ref()
            .is_some_and(|releases| releases.all_overruns() > 0)
        {
            Conclusion::Overrun
        } else if any(Role::NullControl, Verdict::Leak) {
            Conclusion::NullControlFailed
        } else if any(Role::Test, Verdict::Leak) {
            Conclusion::ClassesDiffer
        } else if any(Role::Confounded, Verdict::Leak) {
            Conclusion::MayFollowLoad
        } else if self.short_of_samples().is_some() {
            Conclusion::TooFewSamples
        } else if self
            .with_role(Role::KnownLeak)
            .any(|test| test.verdict() != Verdict::Leak)
        {
            Conclusion::KnownLeakMissed
        } else {
            Conclusion::NoDifference
        }
    }

    /// The test that speaks for all: of those with the gravest verdict, the nearest to an alarm.
    pub fn deciding(&self) -> &Test {
        let rank = |test: &Test| {
            let verdict = test.verdict();
            (
                verdict == Verdict::Leak && test.role == Role::Test,
                verdict == Verdict::Leak,
                verdict == Verdict::Inconclusive,
                test.strength(),
            )
        };
        let graver = |best, test| if rank(test) > rank(best) { test } else { best };
        (self.tests.iter())
            .filter(|test| matches!(test.role, Role::Test | Role::Confounded))
            .fold(&self.tests[0], graver)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A test of exact counts, `samples` a class, that differ by `effect`.
    fn test(role: Role, samples: usize, effect: u64) -> Test {
        let observations = [(Class::A, 1000), (Class::B, 1000 + effect)].repeat(samples);
        Test::new(
            format!("{samples} {effect}"),
            role,
            ["a", "b"],
            observations,
            2,
        )
    }

    fn finding(tests: [(usize, u64); 2], null: u64, known: u64) -> Finding {
        let tests = tests.map(|(samples, effect)| test(Role::Test, samples, effect));
        let controls = [
            test(Role::NullControl, 50, null),
            test(Role::KnownLeak, 50, known),
        ];
        Finding {
            subject: Subject::File {
                name: String::new(),
                format: "",
            },
            unit: Unit::Instructions,
            tests: [tests, controls].concat(),
            releases: None,
            warnings: Vec::new(),
        }
    }

    #[test]
    fn the_controls_can_only_weaken_a_verdict() {
        let (same, differ, few) = ((50, 0), (50, 7), (3, 0));
        for (tests, null, known, conclusion) in [
            ([same, same], 0, 9, Conclusion::NoDifference),
            ([same, same], 0, 0, Conclusion::KnownLeakMissed),
            ([same, same], 9, 9, Conclusion::NullControlFailed),
            ([same, few], 0, 9, Conclusion::TooFewSamples),
            ([few, differ], 0, 0, Conclusion::ClassesDiffer),
            ([differ, same], 9, 9, Conclusion::NullControlFailed),
        ] {
            assert_eq!(finding(tests, null, known).conclusion(), conclusion);
        }
    }

    #[test]
    fn a_null_control_with_too_few_samples_has_not_held() {
        let mut finding = finding([(50, 0); 2], 0, 9);
        finding.tests[2] = test(Role::NullControl, 3, 0);
        assert_eq!(finding.conclusion(), Conclusion::TooFewSamples);
    }

    #[test]
    fn a_difference_that_the_load_may_explain_is_never_passed() {
        let mut finding = finding([(50, 0), (50, 7)], 0, 9);
        finding.tests[1].role = Role::Confounded;
        assert_eq!(finding.conclusion().verdict(), Verdict::Inconclusive);
        assert_eq!(finding.deciding().name, "50 7");
    }

    #[test]
    fn the_gravest_test_decides_and_never_a_control() {
        assert_eq!(finding([(3, 0), (50, 7)], 0, 99).deciding().name, "50 7");
        assert_eq!(finding([(50, 0), (3, 0)], 0, 99).deciding().name, "3 0");
    }
}
