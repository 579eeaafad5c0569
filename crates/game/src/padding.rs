//! From raw samples to boundaries: headroom, the ceiling, stalls, and the search.

use ctopt_bucketing::{Optimum, Samples, Tail, Unit, optimal_schedules, quantile};

use crate::{Buckets, Error};

/// A whole percentage by which costs are raised before boundaries are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Headroom(u16);

impl Headroom {
    /// No headroom.
    pub const NONE: Self = Self(0);

    /// An enforced plan's default. One that hugs a quiet benchmark would send real traffic to
    /// the ceiling.
    pub const ENFORCED: Self = Self(25);

    /// From 0 to 1000 percent.
    pub fn from_percent(percent: u64) -> Result<Self, Error> {
        match u16::try_from(percent) {
            Ok(percent @ 0..=1000) => Ok(Self(percent)),
            _ => Err(Error::Headroom(percent)),
        }
    }

    /// 5%, or none for instruction counts, which repeat exactly.
    /// An enforced plan has [`Self::ENFORCED`].
    pub fn default_for(unit: Unit) -> Self {
        Self(if unit == Unit::Instructions { 0 } else { 5 })
    }

    /// The percentage.
    pub fn percent(self) -> u16 {
        self.0
    }

    /// This many percentage points more. It describes a slow-down, and so may pass 1000 percent.
    pub fn plus(self, points: u8) -> Self {
        Self(self.0 + u16::from(points))
    }

    /// A cost with the headroom, rounded up.
    pub(crate) fn add_to(self, cost: u64) -> u64 {
        (cost * (100 + u64::from(self.0))).div_ceil(100)
    }
}

/// The share of requests that an enforced plan expects to stall, and so to take longer than any
/// sample did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stalls {
    parts_per_million: u32,
}

impl Stalls {
    /// No request stalls.
    pub const NONE: Self = Self {
        parts_per_million: 0,
    };

    /// An enforced plan's default, 2%.
    pub const ENFORCED: Self = Self {
        parts_per_million: 20_000,
    };

    /// A share from 0 to a half, which is kept to the nearest millionth.
    pub fn from_share(share: f64) -> Result<Self, Error> {
        if !(0.0..=0.5).contains(&share) {
            return Err(Error::Stalls(share * 100.0));
        }
        Ok(Self {
            parts_per_million: (share * 1e6).round() as u32,
        })
    }

    /// The share, as a fraction.
    pub fn share(self) -> f64 {
        f64::from(self.parts_per_million) / 1e6
    }

    /// The times that stalled requests take, from the largest time of a cell to its ceiling.
    pub fn times(self, top: u64, ceiling: u64) -> Tail {
        let ceiling = ceiling.max(1);
        Tail::between(top.clamp(1, ceiling), ceiling, self.parts_per_million)
    }
}

/// The value that joins the samples to become the last boundary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ceiling {
    /// The worst case for instruction counts that have one; otherwise ten times the largest cost.
    #[default]
    Auto,
    /// None: the largest sample is the last boundary, and some queries will overrun it.
    Observed,
    /// This cost, in the samples' unit.
    Value(u64),
}

/// How a leaky cell's samples are prepared for bucketing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Padding {
    /// What every cost is raised by.
    pub headroom: Headroom,
    /// What the last boundary is.
    pub ceiling: Ceiling,
    /// How many requests stall. None do where there is no ceiling for a stall to end at.
    pub stalls: Stalls,
}

/// The best schedules for one list of samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Bucketed {
    /// The larger of the largest sample and the worst case, after headroom.
    pub top: u64,
    /// The value that joined the samples, if any.
    pub ceiling: Option<u64>,
    /// The times of the requests that stall.
    pub stalls: Tail,
    /// The median of the raw samples and the stalls.
    pub median: u64,
    /// The 99th percentile of the same.
    pub p99: u64,
    /// The optimum for each bucket count from 1, as far as there are distinct values.
    pub optima: Vec<Optimum>,
}

impl Padding {
    /// Adds the headroom, the ceiling and the stalls to `samples`, and finds the best schedules.
    pub fn bucket(
        self,
        samples: &Samples,
        worst_case: Option<u64>,
        max_buckets: Buckets,
    ) -> Result<Bucketed, Error> {
        let top = samples
            .max()
            .max(checked_worst_case(worst_case)?.unwrap_or(0));
        let top = self.headroom.add_to(top);
        let exact = samples.unit() == Unit::Instructions && worst_case.is_some();
        let ceiling = match self.ceiling {
            Ceiling::Auto if exact => Some(top),
            Ceiling::Auto => Some(10 * top),
            Ceiling::Observed => None,
            Ceiling::Value(ceiling) if ceiling < top => {
                return Err(Error::AboveCeiling { top, ceiling });
            }
            Ceiling::Value(ceiling) => Some(ceiling),
        };
        let stalls = ceiling.map_or(Tail::default(), |ceiling| self.stalls.times(top, ceiling));
        let mut raw = samples.values().to_vec();
        let [median, p99] = [0.5, 0.99].map(|share| with_stalls(&mut raw, &stalls, share));
        drop(raw);
        let values = self.values(samples, ceiling).collect();
        Ok(Bucketed {
            top,
            ceiling,
            optima: optimal_schedules(samples.unit(), values, &stalls, max_buckets.get())?,
            stalls,
            median,
            p99,
        })
    }

    /// What is bucketed: the samples with headroom, in the order taken, then the ceiling.
    pub(crate) fn values(
        self,
        samples: &Samples,
        ceiling: Option<u64>,
    ) -> impl Iterator<Item = u64> {
        let raised = samples
            .values()
            .iter()
            .map(move |&cost| self.headroom.add_to(cost));
        raised.chain(ceiling)
    }
}

/// A quantile of the raw samples and the stalls together. No stall is shorter than a sample.
fn with_stalls(raw: &mut [u64], stalls: &Tail, share: f64) -> u64 {
    let calm = 1.0 - stalls.share();
    if share <= calm {
        quantile(raw, share / calm)
    } else {
        quantile(
            &mut stalls.values().to_vec(),
            (share - calm) / stalls.share(),
        )
    }
}

/// Refuses a worst case that is above the limit on samples.
pub fn checked_worst_case(worst_case: Option<u64>) -> Result<Option<u64>, Error> {
    match worst_case {
        Some(cost) if cost > Samples::MAX_VALUE => Err(Error::WorstCase(cost)),
        _ => Ok(worst_case),
    }
}
