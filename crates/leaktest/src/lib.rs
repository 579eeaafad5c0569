//! Leak tests of a backend, a timing file, a program, a service or a plan.
//!
//! Each is measured in two classes or more, beside its controls, and one set of rules turns the
//! comparisons into a verdict. Nothing here parses flags or prints.
//!
//! This crate is the inside of `ctopt check`. **Its interface is not stable.**

#[cfg(test)]
mod calibration;
mod comparison;
mod conversation;
mod effort;
mod error;
mod results;
mod rounds;
mod stored;
mod subject;
mod subjects;
mod taint;

use std::sync::atomic::AtomicBool;

use ctopt_formats::plan::Plan;
use ctopt_measure::Meter;
use ctopt_planner::Observer;
use ctopt_timings::TwoClasses;
use ctopt_workloads::Spec;

pub use conversation::UserProgram;
pub use effort::{Effort, Resolution};
pub use error::Error;
pub use results::Checked;
use subject::examine;
pub use subjects::url::{Header, Service};
use subjects::{backend::BackendSubject, file::FileSubject, plan, program::ProgramSubject, url};

/// What to check.
#[derive(Debug)]
pub enum Target {
    /// Timings that were read from the file of this name.
    File(String, TwoClasses),
    /// A backend, with its blinding.
    Backend(Spec, Meter),
    /// A plan's safety, and its backend under its release times.
    Plan(Box<Plan>),
    /// The times that a program reports.
    Program(UserProgram),
    /// A program's branches and addresses, under Valgrind's memcheck.
    Taint(UserProgram),
    /// A service: bare, or behind a proxy that enforces this plan.
    Url(Box<Service>, Option<Box<Plan>>),
}

/// Checks a target. Setting `interrupted` ends the run with [`Error::Interrupted`].
pub fn check(
    target: Target,
    effort: &Effort,
    interrupted: &AtomicBool,
    observer: &mut dyn Observer,
) -> Result<Checked, Error> {
    let seed = effort.seed;
    let outcome = (|| {
        let subject = match target {
            Target::File(name, timings) => Box::new(FileSubject { name, timings }),
            Target::Backend(spec, meter) => BackendSubject::open(spec, meter, seed, observer)?,
            Target::Plan(stored) => plan::open(&stored, seed, observer)?,
            Target::Program(program) => ProgramSubject::open(program, seed, interrupted)?,
            Target::Taint(program) => taint::open(program, seed, interrupted)?,
            Target::Url(service, plan) => url::open(*service, plan.as_deref(), seed, interrupted)?,
        };
        examine(subject, effort, interrupted, observer)
    })();
    match interrupted.load(std::sync::atomic::Ordering::Relaxed) {
        true => Err(Error::Interrupted),
        false => outcome,
    }
}
