//! Runs the binary as a user would.

mod audit;
mod bad_input;
mod bench;
mod bucket;
mod capacity;
mod check;
mod claims;
mod commands;
mod defaults;
mod enforced;
mod fleet;
mod formats;
mod keeping;
mod ledger;
mod limits;
mod plots;
mod programs;
mod proxy;
mod report;
mod round_trip;
mod solve;
mod support;
mod sweep;
mod timing_cases;
mod valgrind;
mod warnings;
