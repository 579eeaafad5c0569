//! The readers, through the public interface.

mod classes;
mod comments;
mod conditions;
mod costs;
mod durations;
mod limits;
mod logs;
mod names;
mod patterns;
mod properties;
mod requests;
mod saved;
mod servers;
mod shared;
mod summaries;
mod tables;
mod tools;

use ctopt_timings::{Error, Options, Series, TwoClasses, read, read_classes};

/// Options from text, in which an empty string gives none.
fn options(unit: &str, column: &str) -> Options {
    Options {
        unit: (!unit.is_empty()).then(|| unit.parse().unwrap()),
        column: column.parse().ok(),
        ..Options::default()
    }
}

fn try_read(file: impl AsRef<[u8]>, unit: &str, column: &str) -> Result<Series, Error> {
    read(file.as_ref(), &options(unit, column))
}

#[track_caller]
fn series(file: impl AsRef<[u8]>, unit: &str, column: &str) -> Series {
    let file = file.as_ref();
    try_read(file, unit, column)
        .unwrap_or_else(|error| panic!("{:?}: {error}", String::from_utf8_lossy(file)))
}

#[track_caller]
fn values(file: impl AsRef<[u8]>, unit: &str, column: &str) -> Vec<u64> {
    series(file, unit, column).samples.values().to_vec()
}

fn try_classes(
    file: impl AsRef<[u8]>,
    unit: &str,
    column: &str,
    class: &str,
) -> Result<TwoClasses, Error> {
    let mut options = options(unit, column);
    options.class = class.parse().ok();
    read_classes(file.as_ref(), &options)
}

#[track_caller]
fn classes(file: impl AsRef<[u8]>, unit: &str, column: &str, class: &str) -> TwoClasses {
    let file = file.as_ref();
    try_classes(file, unit, column, class)
        .unwrap_or_else(|error| panic!("{:?}: {error}", String::from_utf8_lossy(file)))
}

fn gzipped(file: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packed = Vec::new();
    let mut encoder = flate2::read::GzEncoder::new(file.as_ref(), flate2::Compression::fast());
    std::io::copy(&mut encoder, &mut packed).unwrap();
    packed
}

/// Checks a part of a refusal's message.
#[track_caller]
fn refused(file: impl AsRef<[u8]>, unit: &str, column: &str, part: &str) {
    let shown = String::from_utf8_lossy(file.as_ref()).into_owned();
    let error = try_read(file, unit, column).expect_err(&shown);
    assert!(error.to_string().contains(part), "{shown:?}: {error}");
}

#[track_caller]
fn assert_says<T: std::fmt::Debug>(outcome: Result<T, Error>, part: &str) {
    let error = outcome.expect_err(part);
    assert!(error.to_string().contains(part), "{error}");
}

#[track_caller]
fn assert_noted(notes: &[String], part: &str) {
    assert!(notes.iter().any(|note| note.contains(part)), "{notes:?}");
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!(
        "{}/tests/fixtures/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

#[track_caller]
fn refused_at(file: &str, line: u64) {
    let error = crate::try_read(file, "ns", "").expect_err(file);
    assert_eq!(error.line(), Some(line), "{file:?}: {error}");
}
