//! Text as numbered lines, within the limits.

use std::io::BufRead;

use crate::comments::comment;
use crate::error::{Result, refuse};
use crate::limits;
use crate::text::trim;

/// How many lines decide the format and the layout.
pub(crate) const HEAD_ROWS: usize = 1000;

/// Splits UTF-8 at LF, CRLF or CR, and passes over blank lines and Markdown's code fences.
pub(crate) struct Lines<'a> {
    source: Box<dyn BufRead + 'a>,
    line: String,
    after_cr: bool,
    number: u64,
    bytes: u64,
    /// What `bytes` was at the last call of [`Self::found_data`].
    last_data: u64,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(source: impl BufRead + 'a) -> Self {
        Self {
            source: Box::new(source),
            line: String::new(),
            after_cr: false,
            number: 0,
            bytes: 0,
            last_data: 0,
        }
    }

    /// The current line, without its end.
    pub(crate) fn line(&self) -> &str {
        &self.line
    }

    /// The current line's number, from 1.
    pub(crate) fn number(&self) -> u64 {
        self.number
    }

    /// Says that the current line held data, so the stream is not endless filler.
    pub(crate) fn found_data(&mut self) {
        self.last_data = self.bytes;
    }

    /// Moves to the next line, and says whether there is one.
    pub(crate) fn advance(&mut self) -> Result<bool> {
        while self.read()? {
            self.number += 1;
            self.check_limits().map_err(|error| error.at(self.number))?;
            if !is_blank(&self.line) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `BufRead::read_line` would do, but for the lone CR that old spreadsheets end lines with.
    fn read(&mut self) -> Result<bool> {
        if self.after_cr && self.source.fill_buf()?.starts_with(b"\n") {
            self.source.consume(1);
            self.bytes += 1;
        }
        let mut line = std::mem::take(&mut self.line).into_bytes();
        line.clear();
        let start = self.bytes;
        while line.len() <= limits::LINE_BYTES {
            let chunk = self.source.fill_buf()?;
            let end = memchr::memchr2(b'\n', b'\r', chunk);
            line.extend_from_slice(&chunk[..end.unwrap_or(chunk.len())]);
            self.after_cr = end.is_some_and(|end| chunk[end] == b'\r');
            let used = end.map_or(chunk.len(), |end| end + 1);
            self.source.consume(used);
            self.bytes += used as u64;
            if end.is_some() || used == 0 {
                break;
            }
        }
        // Only a line that was cut at the limit can end inside a character.
        self.line = String::from_utf8(line).unwrap_or_else(|cut| "?".repeat(cut.as_bytes().len()));
        Ok(self.bytes > start)
    }

    fn check_limits(&self) -> Result<()> {
        let [line_mib, gap_mib] = [limits::LINE_BYTES >> 20, limits::GAP_BYTES >> 20];
        let (text_gib, lines) = (limits::TEXT_BYTES >> 30, limits::LINES);
        if self.line.len() > limits::LINE_BYTES {
            refuse!("the line is longer than the limit of {line_mib} MiB; write one timing a line");
        } else if self.bytes - self.last_data > limits::GAP_BYTES as u64 {
            refuse!(
                "{gap_mib} MiB have gone by without a timing, which is the limit; remove the blank \
                 lines, comments and other text"
            );
        } else if self.bytes > limits::TEXT_BYTES || self.number > lines {
            refuse!(
                "the input is beyond the limit of {text_gib} GiB or {lines} lines; keep only the \
                 timings, or measure a shorter run"
            );
        }
        Ok(())
    }
}

/// A line with its number.
pub(crate) type Line = (u64, String);

/// The first lines of a file that are no comments, and its text as far as they were read. A limit
/// is an error only if it leaves none.
pub(crate) fn first_lines(start: &str) -> Result<(Vec<Line>, &str)> {
    let (mut lines, mut found, mut end) = (Lines::new(start.as_bytes()), Vec::new(), 0);
    while found.len() < HEAD_ROWS {
        match lines.advance() {
            Ok(true) if comment(lines.line()).is_some() => continue,
            Ok(true) => found.push((lines.number(), lines.line().to_owned())),
            Ok(false) => return Ok((found, start)),
            Err(error) if found.is_empty() => return Err(error),
            Err(_) => break,
        }
        end = lines.bytes as usize;
    }
    Ok((found, &start[..end]))
}

/// Whether a line is empty, or the fence that Markdown puts around a pasted file.
pub(crate) fn is_blank(line: &str) -> bool {
    let language = line.strip_prefix("```");
    trim(line).is_empty()
        || language.is_some_and(|name| trim(name).chars().all(char::is_alphabetic))
}
