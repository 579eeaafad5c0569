//! Leak tests of a program, a service, a timing file, a backend or a plan.
//!
//! A program is traced where it can be. Everything is timed in two classes or more, beside its
//! controls, and one set of rules turns the comparisons into a verdict. Nothing here parses flags or
//! prints.

mod budget;
#[cfg(test)]
mod calibration;
mod comparison;
mod error;
mod results;
mod rounds;
mod run;
pub mod statistics;
mod targets;

use std::sync::atomic::{AtomicBool, Ordering};

use ctopt_formats::plan::Plan;
use ctopt_measure::Meter;
use ctopt_planner::Observer;
use ctopt_timings::TwoClasses;
use ctopt_workloads::Spec;

pub use error::Error;
pub use results::Checked;
use run::Session;
pub use run::{Effort, Resolution};
pub use targets::program::{LineFile, ProgramInputs, UserProgram};
pub use targets::url::{Header, HttpRequest, Protection, Service};
use targets::{backend, file, plan, program, url};

/// What to check.
#[derive(Debug)]
pub enum Target {
    /// Timings that were read from the file of this name.
    File(String, Box<TwoClasses>),
    /// A backend, with its blinding.
    Backend(Spec, Meter),
    /// A plan's safety, and its releases on this machine.
    Plan(Box<Plan>),
    /// A program, and the constant-time plan that chose it, if any.
    Program(Box<UserProgram>, Option<Box<Plan>>),
    /// A service, and what stands in front of it.
    Url(Box<Service>, Protection),
}

/// Checks a target. Setting `interrupted` ends the run with [`Error::Interrupted`].
pub fn check(
    target: Target,
    effort: &Effort,
    interrupted: &AtomicBool,
    observer: &mut dyn Observer,
) -> Result<Checked, Error> {
    let session = &mut Session {
        effort,
        interrupted,
        observer,
    };
    let results = match target {
        Target::File(name, timings) => effort.apply(file::compare(name, *timings)),
        Target::Backend(spec, meter) => backend::check(spec, meter, session),
        Target::Plan(plan) => plan::check(&plan, session),
        Target::Program(program, plan) => program::check(&program, plan.as_deref(), session),
        Target::Url(service, protection) => url::check(*service, protection, session),
    };
    match interrupted.load(Ordering::Relaxed) {
        true => Err(Error::Interrupted),
        false => Ok(results?.conclude()),
    }
}
