//! From a request to ctopt's documents: plans, audits, sweeps and capacity.
//!
//! Each command has a module that takes a [`Request`] and gives a document. Nothing here measures,
//! parses flags or prints.
//!
//! This crate is the inside of the `ctopt` command. **Its interface is not stable.**

mod advice;
pub mod audit;
pub mod bucket;
pub mod capacity;
mod claim;
pub mod costs;
mod error;
mod file_kind;
pub mod files;
pub mod key_life;
pub mod keysize;
pub mod limits;
pub mod machine;
mod observer;
mod origin;
pub mod request;
pub mod save;
pub mod scheme;
pub mod solve;
mod solver;
pub mod sweep;
pub mod table;
mod to_document;
mod unmeasured;
mod warnings;

pub use claim::{Claim, Refutation};
pub use error::{Error, Place, Remedy, Result};
pub use observer::Observer;
pub use origin::{Change, Origin};
pub use request::{Request, Setting};
pub use warnings::{accepted_loss, table_warnings};
