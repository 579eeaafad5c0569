//! One comparison of two classes. Differences are the second class less the first.

use serde::{Deserialize, Serialize};
use strum::Display;

/// With fewer samples in a class, finding no leak is inconclusive.
pub const MIN_SAMPLES: usize = 100;

/// One comparison of two classes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Comparison {
    /// What it is for.
    pub role: Role,
    /// Whether its classes differ.
    pub verdict: Verdict,
    /// Its figures.
    #[serde(flatten)]
    pub statistics: Statistics,
}

/// The answer. Finding no leak is no proof of constant time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    /// A secret shows.
    Leak,
    /// Nothing showed, within the stated sensitivity.
    NoLeakFound,
    /// The run can't say.
    Inconclusive,
}

/// What a comparison is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// A difference is a leak.
    Test,
    /// Both classes are the same, so a difference is the machine's.
    NullControl,
    /// A backend that is known to leak, so that a run which can see nothing is not passed.
    KnownLeak,
    /// A difference within one bucket that vanishes over all buckets. It may be the machine's,
    /// whose load decides both an operation's bucket and its lateness. Only earlier releases give it.
    Confounded,
}

/// The figures of a comparison.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Statistics {
    /// The comparison's name.
    pub test: String,
    /// Whether it compares how often something happened. Its figures are then shares, not costs.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub of_shares: bool,
    /// Welch's t, on the crop where it is largest. Positive where the second class costs more.
    pub t: f64,
    /// The `|t|` above which the classes differ, allowing for the number of crops and tests.
    pub threshold: f64,
    /// The second class's mean less the first's, uncropped.
    pub effect: f64,
    /// A 95% interval of the effect.
    pub effect_interval: [f64; 2],
    /// The typical difference within a pair of neighbouring samples, by the stronger rank test.
    /// Absent where the samples are not paired.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shift: Option<f64>,
    /// A 95% interval of the shift.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shift_interval: Option<[f64; 2]>,
    /// The smallest effect that would be found nine times in ten, if it shifted every operation of
    /// a class. Null with too few samples, or a coarse clock.
    pub detectable: Option<f64>,
    /// The same for an effect of any shape, such as a delay in a few operations.
    pub detectable_mean: Option<f64>,
    /// The least shift that a pass rules out. It is `detectable`, except under an enforced plan:
    /// there the shift that was seen takes the place of the residual, if it is less. It also
    /// covers the mean of the differences within pairs, with the outer 5% at each end capped.
    pub ruled_out: Option<f64>,
    /// The same for an effect of any shape.
    pub ruled_out_mean: Option<f64>,
    /// The rarest long delay that the test of the tails would have found nine times in ten. Absent
    /// with too few samples, or where the classes did not take turns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rare_delay: Option<RareDelay>,
    /// The statistical test that told the classes apart or, if none did, the most sensitive. Null
    /// with under two samples in a class.
    pub decided_by: Option<Decision>,
    /// The two classes.
    pub classes: [ClassSummary; 2],
}

/// A delay that only some operations of a class suffer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RareDelay {
    /// Its least length.
    pub delay: f64,
    /// The share of the operations that suffer it.
    pub share: f64,
}

/// What one statistical test found.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Decision {
    /// The test.
    pub method: Method,
    /// For a crop, the share of the values that were below its cap.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crop: Option<f64>,
    /// For a tail, the share of each class that lies in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shares: Option<[f64; 2]>,
    /// The difference in standard errors.
    pub statistic: f64,
    /// The `|statistic|` above which the classes differ.
    pub threshold: f64,
    /// The difference, as this test estimates it. For a tail, it is that of the operations in it.
    pub estimate: f64,
    /// Its 95% interval. For a tail, 95% of the operations in it lie in this range.
    pub interval: [f64; 2],
    /// The smallest such difference that this test finds nine times in ten, where it can say.
    pub detectable: Option<f64>,
}

impl Decision {
    /// How far the test went towards telling the classes apart, which it does above 1.
    pub fn strength(&self) -> f64 {
        self.statistic.abs() / self.threshold
    }

    /// Whether the test tells the classes apart.
    pub fn differs(&self) -> bool {
        self.strength() > 1.0
    }
}

/// A statistical test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Welch's t-test of the means.
    Mean,
    /// The same, with the slowest values capped.
    CroppedMean,
    /// The sign test, on pairs.
    Sign,
    /// Wilcoxon's signed-rank test, on pairs.
    SignedRank,
    /// Counts of each class in a range of unusually slow or quick samples.
    Tail,
}

/// One class of a comparison.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ClassSummary {
    /// What its inputs are.
    pub name: String,
    /// How many were measured.
    pub samples: u64,
    /// Null with no samples.
    pub mean: Option<f64>,
}
