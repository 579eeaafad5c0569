//! One operation's way from the start of its clock to its release.
//!
//! The end of the work wakes nobody. The work leaves its result and the time in a cell, and the
//! task that releases it looks there after each boundary, on a timer that was set without regard
//! to the work. So the path to a release is the same whenever in its bucket the work ended.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use crate::gate::Gate;
use crate::timer::Timer;
use crate::timetable::Timetable;

/// How long unpadded work may take, as it has no last boundary.
const UNPADDED_DEADLINE: Duration = Duration::from_secs(60);

/// Work that has missed the last boundary is cancelled at this multiple of it.
const CANCEL_AT_MULTIPLE: u32 = 10;

/// How an operation ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome<T> {
    /// It returned this, in time.
    Finished(T),
    /// It panicked, in time.
    Panicked,
    /// It had not ended at the last boundary. Its result is thrown away.
    MissedDeadline,
}

#[cfg(feature = "layer")]
impl<T, U> Outcome<(T, U)> {
    /// Takes the second half out of a pair that the operation returned.
    pub(crate) fn split(self) -> (Outcome<T>, Option<U>) {
        match self {
            Self::Finished((first, second)) => (Outcome::Finished(first), Some(second)),
            Self::Panicked => (Outcome::Panicked, None),
            Self::MissedDeadline => (Outcome::MissedDeadline, None),
        }
    }
}

/// An operation's outcome, and when it was let go. The times are since the clock started.
///
/// `drawn` gives the dither away, so keep it and `actual` out of replies and logs. `Debug` shows the
/// bucket alone.
pub struct Released<T> {
    /// How the operation ended.
    pub outcome: Outcome<T>,
    /// The index of its boundary, from 0. A missed deadline has the last.
    pub bucket: usize,
    /// That boundary plus the dither. Where nothing is padded, it is the time that the work took.
    pub drawn: Duration,
    /// When the caller got the outcome. It is never below `drawn`.
    pub actual: Duration,
    started: Instant,
    /// When the proxy writes the reply.
    #[cfg_attr(not(feature = "proxy"), expect(dead_code))]
    pub(crate) write_at: Instant,
}

impl<T> Released<T> {
    /// Brings `actual` up to date, once the outcome has passed to another task or thread.
    pub(crate) fn received_at(mut self, now: Instant) -> Self {
        self.actual = now - self.started;
        self
    }
}

impl<T> fmt::Debug for Released<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Released")
            .field("bucket", &self.bucket)
            .finish_non_exhaustive()
    }
}

/// A task that is cancelled when this is dropped.
struct Task(JoinHandle<()>);

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// When the work ended, and how.
type End<T> = (Instant, Outcome<T>);

/// Reports the end of the work when it is dropped, which a panic does too.
struct EndReport<T> {
    cell: Option<oneshot::Sender<End<T>>>,
    output: Option<T>,
    timer: Arc<Timer>,
}

impl<T> Drop for EndReport<T> {
    fn drop(&mut self) {
        let outcome = self
            .output
            .take()
            .map_or(Outcome::Panicked, Outcome::Finished);
        if let Some(cell) = self.cell.take() {
            // Nobody looks any more once the work has been given up.
            let _ = cell.send((self.timer.now(), outcome));
        }
    }
}

/// Work whose clock is running. Dropping it cancels the work.
pub(crate) struct Running<T> {
    started: Instant,
    cell: oneshot::Receiver<End<T>>,
    /// What was found in the cell, while it is too late for the boundary at hand.
    end: Option<End<T>>,
    /// How early its timers ring.
    lead: Duration,
    _task: Task,
}

impl<T: Send + 'static> Running<T> {
    /// Starts the clock, and then the work on one of the workers' threads.
    pub(crate) fn start(
        workers: &Handle,
        timer: Arc<Timer>,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Self {
        let (sender, cell) = oneshot::channel();
        let started = timer.now();
        let task = workers.spawn(async move {
            let mut report = EndReport {
                cell: Some(sender),
                output: None,
                timer,
            };
            report.output = Some(work.await);
            drop(report);
        });
        Self {
            started,
            cell,
            end: None,
            lead: Duration::ZERO,
            _task: Task(task),
        }
    }

    /// Returns at the first boundary after the work ends, or at the last, plus the dither.
    pub(crate) async fn hold(&mut self, timetable: &Timetable, timer: &Timer) -> Released<T> {
        let boundaries = timetable.boundaries();
        let lead = timer.lead(self.started, timetable.dither());
        self.lead = lead;
        let mut bucket = 0;
        let (outcome, drawn) = loop {
            let boundary = self.started + boundaries[bucket];
            let next = boundaries.get(bucket + 1);
            // Each boundary has a draw of its own, so a look that finds nothing tells nothing of the
            // dither that is used. No look may be so late as to hold up the next boundary's release.
            let drawn = boundaries[bucket] + timetable.draw(&mut rand::rng());
            let look = next.map_or(drawn, |&next| drawn.min(next));
            timer.sleep_until_near(self.started + look, lead).await;
            timer.wait_until(boundary, lead).await;

            let has_ended = self.has_ended_by(boundary);
            match self.end.take_if(|_| has_ended) {
                Some((_, outcome)) => break (outcome, drawn),
                None if next.is_none() => break (Outcome::MissedDeadline, drawn),
                None => bucket += 1,
            }
        };
        let write_at = timer.wait_for_release(self.started + drawn, lead).await;
        Released {
            outcome,
            bucket,
            drawn,
            actual: timer.now() - self.started,
            started: self.started,
            write_at,
        }
    }

    /// Waits for work that has missed the last boundary, so that it can't slow the next request. It
    /// looks only at multiples of that boundary, plus a dither, and opens the gate at each.
    pub(crate) async fn outlast(&mut self, timetable: &Timetable, timer: &Timer, gate: &Gate) {
        for multiple in 2..=CANCEL_AT_MULTIPLE {
            gate.open();
            let boundary = self.started + multiple * timetable.deadline();
            let look = boundary + timetable.draw(&mut rand::rng());
            timer.wait_until(look, self.lead).await;
            if self.has_ended_by(boundary) {
                break;
            }
        }
    }

    fn has_ended_by(&mut self, boundary: Instant) -> bool {
        self.end = self.end.take().or_else(|| self.cell.try_recv().ok());
        (self.end.as_ref()).is_some_and(|(ended, _)| *ended <= boundary)
    }

    /// Returns as soon as the work ends.
    pub(crate) async fn finish_unpadded(&mut self) -> Released<T> {
        let (drawn, outcome) = match tokio::time::timeout(UNPADDED_DEADLINE, &mut self.cell).await {
            Ok(Ok((ended, outcome))) => (ended - self.started, outcome),
            _ => (self.started.elapsed(), Outcome::MissedDeadline),
        };
        Released {
            outcome,
            bucket: 0,
            drawn,
            actual: self.started.elapsed(),
            started: self.started,
            write_at: self.started,
        }
    }
}
