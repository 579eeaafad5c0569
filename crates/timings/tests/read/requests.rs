//! What the tests of logs share: lines of nginx, and times in milliseconds.

use ctopt_timings::{Options, Series, read};

use crate::options;

pub const MS: u64 = 1_000_000;

pub fn nginx(request: &str, status: u16, end: &str) -> String {
    format!(
        "192.0.2.1 - - [03/Mar/2025:10:00:00 +0000] \"{request} HTTP/1.1\" {status} 355 \"-\" \"probe (a, b)\" {end}\n"
    )
}

pub fn signed(ends: &[&str]) -> String {
    let lines = ends.iter().map(|end| nginx("POST /sign", 200, end));
    lines.collect()
}

pub fn with(unit: &str, column: &str, conditions: &[&str]) -> Options {
    Options {
        conditions: conditions
            .iter()
            .map(|text| text.parse().unwrap())
            .collect(),
        ..options(unit, column)
    }
}

#[track_caller]
pub fn ms(series: &Series) -> Vec<u64> {
    let values = series.samples.values().iter();
    values
        .inspect(|&&ns| assert_eq!(ns % MS, 0))
        .map(|ns| ns / MS)
        .collect()
}

#[track_caller]
pub fn kept(file: &str, unit: &str, column: &str, conditions: &[&str]) -> Vec<u64> {
    let read = read(file.as_bytes(), &with(unit, column, conditions));
    ms(&read.unwrap_or_else(|error| panic!("{conditions:?}: {error}")))
}
