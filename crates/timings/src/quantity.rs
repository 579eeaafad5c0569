//! One cost: a number, perhaps with its unit, or a duration in several parts.

use ctopt_bucketing::Unit;

use crate::error::{Result, refusal};
use crate::name::bare_unit;
use crate::number::{Decimal, FineCost, Mark};
use crate::text::{quoted, trim};
use crate::unit::UNIT_NAMES;
use crate::{Error, SourceUnit, duration};

/// A cell's readings under the two decimal marks. At least one is there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quantity {
    pub point: Option<Decimal>,
    pub comma: Option<Decimal>,
    pub unit: Option<SourceUnit>,
}

impl Quantity {
    /// Reads the whole of a trimmed text. A negative number is not a quantity.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        Self::parse_number(text).or_else(|| duration::parse(text))
    }

    fn parse_number(text: &str) -> Option<Self> {
        // A spreadsheet marks a number that is kept as text with an apostrophe.
        let text = text.strip_prefix(['+', '\'']).unwrap_or(text);
        let (number, unit) = split_unit(text);
        let unit = match unit {
            "" => None,
            word => Some(bare_unit(word)?),
        };
        let point = Decimal::parse(number, Mark::Point);
        let comma = if number.bytes().any(|byte| matches!(byte, b'.' | b',')) {
            Decimal::parse(number, Mark::Comma)
        } else {
            point
        };
        (point.is_some() || comma.is_some()).then_some(Self { point, comma, unit })
    }

    /// The number with a decimal point, or failing that with a decimal comma.
    pub(crate) fn either(&self) -> Option<Decimal> {
        self.point.or(self.comma)
    }

    /// The number, written as `text`, where no other can settle its mark. `1.234` then has a
    /// decimal point, and `1,234` is refused.
    pub(crate) fn alone(&self, text: &str) -> Result<Decimal> {
        let is_clear = self.needs().is_some() || !text.contains(',');
        let number = self.either().filter(|_| is_clear);
        number.ok_or_else(|| ambiguous(text))
    }

    /// The mark that the number needs, if only one fits it.
    pub(crate) fn needs(&self) -> Option<Mark> {
        match (self.point, self.comma) {
            (Some(_), None) => Some(Mark::Point),
            (None, Some(_)) => Some(Mark::Comma),
            _ => None,
        }
    }
}

/// Cuts text after its last digit, and after a point that ends the number.
fn split_unit(text: &str) -> (&str, &str) {
    let last_digit = text.bytes().rposition(|byte| byte.is_ascii_digit());
    let end = last_digit.map_or(0, |index| index + 1);
    let (number, unit) = text.split_at(end + usize::from(text[end..].starts_with('.')));
    (number, if unit.is_empty() { unit } else { trim(unit) })
}

/// Whether text is a number of either sign, with or without a unit. `10:00:05` is more likely the
/// time of day, and is read as a duration only in a column that is known to hold those.
pub(crate) fn is_numeric(text: &str) -> bool {
    let size = text.strip_prefix(['-', '\u{2212}']).unwrap_or(text);
    let is_time_of_day =
        |(hours, _): (&str, _)| !hours.ends_with(' ') && hours.contains(|c| c != '0');
    Quantity::parse(size).is_some() && !text.split_once(':').is_some_and(is_time_of_day)
}

/// Whether text is a cost that states its unit.
pub(crate) fn has_unit(text: &str) -> bool {
    is_numeric(text) && Quantity::parse(text).is_some_and(|cost| cost.unit.is_some())
}

/// The size of a number that isn't negative, whatever its unit.
pub(crate) fn size_of_number(text: &str) -> Option<f64> {
    Some(Quantity::parse(text)?.either()?.real())
}

/// Reads a number as programs write it, with a decimal point and no commas.
pub(crate) fn machine_number(text: &str) -> Result<Decimal> {
    let number = Decimal::parse(text, Mark::Point).filter(|_| !text.contains(','));
    number.ok_or_else(|| unreadable(text))
}

/// Says why text is not a [`Quantity`].
pub(crate) fn unreadable(text: &str) -> Error {
    let shown = quoted(text);
    let (number, unit) = split_unit(text);
    if text.is_empty() {
        refusal!("the value is missing; fill it in")
    } else if text.starts_with('#') {
        refusal!(
            "{shown} may be what a spreadsheet wrote in the place of a timing; widen or mend the \
             cell, or if it is a comment, start it with `# `"
        )
    } else if is_numeric(text) || text.starts_with("-0:") {
        refusal!("{shown} is negative, and no cost can be; measure with a monotonic clock")
    } else if is_numeric(number) && unit.starts_with(char::is_alphabetic) {
        refusal!(
            "{shown} has the unit {}, which is not one of a cost; use {UNIT_NAMES}",
            quoted(unit)
        )
    } else {
        refusal!("{shown} is not a number; write a cost such as `3100` or `3.1 ms`")
    }
}

/// `number`, which was written as `text`, in nanoseconds or counts.
#[inline]
pub(crate) fn convert(number: Decimal, unit: SourceUnit, text: &str) -> Result<FineCost> {
    FineCost::new(number, unit.exponent()).ok_or_else(|| {
        refusal!(
            "{} is above the limit of 10^15 {}; check the unit, and that it is a duration and \
             not a timestamp",
            quoted(text),
            unit.unit()
        )
    })
}

/// Refuses a number such as `1,234`, giving the two ways to write it plainly.
pub(crate) fn ambiguous(text: &str) -> Error {
    let (number, _) = split_unit(text);
    let mut error = refusal!(
        "{} is ambiguous: nothing settles whether its {} separates thousands or decimals; write \
         it as {} or as {}",
        quoted(text),
        if text.contains(',') { "comma" } else { "point" },
        quoted(&number.replace([',', '.'], "")),
        quoted(&format!("{}0", number.replace(',', "."))),
    );
    error.is_of_value = true;
    error
}

/// One cost, from [`parse_cost`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cost {
    /// The cost, rounded to the nearest whole unit.
    pub value: u64,
    /// What `value` is in; `None` for a bare number.
    pub unit: Option<Unit>,
}

/// Reads one cost, such as `9 ms`, `250 µs`, `3,1ms`, `1e3 ms` or `2,500,000 instructions`.
///
/// `1.234 ms` has a decimal point. `1,234 ms` is refused as ambiguous.
pub fn parse_cost(text: &str) -> Result<Cost> {
    let text = trim(text);
    let quantity = Quantity::parse(text).ok_or_else(|| unreadable(text))?;
    let number = quantity.alone(text)?;
    let unit = quantity.unit.unwrap_or(SourceUnit::Nanoseconds);
    Ok(Cost {
        value: convert(number, unit, text)?.rounded(),
        unit: quantity.unit.map(SourceUnit::unit),
    })
}
