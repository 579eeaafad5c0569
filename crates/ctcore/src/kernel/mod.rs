//! The word-level loops under all modular arithmetic.
//!
//! Branches and addresses depend on slice lengths alone, except under
//! [`Finish::BelowModulusVartime`].
//!
//! Numbers come in two forms. Single products, and chains of short ones, use 64-bit limbs
//! ([`schoolbook`]). Chains of long ones use [`digits`] where the kernel has vectors. Each form is
//! written once; a kernel is a choice of rows for the first, and of lanes for the second.

#[macro_use]
mod lengths;

mod aligned;
mod barrier;
mod blocks;
pub(crate) mod chain;
mod digits;
mod jacobian;
mod kinds;
pub(crate) mod nist;
mod portable;
mod rows;
mod schoolbook;
mod table;
#[cfg(debug_assertions)]
mod trace;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86;

pub(crate) use aligned::Aligned;
pub(crate) use barrier::opaque;
pub(crate) use digits::DigitModulus;
use digits::{DigitProduct, emulated};
pub(crate) use jacobian::Formulas;
pub use kinds::Kernel;
use kinds::Kind;
pub(crate) use schoolbook::{Finish, Operands};
pub(crate) use table::ScannedRows;

/// Evaluates `$call` with `$module` naming the module of the kernel's rows.
macro_rules! dispatch {
    ($kernel:expr, |$module:ident| $call:expr) => {{
        #[cfg(debug_assertions)]
        trace::record($kernel);
        match $kernel.0 {
            #[cfg(target_arch = "x86_64")]
            Kind::Adx | Kind::AdxLimbs | Kind::Avx512 | Kind::Avx512Ifma => {
                use x86 as $module;
                $call
            }
            _ => {
                use portable as $module;
                $call
            }
        }
    }};
}

impl Kernel {
    /// `product = a * b`, where `product` is as long as `a` and `b` together.
    pub(crate) fn mul(self, product: &mut [u64], a: &[u64], b: &[u64]) {
        dispatch!(self, |this| blocks::mul::<this::Loops>(product, a, b));
    }

    /// `product = a * a`, where `product` is twice as long as `a`.
    pub(crate) fn square(self, product: &mut [u64], a: &[u64]) {
        dispatch!(self, |this| blocks::square::<this::Loops>(product, a));
    }

    /// `out = a b / R` modulo the modulus, on limbs. `wide` is scratch space, twice as long.
    pub(crate) fn montgomery(self, out: &mut [u64], job: &Operands<'_>, wide: &mut [u64]) {
        dispatch!(self, |this| schoolbook::montgomery::<this::Loops>(
            out, job, wide
        ));
    }

    /// The addition and doubling of points, on the curve over `P`.
    pub(crate) fn formulas<P: nist::Prime<N>, const N: usize>(self) -> Formulas {
        dispatch!(self, |this| Formulas::new::<this::Loops, P, N>())
    }

    /// Copies row `index` of `table` to `out`, reading every row. Rows are as long as `out`, which
    /// is a multiple of 4 words.
    #[doc(hidden)]
    #[inline]
    pub fn select(self, out: &mut [u64], table: &[u64], index: u64) {
        assert!(out.len().is_multiple_of(4), "rows of whole vectors");
        #[cfg(debug_assertions)]
        trace::record(self);
        let wide = out.len().is_multiple_of(self.scan_words());
        match self.0 {
            Kind::Portable => portable::select(out, table, index),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 | Kind::Avx512Ifma if wide => x86::avx512::select(out, table, index),
            #[cfg(target_arch = "x86_64")]
            Kind::Adx | Kind::AdxLimbs | Kind::Avx512 | Kind::Avx512Ifma => {
                x86::avx2::select(out, table, index)
            }
            Kind::EmulatedAvx512 | Kind::EmulatedIfma if wide => {
                emulated::select::<8>(out, table, index)
            }
            _ => emulated::select::<4>(out, table, index),
        }
    }

    /// `acc = acc b / R` modulo a modulus that was prepared for this kernel; an absent `b` means
    /// `acc`. `work` comes from the modulus's shape.
    #[inline]
    pub(crate) fn digit_product(
        self,
        acc: &mut [u64],
        b: Option<&[u64]>,
        modulus: &DigitModulus,
        work: &mut [u64],
    ) {
        #[cfg(debug_assertions)]
        trace::record(self);
        let job = DigitProduct {
            acc,
            b,
            modulus,
            work,
        };
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Kind::Adx => x86::avx2::product(job),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 => x86::avx512::product(job),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512Ifma => x86::avx512::ifma_product(job),
            Kind::EmulatedAvx2 => emulated::signed_product::<4>(job),
            Kind::EmulatedAvx512 => emulated::signed_product::<8>(job),
            Kind::EmulatedIfma => emulated::unsigned_product(job),
            _ => unreachable!("{self} prepares no modulus in digits"),
        }
    }
}
