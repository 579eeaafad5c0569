//! A timer with no ticks. Tokio's rounds to milliseconds, which would erase the dither.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use crate::lock;
use crate::warm_up::WarmUp;

/// How long before its moment a task is woken, at least and at most. A lead must cover two wake-ups,
/// the timer's and the task's, and the warm-up. On idle virtual machines they take 100 to 300 µs in
/// all. Whatever it doesn't cover depends on the work: 25 µs, under a lead of 200 µs.
const SHORTEST_LEAD: Duration = Duration::from_micros(100);
const LONGEST_LEAD: Duration = Duration::from_micros(600);

/// A task that is woken early keeps a core busy. So the lead is the mean gap between requests divided
/// by this: long when the cores are asleep, and short when they are awake and needed.
const GAP_PER_LEAD: u32 = 4;

/// A lead is at most this many deviations of the dither. One draw in 30,000 is shorter, and wakes
/// its task before the boundary, while the work may still need the core.
const DEVIATIONS_IN_LEAD: u32 = 4;

/// With a shorter mean gap the lead is the shortest. Even that takes the proxy to a fifth of a core at
/// 1,000 requests a second.
const BUSY_GAP: Duration = Duration::from_micros(1500);

/// The mean gap is over about this many requests. A pause counts as no more than `LONGEST_GAP`.
const GAPS_IN_MEAN: u32 = 16;
const LONGEST_GAP: Duration = Duration::from_millis(20);

/// The end of a wait, in which the task keeps its thread. A turn through the runtime takes 1 to
/// 2 µs, and would round the release to that.
const SPIN: Duration = Duration::from_micros(5);

/// How long after its release a reply is written, when the cores have been idle. On cold caches its
/// way to the socket takes 10 to 20 µs, of which 2 depend on the work. This wait hides that time.
const HAND_OVER: Duration = Duration::from_micros(50);

/// Wakes tasks from a thread of its own, which ends when this is dropped.
pub(crate) struct Timer(Arc<Shared>);

#[derive(Default)]
struct Shared {
    alarms: Mutex<Alarms>,
    changed: Condvar,
    /// Absent where this process can't use TCP on loopback.
    warm_up: Option<WarmUp>,
    /// The present moment, if the clock is simulated.
    simulated: Option<Mutex<Instant>>,
}

#[derive(Default)]
struct Alarms {
    /// The number tells apart alarms for the same moment.
    pending: BTreeMap<(Instant, u64), oneshot::Sender<()>>,
    count: u64,
    last_request: Option<Instant>,
    mean_gap: Duration,
    stopped: bool,
}

impl Timer {
    pub(crate) fn start() -> io::Result<Self> {
        let shared = Arc::new(Shared {
            warm_up: WarmUp::open().ok(),
            ..Shared::default()
        });
        let timer = Self(Arc::clone(&shared));
        let thread = std::thread::Builder::new().name("ctopt-timer".into());
        thread.spawn(move || shared.ring_until_stopped())?;
        Ok(timer)
    }

    /// A timer with no thread, whose clock moves only in [`Self::skip_to_next_alarm`].
    #[cfg(feature = "simulation")]
    pub(crate) fn simulated() -> Self {
        Self(Arc::new(Shared {
            simulated: Some(Mutex::new(Instant::now())),
            ..Shared::default()
        }))
    }

    #[cfg(feature = "simulation")]
    pub(crate) fn skip_to_next_alarm(&self) {
        // An alarm whose task was cancelled would wake nobody, and the clock would stop for good.
        let mut alarms = std::iter::from_fn(|| self.0.lock().pending.pop_first());
        let next = alarms.find(|(_, ring)| !ring.is_closed());
        if let (Some(((moment, _), _ring)), Some(now)) = (next, &self.0.simulated) {
            *lock(now) = moment;
        }
    }

    pub(crate) fn now(&self) -> Instant {
        let simulated = self.0.simulated.as_ref();
        simulated.map_or_else(Instant::now, |now| *lock(now))
    }

    /// How early to wake a request whose clock has just started. It depends on no work.
    pub(crate) fn lead(&self, started: Instant, dither: Duration) -> Duration {
        if self.0.simulated.is_some() {
            return Duration::ZERO;
        }
        let mut alarms = self.0.lock();
        let last = alarms.last_request.replace(started);
        let gap = last.map_or(LONGEST_GAP, |last| LONGEST_GAP.min(started - last));
        alarms.mean_gap = (alarms.mean_gap * (GAPS_IN_MEAN - 1) + gap) / GAPS_IN_MEAN;
        if alarms.mean_gap < BUSY_GAP {
            return SHORTEST_LEAD;
        }
        let lead = (alarms.mean_gap / GAP_PER_LEAD).min(DEVIATIONS_IN_LEAD * dither);
        lead.clamp(SHORTEST_LEAD, LONGEST_LEAD)
    }

