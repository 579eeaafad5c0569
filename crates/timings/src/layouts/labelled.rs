//! Logs that label their fields: LTSV on each line, and the W3C's extended format in a directive.

use super::fields::{Fields, Splitter};
use crate::comments::fields_directive;
use crate::error::{Result, refuse};
use crate::text::regex;

/// A field of LTSV, `label:value`, if this is one. The format allows a label with no letter, but
/// `10:00` is more likely the time of day.
fn labelled(field: &str) -> Option<(&str, &str)> {
    let (label, value) = field.split_once(':')?;
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
    (label.bytes().all(is_allowed) && label.contains(char::is_alphabetic)).then_some((label, value))
}

pub(super) fn is_ltsv(line: &str) -> bool {
    line.contains('\t') && line.split('\t').all(|field| labelled(field).is_some())
}

pub(super) fn split_ltsv(line: &str, fields: &mut Fields) -> Result<bool> {
    for (label, value) in line.split('\t').filter_map(labelled) {
        fields.add(label, value);
    }
    Ok(true)
}

/// A server writes the directive again when it restarts, and may then list other fields.
pub(super) fn w3c_splitter() -> Splitter {
    let mut names = Vec::new();
    Box::new(move |line, fields| {
        if let Some(list) = fields_directive(line) {
            names = list.split_whitespace().map(str::to_owned).collect();
            return Ok(false);
        }
        let separator = if line.contains('\t') { '\t' } else { ' ' };
        let mut values = Vec::from_iter(line.split(separator));
        // Some servers put quotes around a value with spaces. IIS doesn't, and leaves quotes as sent.
        if values.len() != names.len() {
            let found = regex!(r#""([^"\\]|\\.|"")*"|[^ \t]+"#).find_iter(line);
            values = found.map(|value| value.as_str()).collect();
        }
        if values.len() == names.len() {
            for (name, value) in names.iter().zip(values) {
                fields.add(name, value);
            }
        } else if line.starts_with(char::is_numeric) {
            let (count, expected) = (values.len(), names.len());
            refuse!(
                "the line has {count} fields, but `#Fields:` names {expected}; mend or remove it"
            );
        }
        Ok(true)
    })
}
