//! Runs the binary as a user would.

mod check;
mod padder;
mod solve;
mod support;
mod valgrind;
