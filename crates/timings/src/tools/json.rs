//! A JSON document, read in place: numbers keep their exact digits, and every value knows its line.

use std::borrow::Cow;
use std::fmt;

use serde::Deserializer as _;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::error::{Result, refusal};
use crate::number::{Decimal, Mark};
use crate::quantity::{convert, unreadable};
use crate::table::{comment, is_fence};
use crate::text::{quoted, trim};
use crate::{Error, SourceUnit, limits};

/// Where the text starts, after the blank lines, comments and code fence of a pasted file.
fn content_start(text: &str) -> usize {
    let is_wrapping =
        |line: &&str| trim(line).is_empty() || is_fence(line) || comment(line).is_some();
    text.split_inclusive(['\n', '\r'])
        .take_while(is_wrapping)
        .map(str::len)
        .sum()
}

/// Whether a file starts as JSON does, and not as a title such as `[run 1]`.
pub(crate) fn is_json(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(start);
    let mut marks = start[content_start(&start)..]
        .bytes()
        .filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some(b'{'), Some(b'"' | b'}'))
            | (
                Some(b'['),
                Some(b'{' | b'[' | b']' | b'"' | b'-' | b'0'..=b'9')
            )
    )
}

/// The line on which `part`, a slice of `text`, starts.
fn line_of(part: &str, text: &str) -> u64 {
    let offset = part.as_ptr().addr() - text.as_ptr().addr();
    text.bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count() as u64
        + 1
}

/// Explains a syntax error by the text where it lies.
fn broken(text: &str, error: &serde_json::Error) -> Error {
    let above = text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    let offset = above.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let (before, after) = text.split_at(text.floor_char_boundary(offset));
    let message = error.to_string();
    let cause = match message.split(" at line ").next().unwrap_or_default() {
        "trailing characters" => {
            "more follows its end; give one document, and for a log of JSON lines export CSV"
                .to_owned()
        }
        _ if error.is_eof() => "it is cut short; export the file again".to_owned(),
        _ if before.trim_end().ends_with(',') && after.starts_with([']', '}']) => {
            "a comma follows the last item; remove it".to_owned()
        }
        cause => {
            let word = after
                .split([',', ']', '}', '\n', '\r'])
                .next()
                .unwrap_or_default();
            format!(
                "{cause}, at {}; mend it, or export the file again",
                quoted(word)
            )
        }
    };
    refusal!(
        Malformed,
        "the JSON breaks at column {}: {cause}",
        error.column()
    )
}

/// A valid document, with its top level taken apart once for all the readers.
pub(super) struct Document<'a> {
    pub root: Node<'a>,
    /// Empty unless the root is an object.
    pub top: Object<'a>,
}

impl<'a> Document<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self> {
        let content = text[content_start(text)..].trim_end();
        let content = content.strip_suffix("```").unwrap_or(content);
        let lines_above = line_of(content, text) - 1;
        let raw: &RawValue = serde_json::from_str(content)
            .map_err(|error| broken(content, &error).at(lines_above + error.line() as u64))?;
        let root = Node {
            raw: raw.get(),
            text,
        };
        let top = match root.is_object() {
            true => root.object()?,
            false => Object {
                node: root,
                members: Vec::new(),
            },
        };
        Ok(Self { root, top })
    }

    /// The elements of the top-level array `key`, if the first is an object that has `field`.
    pub(super) fn list_with(&self, key: &str, field: &str) -> Result<Option<Node<'a>>> {
        match self.top.get(key) {
            Some(list) if list.starts_with_object_having(field)? => Ok(Some(list)),
            _ => Ok(None),
        }
    }
}

/// One value of a valid document.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    /// A slice of `text`.
    raw: &'a str,
    text: &'a str,
}

impl<'a> Node<'a> {
    /// Gives an error this value's line.
    pub(super) fn blame(self, error: Error) -> Error {
        error.at(line_of(self.raw, self.text))
    }

    fn expected(self, what: &str) -> Error {
        let found = quoted(self.raw.lines().next().unwrap_or_default());
        self.blame(refusal!(
            Malformed,
            "expected {what}, but found {found}; export the file again"
        ))
    }

    pub(super) fn is_object(self) -> bool {
        self.raw.starts_with('{')
    }

    pub(super) fn is_array(self) -> bool {
        self.raw.starts_with('[')
    }

