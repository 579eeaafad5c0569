//! The `ctopt` binary.

fn main() {}
