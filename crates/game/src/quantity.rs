//! The game's numbers, each checked once.

use std::fmt;

use crate::Error;

fn positive(value: f64, what: &'static str) -> Result<f64, Error> {
    if value.is_finite() && value > 0.0 {
        Ok(value)
    } else {
        Err(Error::NotPositive(what))
    }
}

/// How long a key is in use.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Lifetime(f64);

impl Lifetime {
    /// A finite lifetime above zero.
    pub fn from_seconds(seconds: f64) -> Result<Self, Error> {
        positive(seconds, "a lifetime").map(Self)
    }

    /// The lifetime in seconds.
    pub fn seconds(self) -> f64 {
        self.0
    }
}

/// How often something happens.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Rate(f64);

impl Rate {
    /// A finite rate above zero.
    pub fn per_second(events: f64) -> Result<Self, Error> {
        positive(events, "a rate").map(Self)
    }

    /// The events in one second.
    pub fn hertz(self) -> f64 {
        self.0
    }
}

/// A number of operations under one key, from 1 to 10^18.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Queries(pub(crate) u64);

impl Queries {
    /// The most queries that the model covers.
    pub const MAX: Self = Self(1_000_000_000_000_000_000);

    /// A count from 1 to 10^18.
    pub fn new(count: u64) -> Result<Self, Error> {
        match count {
            0 => Err(Error::NotPositive("a number of queries")),
            _ if count > Self::MAX.0 => Err(Error::TooManyQueries(count as f64)),
            _ => Ok(Self(count)),
        }
    }

    /// The queries that a key can face: the product, rounded up. A product within 10^-12 of a
    /// whole number is that number, so that rounding in a rate such as `1e6/day` adds no query.
    pub fn over(lifetime: Lifetime, rate: Rate) -> Result<Self, Error> {
        let product = lifetime.0 * rate.0;
        let nearest = product.round();
        let whole = if (product - nearest).abs() <= 1e-12 * nearest {
            nearest
        } else {
            product.ceil()
        };
        if whole > Self::MAX.0 as f64 {
            return Err(Error::TooManyQueries(product));
        }
        Ok(Self((whole as u64).max(1)))
    }

    /// The number.
    pub fn get(self) -> u64 {
        self.0
    }

    /// The highest rate, per second, that stays within these queries over `lifetime`.
    pub fn max_rate(self, lifetime: Lifetime) -> f64 {
        self.divided_down(lifetime.0)
    }

    /// The longest lifetime, in seconds, that stays within these queries at `rate`.
    pub fn max_lifetime(self, rate: Rate) -> f64 {
        self.divided_down(rate.0)
    }

    /// The quotient, never rounded up so far that multiplying back gives more queries.
    fn divided_down(self, divisor: f64) -> f64 {
        let mut quotient = (self.0 as f64 / divisor).min(f64::MAX);
        while (quotient * divisor).round() as u64 > self.0 {
            quotient = quotient.next_down();
        }
        quotient
    }
}

/// The bits of security that the user agrees to lose to a leak, say to keep a key.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct MaxLoss(f64);

impl MaxLoss {
    /// A finite loss of zero or more.
    pub fn from_bits(bits: f64) -> Result<Self, Error> {
        if bits.is_finite() && bits >= 0.0 {
            Ok(Self(bits))
        } else {
            Err(Error::MaxLoss(bits))
        }
    }

    /// The loss in bits.
    pub fn bits(self) -> f64 {
        self.0
    }
}

/// A number of release times, from 1 to 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Buckets(u8);

impl Buckets {
    /// One time: that of constant-time code, or the only boundary of an enforced plan.
    pub const ONE: Self = Self(1);
    /// The most buckets that are weighed unless the user says otherwise.
    pub const DEFAULT_MAX: Self = Self(8);
    /// The most buckets that the model covers.
    pub const MAX: Self = Self(64);

    /// A count from 1 to 64.
    pub fn new(count: u64) -> Result<Self, Error> {
        match u8::try_from(count) {
            Ok(count @ 1..=64) => Ok(Self(count)),
            _ => Err(Error::Buckets(count)),
        }
    }

    /// The number.
    pub fn get(self) -> usize {
        usize::from(self.0)
    }

    /// These times and one more, for a reply that is late. It may pass [`Self::MAX`].
    pub(crate) fn and_late(self) -> Self {
        Self(self.0 + 1)
    }

    /// Every count from 1 up to this one.
    pub fn up_to(self) -> impl DoubleEndedIterator<Item = Self> {
        (1..=self.0).map(Self)
    }
}

impl fmt::Display for Buckets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
