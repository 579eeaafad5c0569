//! Jobs as an experiment that the sampling loop can run.

use ctopt_measure::Experiment;
use ctopt_workloads::{Case, Generator, Operation, Runner};

use super::{Error, Job};

/// The source of each job's cases, and the means to run them.
#[derive(Debug)]
pub struct Cases {
    sources: Vec<Source>,
    seed: u64,
}

#[derive(Debug)]
struct Source {
    job: Job,
    runner: Runner,
    /// Made at the first draw, so that a run can be stopped between two searches for a prime.
    /// Generators of one size and seed share that search.
    generator: Option<Generator>,
}

impl Cases {
    /// Checks that every job can run on this machine.
    pub fn new(jobs: &[Job], seed: u64) -> Result<Self, Error> {
        let source = |&job: &Job| {
            Ok(Source {
                job,
                runner: Runner::new(&job.spec)?,
                generator: None,
            })
        };
        let sources = jobs.iter().map(source).collect::<Result<_, Error>>()?;
        Ok(Self { sources, seed })
    }
}

impl Experiment for Cases {
    type Case = Case;
    type Ready = Operation;
    type Error = Error;

    fn draw(&mut self, job: usize) -> Result<Case, Error> {
        // A control that replayed its twin's cases would find the branch predictor trained on them.
        let own = self.sources[job].job;
        let twin = |other: &Source| (other.job.spec, other.job.class) == (own.spec, own.class);
        let first = self.sources.iter().position(twin).unwrap_or(job);
        let Source { job, generator, .. } = &mut self.sources[first];
        let generator = match generator {
            Some(generator) => generator,
            None => generator.insert(Generator::new(&job.spec, self.seed)?),
        };
        Ok(generator.case(job.class))
    }

    fn set_up(&mut self, job: usize, case: &Case) -> Result<Operation, Error> {
        Ok(self.sources[job].runner.prepare(case)?)
    }

    fn run(&mut self, operation: &mut Operation) {
        operation.run();
    }

    fn verify(&mut self, _job: usize, _case: &Case, operation: Operation) -> Result<(), Error> {
        Ok(operation.verify()?)
    }
}
