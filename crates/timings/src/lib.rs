//! Readers of timing files, and bootstrap intervals.
//!
//! [`read`] takes the timings that users already have, and gives [`Samples`] in nanoseconds or
//! counts. It drops no row in silence: what it can't read is an [`Error`] with its line, and what it
//! passes over or assumes is in [`Series::notes`].
//!
//! [`Samples`]: ctopt_bucketing::Samples

#![forbid(unsafe_code)]

mod batches;
mod benchmarks;
mod bootstrap;
mod collect;
mod comments;
mod condition;
mod costs;
mod distinct;
mod duration;
mod error;
mod formats;
mod json;
mod layouts;
pub mod limits;
mod lines;
mod name;
mod number;
mod options;
mod program;
mod quantity;
mod record;
mod records;
mod series;
mod setting;
mod source;
mod student;
mod text;
mod unit;

pub use bootstrap::{mean_interval, saving_interval};
pub use condition::{Condition, Pattern};
pub use error::{Error, Remedy};
pub use options::{Column, Options};
pub use quantity::{Cost, parse_cost};
pub use series::{Batched, Class, Interleaving, Series, TwoClasses};
pub use setting::{parse_real, parse_whole, split_number};
pub use source::{read, read_classes, read_lines};
pub use student::critical_t;
pub use text::decode_text;
pub use unit::SourceUnit;
