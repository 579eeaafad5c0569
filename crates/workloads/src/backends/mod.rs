//! The table of backends: ways to raise a number to a secret power.

mod built_in;
pub(crate) mod definition;
#[allow(unsafe_code)]
mod gcrypt;
#[allow(unsafe_code)]
mod gmp;
#[allow(unsafe_code)]
mod loader;
#[allow(unsafe_code)]
mod openssl;
#[allow(unsafe_code)]
mod openssl_evp;
mod openssl_param;

use definition::{BackendDefinition, Timing};

use crate::table::table;

table! {
    /// An implementation of exponentiation with a secret exponent.
    Backend: BackendDefinition {
        CtAlwaysMultiply, "ct-always-multiply", built_in::ALWAYS_MULTIPLY, "A squaring and a multiplication for every bit; constant-time";
        CtWindow, "ct-window", built_in::FIXED_WINDOW, "Fixed windows, with a scan of the whole table for each; constant-time";
        LeakySquareMultiply, "leaky-square-multiply", built_in::SQUARE_MULTIPLY, "A multiplication only for the bits that are set; leaky";
        LeakyWindow, "leaky-window", built_in::SLIDING_WINDOW, "Sliding windows; leaky";
        ScatterGather, "scatter-gather", built_in::SCATTER, "Fixed windows over an interleaved table; its addresses leak";
        PermuteScatterGather, "permute-scatter-gather", built_in::PERMUTE, "Scatter-gather over a permuted table; its addresses leak";
        OpensslConsttime, "openssl-consttime", openssl::CONSTTIME, "OpenSSL's BN_mod_exp_mont_consttime; constant-time";
        OpensslMont, "openssl-mont", openssl::MONT, "OpenSSL's BN_mod_exp_mont; leaky";
        GmpSec, "gmp-sec", gmp::SEC, "GMP's mpz_powm_sec; constant-time";
        GmpPowm, "gmp-powm", gmp::POWM, "GMP's mpz_powm; leaky";
        Libgcrypt, "libgcrypt", gcrypt::ORDINARY, "Libgcrypt's gcry_mpi_powm; leaky";
        OpensslEvp, "openssl-evp", openssl_evp::EVP, "OpenSSL's own RSA, ECDH and DH, through EVP; constant-time";
        LibgcryptSecure, "libgcrypt-secure", gcrypt::SECURE, "Libgcrypt's path for private keys; constant-time from 1.11.1";
    }
}

impl Backend {
    /// What to compare when the user names no backend: our fastest constant-time one, and our
    /// fastest leaky one.
    pub const DEFAULT_PAIR: [Self; 2] = [Self::CtWindow, Self::LeakyWindow];

    /// Whether this is our own code, which needs no system library.
    pub fn built_in(self) -> bool {
        self.definition().library().is_none()
    }

    /// Whether no branch and no address depends on a secret. For a system library this is the
    /// library's own claim. Where that depends on the version, this loads the library, and a
    /// missing one counts as leaky.
    pub fn constant_time(self) -> bool {
        let by_version = matches!(self.definition().timing, Timing::ByVersion(_));
        let loaded = by_version
            .then(|| self.definition().library_version().ok()?)
            .flatten();
        self.constant_time_in(loaded.as_deref())
    }

    /// Whether this is constant-time in the library that gave `version` as its
    /// [`library_version`](Self::library_version), here or on another machine.
    pub fn constant_time_in(self, version: Option<&str>) -> bool {
        match self.definition().timing {
            Timing::Constant => true,
            Timing::Leaky => false,
            Timing::ByVersion(test) => version.is_some_and(test),
        }
    }

    /// Whether this is constant-time in any version of its library.
    pub fn can_be_constant_time(self) -> bool {
        !matches!(self.definition().timing, Timing::Leaky)
    }
}
