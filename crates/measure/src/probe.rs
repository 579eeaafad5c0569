//! Reading a meter around one operation.

use std::hint::black_box;
use std::marker::PhantomData;
use std::time::Instant;

use crate::os::{Affinity, Counter};
use crate::proof::prove;
use crate::{Error, Meter};

/// Keeps a value on the thread that made it, whose counter or affinity it stands for.
type ThisThread = PhantomData<*const ()>;

/// An open meter, which measures the thread that opened it.
#[derive(Debug)]
pub struct Probe {
    meter: Meter,
    /// Absent for the monotonic clock.
    counter: Option<Counter>,
    _thread: ThisThread,
}

impl Probe {
    /// Opens any meter but [`Meter::Valgrind`], which measures a whole process: see
    /// [`Callgrind`](crate::valgrind::Callgrind).
    ///
    /// A counter must first count a short loop. One that reads zero, or never runs, is
    /// [`Error::Unavailable`], as a missing one is.
    pub fn open(meter: Meter) -> Result<Self, Error> {
        let counter = match meter {
            Meter::Time => Ok(None),
            Meter::Valgrind => Err("it can only measure another process".to_owned()),
            Meter::Instructions | Meter::Cycles | Meter::CpuTime => Counter::open(meter)
                .and_then(|mut counter| prove(&mut counter).map(|()| Some(counter)))
                .map_err(|reason| {
                    format!("{reason}. The meters `time` and `valgrind` need no counter")
                }),
        };
        Ok(Self {
            meter,
            counter: counter.map_err(|reason| Error::Unavailable { meter, reason })?,
            _thread: PhantomData,
        })
    }

    /// The meter that is read.
    pub fn meter(&self) -> Meter {
        self.meter
    }

    /// Runs `operation`, and returns its result and its cost in the meter's unit. The cost is
    /// `None` if a counter missed part of the operation: take that sample again.
    #[inline]
    pub fn measure<T>(&mut self, operation: impl FnOnce() -> T) -> Result<(T, Option<u64>), Error> {
        // The black boxes keep the compiler from moving work out from between the readings.
        let opaque = || black_box(black_box(operation)());
        match &mut self.counter {
            Some(counter) => counter
                .around(opaque)
                // Taking the readings is itself some work, so a counter that shows none has stopped.
                .map(|(result, count)| (result, count.filter(|&count| count > 0)))
                .map_err(Error::io("read the counter")),
            None => {
                let start = Instant::now();
                let result = opaque();
                let elapsed = start.elapsed();
                Ok((result, u64::try_from(elapsed.as_nanos()).ok()))
            }
        }
    }

    /// Keeps this thread on one core until the guard is dropped. A hybrid processor's counter runs
    /// on one kind of core only, so this takes the first core on which the meter counts.
    ///
    /// Measuring works without it, with more noise: treat a failure as a warning.
    pub fn pin(&mut self) -> Result<Pinned, Error> {
        const ACTION: &str = "pin the thread to one core";
        let pinned = Pinned {
            original: Affinity::current().map_err(Error::io(ACTION))?,
            _thread: PhantomData,
        };
        for core in pinned.original.cores() {
            pinned.original.narrow_to(core).map_err(Error::io(ACTION))?;
            if let ((), Some(_)) = self.measure(|| ())? {
                return Ok(pinned);
            }
        }
        Err(Error::io(ACTION)(std::io::Error::other(
            "the counter runs on none of them",
        )))
    }
}

/// Gives the thread its other cores back when dropped. Threads and processes that it starts
/// meanwhile inherit the one core.
#[derive(Debug)]
#[must_use = "the thread is unpinned when this is dropped"]
pub struct Pinned {
    original: Affinity,
    _thread: ThisThread,
}

impl Drop for Pinned {
    fn drop(&mut self) {
        // A thread that stays pinned still works.
        let _ = self.original.restore();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lowest of a few costs of a loop of `steps` dependent additions.
    fn loop_cost(meter: Meter, steps: u64) -> u64 {
        let mut probe = Probe::open(meter).unwrap();
        let _pinned = probe.pin().unwrap();
        let work = || (0..steps).fold(0_u64, |sum, step| black_box(sum + step));
        let costs = (0..9).filter_map(|_| probe.measure(work).unwrap().1);
        costs.min().expect("every sample was multiplexed")
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn cpu_time_counts_work_and_not_sleep() {
        let nap = std::time::Duration::from_millis(200);
        let mut probe = Probe::open(Meter::CpuTime).unwrap();
        let ((), asleep) = probe.measure(|| std::thread::sleep(nap)).unwrap();
        assert!(asleep.unwrap() < 100_000_000);
        assert!(loop_cost(Meter::CpuTime, 1_000_000) > 50_000);
    }

    #[test]
    #[ignore = "needs a hardware counter"]
    fn hardware_counters_count_each_step_of_a_loop() {
        assert!(loop_cost(Meter::Instructions, 1_000_000) >= 1_000_000);
        assert!(loop_cost(Meter::Cycles, 1_000_000) >= 1_000_000);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn pinning_lasts_as_long_as_its_guard() {
        let cores = || Affinity::current().unwrap().cores().len();
        let before = cores();
        let pinned = Probe::open(Meter::Time).unwrap().pin().unwrap();
        assert_eq!(cores(), 1);
        drop(pinned);
        assert_eq!(cores(), before);
    }

    #[test]
    fn valgrind_is_no_probe() {
        assert!(Probe::open(Meter::Valgrind).unwrap_err().is_unavailable());
    }
}
