//! Measuring until the samples are taken or the time is up.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::exit::Status;
use crate::interrupt::Interrupt;
use crate::output::Console;
use ctopt_planner::sampling::Outcome;

/// The samples a class where only the time limits them. It bounds the memory in use.
pub const MOST_SAMPLES: usize = 1_000_000;

/// How much to measure.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub time: Option<Duration>,
    /// For each class.
    pub samples: Option<usize>,
    pub seed: u64,
}

/// What a measurement needs in order to keep within an [`Effort`], and to show how far it is.
pub struct Watch<'a> {
    pub stop: &'a AtomicBool,
    /// When `stop` will be set.
    pub deadline: Option<Instant>,
    start: Instant,
    bar: Console,
}

impl Watch<'_> {
    /// Shows the share of the samples or of the time that has gone, whichever is larger.
    pub fn progress(&self, done: u64, total: u64) {
        let spent = self.deadline.map_or(0.0, |deadline| {
            self.start.elapsed().div_duration_f64(deadline - self.start)
        });
        let share = spent.max(done as f64 / total as f64).min(1.0);
        self.bar.set((share * 100.0) as u64, 100);
    }

    pub fn warn(&self, message: String) {
        self.bar.above_bar(|| crate::output::warn(&message));
    }
}

impl Effort {
    /// Runs `measure`, telling it to stop when the time is up, and returns what it measured.
    pub fn spend(&self, measure: impl FnOnce(&Watch<'_>) -> Outcome) -> Result<Vec<Vec<u64>>> {
        let interrupt = Interrupt::listen()?;
        let stop = &*interrupt.stop;
        let start = Instant::now();
        let watch = Watch {
            stop,
            deadline: self.time.and_then(|time| start.checked_add(time)),
            start,
            bar: Console::new("Checking"),
        };
        let (finished, wait) = mpsc::channel::<()>();
        let time = self.time.unwrap_or(Duration::MAX);
        let outcome = std::thread::scope(|scope| {
            // This thread sleeps throughout, so it disturbs no sample but the last.
            scope.spawn(move || {
                if wait.recv_timeout(time) == Err(RecvTimeoutError::Timeout) {
                    stop.store(true, Ordering::Relaxed);
                }
            });
            let _finished = finished;
            measure(&watch)
        });
        if interrupt.happened() {
            return Err(Status::Interrupted.error("interrupted, with no verdict"));
        }
        match outcome.error {
            Some(error) => Err(error.into()),
            None => Ok(outcome.values),
        }
    }
}
