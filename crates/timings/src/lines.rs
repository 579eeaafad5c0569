//! A stream as numbered lines, within the limits.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::Range;

use crate::error::{Result, refusal};
use crate::limits;
use crate::text::decode_narrow;

const CHUNK_BYTES: usize = 64 << 10;

/// Splits a stream at LF, CRLF or CR. It holds one chunk and one line at most.
pub(crate) struct Lines<R> {
    source: R,
    /// Decoded lines, of which `text[next..]` are unread. Decoding a chunk at a time costs far less
    /// than a line at a time.
    text: String,
    next: usize,
    current: Range<usize>,
    /// The bytes after the last line break so far.
    pending: Vec<u8>,
    after_cr: bool,
    ended: bool,
    number: u64,
    bytes: u64,
    /// The bytes since [`Self::found_data`].
    gap: usize,
}

impl<R: Read> Lines<R> {
    pub(crate) fn new(source: R) -> Self {
        Self {
            source,
            text: String::new(),
            next: 0,
            current: 0..0,
            pending: Vec::new(),
            after_cr: false,
            ended: false,
            number: 0,
            bytes: 0,
            gap: 0,
        }
    }

    /// The current line, without its end.
    pub(crate) fn line(&self) -> &str {
        &self.text[self.current.clone()]
    }

    /// The current line's number, from 1.
    pub(crate) fn number(&self) -> u64 {
        self.number
    }

    /// Says that the current line held data, so the stream is not endless filler.
    pub(crate) fn found_data(&mut self) {
        self.gap = 0;
    }

    /// Moves to the next line, and says whether there is one.
    pub(crate) fn advance(&mut self) -> Result<bool> {
        loop {
            if self.next >= self.text.len() && !self.refill()? {
                return Ok(false);
            }
            let rest = &self.text.as_bytes()[self.next..];
            if std::mem::take(&mut self.after_cr) && rest[0] == b'\n' {
                self.next += 1;
                continue;
            }
            let length = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
            self.after_cr = rest.get(length) == Some(&b'\r');
            self.current = self.next..self.next + length;
            self.next += length + 1;
            self.number += 1;
            self.gap += length + 1;
            if length > limits::LINE_BYTES {
                return Err(too_long().at(self.number));
            }
            if self.gap > limits::GAP_BYTES {
                return Err(no_data().at(self.number));
            }
            return Ok(true);
        }
    }

    /// Replaces `text` by the next whole lines, and says whether there were any.
    fn refill(&mut self) -> Result<bool> {
        let mut whole = 0;
        while whole == 0 && !self.ended {
            if self.pending.len() > limits::LINE_BYTES {
                return Err(too_long().at(self.number + 1));
            }
            let old = self.pending.len();
            let count = read_more(&mut self.source, &mut self.pending, CHUNK_BYTES)?;
            self.bytes += count as u64;
            self.ended = count < CHUNK_BYTES;
            let last_break = self.pending[old..].iter().rposition(is_break);
            whole = last_break.map_or(0, |index| old + index + 1);
        }
        if self.bytes > limits::TEXT_BYTES || self.number > limits::LINES {
            return Err(refusal!(
                Limit,
                "the input is beyond the limit of {} GiB or {} lines; keep only the timings, or \
                 measure a shorter run",
                limits::TEXT_BYTES >> 30,
                limits::LINES
            ));
        }
        if self.ended {
            whole = self.pending.len();
        }
        self.text.clear();
        let chunk = &self.pending[..whole];
        match std::str::from_utf8(chunk) {
            Ok(text) => self.text.push_str(text),
            // Line by line, so that a line's reading doesn't depend on where the chunks fall.
            Err(_) => {
                let lines = chunk.split_inclusive(is_break);
                self.text
                    .extend::<Vec<Cow<str>>>(lines.map(decode_narrow).collect());
            }
        }
        self.pending.drain(..whole);
        (self.next, self.current) = (0, 0..0);
        Ok(whole > 0)
    }
}

/// Appends up to `count` bytes, and fewer only at the end of the stream.
pub(crate) fn read_more(source: impl Read, bytes: &mut Vec<u8>, count: usize) -> io::Result<usize> {
    source.take(count as u64).read_to_end(bytes)
}

pub(crate) fn is_break(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

pub(crate) fn too_long() -> crate::Error {
    refusal!(
        Limit,
        "the line is longer than the limit of {} MiB; write one timing a line",
        limits::LINE_BYTES >> 20
    )
}

pub(crate) fn no_data() -> crate::Error {
    refusal!(
        Limit,
        "{} MiB have gone by without a timing, which is the limit; remove the blank lines, \
         comments and other text",
        limits::GAP_BYTES >> 20
    )
}
