//! The fields of a line of a log. Spaces divide them, except in quotes, brackets, a JSON object, a
//! duration such as `1s 200ms`, or one of nginx's lists such as `0.083, 0.539`.

use super::fields::{Fields, Splitter};
use super::json_records;
use crate::duration::leading_unit;
use crate::json::value_length;
use crate::name::{bare_unit, is_summary_label, names_time};
use crate::quantity::{has_unit, is_numeric};

/// What may follow a number in prose, and is no part of it.
const PUNCTUATION: &[char] = &[',', ';', ')', '.', '}', '>', '!'];
/// How far a closing bracket is looked for, which bounds the work on a line of opening ones.
const BRACKET_BYTES: usize = 4096;

#[derive(Default)]
struct Word<'a> {
    /// What stands before the mark in `key=value` or `label: value`.
    name: &'a str,
    /// Whether the mark is `=`. A message has colons too, so a field with a label is known by its
    /// place as well.
    is_keyed: bool,
    value: &'a str,
    /// Whether the value goes on after a space, as `3 ms` does.
    is_continued: bool,
}

pub(super) fn splitter() -> Splitter {
    let mut path = String::new();
    Box::new(move |line, fields: &mut Fields| {
        // How many words ago the request was. Only the first counts, as clients write later fields.
        let mut since_request = None;
        for word in words(line) {
            let mut value = word.value;
            if is_json(value) && json_records::split(value, &mut path, fields).is_ok() {
                continue;
            } else if let [.., b']'] = value.as_bytes() {
                value = value
                    .strip_prefix('[')
                    .unwrap_or(value)
                    .trim_end_matches(']');
            }
            fields.add(if word.is_keyed { word.name } else { "" }, value);
            since_request = since_request.map(|count: usize| count + 1);
            if since_request.is_none() && is_request(value) {
                since_request = Some(0);
                fields.add_name("request", value);
            } else if !word.name.is_empty() && !word.is_keyed {
                fields.add_name(word.name, value);
            } else if since_request == Some(1) && !word.is_keyed && value.len() == 3 {
                fields.add_name("status", value);
            }
            // The unit of `3 ms` has a number of its own, like any other word.
            if word.is_continued
                && let Some(unit) = value.split_whitespace().nth(1).filter(|word| is_unit(word))
            {
                fields.add("", unit);
            }
        }
        Ok(true)
    })
}

// This is the inner loop of reading a log, so it looks at bytes, and leaves a plain word early.
fn words(line: &str) -> impl Iterator<Item = Word<'_>> {
    let (mut rest, mut previous, mut label) = (line, "", "");
    std::iter::from_fn(move || {
        let is_gap = |byte| matches!(byte, b' ' | b'\t' | b',' | b';');
        let start = &rest[rest.bytes().position(|byte| !is_gap(byte))?..];
        let (mut word, mut text) = (Word::default(), start);
        if let Some(length) = plain_length(start).filter(|_| label.is_empty()) {
            (previous, (word.value, rest)) = (start, start.split_at(length));
            return Some(word);
        }
        word.name = std::mem::take(&mut label);
        match split_name(without_opening(start)) {
            Some((name, b'=', value)) => (word.name, word.is_keyed, text) = (name, true, value),
            Some((mut name, _, value)) => {
                // `Total time: 5s` must not pass for one more `time`.
                if is_summary_label(&previous[..previous.len().saturating_sub(start.len())]) {
                    name = &previous[..previous.len() - value.len() - 1];
                }
                match value.starts_with([' ', '\t']) {
                    true => (label, word.name) = (name, ""),
                    false => (word.name, text) = (name, value),
                }
            }
            None => {}
        }
        let (mut end, mut marks) = (word_end(text, run_length(text)), &[',', ';'][..]);
        if is_part(text) || text.starts_with("PT") {
            while let Some(further) = continuation(text, end, word.name) {
                (end, word.is_continued) = (further, true);
            }
            marks = PUNCTUATION;
        }
        word.value = text[..end].trim_end_matches(marks);
        (previous, rest) = (start, &text[end..]);
        Some(word)
    })
}

/// The length of the run or the number that starts `text`, if that is surely a whole field with no
/// name. Most of an access log's fields are.
#[inline]
fn plain_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    if let [b'"', ..] | [b'[', b'0'..=b'9', ..] = bytes {
        let length = run_length(text);
        // In the format that nginx's guide shows, `rt=` follows a quote with no space.
        let is_key = || length > 0 && matches!(split_name(&text[length..]), Some((_, b'=', _)));
        return (matches!(bytes[length..], [] | [b' ', ..]) || is_key()).then_some(length);
    }
    let is_in_number = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'.' | b'-');
    match bytes.split_at(bytes.iter().take_while(is_in_number).count()) {
        ([] | [.., b'.'], _) => None,
        (number, [] | [b' ', b'0'..=b'9' | b'-' | b'"', ..]) => Some(number.len()),
        (number, [b' ', b'[', b'0'..=b'9', ..]) => Some(number.len()),
        _ => None,
    }
}

/// The text after the bracket that starts `(took=5ms)` or `[took=5ms]`.
fn without_opening(text: &str) -> &str {
    let is_one_word = || matches!(run_length(text), end @ 1.. if !text[..end].contains(' '));
    match text.as_bytes() {
        [b'(', ..] => &text[1..],
        [b'[', ..] if is_one_word() => &text[1..],
        _ => text,
    }
}

fn starts_with_digit(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0'..=b'9', ..])
}

/// Whether a text starts as a part of one of nginx's lists does.
fn is_part(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0'..=b'9' | b'-', ..])
}

