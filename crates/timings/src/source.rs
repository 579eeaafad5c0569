//! Recognises a file by its start, and hands it to its reader.

use std::io::{Cursor, Read};

use crate::error::{Result, refusal};
use crate::lines::{is_break, read_more, too_long};
use crate::table::{self, Layout, Table};
use crate::text::{decode_narrow, narrow_stream};
use crate::tools::{self, Results};
use crate::{Options, Series, SourceUnit, TwoClasses, limits};

/// A stream whose start has been read ahead.
struct Sniffed<'a> {
    start: Vec<u8>,
    /// What follows `start`, unless that is the whole file.
    rest: Option<Box<dyn Read + 'a>>,
}

impl<'a> Sniffed<'a> {
    fn new(source: impl Read + 'a) -> Result<Self> {
        let mut stream = narrow_stream(source)?;
        let mut start = Vec::new();
        let count = read_more(&mut stream, &mut start, limits::GAP_BYTES)?;
        let rest = (count == limits::GAP_BYTES).then_some(stream);
        Ok(Self { start, rest })
    }

    fn table(&self, expects_columns: bool) -> Result<Table> {
        let whole_lines = match self.rest {
            None => self.start.len(),
            Some(_) => self
                .start
                .iter()
                .rposition(is_break)
                .ok_or_else(|| too_long().at(1))?,
        };
        let head = &self.start[..whole_lines];
        Layout::find(head, self.rest.is_none(), expects_columns).map(Table::new)
    }

    /// Hands the file to `from_tool` if a benchmark tool wrote it, and otherwise to `from_table`.
    fn dispatch<T>(
        mut self,
        options: &Options,
        expects_columns: bool,
        from_tool: impl FnOnce(Results) -> Result<T>,
        from_table: impl FnOnce(&Table, &mut dyn Read) -> Result<T>,
    ) -> Result<T> {
        if tools::is_json(&self.start) {
            if let Some(rest) = self.rest {
                let room = limits::JSON_BYTES - self.start.len();
                if read_more(rest, &mut self.start, room + 1)? > room {
                    return Err(refusal!(
                        Limit,
                        "the JSON is larger than the limit of {} MiB; write the timings one a line",
                        limits::JSON_BYTES >> 20
                    ));
                }
            }
            from_tool(tools::read_json(&decode_narrow(&self.start), options)?)
        } else if tools::is_go(&self.start) {
            from_tool(tools::read_go(self.stream())?)
        } else {
            from_table(&self.table(expects_columns)?, &mut self.stream())
        }
    }

    /// The stream from its top.
    fn stream(self) -> impl Read + 'a {
        Cursor::new(self.start).chain(self.rest.unwrap_or_else(|| Box::new(std::io::empty())))
    }
}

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
    Sniffed::new(source)?.dispatch(
        options,
        options.column.is_some(),
        |results| results.series(options),
        |table, stream| table::series::read(table, stream, options),
    )
}

/// Reads timings of two classes: a class and a timing on each row, a column for each class, or two
/// series of a benchmark tool. Where there are more than two, the column `A,B` picks two.
pub fn read_classes(source: impl Read, options: &Options) -> Result<TwoClasses> {
    Sniffed::new(source)?.dispatch(
        options,
        true,
        |results| results.classes(options),
        |table, stream| table::classes::read(table, stream, options),
    )
}

/// Reads a program's output of one timing a line. It is stricter than [`read`]: apart from blank
/// lines, comments and a first line such as `time_ns`, any other text is an error.
pub fn read_lines(source: impl Read, unit: Option<SourceUnit>) -> Result<Series> {
    table::program::read(narrow_stream(source)?, unit)
}
