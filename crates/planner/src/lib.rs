//! From a request to ctopt's documents: costs, measuring, plans, audits and sweeps.
//!
//! This crate is the inside of the `ctopt` command. **Its interface is not stable.**

pub mod sampling;
pub mod words;
