//! Runs the binary as a user would.

mod solve;
mod support;
