//! Constant-time big numbers and modular exponentiation.

mod choice;
pub mod exp;
mod kernel;
mod montgomery;
mod nat;
mod wipe;
pub mod word;

pub use choice::Choice;
pub use kernel::Kernel;
#[doc(hidden)]
pub use montgomery::Multiplier;
pub use montgomery::{EvenModulus, Montgomery, Residue, Scratch};
pub use nat::Nat;
