//! Tests whether two classes of input take different times.
//!
//! # Method
//!
//! As in Reparaz, Balasch and Verbauwhede, *Dude, is my code constant time?*, Welch's t compares the
//! classes' means, on all the values and again on several crops that remove the noisy upper tail.
//!
//! - A crop caps the values at a quantile of both classes together. Capping, unlike dropping, keeps
//!   the evidence of a class that is over the cap more often, and can't leave a class empty.
//! - The false-alarm rate is divided evenly over the crops and the caller's comparisons.
//! - The standard error is the largest of three estimates: Welch's; the pooled one, which holds for
//!   a small class of skewed values; and one from about √n blocks of consecutive observations, which
//!   holds when noise comes in bursts.
//! - The effect and its interval come from the uncropped values, since a crop shrinks the effect.
//!
//! No statistic can tell a leak from a slow drift between classes that weren't interleaved. And
//! a difference that leaves every crop's mean unchanged is not found.

mod welch;

use std::fmt;

use serde::Serialize;

use welch::Difference;

/// The most that [`compare`] should report a leak where there is none.
pub const FALSE_ALARM_RATE: f64 = 0.01;
/// With fewer samples in a class, finding no leak is [`Verdict::Inconclusive`].
pub const MIN_SAMPLES: usize = 100;
/// With fewer samples in a class, even a plain difference or exactly equal counts are
/// [`Verdict::Inconclusive`].
pub const MIN_SAMPLES_FOR_ANY_VERDICT: usize = 10;

/// The shares of the values that the crops leave as they are. More crops would raise the threshold
/// for little gain, as neighbours give nearly the same t.
const CROPS: [f64; 6] = [0.99, 0.95, 0.85, 0.7, 0.5, 0.2];
/// The normal quantile of 90%: how far an effect must clear the threshold to be found that often.
const POWER_MARGIN: f64 = 1.2816;

/// One of the two classes of input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// The first class.
    A,
    /// The second class.
    B,
}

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

/// Tests observations, given in the order taken.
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
    let fewest = uncropped.counts[0].min(uncropped.counts[1]);
    let mut report = Report {
        verdict: Verdict::Inconclusive,
        t: 0.0,
        threshold: 0.0,
        crop: 1.0,
        crops: 1,
        effect: 0.0,
        effect_interval: [0.0; 2],
        detectable: 0.0,
        samples: uncropped.counts,
        means: uncropped.means,
    };
    if fewest < 2 {
        return report;
    }

    report.t = uncropped.t();
    for (share, cap) in caps(observations, fewest) {
        report.crops += 1;
        let t = Difference::of(observations, cap).t();
        if t.abs() > report.t.abs() {
            (report.t, report.crop) = (t, share);
        }
    }
    let tests = report.crops as f64 * comparisons.max(1) as f64;
    report.threshold = uncropped.critical_t(FALSE_ALARM_RATE / tests);
    report.effect = uncropped.effect;
    let margin = uncropped.critical_t(0.05) * uncropped.standard_error;
    report.effect_interval = [report.effect - margin, report.effect + margin];

    // Where each class is one constant, the counts are exact, and a difference of one shows.
    let exact = uncropped.standard_error == 0.0;
    report.detectable = match exact {
        true => 1.0,
        false => (report.threshold + POWER_MARGIN) * uncropped.standard_error,
    };
    report.verdict = if fewest < MIN_SAMPLES_FOR_ANY_VERDICT {
        Verdict::Inconclusive
    } else if report.t.abs() > report.threshold || (exact && report.effect != 0.0) {
        Verdict::Leak
    } else if exact || fewest >= MIN_SAMPLES {
        Verdict::NoLeakFound
    } else {
        Verdict::Inconclusive
    };
    report
}

/// The crops worth trying, as their shares and caps. They ignore the classes, so choosing them
/// costs no false alarms.
fn caps(observations: &[(Class, u64)], fewest: usize) -> Vec<(f64, u64)> {
    let mut values: Vec<u64> = observations.iter().map(|&(_, value)| value).collect();
    let least = values.iter().copied().min().unwrap_or(0);
    let mut above = values.iter().copied().max().unwrap_or(0);
    let total = values.len() as f64;
    let mut caps = Vec::new();
    // With only a few values under the cap, t is far from its distribution.
    for share in CROPS
        .into_iter()
        .filter(|share| share * fewest as f64 >= 10.0)
    {
        let rank = (total * share) as usize;
        let cap = *values.select_nth_unstable(rank).1;
        values.truncate(rank + 1);
        // Ties make crops that are the same, or that leave nothing to compare.
        if least < cap && cap < above {
            caps.push((share, cap));
            above = cap;
        }
    }
    caps
}
