//! The families of keys.

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// What a key's size is the size of.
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
pub enum Family {
    /// The modulus `p = 2q + 1`, with full-length exponents.
    #[default]
    SafePrime,
    /// The modulus, with the order and exponent of libgcrypt's ElGamal keys.
    Wiener,
    /// The group's order or the exponent: a subgroup at a fixed modulus, or an elliptic curve.
    PrimeOrder,
    /// An RSA modulus, with a full-length private exponent.
    Rsa,
}

impl Family {
    /// Every family.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The name used in configs and plans.
    pub fn name(self) -> &'static str {
        self.into()
    }
}
