//! What a cost is counted in.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a cost is counted in. Costs in different units are never compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Unit {
    /// Nanoseconds: the only unit in which a schedule can be enforced.
    Ns,
    /// Instructions retired in user space.
    Instructions,
    /// Processor cycles in user space.
    Cycles,
}

impl Unit {
    /// Every unit.
    pub const ALL: &[Self] = &[Self::Ns, Self::Instructions, Self::Cycles];

    /// The name used in JSON documents.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ns => "ns",
            Self::Instructions => "instructions",
            Self::Cycles => "cycles",
        }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
