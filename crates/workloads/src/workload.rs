//! The list of workloads: the operations whose cost is measured.

use std::ops::RangeInclusive;

use crate::names::named_enum;

named_enum! {
    /// An operation on a secret, written once over any backend.
    Workload, "workload" {
        /// One modular exponentiation.
        Exp = "exp",
        /// ElGamal decryption, with a constant-time inversion.
        Elgamal = "elgamal",
        /// ElGamal decryption, inverting with the backend's exponentiation.
        ElgamalFermat = "elgamal-fermat",
        /// The RSA private operation, with the Chinese remainder theorem.
        Rsa = "rsa",
        /// The same on three primes.
        Rsa3 = "rsa3",
        /// Paillier encryption, scaling by a secret, and decryption.
        Paillier = "paillier",
        /// Paillier encryption alone.
        PaillierEncrypt = "paillier-encrypt",
        /// A Pedersen commitment with signed exponents.
        Pedersen = "pedersen",
        /// SRP-6a: the verifier and the client's proof.
        Srp = "srp",
        /// SRP-6a: the client's proof alone.
        SrpProof = "srp-proof",
        /// Scalar multiplication on P-256, P-384 or P-521.
        Ecdh = "ecdh",
    }
}

named_enum! {
    /// Where a leaky backend's blinding factor comes from.
    #[derive(Default)]
    Blinding, "blinding" {
        /// A precomputed pair, squared after each use.
        #[default]
        Squared = "squared",
        /// A new random pair for each operation, paid for inside it.
        Fresh = "fresh",
    }
}

/// The sizes of the curves that `ecdh` runs on.
pub(crate) const CURVE_BITS: [u32; 3] = [256, 384, 521];

impl Workload {
    /// Whether the bound on key recovery covers this workload: its secret is a uniform,
    /// long-lived discrete logarithm.
    pub fn bounded(self) -> bool {
        self.why_unbounded().is_none()
    }

    /// A sentence on why the bound on key recovery doesn't cover this workload, if it doesn't.
    pub fn why_unbounded(self) -> Option<&'static str> {
        match self {
            Self::Exp | Self::Elgamal | Self::ElgamalFermat | Self::Ecdh => None,
            Self::Rsa | Self::Rsa3 => Some(
                "An RSA key is no discrete logarithm: a part of its bits is enough to factor the \
                 modulus, so a longer key is not known to make up for a leak.",
            ),
            Self::Paillier | Self::PaillierEncrypt => Some(
                "Paillier's secrets are a factorisation and per-message values, not a long-lived \
                 discrete logarithm, and it runs unblinded.",
            ),
            Self::Pedersen => Some(
                "A Pedersen commitment's secrets are per-message values, not a long-lived key, \
                 and it runs unblinded.",
            ),
            Self::Srp | Self::SrpProof => Some(
                "SRP's secret comes from a password, which is far from uniform, so a few leaked \
                 bits can speed up a dictionary attack; and it runs unblinded.",
            ),
        }
    }

    /// Whether leaky backends run this workload blinded. Constant-time backends never do.
    pub fn blinded(self) -> bool {
        self.bounded() || matches!(self, Self::Rsa | Self::Rsa3)
    }

    /// The shortest key of at least `bits` that this workload can run: for `ecdh` the next curve,
    /// and otherwise `bits` itself. `None` where that is out of the workload's range.
    pub fn round_key_bits(self, bits: u32) -> Option<u32> {
        match self {
            Self::Ecdh => CURVE_BITS.into_iter().find(|&curve| curve >= bits),
            _ => self.key_bits().contains(&bits).then_some(bits),
        }
    }

    /// The shortest and the longest key.
    pub fn key_bits(self) -> RangeInclusive<u32> {
        match self {
            Self::Exp | Self::Elgamal | Self::ElgamalFermat => 128..=16384,
            Self::Ecdh => CURVE_BITS[0]..=CURVE_BITS[2],
            _ => 512..=8192,
        }
    }

    /// Whether the modulus and the exponent have sizes of their own, set by the key family.
    pub(crate) fn sized_by_family(self) -> bool {
        matches!(self, Self::Exp | Self::Elgamal | Self::ElgamalFermat)
    }
}
