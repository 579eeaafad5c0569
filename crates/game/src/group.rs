//! The standard finite-field groups.

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// A group of RFC 7919 (`ffdhe`) or RFC 3526 (`modp`). It stands for the `prime-order` family at
/// its modulus, with the usual short exponent as the [`crate::Reference`].
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant is a group's standard name")]
pub enum Group {
    Ffdhe2048,
    Ffdhe3072,
    Ffdhe4096,
    Ffdhe6144,
    Ffdhe8192,
    Modp2048,
    Modp3072,
    Modp4096,
    Modp6144,
    Modp8192,
}

/// The document that defines a [`Group`]'s prime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standard {
    /// The `ffdhe` groups.
    Rfc7919,
    /// The `modp` groups.
    Rfc3526,
}

impl Group {
    /// Every group.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The name used in configs and plans.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The size of the modulus.
    pub fn modulus_bits(self) -> u32 {
        self.sizes().0
    }

    /// The length of the usual short exponent, as RFC 7919 gives it for each size.
    pub fn reference_bits(self) -> u32 {
        self.sizes().1
    }

    /// Where its prime is defined.
    #[doc(hidden)]
    pub fn standard(self) -> Standard {
        use Group::*;
        match self {
            Ffdhe2048 | Ffdhe3072 | Ffdhe4096 | Ffdhe6144 | Ffdhe8192 => Standard::Rfc7919,
            Modp2048 | Modp3072 | Modp4096 | Modp6144 | Modp8192 => Standard::Rfc3526,
        }
    }

    fn sizes(self) -> (u32, u32) {
        match self {
            Self::Ffdhe2048 | Self::Modp2048 => (2048, 225),
            Self::Ffdhe3072 | Self::Modp3072 => (3072, 275),
            Self::Ffdhe4096 | Self::Modp4096 => (4096, 325),
            Self::Ffdhe6144 | Self::Modp6144 => (6144, 375),
            Self::Ffdhe8192 | Self::Modp8192 => (8192, 400),
        }
    }
}