/// Whether a text starts with a unit, which may be in brackets.
fn is_unit(text: &str) -> bool {
    let first = text.split([' ', '\t']).next().unwrap_or(text);
    leading_unit(text).is_some() || bare_unit(first.trim_end_matches(PUNCTUATION)).is_some()
}

/// The end of the word that goes on at `from`. A comma or a semicolon ends it before a key, and
/// between a word and a number.
#[inline]
fn word_end(text: &str, from: usize) -> usize {
    let bytes = text.as_bytes();
    let ends = |&at: &usize| match bytes[at] {
        b' ' | b'\t' => true,
        b',' | b';' if starts_with_digit(&text[at + 1..]) => bytes[0].is_ascii_alphabetic(),
        b',' | b';' => split_name(&text[at + 1..]).is_some(),
        _ => false,
    };
    (from..bytes.len()).find(ends).unwrap_or(bytes.len())
}

/// Where the value of the field `name`, which reaches `end`, ends after its next part, if it has one.
fn continuation(text: &str, end: usize, name: &str) -> Option<usize> {
    let next_word = |end: usize| {
        let start = text.len() - text[end..].trim_start_matches([' ', '\t']).len();
        (end < start && start < text.len()).then_some(start)
    };
    let (start, last) = (next_word(end)?, *text.as_bytes()[..end].last()?);
    let (value, after) = (&text[..end], &text[start..]);
    if after.strip_prefix(": ").is_some_and(is_part) {
        return Some(word_end(text, start + 2));
    }
    if last.is_ascii_digit() && !is_part(after) && !after.starts_with('"') {
        return is_unit(after).then(|| word_end(text, start));
    }
    let has_its_unit = value.trim_end_matches(',').ends_with(char::is_alphabetic);
    if last == b',' && is_part(after) && !has_its_unit {
        return Some(word_end(text, start));
    }
    // What is left are `1s 200ms`, `1 s and 200 ms`, and under a name for a time, `1 604 ms`. Two
    // parts with a comma between are joined too, for the grammar to refuse: they may be two times.
    let may_go_on = has_its_unit || (last.is_ascii_digit() && !name.is_empty());
    let part = start + if after.starts_with("and ") { 4 } else { 0 };
    if !(may_go_on && starts_with_digit(&text[part..])) {
        return None;
    }
    let next = word_end(text, part);
    let with_unit = next_word(next).map(|unit| word_end(text, unit));
    let whole = |end: usize| text[..end].trim_end_matches(PUNCTUATION);
    let is_duration = |&end: &usize| has_unit(&whole(end).replace(", ", " "));
    let found = [next].into_iter().chain(with_unit).find(is_duration);
    found.filter(|_| has_its_unit || names_time(name))
}

/// The length of the run in quotes or brackets, or of the JSON object, that starts `text`, or zero.
#[inline]
fn run_length(text: &str) -> usize {
    let near = &text.as_bytes()[..text.len().min(BRACKET_BYTES)];
    let length = match near {
        [b'"', ..] => value_length(text),
        [b'[', ..] => memchr::memchr(b']', near).map(|at| at + 1),
        _ if is_json(text) => value_length(text).or(Some(text.len())),
        _ => None,
    };
    length.unwrap_or(0)
}

fn is_json(text: &str) -> bool {
    text.starts_with('{') && text[1..].trim_start().starts_with('"')
}

/// The name that starts `text`, the `=` or `:` after it, and the rest.
#[inline]
fn split_name(text: &str) -> Option<(&str, u8, &str)> {
    let bytes = text.as_bytes();
    bytes.first().filter(|first| first.is_ascii_alphabetic())?;
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    let at = bytes.iter().position(|byte| !is_in_name(byte))?;
    let is_mark = bytes[at] == b'=' || (bytes[at] == b':' && !text[at..].starts_with("://"));
    is_mark.then(|| (&text[..at], bytes[at], &text[at + 1..]))
}

/// Whether a field is a request as servers log it, `"GET / HTTP/1.1"`. The status follows it.
fn is_request(value: &str) -> bool {
    let space = || value.bytes().rposition(|byte| byte == b' ');
    value.starts_with('"') && space().is_some_and(|at| value[at..].starts_with(" HTTP/"))
}

/// Whether a comma or a semicolon divides one of a line's fields, as it would a table's row. One
/// within a number, as in `took=1,5`, doesn't.
pub(super) fn has_cells(line: &str) -> bool {
    words(line).any(|Word { name, value, .. }| {
        let is_time = || is_numeric(value) && (line.contains(' ') || names_time(name));
        value[run_length(value)..].contains([',', ';']) && !is_time()
    })
}

/// Whether a line has a request, a JSON object or a number under a name for a time; or else a
/// duration with its unit, beside a time of day or a path.
pub(super) fn is_timed_entry(line: &str) -> bool {
    let is_timed = |Word { name, value, .. }: Word| {
        let is_time = !name.is_empty() && is_numeric(value) && names_time(name);
        is_time || is_request(value) || is_json(value)
    };
    let is_stamp = |Word { value, .. }: Word| {
        let is_time_of_day = starts_with_digit(value) && value.contains(':') && !is_numeric(value);
        is_time_of_day || value.starts_with('/') || value.contains("://")
    };
    words(line).any(is_timed)
        || (words(line).any(is_stamp) && words(line).any(|word| has_unit(word.value)))
}

/// Whether a line has a field that a table's row would not.
pub(super) fn is_entry(line: &str) -> bool {
    let is_entry = |word: Word| match word.value.as_bytes() {
        [b'[', .., b']'] => true,
        // Base64 ends in `=` too.
        value => word.is_keyed && !matches!(value, b"" | b"="),
    };
    let labels = words(line).filter(|word| !word.name.is_empty() && !word.is_keyed);
    words(line).any(is_entry) || labels.count() > 1 || is_timed_entry(line)
}
