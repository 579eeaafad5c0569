//! Picks the timings, and their classes, out of the records of any layout.

mod candidates;
mod captured;
mod classes;
mod columns;
mod field;
mod filter;
mod scan;
mod selection;
mod series;
mod summary;
mod time_column;
mod usual_line;

pub(crate) use classes::classes;
use columns::Columns;
pub(crate) use series::series;
