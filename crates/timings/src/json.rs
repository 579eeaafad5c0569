//! JSON whose numbers keep their exact digits, and whose errors have their lines.

use std::borrow::Cow;

use serde::{Deserialize, de};
use serde_json::value::RawValue;

use crate::error::{Result, refusal};
use crate::lines::is_blank;
use crate::number::FineCost;
use crate::quantity::{convert, machine_number};
use crate::text::{quoted, regex, trim};
use crate::{Error, SourceUnit, limits};

/// The text without the blank lines, comments and code fence around a pasted file.
fn content(text: &str) -> &str {
    let is_wrapping = |line: &&str| is_blank(line) || trim(line).starts_with(['#', '/']);
    let above = text.split_inclusive(['\n', '\r']).take_while(is_wrapping);
    let content = text[above.map(str::len).sum()..].trim_end();
    content.strip_suffix("```").unwrap_or(content)
}

/// Whether a file starts as JSON does, and not as a title `[run 1]` or a log `[1740909600] GET`.
pub(crate) fn starts(text: &str) -> bool {
    let nested = regex!(r#"^\s*(\{\s*["}]|\[\s*["{\[\]])"#);
    let list = regex!(r"^\s*\[\s*-?[\d.]+([eE][-+]?\d+)?\s*(,[^\]]*)?(\][ \t]*([\r\n]|$)|$)");
    let text = content(text);
    nested.is_match(text) || list.is_match(text)
}

/// Puts quotes round the members that are a bare `NaN` or `Infinity`, which Google Benchmark and
/// Python write and JSON doesn't allow. They are then refused only where a cost is expected.
pub(crate) fn quote_bare_nan(text: &str) -> Cow<'_, str> {
    regex!(r#"(": ?)(-?(?:NaN|Infinity|nan|inf))"#).replace_all(text, r#"$1"$2""#)
}

/// A string's text, or the JSON of any other value.
pub(crate) fn string(json: &str) -> Cow<'_, str> {
    match json.as_bytes() {
        [b'"', inner @ .., _] if inner.iter().all(|&byte| byte != b'\\') => {
            json[1..=inner.len()].into()
        }
        // Logs have lone surrogates, which no string can hold.
        [b'"', ..] => serde_json::from_str(json).map_or(json.into(), Cow::Owned),
        _ => json.into(),
    }
}

/// Visits the members of an object that are no objects themselves: the dotted path of each, and its
/// JSON. `path` is scratch space.
///
/// This is the inner loop of reading JSON lines, which took half as long again with a visitor of
/// `serde_json`. So it only finds where each value ends, and leaves escapes, arrays and the words
/// for an error to that library.
pub(crate) fn leaves<'a>(
    text: &'a str,
    path: &mut String,
    visit: &mut impl FnMut(&str, &'a str),
) -> serde_json::Result<()> {
    path.clear();
    if after_object(text, path, visit, 0) == Some("") {
        return Ok(());
    }
    serde_json::from_str::<&RawValue>(text)?;
    Err(de::Error::custom("expected an object, of up to 128 levels"))
}

/// Visits the object that starts `text`, at this `depth`, and gives what follows it.
fn after_object<'a>(
    text: &'a str,
    path: &mut String,
    visit: &mut impl FnMut(&str, &'a str),
    depth: usize,
) -> Option<&'a str> {
    let (mut rest, outer) = (after(text, b'{').filter(|_| depth < 128)?, path.len());
    while let Some(length) = quoted_length(rest) {
        path.push_str(&string(&rest[..length]));
        rest = after(&rest[length..], b':')?;
        if rest.starts_with('{') {
            path.push('.');
            rest = after_object(rest, path, visit, depth + 1)?;
        } else {
            let (value, next) = rest.split_at(value_length(rest)?);
            visit(path, value);
            rest = next;
        }
        path.truncate(outer);
        match after(rest, b',') {
            Some(next) => rest = next,
            None => return after(rest, b'}'),
        }
    }
    after(rest, b'}')
}

/// What follows a `mark` at the start of a text, without the white space around the mark.
#[inline]
fn after(text: &str, mark: u8) -> Option<&str> {
    let rest = text.trim_ascii_start().strip_prefix(char::from(mark))?;
    Some(rest.trim_ascii_start())
}

/// The length of the value that starts a text. A number or a word is checked where it is used.
pub(crate) fn value_length(text: &str) -> Option<usize> {
    match text.as_bytes().first()? {
        b'"' => quoted_length(text),
        b'[' | b'{' => {
            let value = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(text));
            Some(value.ok()?.get().len())
        }
        _ => {
            let is_inside = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
            Some(text.bytes().take_while(is_inside).count()).filter(|&length| length > 0)
        }
    }
}

/// The length of the quoted run that starts a text, in which a backslash escapes the next byte.
fn quoted_length(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    bytes.first().filter(|&&first| first == b'"')?;
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
        match bytes[at] {
            b'"' => return Some(at + 1),
            _ => at += 2,
        }
    }
}

