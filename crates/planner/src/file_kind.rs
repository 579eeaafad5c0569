//! Telling what a file holds, so that no output replaces a file of another kind.

use std::fmt;
use std::io::{self, BufReader, Read};

use ctopt_formats::{Document, Header};

/// How much of a file is looked at. Only JSON that doesn't start with its `format` is read further.
const HEAD_BYTES: u64 = 16 << 10;

/// What a file holds, judged by its content and never by its name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A key's ledger, even a damaged one.
    Ledger,
    /// One of ctopt's JSON documents, by its `format`.
    Document(String),
    /// Findings for code scanning.
    Sarif,
    /// A config, or any other JSON or TOML.
    Data,
    /// A key or a certificate in PEM.
    Pem,
    /// An HTML page.
    Page,
    /// An SVG or PNG picture.
    Picture,
    /// Timings, a log or other rows with numbers, by the first fields of the file. A later release may add
    /// columns after those.
    Rows(String),
    /// Anything else that is no text, such as an archive, a spreadsheet or a key in DER.
    Binary,
    /// An empty file, or any other text. Any output may replace it.
    Other,
}

impl Kind {
    /// The kind of the document `D` in JSON.
    pub fn of_document<D: Document>() -> Self {
        Self::Document(D::FORMAT.to_owned())
    }

