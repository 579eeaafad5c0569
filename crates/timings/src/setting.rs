//! Numbers in flags and configs, which are written as those in timing files are.

use crate::error::{Result, refusal};
use crate::number::groups_digits;
use crate::quantity::{Quantity, ambiguous};
use crate::text::quoted;

/// Cuts text into its leading number, which may be empty, and the rest: `1e3` and `ms`.
pub fn split_number(text: &str) -> (&str, &str) {
    let digit = |text: &str| text.starts_with(|c: char| c.is_ascii_digit());
    let belongs = |&(at, c): &(usize, char)| {
        let after = &text[at + c.len_utf8()..];
        match c {
            '0'..='9' | '.' => true,
            '+' | '-' => at == 0 || text[..at].ends_with(['e', 'E']),
            'e' | 'E' => at > 0 && digit(after.strip_prefix(['+', '-']).unwrap_or(after)),
            _ => (c == ',' || groups_digits(c)) && at > 0 && digit(after),
        }
    };
    let end = text.char_indices().find(|place| !belongs(place));
    let (number, rest) = text.split_at(end.map_or(text.len(), |(at, _)| at));
    (number, rest.trim_start())
}

/// Reads a finite number of either sign: `1,000,000`, `1,5` or `2e-3`. `1,234` is ambiguous.
pub fn parse_real(text: &str) -> Result<f64> {
    let size = text.strip_prefix('-').unwrap_or(text);
    let sign = if size == text { 1.0 } else { -1.0 };
    let number = unitless(size).map(|quantity| quantity.alone(size));
    let value = number.transpose()?.map(|number| sign * number.real());
    let value = value.filter(|value| value.is_finite());
    value.ok_or_else(|| refusal!("{} is not a finite number", quoted(text)))
}

/// Reads a whole number of zero or more: `2048`, `2,048`, `2048.0` or `1e3`. It never rounds.
pub fn parse_whole(text: &str) -> Result<u64> {
    let quantity = unitless(text);
    let whole = text.parse().ok().or_else(|| quantity?.either()?.whole());
    if whole.is_some() && text.contains('.') && quantity.is_some_and(|q| q.needs().is_none()) {
        return Err(ambiguous(text));
    }
    whole.ok_or_else(|| refusal!("{} is not a whole number of zero or more", quoted(text)))
}

fn unitless(text: &str) -> Option<Quantity> {
    Quantity::parse(text).filter(|quantity| quantity.unit.is_none())
}
