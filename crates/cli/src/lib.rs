//! The inside of the `ctopt` binary: flags and config in, a request out; documents in, text and
//! plots out. It is a library only for the fuzzer and for the case study's plots, and nothing here
//! is a stable interface.
#![doc(hidden)]

#[allow(unsafe_code)]
mod allocator;
mod commands;
mod deployed;
mod exit;
pub mod fuzzing;
mod help;
mod input;
mod interrupt;
mod output;
pub mod plot;
mod remedy;
mod render;
mod settings;

use std::process::ExitCode;

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    // By default a write past the limit on file size ends the process. With a handler it fails like
    // any other write, so the command can remove its draft and name the file.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default())
        .expect("this signal may be caught");
    let status = commands::run().unwrap_or_else(|error| {
        output::error(&format!("{error:#}{}", remedy::of(&error)));
        exit::Status::of(&error)
    });
    ExitCode::from(status as u8)
}
