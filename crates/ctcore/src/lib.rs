//! Constant-time big numbers and modular exponentiation.
