//! Where a padder gets the time.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A monotonic clock. A padder spins on [`now`](Self::now), so time must pass between readings.
pub trait Clock {
    /// The present.
    fn now(&self) -> Instant;

    /// Blocks for about this long. Waking early or late is harmless to correctness.
    fn sleep(&self, duration: Duration);
}

impl<C: Clock + ?Sized> Clock for &C {
    fn now(&self) -> Instant {
        C::now(self)
    }

    fn sleep(&self, duration: Duration) {
        C::sleep(self, duration);
    }
}

/// The operating system's monotonic clock.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct SystemClock;

impl Clock for SystemClock {
    #[inline]
    fn now(&self) -> Instant {
        Instant::now()
    }

    fn sleep(&self, duration: Duration) {
        std::thread::sleep(duration);
    }
}

/// A clock for tests, in which time passes only by sleeping and by [`Self::TICK`] at each reading.
#[doc(hidden)]
#[derive(Debug)]
pub struct SimulatedClock {
    origin: Instant,
    nanos: AtomicU64,
}

impl SimulatedClock {
    /// What a reading takes.
    pub const TICK: Duration = Duration::from_nanos(100);

    /// A clock at zero.
    #[expect(clippy::new_without_default)]
    pub fn new() -> Self {
        Self {
            origin: Instant::now(),
            nanos: AtomicU64::new(0),
        }
    }

    /// The time since zero. Asking takes none.
    pub fn elapsed(&self) -> Duration {
        Duration::from_nanos(self.nanos.load(Relaxed))
    }
}

impl Clock for SimulatedClock {
    fn now(&self) -> Instant {
        self.sleep(Self::TICK);
        self.origin + self.elapsed()
    }

    fn sleep(&self, duration: Duration) {
        self.nanos.fetch_add(duration.as_nanos() as u64, Relaxed);
    }
}
