//! The ways to blind a leaky backend's input.

use serde::{Deserialize, Serialize};
use strum::{Display, IntoStaticStr, VariantArray};

/// Where a leaky backend's blinding factor comes from.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Blinding {
    /// A precomputed pair, squared after each use. The leak bound doesn't hold under it.
    #[default]
    Squared,
    /// A new random pair for each operation, paid for inside it.
    Fresh,
}

impl Blinding {
    /// One line that describes it, for help and completions.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Squared => "One pair, squared after each use; cheap, but outside the proof",
            Self::Fresh => "A new random pair for each operation, as the proof assumes",
        }
    }
}
