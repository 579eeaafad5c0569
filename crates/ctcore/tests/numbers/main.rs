//! The arithmetic, held to `num-bigint` and to published answers.

mod differential;
mod oracle;
mod small;
mod vectors;
