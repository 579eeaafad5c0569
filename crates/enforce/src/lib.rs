//! Enforces a ctopt plan, or one deadline, in a server.
//!
//! An [`Enforcer`] runs each operation on a secret in one of its [`Slots`], and holds the result
//! until the next boundary of its [`Timetable`], plus a random dither.

mod blocking;
mod client;
mod deadline;
mod enforcer;
mod event;
mod gate;
#[cfg(feature = "layer")]
pub mod http;
pub mod ledger;
mod metrics;
mod policy;
#[cfg(feature = "proxy")]
pub mod proxy;
mod queue;
mod rate;
mod refusal;
mod release;
#[cfg(feature = "simulation")]
pub mod simulation;
mod slot;
mod slots;
mod threads;
mod timer;
mod timetable;
mod warm_up;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use blocking::BlockingEnforcer;
pub use client::Client;
pub use ctopt_game::{DITHER_FLOOR, NotDeployable, RESIDUAL_FLOOR};
pub use enforcer::{Enforcer, StartError};
pub use event::Event;
pub use policy::Policy;
pub use refusal::Refusal;
pub use release::{Outcome, Released};
pub use slots::{Slots, TooManySlots};
pub use timetable::{BadDeadline, Timetable};

/// Locks a mutex, even if a thread panicked while it held it. The server must keep releasing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
