//! The word-level loops under all modular arithmetic, in a portable and an x86-64 version.
//!
//! Branches and addresses depend on slice lengths alone, except under
//! [`Finish::BelowModulusVartime`].
//!
//! Numbers come in two forms. Single products, and chains of short ones, use 64-bit limbs
//! ([`schoolbook`]). Chains of long ones use [`digits`] where the kernel has vectors.

#[macro_use]
mod lengths;

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod adx;
mod aligned;
mod barrier;
pub(crate) mod chain;
mod digits;
mod portable;
mod schoolbook;

use std::cell::Cell;
use std::fmt;

pub(crate) use aligned::Aligned;
pub(crate) use barrier::opaque;
pub(crate) use digits::DigitModulus;

/// One implementation of the inner loops. All kernels give the same results.
///
/// Callers pass a kernel as a value; nothing in this crate reads the environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Adx,
}

const ALL: &[Kernel] = &[
    #[cfg(target_arch = "x86_64")]
    Kernel(Kind::Adx),
    Kernel::PORTABLE,
];

thread_local! {
    /// A bit for each kind whose loops this thread has entered.
    static TRACE: Cell<u8> = const { Cell::new(0) };
}

impl Kind {
    /// Called by the loops themselves, so that a wrong dispatch shows in the trace.
    #[inline(always)]
    fn record(self) {
        TRACE.set(TRACE.get() | 1 << self as u8);
    }
}

/// When a Montgomery product `(a b + q m) / R`, which is below `a b / R + m`, has `m` subtracted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Finish {
    /// By mask, if it is at least `m`. One operand must be below `m`.
    BelowModulus,
    /// By mask, if it is at least `R`, which takes no comparison. Operands need only be below `R`.
    BelowR,
    /// As `BelowModulus`, by a branch.
    BelowModulusVartime,
}

/// The inputs of a Montgomery product, all of one length.
pub(crate) struct Operands<'a> {
    /// If absent, the output's old value.
    pub(crate) a: Option<&'a [u64]>,
    /// If absent, `a` again.
    pub(crate) b: Option<&'a [u64]>,
    pub(crate) modulus: &'a [u64],
    /// `-1 / modulus` modulo 2^64.
    pub(crate) inverse: u64,
    pub(crate) finish: Finish,
}

/// Evaluates `$call` with `$module` naming the kernel's module.
macro_rules! dispatch {
    ($kernel:expr, |$module:ident| $call:expr) => {
        match $kernel.0 {
            Kind::Portable => {
                use portable as $module;
                $call
            }
            #[cfg(target_arch = "x86_64")]
            Kind::Adx => {
                use adx as $module;
                $call
            }
        }
    };
}

impl Kernel {
    /// Plain Rust, which runs anywhere.
    pub const PORTABLE: Self = Self(Kind::Portable);

    /// The fastest kernel that this processor can run.
    pub fn detect() -> Self {
        let fastest = ALL.iter().find(|kernel| kernel.is_supported());
        *fastest.unwrap_or(&Self::PORTABLE)
    }

    /// Every kernel that this processor can run, fastest first.
    pub fn available() -> Vec<Self> {
        ALL.iter().copied().filter(|k| k.is_supported()).collect()
    }

    /// `"adx"` (which needs BMI2, ADX and AVX2) or `"portable"`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Kind::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Kind::Adx => "adx",
        }
    }

    /// The kernel of this name, if this processor can run it.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::from_name_undetected(name).filter(|kernel| kernel.is_supported())
    }

    /// As [`Kernel::from_name`], without asking the processor about BMI2 and ADX.
    ///
    /// Valgrind runs ADX instructions but hides them from CPUID, so a parent process detects
    /// natively and names the kernel to its child. A wrong name can't corrupt memory: these
    /// instructions appear only in inline assembly, and their encodings are invalid on processors
    /// that lack them, so the worst outcome is `SIGILL`. AVX2, which Valgrind reports, is checked.
    #[doc(hidden)]
    pub fn from_name_undetected(name: &str) -> Option<Self> {
        let kernel = *ALL.iter().find(|kernel| kernel.name() == name)?;
        match kernel.0 {
            Kind::Portable => Some(kernel),
            #[cfg(target_arch = "x86_64")]
            Kind::Adx => adx::has_vectors().then_some(kernel),
        }
    }

    /// Test hook: the kernels that have multiplied on this thread since the last call.
    #[doc(hidden)]
    pub fn take_trace() -> Vec<Self> {
        let trace = TRACE.take();
        let ran = |kernel: &Self| trace >> kernel.0 as u8 & 1 == 1;
        ALL.iter().copied().filter(ran).collect()
    }

    fn is_supported(self) -> bool {
        match self.0 {
            Kind::Portable => true,
            #[cfg(target_arch = "x86_64")]
            Kind::Adx => adx::is_supported(),
        }
    }

    /// `product = a * b`, where `product` is as long as `a` and `b` together.
    pub(crate) fn mul(self, product: &mut [u64], a: &[u64], b: &[u64]) {
        dispatch!(self, |this| schoolbook::mul::<this::Loops>(product, a, b));
    }

    /// `product = a * a`, where `product` is twice as long as `a`.
    pub(crate) fn square(self, product: &mut [u64], a: &[u64]) {
        dispatch!(self, |this| schoolbook::square::<this::Loops>(product, a));
    }

    /// `out = a b / R` modulo the modulus, on limbs. `wide` is scratch space, twice as long.
    pub(crate) fn montgomery(self, out: &mut [u64], job: &Operands<'_>, wide: &mut [u64]) {
        dispatch!(self, |this| schoolbook::montgomery::<this::Loops>(
            out, job, wide
        ));
    }

    /// Whether a chain of products is faster on digits than on this many limbs.
    pub(crate) fn prefers_digits(self, limbs: usize) -> bool {
        // Exponentiations in digits and in limbs take 102 and 87 us at 10 limbs, and tie at 12.
        self != Self::PORTABLE && limbs > 12
    }

    /// `acc = acc b / R` modulo the modulus, on digits; an absent `b` means `acc`. `work` comes from
    /// [`digits::Shape::work`].
    #[inline]
    pub(crate) fn digit_product(
        self,
        acc: &mut [u64],
        b: Option<&[u64]>,
        modulus: &DigitModulus,
        work: &mut [u64],
    ) {
        dispatch!(self, |this| this::digit_product(acc, b, modulus, work));
    }

    /// Copies row `index` of `table` to `out`, reading every row. Rows are as long as `out`, which
    /// is a multiple of 4 words.
    #[inline]
    pub(crate) fn select(self, out: &mut [u64], table: &[u64], index: u64) {
        dispatch!(self, |this| this::select(out, table, index));
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
