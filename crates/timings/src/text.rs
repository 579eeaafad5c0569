//! Bytes to text, and users' text in messages.

use std::borrow::Cow;
use std::io::{Cursor, Read};

pub(crate) use ctopt_formats::show::{counted, printable, quoted};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::error::{Result, refuse};
use crate::limits;

/// How many bytes tell text from other data.
const START_BYTES: usize = 1024;

pub(crate) type Stream<'a> = Box<dyn Read + 'a>;

/// Decodes a whole file: UTF-8, unless a byte-order mark says UTF-16. Binary data is refused.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    refuse_binary(&bytes[..bytes.len().min(START_BYTES)])?;
    Ok(UTF_8.decode(bytes).0)
}

/// The source as UTF-8, unpacked if it is gzipped. A byte that is not UTF-8 becomes U+FFFD.
pub(crate) fn text_stream(source: Stream) -> Result<Stream> {
    let (mut start, mut stream) = peek(source, START_BYTES)?;
    if start.starts_with(&[0x1F, 0x8B]) {
        // Endless empty members would unpack to nothing, and so reach no other limit.
        let unpacked = MultiGzDecoder::new(stream.take(limits::TEXT_BYTES));
        (start, stream) = peek(Box::new(unpacked), START_BYTES)?;
    }
    refuse_binary(&start)?;
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(Some(UTF_8)).bom_override(true);
    Ok(Box::new(decoder.build(stream)))
}

/// The first `count` bytes, and the whole stream.
pub(crate) fn peek(mut source: Stream, count: usize) -> Result<(Vec<u8>, Stream)> {
    let mut start = Vec::new();
    source.by_ref().take(count as u64).read_to_end(&mut start)?;
    // A terminal reports its end only once, so a source that has ended isn't asked again.
    let rest = source.take(if start.len() < count { 0 } else { u64::MAX });
    Ok((start.clone(), Box::new(Cursor::new(start).chain(rest))))
}

/// Names what a file is, if its start shows that it is not text.
fn refuse_binary(start: &[u8]) -> Result<()> {
    // One in 28 random bytes is one of these; a stray NUL in a name is far rarer.
    let controls = start.iter().filter(|&&byte| byte < b'\t').count();
    let what = match start {
        [0x1F, 0x8B, ..] | [0x28, 0xB5, 0x2F, 0xFD, ..] | [0xFD, b'7', b'z', b'X', b'Z', ..] => {
            refuse!("this is compressed; unpack it first")
        }
        // A record of kind 0, which starts with the length of a version such as `3.13.1`.
        [0, 0, 0, 0, _, b'3', b'.', ..] => {
            refuse!("this is Gatling's binary log, in a private format; measure with `hey -o csv`")
        }
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => "a workbook or a zip archive",
        [0xFF, 0xFE, 0, 0, ..] => "UTF-32",
        _ if controls * 64 <= start.len() || Encoding::for_bom(start).is_some() => return Ok(()),
        _ => "binary data, or UTF-16 with no byte-order mark",
    };
    refuse!("this is {what}; save or export it as plain text in UTF-8")
}

/// Strips white space, with the invisible kinds that pasted text carries.
#[inline]
pub(crate) fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => text,
        _ => text.trim_matches(|c: char| {
            c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{200B}'..='\u{200F}' | '\u{1A}')
        }),
    }
}

/// Items for a message, cut short where there are many.
pub(crate) fn listed(items: impl IntoIterator<Item = String>) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(30).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// For each kind of row that a note tells of: what it says, how many there are, and the first line.
#[derive(Default)]
pub(crate) struct Tallies(Vec<(&'static str, u64, u64)>);

impl Tallies {
    pub(crate) fn add(&mut self, what: &'static str, line: u64) {
        match self.0.iter_mut().find(|(kind, ..)| *kind == what) {
            Some((_, count, _)) => *count += 1,
            None => self.0.push((what, 1, line)),
        }
    }

    pub(crate) fn count(&self, what: &str) -> u64 {
        let tally = self.0.iter().find(|(kind, ..)| *kind == what);
        tally.map_or(0, |&(_, count, _)| count)
    }

    pub(crate) fn notes(self) -> Vec<String> {
        let note =
            |(what, count, line)| format!("{what}: {}, from line {line}", counted(count, "row"));
        self.0.into_iter().map(note).collect()
    }
}

/// A regular expression of our own, which is compiled when it is first used.
macro_rules! regex {
    ($expression:expr) => {{
        use std::sync::LazyLock;
        static COMPILED: LazyLock<::regex::Regex> =
            LazyLock::new(|| ::regex::Regex::new($expression).expect("the expression is valid"));
        &*COMPILED
    }};
}
pub(crate) use regex;
