//! The sign test and Wilcoxon's signed-rank test, on paired differences.
//!
//! Each counts how many of some values lie above zero and how many below: the sign test counts the
//! differences, and Wilcoxon's the means of every two of them. The median of those values estimates
//! the shift, and their quantiles give its interval, which therefore agrees with the test.

use ctopt_formats::check::{Decision, Method};
use ctopt_timings::critical_t;

use super::POWER_MARGIN;

/// Fewer blocks would leave so few degrees of freedom that the threshold rises by over a tenth.
const MIN_BLOCKS: usize = 32;
/// The share of the differences that is capped at each end before their mean is taken. Stalls of
/// the machine are among those, and the test of the tails looks at them.
const CAPPED: f64 = 0.05;
/// Readings of one tick of a clock may differ by this much in a difference, through rounding.
const ROUNDING: f64 = 4.0;

pub(super) struct Differences {
    in_order: Vec<i64>,
    sorted: Vec<i64>,
    /// Every difference is a multiple of this.
    step: i64,
}

impl Differences {
    /// There must be at least two.
    pub(super) fn new(in_order: Vec<i64>) -> Self {
        let mut sorted = in_order.clone();
        sorted.sort_unstable();
        let step = sorted.iter().fold(0, |step, d| gcd(step, d.abs())).max(1);
        Self {
            in_order,
            sorted,
            step,
        }
    }

    /// Runs one of the two tests, with this rate of false alarms.
    pub(super) fn test(&self, method: Method, rate: f64) -> Decision {
        let scores = self.scores(method, 0);
        let median = self.sorted[self.sorted.len() / 2];
        let (inflation, freedom) = inflation(&self.scores(method, median));
        let error = (inflation * sum_of_squares(&scores)).sqrt().max(1.0);
        let threshold = critical_t(rate, freedom);

        // Moving one value across zero changes the sum of the scores by two.
        let middle = self.count_up_to(method, i64::MAX) / 2.0;
        let around =
            |reach: f64| [-reach, reach].map(|side| self.interpolate(method, middle + side));
        let estimate = self.interpolate(method, middle);
        let needed = (threshold + POWER_MARGIN) * error / 2.0;
        let ([low, high], quartiles) = (around(needed), around(middle / 2.0));
        // The values next to the median may bunch by chance or on a clock's tick, so they are taken
        // to lie no closer than the middle half does.
        let spread = quartiles[1] - quartiles[0];
        let detectable = ((high - low) / 2.0).max(spread * needed / middle);
        let resolved = needed < middle && spread > ROUNDING.max(self.step as f64);
        Decision {
            method,
            crop: None,
            shares: None,
            statistic: scores.iter().sum::<f64>() / error,
            threshold,
            estimate,
            interval: around(critical_t(0.05, freedom) * error / 2.0),
            detectable: resolved.then_some(detectable),
        }
    }

    /// How far from zero the mean of all but the outermost differences may be, with 95% confidence.
    /// A delay in a minority of the operations moves this more than it moves a median.
    pub(super) fn largest_capped_mean(&self) -> f64 {
        let count = self.sorted.len() as f64;
        let outer = (CAPPED * count) as usize;
        let (low, high) = (
            self.sorted[outer],
            self.sorted[self.sorted.len() - 1 - outer],
        );
        let capped = || self.in_order.iter().map(|&d| d.clamp(low, high) as f64);
        let mean = capped().sum::<f64>() / count;
        let deviations = Vec::from_iter(capped().map(|d| d - mean));
        let (inflation, freedom) = inflation(&deviations);
        // Capping hides part of the spread, as Tukey and McLaughlin's divisor allows for.
        let error = (inflation * sum_of_squares(&deviations)).sqrt() / (count - 2.0 * outer as f64);
        mean.abs() + critical_t(0.05, freedom) * error
    }

