//! Readers of timing files, leak tests and bootstrap intervals.