    /// The JSON text.
    pub(super) fn raw(self) -> &'a str {
        self.raw
    }

    /// The first element, if this is an array that has one.
    pub(super) fn first(self) -> Option<Self> {
        let inner = self.raw.strip_prefix('[')?;
        let mut reader = serde_json::Deserializer::from_str(inner);
        let raw: &RawValue = serde::Deserialize::deserialize(&mut reader).ok()?;
        Some(Self {
            raw: raw.get(),
            ..self
        })
    }

    pub(super) fn starts_with_object_having(self, field: &str) -> Result<bool> {
        match self.first().filter(|first| first.is_object()) {
            Some(first) => Ok(first.object()?.get(field).is_some()),
            None => Ok(false),
        }
    }

    /// A string's text, or the JSON of any other value.
    pub(super) fn string(self) -> Cow<'a, str> {
        if !self.raw.starts_with('"') {
            return Cow::Borrowed(self.raw);
        }
        serde_json::from_str(self.raw).map_or(Cow::Borrowed(self.raw), Cow::Owned)
    }

    /// A number that isn't negative, bare or in quotes.
    pub(super) fn number(self) -> Result<Decimal> {
        let text = self.string();
        let text = trim(&text);
        if text.contains(',') {
            return Err(self.expected("a number with a decimal point and no commas"));
        }
        Decimal::parse(text, Mark::Point).ok_or_else(|| self.blame(unreadable(text)))
    }

    /// A cost, converted from `unit`.
    pub(super) fn cost(self, unit: SourceUnit) -> Result<u64> {
        convert(self.number()?, unit, self.raw).map_err(|error| self.blame(error))
    }

    /// An array of costs, converted from `unit`.
    pub(super) fn costs(self, unit: SourceUnit) -> Result<Vec<u64>> {
        let mut values = Vec::new();
        self.each(|item| {
            values.push(item.cost(unit)?);
            limits::check_samples(values.len() as u64)
        })?;
        Ok(values)
    }

    /// A whole number of at least `least`.
    pub(super) fn count(self, least: u64) -> Result<u64> {
        let number = self.number().ok();
        let whole = number
            .and_then(Decimal::whole)
            .filter(|count| (least..=10u64.pow(15)).contains(count));
        whole.ok_or_else(|| self.expected(&format!("a whole number from {least} to 10^15")))
    }

    /// Visits an array's elements in order, without holding them.
    pub(super) fn each(self, mut visit: impl FnMut(Self) -> Result<()>) -> Result<()> {
        if !self.is_array() {
            return Err(self.expected("an array"));
        }
        self.walk(|_, item| visit(item))
    }

    pub(super) fn object(self) -> Result<Object<'a>> {
        if !self.is_object() {
            return Err(self.expected("an object"));
        }
        let mut members = Vec::new();
        self.walk(|key, value| {
            members.push((key, value));
            limits::check_columns(members.len())
        })?;
        // Of two members with one name, either might hold the slow samples.
        let mut keys: Vec<&String> = members.iter().map(|(key, _)| key).collect();
        keys.sort_unstable();
        if let Some(twice) = keys.windows(2).find(|two| two[0] == two[1]) {
            let key = quoted(twice[0]);
            return Err(self.blame(refusal!(
                Malformed,
                "an object has the key {key} twice; keep one"
            )));
        }
        Ok(Object {
            node: self,
            members,
        })
    }

    /// Visits the members of an object, or the elements of an array with empty keys.
    fn walk(self, mut visit: impl FnMut(String, Self) -> Result<()>) -> Result<()> {
        let mut outcome = Ok(());
        let walker = Walker(|key, raw: &'a RawValue| {
            outcome = visit(
                key,
                Self {
                    raw: raw.get(),
                    ..self
                },
            );
            outcome.is_ok()
        });
        let walked = serde_json::Deserializer::from_str(self.raw).deserialize_any(walker);
        outcome?;
        walked.map_err(|_| self.expected("keys of valid text"))
    }
}

/// Hands each child to a function, which says whether to go on.
struct Walker<F>(F);

impl<'a, F: FnMut(String, &'a RawValue) -> bool> Walker<F> {
    fn visit<E: de::Error>(&mut self, key: String, raw: &'a RawValue) -> Result<(), E> {
        (self.0)(key, raw)
            .then_some(())
            .ok_or_else(|| E::custom("stopped"))
    }
}

impl<'a, F: FnMut(String, &'a RawValue) -> bool> Visitor<'a> for Walker<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array or an object")
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut items: A) -> Result<(), A::Error> {
        while let Some(raw) = items.next_element()? {
            self.visit(String::new(), raw)?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut members: A) -> Result<(), A::Error> {
        while let Some((key, raw)) = members.next_entry()? {
            self.visit(key, raw)?;
        }
        Ok(())
    }
}

/// An object's members, in the file's order.
pub(super) struct Object<'a> {
    pub node: Node<'a>,
    pub members: Vec<(String, Node<'a>)>,
}

impl<'a> Object<'a> {
    /// The member of that name in any letter case, unless it is absent or null.
    pub(super) fn get(&self, key: &str) -> Option<Node<'a>> {
        let member = self
            .members
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(key));
        member
            .map(|&(_, node)| node)
            .filter(|node| node.raw != "null")
    }

    pub(super) fn need(&self, key: &str) -> Result<Node<'a>> {
        self.get(key).ok_or_else(|| {
            (self.node).blame(refusal!(
                Malformed,
                "this object has no `{key}`; export the file again"
            ))
        })
    }

    /// A member's text, which is empty where there is none.
    pub(super) fn string(&self, key: &str) -> Cow<'a, str> {
        self.get(key).map(Node::string).unwrap_or_default()
    }

    /// A count from 1, which is 1 where there is none.
    pub(super) fn count_or_one(&self, key: &str) -> Result<u64> {
        self.get(key).map_or(Ok(1), |node| node.count(1))
    }
}
