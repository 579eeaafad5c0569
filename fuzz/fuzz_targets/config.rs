//! Configs in TOML and JSON. Flags share their parsers with a config's values.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| ctopt::fuzzing::config(input));
