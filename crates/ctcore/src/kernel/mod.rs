//! The word-level loops under all modular arithmetic, in a portable and an x86-64 version.
//!
//! Every loop's branches and addresses depend on slice lengths alone.

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod adx;
pub(crate) mod chain;
mod portable;

use std::cell::Cell;
use std::fmt;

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

/// Calls the function of this name in the kernel's module.
macro_rules! dispatch {
    ($kernel:expr, $function:ident($($argument:expr),*)) => {
        match $kernel.0 {
            Kind::Portable => portable::$function($($argument),*),
            #[cfg(target_arch = "x86_64")]
            Kind::Adx => adx::$function($($argument),*),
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

    /// The kernel of this name, if this build has it, without asking the processor.
    ///
    /// Valgrind runs ADX instructions but hides them from CPUID, so a parent process detects
    /// natively and names the kernel to its child. A wrong name can't corrupt memory: these
    /// instructions are in inline assembly, and their encodings are invalid on processors that
    /// lack them, so the worst outcome is `SIGILL`.
    #[doc(hidden)]
    pub fn from_name_undetected(name: &str) -> Option<Self> {
        ALL.iter().copied().find(|kernel| kernel.name() == name)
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
    #[inline]
    pub(crate) fn mul(self, product: &mut [u64], a: &[u64], b: &[u64]) {
        dispatch!(self, mul(product, a, b));
    }

    /// `product = a * a`, where `product` is twice as long as `a`.
    #[inline]
    pub(crate) fn square(self, product: &mut [u64], a: &[u64]) {
        dispatch!(self, square(product, a));
    }

    /// Adds to `wide` the multiple of `modulus` that clears its lower half, and returns the carry
    /// out of its upper half. `inverse` is `-1 / modulus` modulo 2^64. The lower half is left
    /// holding rubbish.
    #[inline]
    pub(crate) fn reduce(self, wide: &mut [u64], modulus: &[u64], inverse: u64) -> u64 {
        dispatch!(self, reduce(wide, modulus, inverse))
    }

    /// Copies row `index` of `table` to `out`, reading every row. A row has `stride` limbs.
    #[inline]
    pub(crate) fn select(self, out: &mut [u64], table: &[u64], stride: usize, index: u64) {
        dispatch!(self, select(out, table, stride, index));
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
