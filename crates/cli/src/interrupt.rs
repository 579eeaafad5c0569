//! Ending a long run in good order when a signal comes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::exit::Status;

/// The process's signals, taken over for good. The first asks the run to stop, and Ctrl-C after
/// that ends the process at once.
#[derive(Default)]
pub struct Interrupt {
    /// Set by a signal. The run may also set it, for reasons of its own.
    pub stop: Arc<AtomicBool>,
    signalled: Arc<AtomicBool>,
}

impl Interrupt {
    pub fn listen() -> Result<Self> {
        let this = Self::default();
        let register = || {
            // It must come first, or the first Ctrl-C would already find the flag set. SIGTERM has
            // no such rule, since `timeout` sends it twice.
            let status = Status::Interrupted as i32;
            flag::register_conditional_shutdown(SIGINT, status, this.signalled.clone())?;
            for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()) {
                flag::register(signal, this.signalled.clone())?;
                flag::register(signal, this.stop.clone())?;
            }
            std::io::Result::Ok(())
        };
        register().context("can't listen for Ctrl-C")?;
        Ok(this)
    }

    pub fn happened(&self) -> bool {
        self.signalled.load(Ordering::Relaxed)
    }
}

/// SIGHUP, on a terminal alone. `nohup` takes a run off its terminal and has the signal ignored,
/// which a handler would undo.
#[cfg(unix)]
fn hang_up() -> Option<i32> {
    use std::io::IsTerminal;
    (std::io::stderr().is_terminal()).then_some(signal_hook::consts::SIGHUP)
}

#[cfg(not(unix))]
fn hang_up() -> Option<i32> {
    None
}
