//! Recognises a file by its start, and hands it to its reader.

use std::io::{BufReader, Read};

use crate::benchmarks::Benchmarks;
use crate::error::{Result, refusal};
use crate::lines::{Lines, first_lines};
use crate::table::{self, Table};
use crate::text::{Stream, peek, text_stream};
use crate::{Options, Series, SourceUnit, TwoClasses, formats, json, limits, program};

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
    let expects_columns = options.column.is_some();
    dispatch(
        text_stream(source)?,
        options,
        expects_columns,
        |found| found.series(options),
        table::series,
    )
}

/// Reads timings of two classes: a class and a timing on each row, a column for each class, or two
/// series of a benchmark tool. Where there are more than two, the column `A,B` picks two.
pub fn read_classes(source: impl Read, options: &Options) -> Result<TwoClasses> {
    dispatch(
        text_stream(source)?,
        options,
        true,
        |found| found.classes(options),
        table::classes,
    )
}

/// Reads a program's output of one timing a line. It is stricter than [`read`]: apart from blank
/// lines, comments and a first line such as `time_ns`, any other text is an error.
pub fn read_lines(source: impl Read, unit: Option<SourceUnit>) -> Result<Series> {
    program::read(lines(text_stream(source)?), unit)
}

/// `expects_columns` says that the user asked for a column or for two classes, which settles
/// whether `1,250` is one cell or two.
fn dispatch<T>(
    stream: Stream,
    options: &Options,
    expects_columns: bool,
    from_benchmarks: impl FnOnce(Benchmarks) -> Result<T>,
    from_table: fn(&Table, Lines, &Options) -> Result<T>,
) -> Result<T> {
    let (mut start, stream) = peek(stream, START_BYTES)?;
    if start.len() == START_BYTES {
        // A line that was cut is left out, unless it is too long to be a row anyway.
        let cut = start
            .iter()
            .rev()
            .take(limits::LINE_BYTES)
            .position(|byte| b"\r\n".contains(byte));
        start.truncate(START_BYTES - cut.unwrap_or(0));
    }
    let start = String::from_utf8_lossy(&start);
    formats::refuse_by_name(&start)?;
    let first = first_lines(&start);
    if !json::starts(&start) || first.as_deref().is_ok_and(table::is_json_lines) {
        let first = first?;
        if formats::go::recognises(&first) {
            return from_benchmarks(formats::go::read(lines(stream), options)?);
        }
        let table = Table::find(&start, &first, expects_columns)?;
        table::refuse_summary(&table)?;
        return from_table(&table, lines(stream), options);
    }
    let mut bytes = Vec::new();
    if stream
        .take(limits::JSON_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?
        > limits::JSON_BYTES
    {
        return Err(refusal!(
            Limit,
            "the JSON is larger than the limit of {} MiB; write the timings one a line",
            limits::JSON_BYTES >> 20
        ));
    }
    let mut text = String::from_utf8_lossy(&bytes);
    let mut format = match formats::find_json(&text) {
        Ok(format) => format,
        Err(_) => {
            text = json::without_bare_nan(text);
            formats::find_json(&text)?
        }
    };
    if format.is_none() && text.contains(char::is_uppercase) {
        // A file that went through another program may have its keys in capitals.
        text = text.to_ascii_lowercase().into();
        format = formats::find_json(&text)?;
    }
    from_benchmarks(
        format
            .ok_or_else(formats::unknown_json)?
            .read(&text, options)?,
    )
}

fn lines(stream: Stream) -> Lines {
    Lines::new(BufReader::with_capacity(64 << 10, stream))
}
