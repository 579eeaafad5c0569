//! From a request to ctopt's documents: costs, measuring, plans, audits and sweeps.
//!
//! Each command has a module that takes a [`Request`] and gives a document. Nothing here parses
//! flags or prints: progress goes to an [`Observer`].
//!
//! This crate is the inside of the `ctopt` command. **Its interface is not stable.**

mod advice;
pub mod audit;
pub mod bench;
pub mod bucket;
pub mod capacity;
pub mod choice;
pub mod costs;
mod describe;
mod error;
pub mod files;
pub mod keysize;
mod machine;
pub mod measuring;
pub mod names;
mod observer;
pub mod report;
pub mod request;
pub mod sampling;
pub mod save;
mod setting;
pub mod solve;
pub mod subject;
pub mod sweep;
pub mod table;
mod unmeasured;
mod warnings;
pub mod words;

pub use error::{Error, Place, Remedy, Result};
pub use observer::Observer;
pub use request::Request;
pub use setting::{Origin, Setting};
pub use warnings::{accepted_loss, below_floor};
