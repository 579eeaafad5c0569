//! Telling from equal readings that a clock is too coarse for what it timed.

use ctopt_bucketing::quantile;
use ctopt_timings::Class;

/// The longest tick of a processor's own timer, in ns. Above it, a finer clock is to be had.
const FINEST_COARSE_TICK: u64 = 100;

/// How finely a clock resolved some times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Grain {
    /// Noise spreads the readings over many ticks, so their mean resolves less than one.
    Fine,
    /// Most readings are equal and the next is this far away, or all come in long steps of this
    /// size. A smaller shift may not show.
    Ticks(u64),
    /// Half of the readings are zero, or all are equal, or nearly all are and the tick is long.
    Coarse,
}

impl Grain {
    pub(super) fn of(observations: &[(Class, u64)]) -> Self {
        let mut values: Vec<u64> = observations.iter().map(|&(_, value)| value).collect();
        let total = values.len();
        if total == 0 {
            return Self::Fine;
        }
        let median = quantile(&mut values, 0.5);
        // Where a tick is no whole number of units, its readings are rounded up or down.
        let distances = values.iter().map(|value| value.abs_diff(median));
        let others = distances.filter(|&distance| distance > 1);
        match (others.clone().min(), others.count()) {
            _ if median == 0 => Self::Coarse,
            (None, _) => Self::Coarse,
            (Some(tick), count) if count * 10 <= total && tick > FINEST_COARSE_TICK => Self::Coarse,
            (Some(tick), count) if count * 2 < total => Self::Ticks(tick),
            // Times that were rounded may be spread by a noise that comes in whole steps too.
            (Some(tick), _) if tick > FINEST_COARSE_TICK => {
                long_step(values).map_or(Self::Fine, Self::Ticks)
            }
            _ => Self::Fine,
        }
    }
}

/// The least step between two readings, if a finer clock is to be had. With no two readings equal,
/// the gaps between them show only that they are few.
fn long_step(mut values: Vec<u64>) -> Option<u64> {
    values.sort_unstable();
    let steps = values.array_windows().map(|[low, high]| high - low);
    let least = steps.clone().filter(|&step| step > 1).min()?;
    (least > FINEST_COARSE_TICK && steps.min() <= Some(1)).then_some(least)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn readings_that_are_far_apart_come_in_steps_only_if_some_are_equal() {
        let grain = |values: [u64; 5]| Grain::of(&values.map(|value| (Class::A, value)));
        assert_eq!(grain([1013, 2950, 4077, 7301, 9999]), Grain::Fine);
        assert_eq!(grain([1000, 1000, 4000, 7000, 8000]), Grain::Ticks(1000));
    }
}
