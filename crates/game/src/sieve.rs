//! The number field sieve, which a few more bits of modulus hardly slow.

use std::f64::consts::LN_2;

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// The attacks against which a longer key must make up for the leak.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Attack {
    /// Those that work in any group.
    #[default]
    Generic,
    /// Those, and the number field sieve, as if it could use every leaked bit.
    Sieve,
}

impl Attack {
    /// Every attack.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The name used in configs and plans.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// log2 of the sieve's heuristic work. Only differences between two sizes mean anything.
pub(crate) fn work_bits(modulus_bits: u32) -> f64 {
    let ln_modulus = f64::from(modulus_bits) * LN_2;
    (64.0 / 9.0 * ln_modulus * ln_modulus.ln().powi(2)).cbrt() / LN_2
}
