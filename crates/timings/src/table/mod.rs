//! Plain lists and delimited tables.
//!
//! The first rows decide the layout. Then the whole file streams past once, from its top, so the
//! rows that were sniffed go through the same checks as the rest.

mod columns;
mod delimiter;
mod dialect;
mod head;
mod name;
mod preamble;
mod records;
mod rows;

pub(crate) mod classes;
pub(crate) mod program;
pub(crate) mod series;

pub(crate) use columns::Table;
pub(crate) use head::Layout;
pub(crate) use records::{comment, is_fence};
