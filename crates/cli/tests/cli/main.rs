//! Runs the binary as a user would.

mod audit;
mod bad_input;
mod bench;
mod bucket;
mod check;
mod commands;
mod formats;
mod padder;
mod plots;
mod solve;
mod support;
mod sweep;
mod valgrind;
