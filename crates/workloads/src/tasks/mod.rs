//! The table of workloads: the operations whose cost is measured, each written once over any
//! backend.

#[cfg(test)]
mod blinding_tests;
pub(crate) mod definition;
mod ec_base;
mod ecdh;
pub(crate) mod elgamal;
mod exp;
mod paillier;
mod pedersen;
mod rsa;
mod srp;
mod whole;
mod zk;

use std::ops::RangeInclusive;

use definition::{CURVE_BITS, Secret, Sizes, WorkloadDefinition};

use crate::table::table;

table! {
    /// An operation on a secret, written once over any backend.
    Workload: WorkloadDefinition {
        Exp, "exp", exp::EXP, "One modular exponentiation";
        Elgamal, "elgamal", elgamal::GCD, "ElGamal decryption, with a constant-time inversion";
        ElgamalFermat, "elgamal-fermat", elgamal::FERMAT, "ElGamal decryption, inverting with the backend's exponentiation";
        Rsa, "rsa", rsa::TWO_PRIMES, "The RSA private operation, with the Chinese remainder theorem";
        Rsa3, "rsa3", rsa::THREE_PRIMES, "The RSA private operation on three primes";
        Paillier, "paillier", paillier::ROUND_TRIP, "Paillier encryption, scaling by a secret, and decryption";
        PaillierEncrypt, "paillier-encrypt", paillier::ENCRYPT, "Paillier encryption alone";
        Pedersen, "pedersen", pedersen::COMMIT, "A Pedersen commitment with signed exponents";
        Srp, "srp", srp::VERIFIER_AND_PROOF, "SRP-6a: the verifier and the client's proof";
        SrpProof, "srp-proof", srp::PROOF, "SRP-6a: the client's proof alone";
        Ecdh, "ecdh", ecdh::ECDH, "Scalar multiplication of a peer's point on P-256, P-384 or P-521";
        ZkMod, "zk-mod", zk::modulus::PROVE, "Proving that a modulus is Paillier-Blum, in 80 rounds";
        ZkPrm, "zk-prm", zk::parameters::PROVE, "Proving that ring-Pedersen parameters are sound, in 80 rounds";
        PaillierScale, "paillier-scale", paillier::SCALE, "Scaling a Paillier ciphertext by a secret of 256 bits";
        EcBase, "ec-base", ec_base::MULTIPLY, "Scalar multiplication of the base point of P-256, P-384 or P-521";
    }
}

/// What kind of key a workload has, which decides the families that fit it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KeyKind {
    /// A discrete logarithm modulo a prime. The key family sizes the modulus and the exponent.
    Family,
    /// A discrete logarithm on a curve.
    Curve,
    /// An RSA key.
    Rsa,
    /// A secret that no bound covers. [`Workload::why_unbounded`] says why.
    Uncovered,
}

impl Workload {
    /// What to measure when the user names no workload.
    pub const DEFAULT: Self = Self::Elgamal;

    /// What kind of key this workload has.
    pub fn key_kind(self) -> KeyKind {
        let definition = self.definition();
        match definition.secret {
            Secret::DiscreteLog if definition.sizes == Sizes::Curve => KeyKind::Curve,
            Secret::DiscreteLog => KeyKind::Family,
            Secret::RsaKey => KeyKind::Rsa,
            Secret::Uncovered(_) => KeyKind::Uncovered,
        }
    }

    /// Whether the bound for generic groups covers this workload: its secret is a uniform,
    /// long-lived discrete logarithm. RSA has a bound of its own: see [`key_kind`](Self::key_kind).
    pub fn bounded(self) -> bool {
        self.why_unbounded().is_none()
    }

    /// A sentence on why the bound for generic groups doesn't cover this workload, if it doesn't.
    pub fn why_unbounded(self) -> Option<&'static str> {
        match self.definition().secret {
            Secret::DiscreteLog => None,
            Secret::RsaKey => Some(
                "An RSA key is no discrete logarithm, so its leak is priced against the number \
                 field sieve instead, which takes hundreds more bits of modulus.",
            ),
            Secret::Uncovered(reason) => Some(reason),
        }
    }

    /// Whether leaky backends run this workload blinded. Constant-time backends never do.
    pub fn blinded(self) -> bool {
        self.key_kind() != KeyKind::Uncovered
    }

    /// The shortest key of at least `bits` that this workload can run: on curves the next one, and
    /// otherwise `bits` itself. `None` where that is out of the workload's range.
    pub fn round_key_bits(self, bits: u32) -> Option<u32> {
        match self.definition().sizes {
            Sizes::Curve => CURVE_BITS.into_iter().find(|&curve| curve >= bits),
            Sizes::Family | Sizes::Modulus => self.key_bits().contains(&bits).then_some(bits),
        }
    }

    /// The shortest and the longest key.
    pub fn key_bits(self) -> RangeInclusive<u32> {
        match self.definition().sizes {
            Sizes::Family => 128..=16384,
            Sizes::Curve => CURVE_BITS[0]..=CURVE_BITS[2],
            Sizes::Modulus => 512..=8192,
        }
    }
}
