//! Durations that are written in several parts. Each form takes the whole text or fails.

use ctopt_bucketing::Unit;

use crate::SourceUnit;
use crate::number::{Decimal, Mark};
use crate::quantity::Quantity;
use crate::text::regex;

/// Parts are added up in steps of 10^-4 ns, as a [`FineCost`](crate::number::FineCost) counts.
const STEPS_EXPONENT: i64 = 4;
const SECOND: u64 = 10u64.pow(13);

/// Reads `1m2.5s`, `1s 200ms`, `PT1M2.5S`, `00:01:02.5`, or nginx's list `0.083, 0.539 : 0.002`.
pub(crate) fn parse(text: &str) -> Option<Quantity> {
    let (number, unit) = if text.contains(", ") || text.contains(" : ") {
        (upstreams(text)?, None)
    } else {
        let (steps, unit) = match text.strip_prefix("PT") {
            Some(iso) => parts(&iso.replace('M', "min"))?,
            None if text.contains(':') => (clock(text)?, SourceUnit::Seconds),
            None => parts(text)?,
        };
        let exponent = -STEPS_EXPONENT - unit.exponent();
        (Decimal::new(steps, exponent), Some(unit))
    };
    // None of these forms groups thousands, so a mark in one is a decimal mark.
    let has_comma = unit.is_some() && text.contains(',');
    Some(Quantity {
        point: (!has_comma).then_some(number),
        comma: (has_comma || !text.contains('.')).then_some(number),
        unit,
    })
}

/// The unit that starts a text, even one that we then refuse. Any punctuation may follow it, but
/// `ms=3`, `us-east`, `m.example.com` and the label in `ms: 3` are other words.
pub(crate) fn leading_unit(text: &str) -> Option<&str> {
    let length = text.find(|c: char| !c.is_alphanumeric() && c != '\u{FFFD}');
    let (word, rest) = text.split_at(length.unwrap_or(text.len()));
    let is_other_word = match rest.as_bytes() {
        [b'=', ..] | [b':', b' ', b'0'..=b'9', ..] => true,
        [b'-' | b'_' | b'.' | b'@' | b':', next, ..] => next.is_ascii_alphanumeric(),
        _ => false,
    };
    let is_unit = SourceUnit::spelled(word).is_some()
        || length_of(word).is_some()
        || matches!(word, "d" | "day" | "days" | "ps");
    (is_unit && !is_other_word).then_some(word)
}

/// How many steps a unit is long, and the unit in which a duration that ends with it counts.
fn length_of(word: &str) -> Option<(u64, SourceUnit)> {
    let seconds = match word {
        "h" | "H" | "hr" | "hour" | "hours" => 3600,
        "m" | "min" | "mins" | "minute" | "minutes" => 60,
        _ => {
            let unit = SourceUnit::spelled(word).filter(|unit| unit.unit() == Unit::Ns)?;
            return Some((10u64.pow((unit.exponent() + STEPS_EXPONENT) as u32), unit));
        }
    };
    Some((seconds * SECOND, SourceUnit::Seconds))
}

/// So many lengths, in steps. A result that is too large saturates, and is refused as any other is.
fn times(number: &str, length: u64) -> Option<u64> {
    let is_plain = number.starts_with(|c: char| c.is_ascii_digit())
        && number.chars().all(|c| matches!(c, '0'..='9' | '.' | ','));
    let number = Decimal::parse(&number.replace(',', "."), Mark::Point).filter(|_| is_plain)?;
    let power = length.min(SECOND);
    let steps = number.floor(power.ilog10().into()).unwrap_or(u64::MAX);
    Some(steps.saturating_mul(length / power))
}

/// Numbers with ever smaller units, of which only the last may have a fraction.
fn parts(text: &str) -> Option<(u64, SourceUnit)> {
    let (mut rest, mut total, mut previous) = (text, 0u64, u64::MAX);
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !matches!(c, '0'..='9' | '.' | ','))?);
        let after = after.trim_start();
        let end = after.find(|c: char| c.is_ascii_digit() || c.is_whitespace());
        let (word, after) = after.split_at(end.unwrap_or(after.len()));
        let (length, unit) = length_of(word).filter(|&(length, _)| length < previous)?;
        total = total.saturating_add(times(number, length)?);
        if after.is_empty() {
            // A lone `3.1m` may be millions, or `3.1ms` in a file that was cut short.
            return (word != "m" || previous < u64::MAX).then_some((total, unit));
        }
        if number.contains(['.', ',']) {
            return None;
        }
        let after = after.trim_start();
        (rest, previous) = (after.strip_prefix("and ").unwrap_or(after), length);
    }
}

/// `[D.]H:MM:SS[.F]`, as .NET and Python write it, or `M:SS.F`, as GNU time does. In .NET's formats
/// `g` and `G`, a colon follows the days.
fn clock(text: &str) -> Option<u64> {
    let hours = regex!("^([0-9]+[.:][0-2]?[0-9]|[0-9]+):[0-5][0-9]:[0-5][0-9]([.,][0-9]+)?$");
    let is_clock = hours.is_match(text) || regex!("^[0-9]+:[0-5][0-9][.,][0-9]+$").is_match(text);
    let (rest, seconds) = text.rsplit_once(':').filter(|_| is_clock)?;
    let parts = [seconds].into_iter().chain(rest.rsplit([':', '.']));
    let parts = parts.zip([1, 60, 3600, 86_400]);
    let steps = parts.map(|(part, seconds)| times(part, seconds * SECOND));
    steps.reduce(|total, part| Some(total?.saturating_add(part?)))?
}

/// The sum of the times that nginx logs for the upstreams of one request. Each has three decimals,
/// or is `-` where that upstream was never reached.
fn upstreams(text: &str) -> Option<Decimal> {
    let parts = text.split(", ").flat_map(|group| group.split(" : "));
    let thousandths = |part: &str| match part.split_once('.') {
        Some((_, fraction)) if fraction.len() == 3 => times(part, 1000),
        _ => None,
    };
    let times = parts.filter(|&part| part != "-").map(thousandths);
    let total = times.reduce(|total, time| Some(total?.saturating_add(time?)))??;
    Some(Decimal::new(total, -3))
}

/// Whether a log wrote this in the place of a time, for a request that didn't get that far.
pub(crate) fn is_placeholder(text: &str) -> bool {
    matches!(text, "-1" | "-1.0" | "null") || text.chars().all(|c| "-,: ".contains(c))
}