/// Where `part`, a slice of `text`, starts.
fn offset(part: &str, text: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// Explains an error of `serde_json`, but for its line.
pub(crate) fn broken(error: serde_json::Error) -> Error {
    let (message, column) = (error.to_string(), error.column());
    let cause = match message.rsplit_once(" at line ") {
        _ if error.is_eof() => "it is cut short".to_owned(),
        parts => quoted(parts.map_or(&message, |(cause, _)| cause)),
    };
    refusal!(
        "the JSON breaks at column {column}: {cause}; give one whole document, or one object a line"
    )
}

/// A value in a document, which is parsed only as far as it is asked for.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    document: &'a str,
    /// The value's slice of the document. It is empty for a member that its object lacks.
    pub json: &'a str,
}

impl<'a> Node<'a> {
    /// The values at the top level. `jq` writes several, one after the other.
    pub(crate) fn roots(document: &'a str) -> Result<Vec<Self>> {
        let json = content(document);
        let all = Self { document, json };
        let values = serde_json::Deserializer::from_str(all.json).into_iter::<&RawValue>();
        // Beyond this count, some are no objects, and those are refused.
        let values = values.take(limits::JSON_OBJECTS + 1);
        let root = |value| Ok(all.part(all.parsed::<&RawValue>(value)?.get()));
        values.map(root).collect()
    }

    fn part(self, json: &'a str) -> Self {
        Self { json, ..self }
    }

    /// Gives an error in parsing this value its line.
    fn parsed<T>(self, outcome: serde_json::Result<T>) -> Result<T> {
        outcome.map_err(|error| {
            let line = self.lines_after(None) + error.line().max(1) as u64;
            broken(error).at(line)
        })
    }

    /// How many lines after an `earlier` value this one starts, or after the document's first.
    pub(crate) fn lines_after(self, earlier: Option<Self>) -> u64 {
        let start = earlier.map_or(0, |earlier| offset(earlier.json, self.document));
        let between = &self.document.as_bytes()[start..offset(self.json, self.document)];
        memchr::memchr_iter(b'\n', between).count() as u64
    }

    /// Gives an error the value's line.
    pub(crate) fn blame(self, error: Error) -> Error {
        error.at(1 + self.lines_after(None))
    }

    pub(crate) fn exists(self) -> bool {
        !matches!(self.json, "" | "null")
    }

    pub(crate) fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    pub(crate) fn text(self) -> Cow<'a, str> {
        string(self.json)
    }

    /// The first element, if this is an array that has one.
    pub(crate) fn first(self) -> Option<Self> {
        let rest = after(self.json, b'[')?;
        Some(self.part(&rest[..value_length(rest)?]))
    }

    /// The elements of an array. One that doesn't exist has none.
    pub(crate) fn items(self) -> Result<impl ExactSizeIterator<Item = Self>> {
        let json = if self.exists() { self.json } else { "[]" };
        let items: Vec<&RawValue> = self.parsed(serde_json::from_str(json))?;
        Ok(items.into_iter().map(move |item| self.part(item.get())))
    }

    /// Visits the [`leaves`] of an object.
    pub(crate) fn visit(self, mut visit: impl FnMut(&str, Self)) -> Result<()> {
        let mut visit = |path: &str, json| visit(path, self.part(json));
        self.parsed(leaves(self.json, &mut String::new(), &mut visit))
    }

    /// The members of an object at these dotted paths.
    pub(crate) fn members<const N: usize>(self, paths: [&str; N]) -> Result<[Self; N]> {
        let (mut found, mut twice) = ([self.part(&self.json[..0]); N], None);
        self.visit(|path, member| {
            if let Some(index) = paths.iter().position(|&wanted| wanted == path) {
                twice = twice.or(found[index].exists().then_some((paths[index], member)));
                found[index] = member;
            }
        })?;
        twice.map_or(Ok(found), |(path, member)| {
            Err(member.blame(refusal!("`{path}` is given twice; keep one")))
        })
    }

    pub(crate) fn member(self, path: &str) -> Result<Self> {
        self.members([path]).map(|[member]| member)
    }

    /// A cost in `unit`, bare or in quotes.
    pub(crate) fn cost(self, unit: SourceUnit) -> Result<FineCost> {
        let cost = machine_number(trim(&self.text())).and_then(|n| convert(n, unit, self.json));
        cost.map_err(|error| self.blame(error))
    }

    /// The costs in an array.
    pub(crate) fn costs(self, unit: SourceUnit) -> Result<Vec<FineCost>> {
        self.items()?.map(|item| item.cost(unit)).collect()
    }

    /// A whole number of at least `least`, which is also what an absent one stands for.
    pub(crate) fn count(self, least: u64) -> Result<u64> {
        let number = machine_number(trim(&self.text())).ok();
        match number.and_then(|number| number.whole()) {
            _ if !self.exists() => Ok(least),
            Some(count) if (least..=10u64.pow(15)).contains(&count) => Ok(count),
            _ => Err(self.is_not(&format!("a whole number from {least} to 10^15"))),
        }
    }

    /// A unit of time, such as `ms`, `second` or `us/op`.
    pub(crate) fn time_unit(self, remedy: &str) -> Result<SourceUnit> {
        let unit = SourceUnit::spelled(self.text().trim_end_matches("/op"));
        let unit = unit.filter(|unit| unit.unit() == ctopt_bucketing::Unit::Ns);
        unit.ok_or_else(|| self.is_not(&format!("a unit of time that is read; {remedy}")))
    }

    fn is_not(self, expected: &str) -> Error {
        self.blame(refusal!("{} is not {expected}", quoted(&self.text())))
    }
}
