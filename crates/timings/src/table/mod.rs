//! Files of rows: plain lists, delimited tables, JSON lines and access logs.
//!
//! The first rows decide the layout. Then the whole file streams past once, from its top, so those
//! rows go through the same checks as the rest.

mod candidates;
mod classes;
mod clocks;
mod columns;
mod comments;
mod delimited;
mod delimiter;
mod fields;
mod head;
mod keyed;
mod layout;
mod log;
mod preamble;
mod row;
mod scan;
mod selection;
mod series;
mod summary;

pub(crate) use classes::classes;
pub(crate) use columns::Table;
pub(crate) use head::is_json_lines;
pub(crate) use row::unquote;
pub(crate) use series::series;
pub(crate) use summary::refuse_summary;
