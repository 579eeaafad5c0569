//! Turns a stream of cells into costs, settling their unit and decimal mark.

use std::cmp::Ordering;

use crate::costs::{Costs, no_timings};
use crate::error::{Result, refusal, refuse};
use crate::lines::Line;
use crate::number::{FineCost, Mark};
use crate::quantity::{self, Quantity, ambiguous};
use crate::text::quoted;
use crate::unit::UNIT_NAMES;
use crate::{SourceUnit, limits};

/// The unit of a column's bare numbers, as the file states it and as the user gives it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ColumnUnit {
    file: Option<SourceUnit>,
    given: Option<SourceUnit>,
}

impl ColumnUnit {
    /// Refuses two units that disagree.
    pub(crate) fn new(file: Option<SourceUnit>, given: Option<SourceUnit>) -> Result<Self> {
        let file = file.map(|unit| unit.agreed(given)).transpose()?;
        Ok(Self { file, given })
    }

    /// Adds a unit that the file states in another place: a cell or a comment, written as `text`.
    #[inline]
    pub(crate) fn and(self, unit: SourceUnit, text: &str) -> Result<Self> {
        match self.file {
            Some(column) if column != unit => Err(refusal!(
                "{} states the unit {unit}, but its column is in {column}; convert the values to \
                 one unit, or remove the unit that is wrong",
                quoted(text)
            )),
            _ => Self::new(Some(unit), self.given),
        }
    }

    /// The unit of a cell, which may state its own.
    #[inline]
    fn of(self, text: &str, own: Option<SourceUnit>) -> Result<SourceUnit> {
        let column_unit = own.map_or(Ok(self), |own| self.and(own, text))?;
        column_unit.file.or(column_unit.given).ok_or_else(|| {
            refusal!(GiveUnit => "{} has no unit; give one, or put it in the header, as in `time_ms`. The units \
                 are {UNIT_NAMES}",
                quoted(text)
            )
        })
    }
}

/// Gathers the costs of one file.
#[derive(Default)]
pub(crate) struct Collector {
    /// Read with the settled mark, or until then with a decimal point.
    values: Vec<FineCost>,
    /// The unit of the first value.
    unit: Option<SourceUnit>,
    settled: Option<(Mark, u64)>,
    /// Until then, how each value would change with a decimal comma: by a factor of 1000 or not.
    with_comma: Vec<Ordering>,
    /// The first cell that can be read both ways: one such as `1,234`, or else such as `1.234`.
    doubtful: Option<Line>,
    /// Whether a value speaks against a decimal point in `1.023`: a `987` beside it does, and so
    /// does a unit of nanoseconds or counts.
    doubts_point: bool,
    /// The first cell like `1,232` in seconds. That is how curl writes 1.232 s in many locales, and
    /// no other value makes it safe to read as twenty minutes.
    comma_in_seconds: Option<Line>,
}

impl Collector {
    pub(crate) fn count(&self) -> usize {
        self.values.len()
    }

    /// Adds the trimmed cell `text`, from the line given.
    pub(crate) fn push(&mut self, text: &str, column_unit: ColumnUnit, line: u64) -> Result<()> {
        limits::check_samples(self.values.len() as u64 + 1, limits::SAMPLES)?;
        let quantity = Quantity::parse(text).ok_or_else(|| quantity::unreadable(text))?;
        let unit = column_unit.of(text, quantity.unit)?;
        let earlier = self.unit.get_or_insert(unit).unit();
        if earlier != unit.unit() {
            refuse!(
                "{} is in {unit}, but earlier values are in {earlier}, and neither converts to \
                 the other; keep one kind",
                quoted(text)
            );
        }
        if let (None, Some(mark)) = (self.settled, quantity.needs()) {
            self.settle(mark, line);
        }
        let cell = || (line, text.to_owned());
        if unit == SourceUnit::Seconds && quantity.needs().is_none() && text.contains(',') {
            self.comma_in_seconds.get_or_insert_with(cell);
        }
        let number = match self.settled {
            Some((Mark::Comma, _)) => quantity.comma,
            _ => quantity.point,
        };
        let Some(number) = number else {
            refuse!(
                "{} doesn't use points and commas as line {} does; write every value with the \
                 same decimal mark",
                quoted(text),
                self.settled.map_or(line, |(_, line)| line)
            );
        };
        let value = quantity::convert(number, unit, text)?;
        if let (None, Some(comma)) = (self.settled, quantity.comma) {
            self.doubts_point |= comma == number || unit.exponent() == 0;
            if comma != number {
                let is_milder = |(_, old): &mut Line| text.contains(',') && !old.contains(',');
                self.doubtful.take_if(is_milder);
                self.doubtful.get_or_insert_with(cell);
                let change = quantity::convert(comma, unit, text)?.0.cmp(&value.0);
                self.with_comma.resize(self.values.len(), Ordering::Equal);
                self.with_comma.push(change);
            }
        }
        self.values.push(value);
        Ok(())
    }

    fn settle(&mut self, mark: Mark, line: u64) {
        self.settled = Some((mark, line));
        let changes = std::mem::take(&mut self.with_comma);
        for (value, change) in self.values.iter_mut().zip(changes) {
            match (mark, change) {
                (Mark::Comma, Ordering::Greater) => value.0 *= 1000,
                (Mark::Comma, Ordering::Less) => value.0 /= 1000,
                _ => {}
            }
        }
    }

    /// The costs. `hint` is the mark that the file's other numbers use, if they show one.
    pub(crate) fn finish(mut self, hint: Option<Mark>, mut notes: Vec<String>) -> Result<Costs> {
        if let (None, Some(mark)) = (self.settled, hint) {
            self.settle(mark, 0);
        }
        let is_unsafe = |(_, text): &mut Line| self.doubts_point || text.contains(',');
        let (refused, noted) = match self.settled {
            Some((mark, _)) => (self.comma_in_seconds.filter(|_| mark == Mark::Point), None),
            None => (self.doubtful.take_if(is_unsafe), self.doubtful),
        };
        if let Some((line, text)) = refused {
            return Err(ambiguous(&text).at(line));
        }
        // Three decimals throughout is what `%.3f` prints.
        notes.extend(noted.map(|(_, text)| {
            let text = quoted(&text);
            format!("the point in {text} and the like was read as a decimal point, not as a thousands separator")
        }));
        let costs = Costs::new(self.unit.ok_or_else(no_timings)?, self.values);
        Ok(Costs { notes, ..costs })
    }
}
