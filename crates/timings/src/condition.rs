//! The user's conditions on records, and regular expressions.

use std::str::FromStr;

use regex::Regex;

use crate::Error;
use crate::error::{Result, refusal, refuse};
use crate::text::{quoted, trim};

/// A test of one field of a record: `FIELD=VALUE`, where `*` in the value stands for any text and
/// case doesn't matter, or `FIELD~REGEX`. `!=` and `!~` are their opposites.
#[derive(Clone, Debug)]
pub struct Condition {
    pub(crate) text: String,
    pub(crate) field: String,
    pub(crate) value: String,
    pub(crate) is_negated: bool,
    regex: Option<Regex>,
}

impl Condition {
    /// The condition that a field has just this value.
    pub(crate) fn equal(field: &str, value: &str) -> Self {
        Self {
            text: format!("{field}={}", trim(value)),
            field: field.to_owned(),
            value: trim(value).to_owned(),
            is_negated: false,
            regex: None,
        }
    }

    /// Whether a field's text fits the value, whether or not the condition is negated.
    pub(crate) fn fits(&self, text: &str) -> bool {
        match &self.regex {
            Some(regex) => regex.is_match(text),
            None => text.eq_ignore_ascii_case(&self.value),
        }
    }
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (field, test) = text.split_at(text.find(['=', '~']).unwrap_or(0));
        let (name, value) = (trim(field.trim_end_matches('!')), test.get(1..));
        let Some(value) = value.filter(|_| !name.is_empty()).map(trim) else {
            refuse!(
                "{} is not a condition; write it as `path=/sign`, `status=2*`, `path!=/health` or \
                 `path~REGEX`",
                quoted(text)
            );
        };
        let regex = if test.starts_with('~') {
            Some(compile(value)?)
        } else if value.contains('*') {
            let pieces = Vec::from_iter(value.split('*').map(regex::escape));
            Some(compile(&format!("(?is)^{}$", pieces.join(".*")))?)
        } else {
            None
        };
        Ok(Self {
            text: text.to_owned(),
            is_negated: field.ends_with('!'),
            regex,
            ..Self::equal(name, value)
        })
    }
}

/// A regular expression that makes a record of each line in which it is found. Its named groups are
/// the fields.
#[derive(Clone, Debug)]
pub struct Pattern(pub(crate) Regex);

impl Pattern {
    /// Whether the pattern is found in a line by none of its named groups. That is how the user
    /// says that the line is no request.
    pub(crate) fn dismisses(&self, line: &str) -> bool {
        let mut names = self.0.capture_names().flatten();
        let found = self.0.captures(line);
        found.is_some_and(|found| names.all(|name| found.name(name).is_none()))
    }
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let regex = compile(text)?;
        if regex.capture_names().flatten().next().is_none() {
            refuse!(r"the pattern has no named group; name the time, as in `took (?<time>\S+)`");
        }
        Ok(Self(regex))
    }
}

fn compile(text: &str) -> Result<Regex> {
    Regex::new(text).map_err(|error| {
        // The lines before the last repeat the expression.
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default();
        let cause = cause.trim_start_matches("error: ");
        refusal!("{} is not a regular expression: {cause}", quoted(text))
    })
}
