//! Numbers in configs and flags, as people type them.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, Visitor};

use super::quoted;

/// Cuts text into a leading number and the rest. The number may be empty.
pub fn split(text: &str) -> (&str, &str) {
    let mut end = 0;
    for (at, c) in text.char_indices() {
        let after = &text[at + c.len_utf8()..];
        let digit = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
        let belongs = match c {
            '0'..='9' | '.' => true,
            '+' | '-' => at == 0 || text[..at].ends_with(['e', 'E']),
            'e' | 'E' => at > 0 && digit(after.strip_prefix(['+', '-']).unwrap_or(after)),
            c => is_separator(c) && at > 0 && digit(after),
        };
        if !belongs {
            break;
        }
        end = at + c.len_utf8();
    }
    (&text[..end], text[end..].trim_start())
}

fn is_separator(c: char) -> bool {
    matches!(c, ',' | '_' | '\'') || c.is_whitespace()
}

/// The number without its thousands separators, if those stand where they should.
fn ungrouped(text: &str) -> Option<String> {
    let (whole, fraction) = text.split_at(text.find(['.', 'e', 'E']).unwrap_or(text.len()));
    let groups: Vec<&str> = whole.split(is_separator).collect();
    let first = groups[0].trim_start_matches(['+', '-']);
    let regular = groups.len() == 1
        || (matches!(first.len(), 1..=3)
            && !first.starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3));
    regular.then(|| groups.concat() + fraction)
}

/// A finite number. It may have thousands separators or a decimal comma, where it can't be read
/// both ways.
pub fn real(text: &str) -> Result<f64, String> {
    let finite = |text: String| text.parse::<f64>().ok().filter(|value| value.is_finite());
    let grouped = ungrouped(text).and_then(finite);
    let with_comma = finite(text.replacen(',', ".", 1));
    match (grouped, with_comma) {
        (Some(large), Some(small)) if large != small => Err(format!(
            "{} is ambiguous, as the comma may separate thousands or decimals; write {large} or \
             {small}",
            quoted(text)
        )),
        (Some(value), _) | (None, Some(value)) => Ok(value),
        (None, None) => Err(format!("{} is not a finite number", quoted(text))),
    }
}

/// A whole number that is not negative: `2048`, `2,048`, `2048.0` or `1e3`.
pub fn whole(text: &str) -> Result<u64, String> {
    let refusal = || format!("{} is not a whole number of zero or more", quoted(text));
    let plain = ungrouped(text).ok_or_else(refusal)?;
    if let Ok(value) = plain.parse() {
        return Ok(value);
    }
    if plain.ends_with(".000") && plain.len() <= "999.000".len() {
        return Err(format!(
            "{} is ambiguous, as the point may separate thousands or decimals; write it without",
            quoted(text)
        ));
    }
    plain.parse().ok().and_then(exact).ok_or_else(refusal)
}

/// The whole number that a float is, where floats still tell whole numbers apart.
fn exact(value: f64) -> Option<u64> {
    (value.fract() == 0.0 && (0.0..=2f64.powi(53)).contains(&value)).then_some(value as u64)
}

/// A whole number in a JSON document. Other tools write `12` as `12.0` or `"12"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(transparent)]
pub struct Whole(pub u64);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(WholeVisitor).map(Self)
    }
}

struct WholeVisitor;

impl Visitor<'_> for WholeVisitor {
    type Value = u64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a whole number of zero or more")
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<u64, E> {
        Ok(value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<u64, E> {
        u64::try_from(value).map_err(|_| E::invalid_value(de::Unexpected::Signed(value), &self))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<u64, E> {
        exact(value).ok_or_else(|| E::invalid_value(de::Unexpected::Float(value), &self))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<u64, E> {
        whole(text.trim()).map_err(E::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_separators_that_fit_one_way() {
        let cases = [
            ("1,000,000", 1e6),
            ("1 000", 1e3),
            ("1_000.5", 1000.5),
            ("0,125", 0.125),
            ("1,5", 1.5),
            ("1.250", 1.25),
            ("2e-3", 0.002),
        ];
        for (text, value) in cases {
            assert_eq!(real(text), Ok(value), "{text}");
        }
    }

    #[test]
    fn refuses_what_is_ambiguous_or_no_number() {
        assert!(real("1,234").unwrap_err().contains("write 1234 or 1.234"));
        for text in ["", "1 2", "1,2,3", "1.000.000", "inf", "NaN", "1e999"] {
            assert!(real(text).is_err(), "{text}");
        }
    }

    #[test]
    fn whole_numbers_are_never_rounded() {
        for text in ["2048", "2,048", "2048.0", "2.048e3"] {
            assert_eq!(whole(text), Ok(2048), "{text}");
        }
        for text in ["2.048", "-1", "1.000", "1e30", "20,48"] {
            assert!(whole(text).is_err(), "{text}");
        }
    }
}
