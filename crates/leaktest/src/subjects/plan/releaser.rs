//! Holding a result back until its release, and the padder's way of doing so.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use ctopt_bucketing::{Clock, Padder};

/// One operation, timed from outside whatever released it. Times are in ns.
#[derive(Clone, Copy, Debug)]
pub struct Times {
    pub work: u64,
    /// Absent where the work ended after the last boundary.
    pub bucket: Option<usize>,
    /// From entry to when the release was due: the boundary, and any dither.
    pub due: u64,
    /// From then to the release. Absent where the time budget would have ended first.
    pub lateness: Option<u64>,
}

pub trait Releaser {
    /// Runs `work` once, and waits for its release: but not past `deadline`, at which `stop` is set.
    fn release(
        &self,
        work: &mut dyn FnMut(),
        deadline: Option<Instant>,
        stop: &AtomicBool,
    ) -> Option<Times>;
}

pub fn nanos(time: Duration) -> u64 {
    time.as_nanos() as u64
}

pub struct WithPadder<C> {
    padder: Padder<C>,
    clock: C,
}

impl<C: Clock + Clone> WithPadder<C> {
    pub fn new(padder: Padder, clock: C) -> Self {
        Self {
            padder: padder
                .keep_running_when_exceeded()
                .with_clock(clock.clone()),
            clock,
        }
    }
}

impl<C: Clock> Releaser for WithPadder<C> {
    fn release(
        &self,
        work: &mut dyn FnMut(),
        deadline: Option<Instant>,
        _: &AtomicBool,
    ) -> Option<Times> {
        let entry = self.clock.now();
        let query = self.padder.start().ok()?;
        work();
        let work = self.clock.now() - entry;
        let held = query.finish(());
        let due = held.boundary();
        let lateness = if deadline.is_some_and(|deadline| held.deadline() > deadline) {
            // A boundary may be hours away, and no client is waiting.
            std::mem::forget(held);
            None
        } else {
            // An overrun shows in the boundary.
            let _ = held.release();
            Some(self.clock.now() - entry - due)
        };
        Some(Times {
            work: nanos(work),
            bucket: self.padder.schedule()?.bucket_of(nanos(due)),
            due: nanos(due),
            lateness: lateness.map(nanos),
        })
    }
}
