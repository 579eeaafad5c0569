//! What one statistical test found.

/// The most that a comparison should report a leak where there is none.
pub const FALSE_ALARM_RATE: f64 = 0.01;
/// With fewer samples in a class, finding no leak is inconclusive.
pub const MIN_SAMPLES: usize = 100;
/// With fewer samples in a class, even a plain difference or exactly equal counts are inconclusive.
pub const MIN_SAMPLES_FOR_ANY_VERDICT: usize = 10;
/// The normal quantile of 90%: how far an effect must clear the threshold to be found that often.
pub(super) const POWER_MARGIN: f64 = 1.2816;

/// One of the two classes of input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// The first class.
    A,
    /// The second class.
    B,
}

/// A statistical test, and so what its estimate is of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    /// Welch's t-test. It estimates the difference of the means.
    Mean,
    /// The same, with the slowest values capped. Its estimate understates a shift.
    Crop {
        /// The share of the values that stayed as they were.
        kept: f64,
    },
    /// The sign test. It estimates the median difference within a pair.
    Sign,
    /// Wilcoxon's signed-rank test, with Hodges and Lehmann's estimate of the shift.
    SignedRank,
}

/// What one statistical test found. Differences are B less A.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evidence {
    /// The test.
    pub method: Method,
    /// The difference in standard errors.
    pub statistic: f64,
    /// The `|statistic|` above which the classes are held to differ.
    pub threshold: f64,
    /// The difference.
    pub estimate: f64,
    /// Its 95% interval, which leaves out zero whenever the classes are held to differ.
    pub interval: [f64; 2],
    /// The smallest such difference that this test finds nine times in ten. Ranks can't say where
    /// the pairs are few, or mostly tied.
    pub detectable: Option<f64>,
}

impl Evidence {
    /// Whether this test tells the classes apart.
    pub fn differs(&self) -> bool {
        self.statistic.abs() > self.threshold
    }

    /// The test that went furthest past its threshold, or came nearest to it. The first wins a tie.
    pub(super) fn strongest<'a>(tests: impl Iterator<Item = &'a Self>) -> Option<&'a Self> {
        let strength = |test: &Self| test.statistic.abs() / test.threshold;
        tests.min_by(|a, b| strength(b).total_cmp(&strength(a)))
    }
}
