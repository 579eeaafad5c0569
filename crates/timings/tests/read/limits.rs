//! Endless and oversized input.

use std::io::{self, Read};

use ctopt_timings::{limits, read, read_classes, read_lines};

use crate::{gzipped, options, refused, values};

/// Repeats its text for ever, and fails the test if more than `budget` bytes are read.
struct Endless {
    text: io::Cursor<Vec<u8>>,
    budget: usize,
}

impl Read for Endless {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.text.position() == self.text.get_ref().len() as u64 {
            self.text.set_position(0);
        }
        let count = self.text.read(buffer)?;
        self.budget = self.budget.checked_sub(count).expect("the refusal is late");
        Ok(count)
    }
}

fn endless<'a>(start: &'a str, text: &str, budget: usize) -> impl Read + 'a {
    let text = io::Cursor::new(text.repeat(8192 / text.len()).into_bytes());
    start.as_bytes().chain(Endless { text, budget })
}

/// Checks that an endless `text` after a `start` is refused early, in a file and from a program.
fn assert_refused_early(start: &str, text: &str) {
    let (options, budget) = (options("ns", "1"), 2 * limits::GAP_BYTES);
    assert!(read(endless(start, text, budget), &options).is_err());
    assert!(read_lines(endless(start, text, budget), options.unit).is_err());
}

/// A line of 4 KiB. Long lines reach the limits on bytes in few steps.
fn long(start: &str, filler: &str) -> String {
    format!("{start}{}\n", filler.repeat(4096))
}

#[test]
fn an_endless_line_is_refused_early() {
    assert_refused_early("", "7");
    assert_refused_early("", "\0");
}

#[test]
fn an_endless_cell_is_refused_early() {
    assert_refused_early(&format!("{}\"", "5\n".repeat(1000)), &long("", "a"));
}

#[test]
fn endless_text_before_the_first_timing_is_refused_early() {
    assert_refused_early("", &long("// ", "-"));
    assert_refused_early("", "yes\n");
    assert_refused_early("", "\"\n");
}

#[test]
fn endless_filler_after_a_timing_is_refused_early() {
    assert_refused_early(&"5\n".repeat(1000), &long("", " "));
    assert_refused_early("5\n", &long("// ", "-"));
    assert_refused_early("BenchmarkA 1 5 ns/op\n", &long("PASS", "S"));
}

#[test]
fn endless_rows_that_hold_no_timing_are_refused_early() {
    // The first thousand lines are read under each delimiter, so they are short.
    let rows = "5,6\n".repeat(1000);
    assert_refused_early(&format!("a,b\n{rows}"), &long(",", " "));
    assert_refused_early(&format!("a,b\n{rows}"), &long("a,b", " "));
}

#[test]
fn a_json_document_of_too_many_parts_is_refused_before_it_is_parsed() {
    let unclosed = "[".repeat(limits::JSON_OBJECTS + 1);
    refused(unclosed, "ns", "", "beyond the limit");
}

#[test]
fn a_line_may_be_as_long_as_the_limit() {
    let commented = |length: usize| format!("5\n7\n// {}\n", "-".repeat(length - 3));
    assert_eq!(values(commented(limits::LINE_BYTES), "ns", ""), [5, 7]);
    refused(commented(limits::LINE_BYTES + 1), "ns", "", "line 3");
}

#[test]
fn columns_and_series_may_be_as_many_as_the_limit() {
    let row = |columns: usize| vec!["7"; columns].join(";");
    assert_eq!(values(row(limits::COLUMNS), "ns", "10000"), [7]);
    refused(row(limits::COLUMNS + 1), "ns", "1", "columns");
    let classes: String = (0..=limits::COLUMNS)
        .map(|class| format!("c{class},7\n"))
        .collect();
    let error = read_classes(classes.as_bytes(), &options("ns", "")).unwrap_err();
    assert!(error.to_string().contains("more than 10000"), "{error}");
}

#[test]
fn a_file_beyond_the_sniffed_start_loses_no_row() {
    let note = "é".repeat(500);
    let file: String = (0..5000)
        .map(|row| format!("{row},\"{note}\r\n\"\r\n"))
        .collect();
    assert!(file.len() > limits::GAP_BYTES);
    assert_eq!(
        values(format!("time_ns,note\r\n{file}"), "", ""),
        Vec::from_iter(0..5000)
    );
    refused(format!("time_ns,note\r\n{file}-1,y"), "", "", "line 10002");
}

#[test]
fn a_failed_read_is_not_an_end() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("the disk is gone"))
        }
    }
    let error = read(b"5\n6\n".chain(Broken), &options("ns", "")).unwrap_err();
    assert!(error.to_string().contains("the disk is gone"), "{error}");
}

#[test]
fn the_limits_count_unpacked_bytes() {
    let line = gzipped("7".repeat(limits::LINE_BYTES + 1));
    refused(line, "ns", "", "line 1");
    let filler = gzipped(format!("// {}\n", "-".repeat(1 << 16))).repeat(65);
    refused(
        [gzipped("5\n"), filler].concat(),
        "ns",
        "",
        "without a timing",
    );
}
