//! Meters and an interleaved sampling loop for any operation.

pub mod valgrind;
