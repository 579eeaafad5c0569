//! The inside of the `ctopt` binary. It is a library only for the fuzzer and for the case
//! study's plots: nothing here is a stable interface.
#![doc(hidden)]

mod args;
mod commands;
mod config;
mod costs;
mod exit;
pub mod fuzzing;
mod input;
mod interrupt;
mod machine;
mod measuring;
mod output;
mod plan;
pub mod plot;
mod settings;

use std::process::ExitCode;

use clap::Parser;
use ctopt_planner::sampling;

/// With the system's allocator alone, a constant-time operation's instruction count would vary
/// with the state of the heap.
#[global_allocator]
static ALLOCATOR: ctopt_workloads::SteadyAllocator = ctopt_workloads::SteadyAllocator;

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    let status = commands::run(args::Cli::parse().command).unwrap_or_else(|error| {
        output::error(&format!("{error:#}"));
        exit::Status::of(&error)
    });
    ExitCode::from(status as u8)
}
