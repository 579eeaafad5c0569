//! What a read gives.

use std::fmt;

use ctopt_bucketing::{Samples, Unit};

/// One series of timings from a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Series {
    /// The values, in nanoseconds or counts, in the file's order.
    pub samples: Samples,
    /// The name of the file's format, such as `CSV` or `hyperfine JSON`.
    pub format: &'static str,
    /// Set where the values are averages over batches. Their mean is then the mean cost of an
    /// operation, even if the batches differed in size, but their spread must not be used.
    pub batched: Option<Batched>,
    /// What the user should be told. Each is safe for a terminal.
    pub notes: Vec<String>,
    /// Why the values may not be the costs of one operation, such as a mixture of routes. They can
    /// be looked at, but no plan may be made from them.
    pub doubts: Vec<crate::Error>,
}

/// Marks values as batch averages. It displays the reason, and how to get one timing per operation
/// from the tool that wrote them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Batched {
    pub(crate) reason: String,
    pub(crate) remedy: &'static str,
}

impl fmt::Display for Batched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { reason, remedy } = self;
        write!(
            f,
            "the values are batch averages ({reason}), which hide the slow operations; for one \
             timing per operation, {remedy}"
        )
    }
}

/// One of the two classes of input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// The first class.
    A,
    /// The second class.
    B,
}

/// Whether two classes were measured in turns. If not, a drift of the machine looks like a leak.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interleaving {
    /// The rows show that the classes took turns.
    Interleaved,
    /// The classes were measured in long runs, or one after the other.
    Separate,
    /// The file doesn't record the order, as with a column for each class.
    Unknown,
}

/// Timings of two classes of input, for a leak test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TwoClasses {
    /// What the values are in.
    pub unit: Unit,
    /// The names of [`Class::A`] and [`Class::B`], safe for a terminal.
    pub names: [String; 2],
    /// The values with their classes, in the order taken. Neither class is empty.
    pub observations: Vec<(Class, u64)>,
    /// The same observations in thousandths of the unit, where a value has a fraction of it. Test
    /// these if they are there: 2.41 and 1.58 ns are both 2 in `observations`.
    pub thousandths: Option<Vec<(Class, u64)>>,
    /// Whether the file has a column for each class, so that each row is a pair. The observations
    /// then go A, B, A, B until the shorter column ends.
    pub paired: bool,
    /// Set where the values of a class are averages over batches. The notes say so too.
    pub batched: Option<Batched>,
    /// For each class, how many aborted requests were left out, since a log gave them no time.
    pub aborted: [u64; 2],
    /// How many lines of a log were passed over, though they hold a duration or name a class. They
    /// may be requests that were logged in another way because they were slow.
    pub unread: u64,
    /// Whether the classes took turns.
    pub interleaving: Interleaving,
    /// The name of the file's format.
    pub format: &'static str,
    /// What the user should be told, apart from `interleaving`. Each is safe for a terminal.
    pub notes: Vec<String>,
}

impl Interleaving {
    /// Judges observations whose order is the order taken.
    pub(crate) fn of(observations: &[(Class, u64)]) -> Self {
        let in_first = observations.iter().filter(|(class, _)| *class == Class::A);
        let (first, total) = (in_first.count() as f64, observations.len() as f64);
        let is_switch = |two: &&[(Class, u64)]| two[0].0 != two[1].0;
        let switches = observations.windows(2).filter(is_switch).count();
        // A random order would switch this often. A fifth of it still allows turns of ten.
        let expected = 2.0 * first * (total - first) / total;
        if switches > 1 && switches as f64 * 5.5 >= expected {
            Self::Interleaved
        } else {
            Self::Separate
        }
    }
}
