//! Recognises a file by its start, and hands it to its reader.

use std::io::{BufReader, Read};

use crate::benchmarks::Benchmarks;
use crate::costs::no_timings;
use crate::error::{Result, refuse};
use crate::layouts::{self, Head, Reader, json_records};
use crate::lines::{Line, Lines, first_lines};
use crate::name::names_time;
use crate::text::{Stream, peek, text_stream};
use crate::{Error, Options, Remedy, Series, SourceUnit, TwoClasses};
use crate::{formats, json, limits, program, records};

/// How much is read ahead. It is enough to meet the limit on text before the first timing.
const START_BYTES: usize = limits::GAP_BYTES + 2 * limits::LINE_BYTES;

/// Reads one series of timings, in any of the known formats, which it recognises by content.
///
/// ```
/// use ctopt_timings::{Options, read};
///
/// let series = read("run;Latency (ms)\n1;3,25\n2;3,5\n".as_bytes(), &Options::default())?;
/// assert_eq!(series.samples.values(), [3_250_000, 3_500_000]);
/// # Ok::<(), ctopt_timings::Error>(())
/// ```
pub fn read(source: impl Read, options: &Options) -> Result<Series> {
    let has_column = options.column.is_some();
    open(source, options, has_column, |contents| match contents {
        Contents::Benchmarks(benchmarks) => benchmarks.series(),
        Contents::Records(head, reader) => records::series(head, reader, options),
    })
}

/// Reads timings of two classes: a class and a timing on each row, a column for each class, or two
/// series of a benchmark tool. Where there are more than two, the column `A,B` picks two.
pub fn read_classes(source: impl Read, options: &Options) -> Result<TwoClasses> {
    open(source, options, true, |contents| match contents {
        Contents::Benchmarks(benchmarks) => benchmarks.classes(),
        Contents::Records(head, reader) => records::classes(head, reader, options),
    })
}

/// Reads a program's output of one timing a line. It is stricter than [`read`]: apart from blank
/// lines, comments and a first line such as `time_ns`, any other text is an error.
pub fn read_lines(source: impl Read, unit: Option<SourceUnit>) -> Result<Series> {
    program::read(lines(text_stream(Box::new(source))?), unit)
}

pub(crate) enum Contents<'a> {
    Benchmarks(Benchmarks<'a>),
    Records(Head, Reader<'a>),
}

/// Hands a file's contents to `take`. `expects_columns` says that the user asked for a column or
/// for two classes, which settles whether `1,250` is one cell or two.
fn open<T>(
    source: impl Read,
    options: &Options,
    expects_columns: bool,
    take: impl FnOnce(Contents) -> Result<T>,
) -> Result<T> {
    let (start, stream) = peek(text_stream(Box::new(source))?, START_BYTES)?;
    let start = String::from_utf8_lossy(&start);
    let first = first_lines(&start);
    if let Some(pattern) = &options.pattern {
        return take(layouts::open_by_pattern(pattern, &first?.0, lines(stream))?);
    }
    formats::refuse_by_name(&start)?;
    let is_lines = matches!(&first, Ok((first, _)) if json_records::is_json_lines(first));
    if json::starts(&start) && (!is_lines || json_records::is_otlp(&start)) {
        return take(formats::read_json(&mut document(stream)?, options)?);
    }
    let (first, start) = first?;
    if formats::go::recognises(&first) {
        let benchmarks = formats::go::read(lines(stream), options)?;
        return take(Contents::Benchmarks(benchmarks));
    }
    let opened = layouts::open(start, &first, lines(stream), expects_columns);
    let is_timed = |head: &Head| !head.is_log && head.names.iter().any(|name| names_time(name));
    let is_known = is_lines || matches!(&opened, Ok(Contents::Records(head, _)) if is_timed(head));
    match opened.and_then(take) {
        Err(error) if !is_known && layouts::are_messages(&first) => {
            Err(ask_for_pattern(error, &first))
        }
        outcome => outcome,
    }
}

/// Shows one of the `first` lines of a log, and asks for a pattern if no other option would settle
/// the error.
fn ask_for_pattern(error: Error, first: &[Line]) -> Error {
    let line = match (error.line(), error.remedy()) {
        _ if error.is_of_value => return error,
        (Some(line), None) => first.iter().find(|(number, _)| *number == line),
        _ if error == no_timings() => first.get(first.len() / 2),
        _ => return error,
    };
    let error = error.asking(Remedy::GivePattern);
    match line {
        Some((number, text)) => error.at(*number).showing(text),
        None => error,
    }
}

/// The text of a JSON document, which is read whole.
fn document(stream: Stream) -> Result<String> {
    let (mut text, mut stream) = (String::new(), stream.take(limits::JSON_BYTES as u64 + 1));
    let outcome = stream.read_to_string(&mut text);
    if stream.limit() == 0 {
        let limit = limits::JSON_BYTES >> 20;
        refuse!("the JSON is larger than the limit of {limit} MiB; write one record a line");
    }
    text.shrink_to_fit();
    Ok(outcome.map(|_| text)?)
}

fn lines(stream: Stream) -> Lines {
    Lines::new(BufReader::with_capacity(64 << 10, stream))
}
