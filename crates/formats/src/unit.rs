//! What a cost is counted in.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// What a cost is counted in. Costs in different units are never compared.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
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
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The name used in JSON documents.
    pub fn name(self) -> &'static str {
        self.into()
    }
}
