//! Constant-time big numbers and modular exponentiation.

mod choice;
mod nat;
mod wipe;
pub mod word;

pub use choice::Choice;
pub use nat::Nat;
