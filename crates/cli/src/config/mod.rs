//! The config file.

mod parse;
mod sections;

pub use sections::Config;
