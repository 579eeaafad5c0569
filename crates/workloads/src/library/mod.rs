//! The machine's own big-number libraries, loaded at run time so that the build needs none.

#[allow(unsafe_code)]
mod gcrypt;
#[allow(unsafe_code)]
mod gmp;
#[allow(unsafe_code)]
mod loader;
#[allow(unsafe_code)]
mod openssl;

use crate::Error;

/// Exponentiation modulo one odd number, on little-endian limbs in ordinary form.
pub(crate) trait Power {
    /// Sets `out` to `base` to the power `exponent`.
    ///
    /// `base` is below the modulus, and both it and `out` have the modulus's limb count. Should a
    /// library report a failure, `out` becomes zero, which no workload accepts as its result.
    fn power(&mut self, out: &mut [u64], base: &[u64], exponent: &[u64]);
}

/// A system library that has backends.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Library {
    Openssl,
    Gmp,
    Gcrypt,
}

impl Library {
    /// The library's name and version.
    pub(crate) fn version(self) -> Result<String, Error> {
        match self {
            Self::Openssl => openssl::version(),
            Self::Gmp => gmp::version(),
            Self::Gcrypt => gcrypt::version(),
        }
    }

    /// What to set in the environment of a child under Valgrind.
    pub(crate) fn valgrind_environment(self) -> Result<Vec<(&'static str, String)>, Error> {
        match self {
            Self::Openssl => Ok(openssl::capabilities()?.into_iter().collect()),
            Self::Gmp | Self::Gcrypt => Ok(Vec::new()),
        }
    }

    /// The library's exponentiation modulo `modulus`, which is odd and has no leading zero limb.
    pub(crate) fn prepare(
        self,
        modulus: &[u64],
        constant_time: bool,
    ) -> Result<Box<dyn Power>, Error> {
        assert!(modulus[0] & 1 == 1, "the modulus must be odd");
        Ok(match self {
            Self::Openssl => Box::new(openssl::Context::new(modulus, constant_time)?),
            Self::Gmp => Box::new(gmp::Context::new(modulus, constant_time)?),
            Self::Gcrypt => Box::new(gcrypt::Context::new(modulus)?),
        })
    }
}