    /// Each difference's side of `centre`; for Wilcoxon's test, times the rank of its distance.
    /// Equal distances share their ranks, and zeros keep theirs, as Pratt proposed.
    fn scores(&self, method: Method, centre: i64) -> Vec<f64> {
        let side = |d: &i64| (d - centre).signum() as f64;
        let mut scores: Vec<f64> = self.in_order.iter().map(side).collect();
        if method == Method::SignedRank {
            let distances = self.in_order.iter().map(|d| (d - centre).abs());
            let mut by_distance: Vec<(i64, usize)> = distances.zip(0..).collect();
            by_distance.sort_unstable_by_key(|&(distance, _)| distance);
            let mut nearer = 0;
            for equals in by_distance.chunk_by(|a, b| a.0 == b.0) {
                let rank = nearer as f64 + (equals.len() + 1) as f64 / 2.0;
                equals.iter().for_each(|&(_, place)| scores[place] *= rank);
                nearer += equals.len();
            }
        }
        scores
    }

    /// How many of the test's values are at most half of `doubled`. Doubling keeps means whole.
    fn count_up_to(&self, method: Method, doubled: i64) -> f64 {
        let sorted = &self.sorted;
        if method == Method::Sign {
            return sorted.partition_point(|d| 2 * d <= doubled) as f64;
        }
        let (mut low, mut high, mut count) = (0, sorted.len(), 0_u64);
        while low < high {
            if sorted[low] + sorted[high - 1] <= doubled {
                count += (high - low) as u64;
                low += 1;
            } else {
                high -= 1;
            }
        }
        count as f64
    }

    /// The value with `count` values below it. Equal values are spread evenly over one step, so
    /// that a shift of less than a clock's tick doesn't read as zero.
    fn interpolate(&self, method: Method, count: f64) -> f64 {
        let step = self.step * if method == Method::Sign { 2 } else { 1 };
        let up_to = |steps: i64| self.count_up_to(method, steps * step);
        let last = self.sorted.len() - 1;
        let [least, mut high] = [0, last].map(|end| 2 * self.sorted[end] / step);
        let (mut low, mut below, mut within) = (least - 1, 0.0, up_to(high));
        while high - low > 1 {
            let middle = low.midpoint(high);
            match up_to(middle) {
                seen if seen < count => (low, below) = (middle, seen),
                seen => (high, within) = (middle, seen),
            }
        }
        let share = ((count - below) / (within - below)).clamp(0.0, 1.0);
        (high as f64 - 0.5 + share) * step as f64 / 2.0
    }
}

/// How many times the variance of the scores' sum exceeds that of independent scores, judged by
/// blocks of consecutive ones, and the degrees of freedom of that estimate.
fn inflation(scores: &[f64]) -> (f64, f64) {
    let length = (scores.len() / scores.len().isqrt().max(MIN_BLOCKS)).max(1);
    let mean = scores.iter().sum::<f64>() / scores.len() as f64;
    let pull = |block: &[f64]| block.iter().map(|score| score - mean).sum();
    let pulls: Vec<f64> = scores.chunks(length).map(pull).collect();
    let blocks = pulls.len() as f64;
    let variance = sum_of_squares(&pulls) * blocks / (blocks - 1.0);
    let independent = sum_of_squares(scores).max(1.0);
    ((variance / independent).max(1.0), blocks - 1.0)
}

fn sum_of_squares(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum()
}

fn gcd(a: i64, b: i64) -> i64 {
    if a == 0 { b } else { gcd(b % a, a) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_estimates_are_the_medians_of_the_differences_and_of_their_means() {
        let values = [-700, -100, 0, 301, 301, 800, 1500, 4000, 9000];
        let differences = Differences::new(values.into());
        let mut means: Vec<_> = (0..9)
            .flat_map(|i| (i..9).map(move |j| (values[i] + values[j]) as f64 / 2.0))
            .collect();
        means.sort_by(f64::total_cmp);
        for (method, median) in [(Method::Sign, 301.0), (Method::SignedRank, means[22])] {
            assert!((differences.test(method, 0.01).estimate - median).abs() <= 0.5);
        }
        assert_eq!(
            differences.scores(Method::SignedRank, 0),
            [-5.0, -2.0, 0.0, 3.5, 3.5, 6.0, 7.0, 8.0, 9.0]
        );
    }
}
