//! Bytes to text, and users' text to a terminal.

use std::borrow::Cow;
use std::io::{Cursor, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::error::{Result, refusal};
use crate::limits;

/// How many bytes tell text from other data.
const START_BYTES: usize = 1024;

pub(crate) type Stream<'a> = Box<dyn Read + 'a>;

/// Decodes a whole file: UTF-8 or UTF-16, each with or without a byte-order mark, or else
/// Windows-1252. Binary data is refused.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let narrow = str::from_utf8(bytes).map_or(WINDOWS_1252, |_| UTF_8);
    let (text, used, damaged) = utf16(bytes).unwrap_or(narrow).decode(bytes);
    check_is_text(bytes)?;
    if text.contains('\0') || (damaged && used != UTF_8) {
        return Err(not_text(
            "binary data, or text that is damaged or cut short",
        ));
    }
    Ok(text)
}

/// The source as UTF-8, unpacked if it is gzipped. A byte that is no UTF-8 becomes U+FFFD.
pub(crate) fn text_stream<'a>(source: impl Read + 'a) -> Result<Stream<'a>> {
    let (mut start, mut stream) = peek(source, START_BYTES)?;
    if start.starts_with(&[0x1F, 0x8B]) {
        // Endless empty members would unpack to nothing, and so reach no other limit.
        (start, stream) = peek(
            MultiGzDecoder::new(stream.take(limits::TEXT_BYTES)),
            START_BYTES,
        )?;
    }
    check_is_text(&start)?;
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(utf16(&start).or(Some(UTF_8)));
    Ok(Box::new(decoder.build(stream)))
}

/// The first `count` bytes, and the whole stream.
pub(crate) fn peek<'a>(mut source: impl Read + 'a, count: usize) -> Result<(Vec<u8>, Stream<'a>)> {
    let mut start = Vec::new();
    source.by_ref().take(count as u64).read_to_end(&mut start)?;
    // A terminal reports its end only once, so a source that has ended isn't asked again.
    let rest = source.take(if start.len() < count { 0 } else { u64::MAX });
    Ok((start.clone(), Box::new(Cursor::new(start).chain(rest))))
}

/// Which UTF-16 the bytes are, if any. With no mark, it shows in the zero bytes of ASCII characters.
fn utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let pairs = || bytes.chunks_exact(2).take(START_BYTES / 2);
    let fits = |high: usize| {
        pairs()
            .filter(|pair| pair[high] == 0 && pair[1 - high] != 0)
            .count()
            * 2
            > pairs().len()
    };
    let marked = Encoding::for_bom(bytes)
        .map(|(marked, _)| marked)
        .filter(|&marked| marked != UTF_8);
    marked
        .or(fits(1).then_some(UTF_16LE))
        .or(fits(0).then_some(UTF_16BE))
}

fn check_is_text(bytes: &[u8]) -> Result<()> {
    let start = &bytes[..bytes.len().min(START_BYTES)];
    // Random bytes are one in 28 of these; a stray NUL in a name is far rarer.
    let controls = start.iter().filter(|&&byte| byte < b'\t').count();
    Err(match start {
        [0x1F, 0x8B, ..] | [0x28, 0xB5, 0x2F, 0xFD, ..] | [0xFD, b'7', b'z', b'X', b'Z', ..] => {
            refusal!(Malformed, "this is compressed; unpack it first")
        }
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            not_text("a workbook or a zip archive")
        }
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => not_text("UTF-32"),
        // A record of kind 0, which starts with the length of a version such as `3.13.1`.
        [0, 0, 0, 0, _, b'3', b'.', ..] => refusal!(
            NotTimings,
            "this is Gatling's binary log, whose format is private; measure with `hey -o csv`"
        ),
        _ if controls * 64 > start.len() && utf16(start).is_none() => not_text("binary data"),
        _ => return Ok(()),
    })
}

fn not_text(what: &str) -> crate::Error {
    refusal!(
        Malformed,
        "this is {what}; save or export it as plain text in UTF-8"
    )
}

/// What a name looks like in a file that was saved as Windows-1252.
pub(crate) fn garbled(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii(), "\u{FFFD}")
}

/// Makes a name from a user's file safe to print. Control characters (so escape sequences and line
/// breaks too), direction overrides and invisible characters are written out, as in `\u{1b}`.
pub fn printable(name: &str) -> Cow<'_, str> {
    if !name.chars().any(is_hidden) {
        return Cow::Borrowed(name);
    }
    let mut shown = String::with_capacity(name.len());
    for c in name.chars() {
        if is_hidden(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c,
            '\u{AD}' | '\u{61C}' | '\u{180E}' | '\u{200B}'..='\u{200F}' | '\u{2028}'..='\u{202E}'
            | '\u{2060}'..='\u{206F}' | '\u{FEFF}' | '\u{FFF9}'..='\u{FFFB}' | '\u{FFFE}'
            | '\u{FFFF}' | '\u{E0000}'..='\u{E007F}')
}

/// A user's text for a message: printable, in backticks, and cut to a readable length.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(100) {
        Some((cut, _)) => format!("`{}...`", printable(&text[..cut])),
        None => format!("`{}`", printable(text)),
    }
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

/// A count with its noun: "1 row", "2 rows".
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Counts rows of one kind for a note, and keeps the line of the first.
#[derive(Clone, Default)]
pub(crate) struct Tally {
    pub count: u64,
    pub first: Option<u64>,
}

impl Tally {
    pub(crate) fn add(&mut self, line: u64) {
        self.first.get_or_insert(line);
        self.count += 1;
    }

    /// The note "`what`: N rows, from line L", if any row was counted.
    pub(crate) fn note(&self, what: &str) -> Option<String> {
        let rows = counted(self.count, "row");
        self.first
            .map(|first| format!("{what}: {rows}, from line {first}"))
    }
}
