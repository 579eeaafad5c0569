//! Running an experiment under a padder, and timing its releases.

use std::time::{Duration, Instant};

use ctopt_bucketing::{Clock, Padder};
use ctopt_measure::Experiment;
use ctopt_workloads::Class;

/// The jobs, each with its share of the samples in halves. Light keys come twice, for the null
/// control. Heavy keys are few, as each may wait for a far boundary.
pub const JOBS: [(Class, usize); 4] = [
    (Class::Random, 2),
    (Class::LightKey, 2),
    (Class::LightKey, 2),
    (Class::HeavyKey, 1),
];
pub const FRESH: usize = 0;
pub const LIGHT: usize = 1;
pub const LIGHT_AGAIN: usize = 2;
pub const HEAVY: usize = 3;

/// One padded operation, timed from outside the padder. Times are in ns from entry.
#[derive(Clone, Copy, Debug)]
pub struct Release {
    pub job: usize,
    pub work: u64,
    pub boundary: u64,
    /// From the boundary to the release. Absent where the time budget would have ended first.
    pub lateness: Option<u64>,
}

/// An experiment whose operations go through a padder.
pub struct Padded<'a, X, C> {
    inner: X,
    padder: &'a Padder<C>,
    /// The padder's clock.
    clock: C,
    deadline: Option<Instant>,
    /// Whether each job's first run, which warms it up, is behind it.
    warm: [bool; JOBS.len()],
    pub releases: Vec<Release>,
}

impl<'a, X, C> Padded<'a, X, C> {
    /// The padder must keep running when its plan is exceeded.
    pub fn new(inner: X, padder: &'a Padder<C>, clock: C, deadline: Option<Instant>) -> Self {
        Self {
            inner,
            padder,
            clock,
            deadline,
            warm: Default::default(),
            releases: Vec::new(),
        }
    }
}

impl<X: Experiment, C: Clock> Experiment for Padded<'_, X, C> {
    type Case = X::Case;
    /// The operation, and once it has run, its work, its boundary and its whole time.
    type Ready = (X::Ready, Option<(Duration, Duration, Option<Duration>)>);
    type Error = X::Error;

    fn draw(&mut self, job: usize) -> Result<X::Case, X::Error> {
        self.inner.draw(job)
    }

    fn set_up(&mut self, job: usize, case: &X::Case) -> Result<Self::Ready, X::Error> {
        Ok((self.inner.set_up(job, case)?, None))
    }

    fn run(&mut self, (operation, times): &mut Self::Ready) {
        let entry = self.clock.now();
        let Ok(query) = self.padder.start() else {
            return;
        };
        self.inner.run(operation);
        let work = self.clock.now() - entry;
        let held = query.finish(());
        let boundary = held.boundary();
        let whole = if self
            .deadline
            .is_some_and(|deadline| held.deadline() > deadline)
        {
            // A boundary may be hours away, and no client is waiting.
            std::mem::forget(held);
            None
        } else {
            // An overrun shows in the boundary.
            let _ = held.release();
            Some(self.clock.now() - entry)
        };
        *times = Some((work, boundary, whole));
    }

    fn verify(&mut self, job: usize, case: &X::Case, ready: Self::Ready) -> Result<(), X::Error> {
        self.inner.verify(job, case, ready.0)?;
        let warm = std::mem::replace(&mut self.warm[job], true);
        if let Some((work, boundary, whole)) = ready.1.filter(|_| warm) {
            let nanos = |time: Duration| time.as_nanos() as u64;
            self.releases.push(Release {
                job,
                work: nanos(work),
                boundary: nanos(boundary),
                lateness: whole.map(|whole| nanos(whole - boundary)),
            });
        }
        Ok(())
    }
}

#[cfg(test)]
pub(super) mod simulated {
    use std::sync::atomic::AtomicBool;

    use ctopt_bucketing::{Schedule, SimulatedClock};
    use ctopt_measure::{Meter, Probe, sample};

    use super::*;

    /// A clock whose sleeps last a hundredth too long, as if a longer sleep were a deeper one.
    struct Drowsy(SimulatedClock);

    impl Clock for Drowsy {
        fn now(&self) -> Instant {
            self.0.now()
        }

        fn sleep(&self, duration: Duration) {
            self.0.sleep(duration + duration / 100);
        }
    }

    /// Each job takes a fixed number of microseconds.
    struct Work<'a>(&'a SimulatedClock, [u64; JOBS.len()]);

    impl Experiment for Work<'_> {
        type Case = u64;
        type Ready = u64;
        type Error = ctopt_measure::Error;

        fn draw(&mut self, job: usize) -> Result<u64, Self::Error> {
            Ok(self.1[job])
        }

        fn set_up(&mut self, _: usize, case: &u64) -> Result<u64, Self::Error> {
            Ok(*case)
        }

        fn run(&mut self, micros: &mut u64) {
            self.0.sleep(Duration::from_micros(*micros));
        }

        fn verify(&mut self, _: usize, _: &u64, _: u64) -> Result<(), Self::Error> {
            Ok(())
        }
    }

    /// The releases of 200 fresh keys and their companions, whose work takes so many microseconds,
    /// on a drowsy clock that runs for at most `limit`.
    pub fn releases(
        schedule: &Schedule,
        [light, fresh, heavy]: [u64; 3],
        spin: Duration,
        limit: Duration,
    ) -> Vec<Release> {
        let clock = Drowsy(SimulatedClock::new());
        let padder = Padder::new(schedule.clone(), None).unwrap();
        let padder = padder
            .keep_running_when_exceeded()
            .with_spin(spin)
            .with_clock(&clock);
        let work = Work(&clock.0, [fresh, light, light, heavy]);
        let mut padded = Padded::new(work, &padder, &clock, clock.now().checked_add(limit));
        let (counts, stop) = (JOBS.map(|job| 100 * job.1), AtomicBool::new(false));
        let mut probe = Probe::open(Meter::Time).unwrap();
        let outcome = sample(&mut probe, &mut padded, &counts, 1, &stop, &mut |_, _| {});
        assert!(outcome.error.is_none());
        padded.releases
    }
}
