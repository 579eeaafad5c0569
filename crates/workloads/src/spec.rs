//! What to measure: a backend, a workload and their sizes.

use std::ops::RangeInclusive;

use ctopt_ctcore::Kernel;
use serde::{Deserialize, Serialize};

use crate::workload::CURVE_BITS;
use crate::{Backend, Blinding, Error, Workload};

const MODULUS_BITS: RangeInclusive<u32> = 128..=16384;
const SHORTEST_EXPONENT: u32 = 64;

/// What to measure. Start from [`Spec::new`], and set the fields that differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spec {
    /// The exponentiation to use.
    pub backend: Backend,
    /// The operation to run on it.
    pub workload: Workload,
    /// The key's length. It alone sizes every workload but `exp` and the two ElGamals.
    pub key_bits: u32,
    /// The modulus's length, for `exp` and the two ElGamals.
    pub modulus_bits: u32,
    /// The secret exponent's length, for `exp` and the two ElGamals.
    pub exponent_bits: u32,
    /// The blinding asked for; [`blinding_used`](Self::blinding_used) tells what is run.
    pub blinding: Blinding,
    /// The arithmetic kernel under the built-in backends, and under all blinding and inversion.
    #[serde(with = "kernel_by_name")]
    pub kernel: Kernel,
}

impl Spec {
    /// The sizes of a safe-prime key, squared blinding, and this processor's fastest kernel.
    pub fn new(backend: Backend, workload: Workload, key_bits: u32) -> Self {
        Self {
            backend,
            workload,
            key_bits,
            modulus_bits: key_bits,
            exponent_bits: key_bits.saturating_sub(1),
            blinding: Blinding::default(),
            kernel: Kernel::detect(),
        }
    }

    /// Whether this can be measured here. Loads the backend's library, if it has one.
    pub fn check(&self) -> Result<(), Error> {
        self.check_request()?;
        self.backend.library_version().map(drop)
    }

    /// The blinding that runs, and is paid for, in each operation. There is none for a
    /// constant-time backend or an unblinded workload, and RSA's is always fresh.
    pub fn blinding_used(&self) -> Option<Blinding> {
        let blinded = self.workload.blinded() && !self.backend.constant_time();
        blinded.then_some(match self.workload {
            Workload::Rsa | Workload::Rsa3 => Blinding::Fresh,
            _ => self.blinding,
        })
    }

    /// The checks that come out the same on every machine.
    pub(crate) fn check_request(&self) -> Result<(), Error> {
        let (backend, workload) = (self.backend, self.workload);
        if workload.sized_by_family() {
            self.check_size("a modulus", self.modulus_bits, MODULUS_BITS)?;
            let exponents = SHORTEST_EXPONENT..=self.modulus_bits;
            return self.check_size("an exponent", self.exponent_bits, exponents);
        }
        if workload != Workload::Ecdh {
            return self.check_size("a key", self.key_bits, workload.key_bits());
        }
        if !backend.generic() {
            let able = Backend::ALL.iter().filter(|other| other.generic());
            let able: Vec<_> = able.map(|other| other.name()).collect();
            return Err(Error::Unsupported(format!(
                "{backend} only exponentiates integers, so it can't run ecdh; choose from {}",
                able.join(", ")
            )));
        }
        if !CURVE_BITS.contains(&self.key_bits) {
            return Err(Error::Unsupported(format!(
                "ecdh has no curve of {} bits; choose 256, 384 or 521",
                self.key_bits
            )));
        }
        Ok(())
    }

    fn check_size(&self, what: &str, bits: u32, range: RangeInclusive<u32>) -> Result<(), Error> {
        if range.contains(&bits) {
            return Ok(());
        }
        Err(Error::Unsupported(format!(
            "{} can't run with {what} of {bits} bits; choose {} to {}",
            self.workload,
            range.start(),
            range.end()
        )))
    }
}

mod kernel_by_name {
    use ctopt_ctcore::Kernel;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(kernel: &Kernel, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(kernel.name())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Kernel, D::Error> {
        let name = String::deserialize(deserializer)?;
        // Valgrind hides ADX from the child that reads this, so the parent's word is taken.
        Kernel::from_name_undetected(&name)
            .ok_or_else(|| Error::custom(format!("no kernel named {name:?}")))
    }
}
