//! The list of backends: ways to raise a number to a secret power.

use crate::Error;
use crate::library::Library;
use crate::names::named_enum;

named_enum! {
    /// An implementation of exponentiation with a secret exponent.
    Backend, "backend" {
        /// A squaring and a multiplication for every bit; constant-time.
        CtAlwaysMultiply = "ct-always-multiply",
        /// Fixed windows, with a scan of the whole table for each; constant-time.
        CtWindow = "ct-window",
        /// A multiplication only for the bits that are set.
        LeakySquareMultiply = "leaky-square-multiply",
        /// Sliding windows.
        LeakyWindow = "leaky-window",
        /// Fixed windows over an interleaved table. Its addresses depend on the secret.
        ScatterGather = "scatter-gather",
        /// The same, with the table's order permuted. Its addresses depend on the secret.
        PermuteScatterGather = "permute-scatter-gather",
        /// OpenSSL's `BN_mod_exp_mont_consttime`.
        OpensslConsttime = "openssl-consttime",
        /// OpenSSL's `BN_mod_exp_mont`.
        OpensslMont = "openssl-mont",
        /// GMP's `mpz_powm_sec`.
        GmpSec = "gmp-sec",
        /// GMP's `mpz_powm`.
        GmpPowm = "gmp-powm",
        /// Libgcrypt's `gcry_mpi_powm`.
        Libgcrypt = "libgcrypt",
    }
}

impl Backend {
    /// Whether no branch and no address depends on a secret. For a system library this is the
    /// library's own claim.
    pub fn constant_time(self) -> bool {
        matches!(
            self,
            Self::CtAlwaysMultiply | Self::CtWindow | Self::OpensslConsttime | Self::GmpSec
        )
    }

    /// The name and version of the system library behind this backend, such as `GMP 6.2.1`, or
    /// `None` for a backend that is built in. Loads the library.
    pub fn library_version(self) -> Result<Option<String>, Error> {
        self.library().map(Library::version).transpose()
    }

    /// The environment variables that a process under Valgrind needs, so that this backend takes
    /// the path it takes natively. Call this in a process that is not under Valgrind.
    pub fn valgrind_environment(self) -> Result<Vec<(&'static str, String)>, Error> {
        self.library()
            .map_or(Ok(Vec::new()), Library::valgrind_environment)
    }

    pub(crate) fn library(self) -> Option<Library> {
        match self {
            Self::OpensslConsttime | Self::OpensslMont => Some(Library::Openssl),
            Self::GmpSec | Self::GmpPowm => Some(Library::Gmp),
            Self::Libgcrypt => Some(Library::Gcrypt),
            _ => None,
        }
    }

    /// Whether the backend's strategy works in any group, and not only modulo an integer.
    pub(crate) fn generic(self) -> bool {
        matches!(
            self,
            Self::CtAlwaysMultiply | Self::CtWindow | Self::LeakySquareMultiply | Self::LeakyWindow
        )
    }
}
