//! In debug builds, a record of which kernels ran, so that tests see code that ignores the kernel
//! it was given.

use std::cell::Cell;

use super::Kernel;

thread_local! {
    /// A bit for each kind that this thread has run.
    static TRACE: Cell<u8> = const { Cell::new(0) };
}

pub(super) fn record(kernel: Kernel) {
    TRACE.set(TRACE.get() | 1 << kernel.0 as u8);
}

impl Kernel {
    /// The kernels that have run on this thread since the last call.
    #[doc(hidden)]
    pub fn take_trace() -> Vec<Self> {
        let trace = TRACE.take();
        let ran = |kernel: &Self| trace >> kernel.0 as u8 & 1 == 1;
        Self::all().filter(ran).collect()
    }
}
