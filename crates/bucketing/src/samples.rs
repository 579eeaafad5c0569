//! Measured costs of single operations.

use crate::Unit;

/// The costs of single operations, in the order taken. Never empty, and never all zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Samples {
    unit: Unit,
    values: Vec<u64>,
}

/// Why a list of costs is not a [`Samples`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SamplesError {
    /// The list is empty.
    #[error("there are no samples; give at least one cost")]
    Empty,
    /// Every cost is zero, so nothing was resolved.
    #[error("every sample is zero; check the unit, or measure with a finer clock")]
    AllZero,
    /// A cost is above [`Samples::MAX_VALUE`].
    #[error("sample {position} is {value}, above the limit of 10^15; check the unit")]
    TooLarge {
        /// The place of the cost in the list, from 1.
        position: usize,
        /// The cost.
        value: u64,
    },
}

impl Samples {
    /// The largest cost: 11.5 days in nanoseconds. It leaves room in a `u64` for headroom and a
    /// ceiling.
    pub const MAX_VALUE: u64 = 1_000_000_000_000_000;

    /// Checks a list of costs.
    pub fn new(unit: Unit, mut values: Vec<u64>) -> Result<Self, SamplesError> {
        Self::check(values.iter().copied())?;
        values.shrink_to_fit();
        Ok(Self { unit, values })
    }

    /// The same check, of costs that need not be held.
    pub fn check(values: impl Iterator<Item = u64>) -> Result<(), SamplesError> {
        let mut largest = None;
        for (position, value) in (1..).zip(values) {
            if value > Self::MAX_VALUE {
                return Err(SamplesError::TooLarge { position, value });
            }
            largest = largest.max(Some(value));
        }
        match largest {
            None => Err(SamplesError::Empty),
            Some(0) => Err(SamplesError::AllZero),
            Some(_) => Ok(()),
        }
    }

    /// What the costs are counted in.
    pub fn unit(&self) -> Unit {
        self.unit
    }

    /// The costs, in the order taken.
    pub fn values(&self) -> &[u64] {
        &self.values
    }

    /// The same, to keep.
    pub fn into_values(self) -> Vec<u64> {
        self.values
    }

    /// The largest cost.
    pub fn max(&self) -> u64 {
        self.values.iter().copied().fold(0, u64::max)
    }

    /// The mean cost.
    pub fn mean(&self) -> f64 {
        let sum: u128 = self.values.iter().map(|&value| u128::from(value)).sum();
        sum as f64 / self.values.len() as f64
    }
}

/// The least of `values` that at least `share` of them don't exceed: the quantile by nearest rank.
/// It reorders the values.
///
/// # Panics
///
/// Where there are no values, or one is not a number.
///
/// ```
/// let mut values: Vec<u32> = (1..=100).rev().collect();
/// let at = [0.0, 0.07, 0.5, 0.991, 1.0].map(|share| ctopt_bucketing::quantile(&mut values, share));
/// assert_eq!(at, [1, 7, 50, 100, 100]);
/// ```
pub fn quantile<T: Copy + PartialOrd>(values: &mut [T], share: f64) -> T {
    // The slack keeps a product such as 100 · 0.07 from rounding up to 8.
    let rank = (values.len() as f64 * share * (1.0 - 1e-12)).ceil() as usize;
    let order = |a: &T, b: &T| a.partial_cmp(b).expect("every value is a number");
    let index = rank.clamp(1, values.len()) - 1;
    *values.select_nth_unstable_by(index, order).1
}
