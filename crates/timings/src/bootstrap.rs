//! Intervals for the mean of a series, and for its saving against another.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::student::critical_t;

/// With 2000, each end of an interval varies between seeds by about 1.5% of its width.
const REPLICATES: usize = 2000;
/// A plan has an interval for each of hundreds of means, so these take fewer.
const MEAN_REPLICATES: usize = 400;
/// Beyond this many, longer blocks serve better than more of them, and the time stays bounded.
const MAX_BLOCKS: usize = 256;
/// The `|z|` that chance exceeds 5% of the time.
const NORMAL_95: f64 = 1.96;

/// An approximate 95% interval of `1 - mean(leaky) / mean(baseline)`, from series in the order taken.
///
/// Each series is resampled in blocks of about 1.5·√n consecutive values, which keeps bursts of noise
/// together. Blocks wrap around the end, so every value is equally likely to be drawn. The same seed
/// gives the same interval. It takes linear time.
///
/// On skewed noise with a lag-1 autocorrelation of 0.5, it held the truth in 94% to 96% of 1000
/// trials at each of 30, 300, 1000 and 10,000 samples. Bursts longer than a block make it too narrow.
///
/// It is `None` where a series has under two values, or the baseline is all or mostly zeros.
pub fn saving_interval(baseline: &[u64], leaky: &[u64], seed: u64) -> Option<[f64; 2]> {
    let (baseline, leaky) = (Resampler::new(baseline)?, Resampler::new(leaky)?);
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    // A baseline of zeros gives NaN, which `max` turns into the least saving.
    let saving = |_| (1.0 - leaky.mean(&mut rng) / baseline.mean(&mut rng)).max(f64::NEG_INFINITY);
    let savings = (0..REPLICATES).map(saving).collect();
    Some(central_95(savings)).filter(|[low, _]| low.is_finite())
}

/// An approximate 95% interval of the mean of a series in the order taken, resampled as for
/// [`saving_interval`]. It is `None` where the series has under two values.
pub fn mean_interval(values: &[u64], seed: u64) -> Option<[f64; 2]> {
    let (series, mut rng) = (Resampler::new(values)?, ChaCha8Rng::seed_from_u64(seed));
    let means = (0..MEAN_REPLICATES).map(|_| series.mean(&mut rng));
    Some(central_95(means.collect()))
}

fn central_95(mut replicates: Vec<f64>) -> [f64; 2] {
    replicates.sort_unstable_by(f64::total_cmp);
    let tail = replicates.len() / 40;
    [replicates[tail - 1], replicates[replicates.len() - tail]]
}

/// Draws means of one series by the circular block bootstrap.
struct Resampler {
    mean: f64,
    /// The least and the greatest value, between which any mean lies.
    range: [f64; 2],
    /// `sums[i]` adds up the first `i` deviations from the mean, so a block costs one subtraction.
    sums: Vec<f64>,
    block: usize,
    /// Few blocks understate the spread, and estimate it loosely. This factor makes up for both.
    widening: f64,
}

impl Resampler {
    fn new(values: &[u64]) -> Option<Self> {
        let count = values.len();
        if count < 2 {
            return None;
        }
        let total: u128 = values.iter().map(|&value| u128::from(value)).sum();
        let mean = total as f64 / count as f64;
        let mut sums = vec![0.0; count + 1];
        for (index, &value) in values.iter().enumerate() {
            sums[index + 1] = sums[index] + (value as f64 - mean);
        }
        // Shorter blocks cut more bursts in two, and so make the interval too narrow.
        let block = (count.isqrt() * 3 / 2)
            .min(count / 2)
            .max(count.div_ceil(MAX_BLOCKS));
        let blocks = count as f64 / block as f64;
        // Overlapping blocks have half as many degrees of freedom again as separate ones.
        let student = critical_t(0.05, 1.5 * (blocks - 1.0)) / NORMAL_95;
        Some(Self {
            mean,
            range: [*values.iter().min()? as f64, *values.iter().max()? as f64],
            sums,
            block,
            widening: student * (blocks / (blocks - 1.0)).sqrt(),
        })
    }

    fn mean(&self, rng: &mut ChaCha8Rng) -> f64 {
        let count = self.sums.len() - 1;
        let mut deviation = 0.0;
        for drawn in (0..count).step_by(self.block) {
            let start = rng.random_range(0..count);
            let end = start + self.block.min(count - drawn);
            // The deviations add up to zero, so a block that wraps needs no further term.
            let end = if end > count { end - count } else { end };
            deviation += self.sums[end] - self.sums[start];
        }
        let mean = self.mean + self.widening * deviation / count as f64;
        mean.clamp(self.range[0], self.range[1])
    }
}
