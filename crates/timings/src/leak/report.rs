//! The verdict, and the t-tests' report.

use std::fmt;

use serde::Serialize;

use super::evidence::{Class, Evidence, FALSE_ALARM_RATE, Method};
use super::evidence::{MIN_SAMPLES, MIN_SAMPLES_FOR_ANY_VERDICT};
use super::means;
use super::welch::Difference;

/// What a test concluded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The classes differ.
    Leak,
    /// No difference showed. One below [`Report::detectable`] may still be there.
    NoLeakFound,
    /// The samples are too few to say.
    Inconclusive,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Leak => "leak",
            Self::NoLeakFound => "no-leak-found",
            Self::Inconclusive => "inconclusive",
        })
    }
}

/// The result of [`compare`]. Every number is finite. With under two samples in a class nothing can
/// be estimated, and the statistics are zero.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The conclusion.
    pub verdict: Verdict,
    /// The t that is furthest from zero among the crops; positive where B is slower.
    pub t: f64,
    /// The `|t|` above which the classes are held to differ.
    pub threshold: f64,
    /// The share of the values that the crop of `t` left as they were; 1 for no crop.
    pub crop: f64,
    /// How many crops were tried, the uncropped test included.
    pub crops: usize,
    /// The mean of B less the mean of A, uncropped.
    pub effect: f64,
    /// A 95% interval of the effect. It may include zero beside a leak that only a crop shows.
    pub effect_interval: [f64; 2],
    /// The smallest difference of means that the uncropped test finds nine times in ten. On skewed
    /// noise the crops find an even shift that is smaller still.
    pub detectable: f64,
    /// The counts of A and B.
    pub samples: [usize; 2],
    /// The means of A and B.
    pub means: [f64; 2],
}

/// Runs the t-tests alone on observations, given in the order taken. It takes equal values for
/// exact counts, and a drift hides a small shift from it: [`analyse`](super::analyse) does neither.
///
/// `comparisons` is how many tests the caller runs, any of which would raise the alarm. Each gets
/// that share of [`FALSE_ALARM_RATE`].
///
/// ```
/// use ctopt_timings::leak::{Class, Verdict, compare};
///
/// let counts = [(Class::A, 5000), (Class::B, 5003)].repeat(20);
/// let report = compare(&counts, 1);
/// assert_eq!((report.verdict, report.effect), (Verdict::Leak, 3.0));
/// ```
pub fn compare(observations: &[(Class, u64)], comparisons: usize) -> Report {
    let uncropped = Difference::of(observations, u64::MAX);
    let rate = FALSE_ALARM_RATE / comparisons.max(1) as f64;
    Report::new(&uncropped, &means::tests(observations, &uncropped, rate))
}

impl Report {
    pub(super) fn new(uncropped: &Difference, tests: &[Evidence]) -> Self {
        let mut report = Self {
            verdict: Verdict::Inconclusive,
            t: 0.0,
            threshold: 0.0,
            crop: 1.0,
            crops: tests.len().max(1),
            effect: 0.0,
            effect_interval: [0.0; 2],
            detectable: 0.0,
            samples: uncropped.counts,
            means: uncropped.means,
        };
        let Some((whole, strongest)) = tests.first().zip(Evidence::strongest(tests.iter())) else {
            return report;
        };
        (report.t, report.threshold) = (strongest.statistic, strongest.threshold);
        if let Method::Crop { kept } = strongest.method {
            report.crop = kept;
        }
        (report.effect, report.effect_interval) = (whole.estimate, whole.interval);
        report.detectable = whole.detectable.unwrap_or_default();

        let fewest = uncropped.counts[0].min(uncropped.counts[1]);
        let exact = uncropped.standard_error == 0.0;
        report.verdict = if fewest < MIN_SAMPLES_FOR_ANY_VERDICT {
            Verdict::Inconclusive
        } else if strongest.differs() || (exact && report.effect != 0.0) {
            Verdict::Leak
        } else if exact || fewest >= MIN_SAMPLES {
            Verdict::NoLeakFound
        } else {
            Verdict::Inconclusive
        };
        report
    }
}
