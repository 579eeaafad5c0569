//! The ways to put a cost on an operation.

use std::str::FromStr;

use ctopt_bucketing::Unit;
use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr, VariantArray};

/// A way to put a cost on an operation.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Meter {
    /// The hardware counter of instructions retired in user space.
    Instructions,
    /// Exact instruction counts from Valgrind: slow, but it needs no counter.
    Valgrind,
    /// The hardware counter of cycles in user space.
    Cycles,
    /// The thread's own clock, which stops while it is off the processor.
    CpuTime,
    /// The monotonic clock.
    #[default]
    Time,
}

impl Meter {
    /// Every meter.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The name used in flags, configs and cost tables.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// One line that describes it, for help and completions.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Instructions => "The hardware counter of instructions, or else Valgrind",
            Self::Valgrind => "Exact instruction counts; slow, but it needs no counter",
            Self::Cycles => "The hardware counter of cycles",
            Self::CpuTime => "The time that the thread spends on a processor",
            Self::Time => "The monotonic clock, which is the one to deploy by",
        }
    }

    /// Whether the same operation always gets the same count. A hardware count of instructions
    /// doesn't: it varies by a few with interrupts.
    pub fn is_exact(self) -> bool {
        self == Self::Valgrind
    }

    /// The meter of exactly this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|meter| meter.name() == name)
    }

    /// What the meter counts in.
    pub fn unit(self) -> Unit {
        match self {
            Self::Instructions | Self::Valgrind => Unit::Instructions,
            Self::Cycles => Unit::Cycles,
            Self::CpuTime | Self::Time => Unit::Ns,
        }
    }
}

/// A name that is no [`Meter`]'s.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no meter {0:?}; use one of {names}", names = names())]
pub struct UnknownMeter(String);

fn names() -> String {
    let names: Vec<_> = Meter::ALL.iter().map(|meter| meter.name()).collect();
    names.join(", ")
}

impl FromStr for Meter {
    type Err = UnknownMeter;

    fn from_str(name: &str) -> Result<Self, UnknownMeter> {
        Self::from_name(name).ok_or_else(|| UnknownMeter(name.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_agree_with_json_and_lookup() {
        for &meter in Meter::ALL {
            assert_eq!(serde_json::to_value(meter).unwrap(), meter.name());
            assert_eq!(meter.name().parse(), Ok(meter));
        }
    }

    #[test]
    fn an_unknown_name_gets_the_list() {
        let message = "wall".parse::<Meter>().unwrap_err().to_string();
        assert!(message.contains("\"wall\"") && message.contains("cpu-time, time"));
    }
}