    /// Reads as much of a file as it takes to tell.
    pub(crate) fn of(mut file: impl Read) -> io::Result<Self> {
        let mut head = Vec::new();
        file.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        // Every sign that is looked for is ASCII, so this also reads UTF-16 and skips a byte-order mark.
        let ascii = head.iter().filter(|byte| (1..128).contains(*byte));
        let text = String::from_iter(ascii.map(|byte| char::from(byte.to_ascii_lowercase())));
        let dense = text.replace(char::is_whitespace, "");
        let named = |format: &str| {
            let is_ours = format.starts_with("ctopt-");
            is_ours.then(|| Self::Document(format.chars().take(40).collect()))
        };
        let leading_format = dense.strip_prefix(r#"{"format":""#);
        Ok(if dense.contains(r#""format":"ctopt-ledger-record"#) {
            Self::Ledger
        } else if let Some(kind) = leading_format.and_then(|rest| named(rest.split('"').next()?)) {
            kind
        } else if dense.starts_with('{') && dense.contains(r#""runs":["#) && dense.contains("sarif")
        {
            Self::Sarif
        } else if dense.starts_with('{') {
            let start = head.iter().position(|&byte| byte == b'{').unwrap_or(0);
            let json = BufReader::new(head[start..].chain(file));
            let header: Header = serde_json::from_reader(json).unwrap_or_default();
            let format = header.format.unwrap_or_default().to_lowercase();
            named(format.trim()).unwrap_or(Self::Data)
        } else if head.starts_with(b"\x89PNG") {
            Self::Picture
        } else if dense.starts_with("<!doctypehtml") || dense.starts_with("<html") {
            Self::Page
        } else if dense.starts_with('<') && dense.contains("<svg") {
            Self::Picture
        } else if ctopt_timings::decode_text(&head).is_err() {
            Self::Binary
        } else {
            Self::of_lines(&text)
        })
    }

    fn of_lines(text: &str) -> Self {
        let lines = text.lines().map(str::trim);
        let lines = Vec::from_iter(lines.filter(|line| !line.is_empty() && !line.starts_with('#')));
        let first = lines.first().copied().unwrap_or_default();
        let assigns = first.split_once('=');
        // Every text that ctopt writes starts with a paragraph of sentences, one to a line.
        let mut opening = text
            .trim()
            .lines()
            .map(str::trim)
            .take_while(|line| !line.is_empty());
        let is_prose = opening.all(|line| line.ends_with('.') && !line.starts_with('#'));
        let with_figures = lines
            .iter()
            .filter(|line| line.contains(|c: char| c.is_ascii_digit()))
            .count();
        let is_rows = !is_prose && lines.len() > 1 && 3 * with_figures >= lines.len();
        if text.lines().any(|line| line.starts_with("-----begin ")) {
            Self::Pem
        } else if first.starts_with('[')
            || assigns.is_some_and(|(key, _)| !key.trim().contains(' '))
        {
            Self::Data
        } else if is_rows {
            Self::Rows(Vec::from_iter(first.split(',').take(4)).join(","))
        } else {
            Self::Other
        }
    }

    /// Whether some command writes files of this kind over older ones.
    pub(crate) fn can_be_replaced(&self) -> bool {
        !matches!(self, Self::Ledger | Self::Data | Self::Pem | Self::Binary)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ledger => "a key's ledger",
            Self::Document(format) => return write!(f, "a `{}` document", format.escape_debug()),
            Self::Sarif => "findings in SARIF",
            Self::Data => "a config, or other data in JSON or TOML",
            Self::Pem => "a key or a certificate",
            Self::Page => "an HTML page",
            Self::Picture => "a picture",
            Self::Rows(_) => "timings, a log, or another table of numbers",
            Self::Binary => "data that is not text",
            Self::Other => "plain text",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_known_by_its_content_however_it_was_saved() {
        let plan = || Kind::Document("ctopt-plan".to_owned());
        let sorted = format!(
            r#"{{"a": [{}0], "format": "ctopt-plan"}}"#,
            "0, ".repeat(20_000)
        );
        let cases = [
            (
                "{\n  \"format\": \"ctopt-ledger-record\",\n  \"ver",
                Kind::Ledger,
            ),
            ("\0\0x \"format\": \"ctopt-ledger-record\"", Kind::Ledger),
            ("{ \"format\": \"ctopt-plan\", \"cut short", plan()),
            (
                r#"{"a": {"format": "ctopt-costs"}, "format": "CTOPT-PLAN"}"#,
                plan(),
            ),
            (&sorted, plan()),
            (
                r#"{"$schema": "sarif-2.1.0.json", "runs": []}"#,
                Kind::Sarif,
            ),
            (r#"{"threat": {"access_rate": 100}}"#, Kind::Data),
            ("# Mine\n\n[threat]\naccess_rate = 100", Kind::Data),
            ("threat.access_rate = 100", Kind::Data),
            ("-----BEGIN PRIVATE KEY-----\nMC4=\n", Kind::Pem),
            ("<!DOCTYPE html>\n<svg>", Kind::Page),
            ("<?xml version='1.0'?><svg>", Kind::Picture),
            ("time_ns\n5000\n", Kind::Rows("time_ns".to_owned())),
            (
                "Class, Time\r\na, 5\r\n",
                Kind::Rows("class, time".to_owned()),
            ),
            ("1.5 ms\n1.7 ms\n", Kind::Rows("1.5 ms".to_owned())),
            (
                "Started GET /\nParameters: none\nCompleted in 5ms\n",
                Kind::Rows("started get /".to_owned()),
            ),
            (
                "Timings\n\n| op | ms |\n|---|---|\n| sign | 5 |\n| sign | 6 |\n",
                Kind::Rows("timings".to_owned()),
            ),
            ("2 machines serve it.\nThat is all.\n", Kind::Other),
            (
                "Deploy ct-window.\n\n  Key   2,048 bits, t = 1\n",
                Kind::Other,
            ),
            ("", Kind::Other),
        ];
        for (text, kind) in cases {
            for saved in [text.to_owned(), format!("\u{feff}{text}")] {
                assert_eq!(Kind::of(saved.as_bytes()).unwrap(), kind, "{text:.80}");
            }
        }
        let utf16 = "\u{feff}{\"format\": \"ctopt-plan\"}".encode_utf16();
        let utf16 = Vec::from_iter(utf16.flat_map(u16::to_le_bytes));
        assert_eq!(Kind::of(&utf16[..]).unwrap(), plan());
        assert_eq!(Kind::of(&b"\x89PNG\r\n"[..]).unwrap(), Kind::Picture);
        assert_eq!(Kind::of(&b"PK\x03\x04"[..]).unwrap(), Kind::Binary);
    }
}
