//! Admission: the queue, the key's allowance and the slots, in front of the release.

use std::num::NonZeroU16;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fmt, io};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::metrics::Metrics;
use crate::refusal::Refusal;
use crate::release::{Released, Running};
use crate::threads::{Threads, cores};
use crate::timer::Timer;
use crate::timetable::Timetable;

/// How many requests an [`Enforcer`] runs at once, and how many more may wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slots {
    /// Requests whose clock may run at once. The service needs a worker and a core for each.
    pub count: NonZeroU16,
    /// Requests that may wait for a slot.
    pub queue: u16,
}

impl Default for Slots {
    /// One slot, and a queue of 256.
    fn default() -> Self {
        Self {
            count: NonZeroU16::MIN,
            queue: 256,
        }
    }
}

/// Runs operations under one key, and releases each result as an enforced plan says.
///
/// Clones share their slots and counts. Operations run on threads of the enforcer's own, so they
/// may compute without holding up a deadline, or a refusal on the caller's threads.
#[derive(Clone)]
pub struct Enforcer(Arc<Shared>);

struct Shared {
    /// Absent where nothing is padded.
    timetable: Option<Timetable>,
    /// One for each request that is queued or in a slot.
    places: Arc<Semaphore>,
    place_count: u32,
    slots: Arc<Semaphore>,
    stopping: AtomicBool,
    workers: Threads,
    timer: Timer,
    metrics: Metrics,
}

/// A slot, and the place in the queue that led to it. Both are freed when this is dropped.
pub(crate) struct Slot {
    shared: Arc<Shared>,
    _slot: OwnedSemaphorePermit,
    _place: OwnedSemaphorePermit,
}

impl Enforcer {
    /// Keeps to a timetable, with no rate, budget or lifetime. That protects no key: it is for
    /// tests under a throw-away one.
    pub fn without_ledger(timetable: Timetable, slots: Slots) -> io::Result<Self> {
        Self::start(Some(timetable), slots)
    }

    fn start(timetable: Option<Timetable>, slots: Slots) -> io::Result<Self> {
        let slot_count = usize::from(slots.count.get());
        let place_count = u32::from(slots.count.get()) + u32::from(slots.queue);
        let buckets = (timetable.as_ref()).map_or(1, |timetable| timetable.boundaries().len());
        Ok(Self(Arc::new(Shared {
            metrics: Metrics::new(buckets),
            timetable,
            places: Arc::new(Semaphore::new(place_count as usize)),
            place_count,
            slots: Arc::new(Semaphore::new(slot_count)),
            stopping: AtomicBool::new(false),
            // The spare thread serves the next request while one that missed its deadline computes.
            workers: Threads::start("ctopt-worker", cores().min(slot_count) + 1)?,
            timer: Timer::start()?,
        })))
    }

    /// Waits for a slot, starts the clock, runs `work`, and returns at the release.
    ///
    /// Everything in `work` is timed, so parse and check the input, and take any lock, before this
    /// call. `work` may compute or block.
    ///
    /// It must be awaited in a Tokio runtime. Dropping the future never blocks: a queued request
    /// leaves the queue, and one whose clock has started keeps its slot until its release.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Result<Released<T>, Refusal> {
        Ok(self.admit().await?.run(work, |output| output).await)
    }

    /// Refuses new requests, and returns once all that were admitted have been released, on time.
    pub async fn stop(&self) {
        self.0.stopping.store(true, Ordering::Relaxed);
        drop(self.0.places.acquire_many(self.0.place_count).await);
    }

    /// The counts so far, in Prometheus's text format. They show the buckets: keep them from clients.
    pub fn metrics(&self) -> String {
        self.0.metrics.to_text()
    }

    /// Takes one query from the key's allowance, and waits for a slot.
    pub(crate) async fn admit(&self) -> Result<Slot, Refusal> {
        let slot = self.0.admit().await;
        slot.inspect_err(|&refusal| self.count_refusal(refusal))
    }

    pub(crate) fn count_refusal(&self, refusal: Refusal) {
        self.0.metrics.count_refusal(refusal);
    }
}

impl Shared {
    async fn admit(self: &Arc<Self>) -> Result<Slot, Refusal> {
        if self.stopping.load(Ordering::Relaxed) {
            return Err(Refusal::Stopping);
        }
        let place = Arc::clone(&self.places).try_acquire_owned();
        let place = place.map_err(|_| Refusal::Queue)?;
        let slot = Arc::clone(&self.slots).acquire_owned().await;
        Ok(Slot {
            shared: Arc::clone(self),
            _slot: slot.expect("the semaphore is never closed"),
            _place: place,
        })
    }
}

impl Slot {
    /// Starts the clock and the work. `at_release` sees the output just before the slot is freed.
    pub(crate) async fn run<T: Send + 'static, U: Send + 'static>(
        self,
        work: impl Future<Output = T> + Send + 'static,
        at_release: impl FnOnce(T) -> U + Send + 'static,
    ) -> Released<U> {
        // A task of its own keeps the times, whether the caller leaves, stalls or waits.
        let task = tokio::spawn(async move {
            let shared = &self.shared;
            let running = Running::start(shared.workers.handle(), work);
            let released = match &shared.timetable {
                Some(timetable) => running.hold(timetable, &shared.timer).await,
                None => running.finish_unpadded().await,
            };
            shared.metrics.count_release(&released);
            let released = released.map(at_release);
            drop(self);
            released
        });
        match task.await {
            Ok(released) => released.handed_over(),
            Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
            // The runtime is shutting down, and is about to drop this future too.
            Err(_) => std::future::pending().await,
        }
    }
}

impl fmt::Debug for Enforcer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Enforcer");
        (fields.field("timetable", &self.0.timetable)).finish_non_exhaustive()
    }
}
