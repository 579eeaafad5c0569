//! The JSON documents that ctopt stores: one type each, to read and to write.
//!
//! A document says what was written, and vouches for none of it: `ctopt-game` judges a plan.
//!
//! The JSON is stable. These types are not: they gain a field whenever a document does.

pub mod audit;
pub mod buckets;
pub mod capacity;
pub mod check;
pub mod costs;
mod document;
pub mod finding;
pub mod key_life;
pub mod keysize;
pub mod ledger;
mod lenient;
pub mod names;
mod packed;
pub mod plan;
pub mod report;
mod sets;
pub mod show;
pub mod sweep;
mod warning;

pub use document::{Document, Error, Header, Tag};
pub use sets::*;
pub use warning::{Code, Warning};
