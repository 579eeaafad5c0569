//! Bytes to text, and users' text to a terminal.

use std::borrow::Cow;
use std::io::{Cursor, Read};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Result, refusal};

const UTF_8_BOM: &[u8] = b"\xEF\xBB\xBF";
/// How many bytes decide the encoding.
const SNIFFED_BYTES: usize = 1024;

/// Decodes a whole file: UTF-8 or UTF-16, each with or without a byte-order mark, or else
/// Windows-1252, in which older spreadsheets write `µ`. Binary data is refused.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let text = match wide_encoding(bytes)? {
        Some(encoding) => match encoding.decode_with_bom_removal(bytes) {
            (text, false) => text,
            (_, true) => {
                return Err(refusal!(
                    Malformed,
                    "the UTF-16 text is damaged or cut short; save the file again, as UTF-8"
                ));
            }
        },
        None => decode_narrow(bytes.strip_prefix(UTF_8_BOM).unwrap_or(bytes)),
    };
    if text.contains('\0') {
        return Err(not_text("binary data"));
    }
    Ok(text)
}

/// UTF-8 where the bytes are valid as that, and otherwise Windows-1252, in which any bytes are.
pub(crate) fn decode_narrow(bytes: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => WINDOWS_1252.decode_without_bom_handling(bytes).0,
    }
}

/// The stream without its byte-order mark, and as UTF-8 if it was UTF-16. Other bytes pass as they
/// are, for [`decode_narrow`]. Damaged UTF-16 becomes U+FFFD, which no number contains.
pub(crate) fn narrow_stream<'a>(mut source: impl Read + 'a) -> Result<Box<dyn Read + 'a>> {
    let mut start = Vec::new();
    (source.by_ref().take(SNIFFED_BYTES as u64)).read_to_end(&mut start)?;
    let encoding = wide_encoding(&start)?;
    if start.starts_with(UTF_8_BOM) {
        start.drain(..UTF_8_BOM.len());
    }
    // A terminal reports its end only once, so a source that has ended isn't asked again.
    let ended = start.len() + UTF_8_BOM.len() < SNIFFED_BYTES;
    let whole = Cursor::new(start).chain(source.take(if ended { 0 } else { u64::MAX }));
    Ok(match encoding {
        None => Box::new(whole),
        Some(_) => Box::new(
            (DecodeReaderBytesBuilder::new().encoding(encoding))
                .strip_bom(true)
                .build(whole),
        ),
    })
}

/// Which UTF-16 the bytes are, if any. Refuses what is no text at all.
fn wide_encoding(bytes: &[u8]) -> Result<Option<&'static Encoding>> {
    let start = &bytes[..bytes.len().min(SNIFFED_BYTES)];
    match start {
        [0x1F, 0x8B, ..] | [0x28, 0xB5, 0x2F, 0xFD, ..] | [0xFD, b'7', b'z', b'X', b'Z', ..] => {
            return Err(refusal!(Malformed, "this is compressed; unpack it first"));
        }
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            return Err(not_text("a workbook or a zip archive"));
        }
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => return Err(not_text("UTF-32")),
        [0xFF, 0xFE, ..] => return Ok(Some(UTF_16LE)),
        [0xFE, 0xFF, ..] => return Ok(Some(UTF_16BE)),
        _ => {}
    }
    // With no mark, UTF-16 shows in the zero high bytes of its ASCII characters.
    let pairs = start.len() / 2;
    let mostly_ascii = |high: usize| {
        let ascii = |pair: &&[u8]| pair[high] == 0 && pair[1 - high] != 0;
        start.chunks_exact(2).filter(ascii).count() * 2 > pairs
    };
    if mostly_ascii(1) {
        Ok(Some(UTF_16LE))
    } else if mostly_ascii(0) {
        Ok(Some(UTF_16BE))
    } else if start.iter().filter(|&&byte| byte < b'\t').count() * 64 > start.len() {
        // Random bytes are one in 28 of these; a stray NUL in a name is far rarer.
        Err(not_text("binary data"))
    } else {
        Ok(None)
    }
}

fn not_text(what: &str) -> crate::Error {
    refusal!(
        Malformed,
        "this is {what}; save or export it as plain text in UTF-8"
    )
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