    /// Returns `lead` before `moment`, or later if the machine is busy.
    pub(crate) async fn sleep_until_near(&self, moment: Instant, lead: Duration) {
        if moment <= self.now() + lead {
            return;
        }
        let (ring, rung) = oneshot::channel();
        let is_first = {
            let mut alarms = self.0.lock();
            alarms.count += 1;
            let key = (moment - lead, alarms.count);
            alarms.pending.insert(key, ring);
            alarms.pending.keys().next() == Some(&key)
        };
        if is_first {
            self.0.changed.notify_one();
        }
        // The thread outlives this borrow of the timer, and rings by dropping the sender.
        let _ = rung.await;
    }

    /// Returns at `moment`, and never before. Other tasks run for all but the last [`SPIN`].
    pub(crate) async fn wait_until(&self, moment: Instant, lead: Duration) {
        self.sleep_until_near(moment, lead).await;
        while self.now() + SPIN < moment {
            tokio::task::yield_now().await;
        }
        self.spin_until(moment);
    }

    /// Returns at `moment`, with the time at which to write the reply to its socket.
    ///
    /// The lead is the shortest only when releases follow each other closely. They then keep the
    /// caches warm by themselves.
    pub(crate) async fn wait_for_release(&self, moment: Instant, lead: Duration) -> Instant {
        self.sleep_until_near(moment, lead).await;
        let is_cold = lead > SHORTEST_LEAD;
        if is_cold && let Some(warm_up) = &self.0.warm_up {
            warm_up.run();
        }
        self.wait_until(moment, lead).await;
        if is_cold { moment + HAND_OVER } else { moment }
    }

    /// Keeps the thread until `moment`.
    pub(crate) fn spin_until(&self, moment: Instant) {
        // No `spin_loop` hint: it coarsens the readings, and invites a hypervisor to take the core.
        while self.now() < moment {}
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        self.0.lock().stopped = true;
        self.0.changed.notify_one();
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Alarms> {
        lock(&self.alarms)
    }

    fn ring_until_stopped(&self) {
        // Linux otherwise delays a wake-up by up to 50 µs, to join it with others. If this fails,
        // releases are later by that much, and the histogram of lateness shows it.
        #[cfg(target_os = "linux")]
        let _ = rustix::thread::set_current_timer_slack(std::num::NonZeroU64::new(1));

        let mut alarms = self.lock();
        while !alarms.stopped {
            let wait = match alarms.pending.first_key_value() {
                Some(((moment, _), _)) => moment.saturating_duration_since(Instant::now()),
                None => Duration::MAX,
            };
            if wait.is_zero() {
                // The task may take this thread's core as it wakes, so the lock is let go first.
                let due = alarms.pending.pop_first();
                drop(alarms);
                drop(due);
                alarms = self.lock();
            } else {
                let woken = self.changed.wait_timeout(alarms, wait);
                alarms = woken.unwrap_or_else(PoisonError::into_inner).0;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lead_is_long_only_between_sparse_requests_under_a_wide_dither() {
        for (gap_us, dither_us, lead_us) in
            [(50_000, 200, 600), (50_000, 100, 400), (1000, 200, 100)]
        {
            let (timer, start) = (Timer::start().unwrap(), Instant::now());
            let [gap, dither] = [gap_us, dither_us].map(Duration::from_micros);
            let leads = Vec::from_iter((0..100).map(|n| timer.lead(start + n * gap, dither)));
            assert_eq!(leads[99].as_micros(), lead_us);
        }
    }

    #[tokio::test]
    async fn a_reply_is_written_a_fixed_time_after_its_release_unless_the_server_is_busy() {
        let timer = Timer::start().unwrap();
        for (lead, wait) in [(LONGEST_LEAD, HAND_OVER), (SHORTEST_LEAD, Duration::ZERO)] {
            let moment = Instant::now() + Duration::from_millis(2);
            assert_eq!(timer.wait_for_release(moment, lead).await, moment + wait);
            assert!(Instant::now() >= moment);
        }
    }
}
