//! Running an experiment whose results are held back, and timing its releases.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use ctopt_measure::Experiment;
use ctopt_workloads::Class;

use super::releaser::{Releaser, Times};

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

/// One operation of a job.
#[derive(Clone, Copy, Debug)]
pub struct Release {
    pub job: usize,
    pub times: Times,
}

/// An experiment whose operations go through a [`Releaser`].
pub struct Padded<'a, X> {
    inner: &'a mut X,
    releaser: &'a dyn Releaser,
    deadline: Option<Instant>,
    stop: &'a AtomicBool,
    /// Whether each job's first run, which warms it up, is behind it.
    warm: [bool; JOBS.len()],
    pub releases: Vec<Release>,
}

impl<'a, X> Padded<'a, X> {
    pub fn new(
        inner: &'a mut X,
        releaser: &'a dyn Releaser,
        deadline: Option<Instant>,
        stop: &'a AtomicBool,
    ) -> Self {
        Self {
            inner,
            releaser,
            deadline,
            stop,
            warm: Default::default(),
            releases: Vec::new(),
        }
    }
}

impl<X: Experiment> Experiment for Padded<'_, X> {
    type Case = X::Case;
    type Ready = (X::Ready, Option<Times>);
    type Error = X::Error;

    fn draw(&mut self, job: usize) -> Result<X::Case, X::Error> {
        self.inner.draw(job)
    }

    fn set_up(&mut self, job: usize, case: &X::Case) -> Result<Self::Ready, X::Error> {
        Ok((self.inner.set_up(job, case)?, None))
    }

    fn run(&mut self, (operation, times): &mut Self::Ready) {
        let work = &mut || self.inner.run(operation);
        *times = self.releaser.release(work, self.deadline, self.stop);
    }

    fn verify(&mut self, job: usize, case: &X::Case, ready: Self::Ready) -> Result<(), X::Error> {
        self.inner.verify(job, case, ready.0)?;
        let warm = std::mem::replace(&mut self.warm[job], true);
        let release = ready.1.filter(|_| warm).map(|times| Release { job, times });
        self.releases.extend(release);
        Ok(())
    }
}
