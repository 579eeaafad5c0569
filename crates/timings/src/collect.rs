//! Turns a stream of cells into whole costs, settling their unit and decimal mark.

use ctopt_bucketing::Unit;

use crate::error::{Result, UNIT_OPTION, refusal};
use crate::number::Mark;
use crate::quantity::{self, Quantity};
use crate::text::quoted;
use crate::unit::UNIT_NAMES;
use crate::{SourceUnit, limits};

/// The unit of a column's bare numbers, and who said so.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Declared {
    unit: Option<SourceUnit>,
    by_file: bool,
}

impl Declared {
    /// From what the file says and what the user says, which must agree.
    pub(crate) fn new(file: Option<SourceUnit>, option: Option<SourceUnit>) -> Result<Self> {
        let agreed = file.map(|unit| unit.agreed(option)).transpose()?;
        Ok(Self {
            unit: agreed.or(option),
            by_file: file.is_some(),
        })
    }

    /// The same, for a row that gives its unit in another cell.
    pub(crate) fn with(self, unit: SourceUnit, option: Option<SourceUnit>) -> Result<Self> {
        let declared = Self::new(Some(unit), option)?;
        self.of("the value", Some(unit))?;
        Ok(declared)
    }

    /// The unit of a cell, which may state its own.
    #[inline]
    fn of(self, text: &str, own: Option<SourceUnit>) -> Result<SourceUnit> {
        match (self.unit, own) {
            (Some(declared), Some(own)) if declared != own => Err(refusal!(
                Unit,
                "{} is in {own}, but {} says {declared}; remove the unit that is wrong",
                quoted(text),
                if self.by_file {
                    "its column"
                } else {
                    UNIT_OPTION
                }
            )),
            (Some(unit), _) | (_, Some(unit)) => Ok(unit),
            (None, None) => Err(refusal!(
                Unit,
                "{} has no unit; give one with {UNIT_OPTION}, or in the header, as in `time_ms`. \
                 The units are {UNIT_NAMES}",
                quoted(text)
            )),
        }
    }
}

/// The values so far, while a number such as `1,234` waits for another to settle its mark.
struct Undecided {
    line: u64,
    text: String,
    /// Every value so far, read with a decimal comma.
    comma_values: Vec<u64>,
    /// The first cell that the default, a decimal point, would not do for.
    blocker: Option<(u64, String)>,
    /// Whether the values are in nanoseconds or counts, which seldom have three decimals.
    whole_unit: bool,
}

/// Gathers the costs of one file.
#[derive(Default)]
pub(crate) struct Collector {
    /// Read with the settled mark, or until then with a decimal point.
    values: Vec<u64>,
    unit: Option<Unit>,
    settled: Option<(Mark, u64)>,
    undecided: Option<Undecided>,
    /// Whether some cell, before the mark was settled, had no mark at all.
    saw_integer: bool,
}

impl Collector {
    pub(crate) fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Adds the trimmed cell `text`, from the line given.
    pub(crate) fn push(&mut self, text: &str, declared: Declared, line: u64) -> Result<()> {
        self.try_push(text, declared, line)
            .map_err(|error| error.at(line))
    }

    fn try_push(&mut self, text: &str, declared: Declared, line: u64) -> Result<()> {
        limits::check_samples(self.values.len() as u64 + 1)?;
        let quantity = Quantity::parse(text).ok_or_else(|| quantity::unreadable(text))?;
        let unit = declared.of(text, quantity.unit)?;
        let earlier = *self.unit.get_or_insert(unit.unit());
        if earlier != unit.unit() {
            return Err(refusal!(
                Unit,
                "{} is in {unit}, but earlier values are in {earlier}, and neither converts to \
                 the other; keep one kind",
                quoted(text)
            ));
        }
        if let (None, Some(mark)) = (self.settled, quantity.needs()) {
            self.settle(mark, line);
        }
        let number = match self.settled {
            Some((Mark::Comma, _)) => quantity.comma,
            _ => quantity.point,
        };
        let Some(number) = number else {
            return Err(refusal!(
                Ambiguous,
                "{} doesn't use points and commas as line {} does; write every value with the \
                 same decimal mark",
                quoted(text),
                self.settled.map_or(line, |(_, line)| line)
            ));
        };
        let value = quantity::convert(number, unit, text)?;
        if let (None, Some(comma)) = (self.settled, quantity.comma) {
            if comma == number {
                self.saw_integer = true;
            } else {
                self.note_ambiguity(text, unit, line);
            }
            if let Some(undecided) = &mut self.undecided {
                (undecided.comma_values).push(quantity::convert(comma, unit, text)?);
            }
        }
        self.values.push(value);
        Ok(())
    }

    fn note_ambiguity(&mut self, text: &str, unit: SourceUnit, line: u64) {
        let undecided = self.undecided.get_or_insert_with(|| Undecided {
            line,
            text: text.to_owned(),
            comma_values: self.values.clone(),
            blocker: None,
            whole_unit: unit.exponent() == 0,
        });
        if undecided.blocker.is_none() && text.contains(',') {
            undecided.blocker = Some((line, text.to_owned()));
        }
    }

    fn settle(&mut self, mark: Mark, line: u64) {
        self.settled = Some((mark, line));
        if let (Mark::Comma, Some(undecided)) = (mark, self.undecided.take()) {
            self.values = undecided.comma_values;
        }
    }

    /// The costs. `hint` is the mark that the file's other numbers use, if they show one.
    pub(crate) fn finish(
        mut self,
        hint: Option<Mark>,
        notes: &mut Vec<String>,
    ) -> Result<(Unit, Vec<u64>)> {
        if let (None, Some(mark)) = (self.settled, hint) {
            self.settle(mark, 0);
        }
        if let Some(undecided) = self.undecided {
            // Three decimals throughout is what `%.3f` prints. But `987` beside `1.023`, or a
            // thousandth of a nanosecond, points as much to thousands.
            let doubtful = self.saw_integer || undecided.whole_unit;
            let first = (undecided.line, undecided.text);
            if let Some((line, text)) = undecided.blocker.or(doubtful.then(|| first.clone())) {
                return Err(quantity::ambiguous(&text).at(line));
            }
            notes.push(format!(
                "the point in {} and the like was read as a decimal point, not as a thousands \
                 separator",
                quoted(&first.1)
            ));
        }
        let unit = self.unit.ok_or_else(no_timings)?;
        Ok((unit, self.values))
    }
}

pub(crate) fn no_timings() -> crate::Error {
    refusal!(
        NotTimings,
        "there are no timings; give one number a line, a table with a column of them, or a \
         benchmark tool's results with their samples"
    )
}

/// Tells of values that are legal but seldom meant.
pub(crate) fn remark_on(values: &[u64], notes: &mut Vec<String>) {
    let zeros = values.iter().filter(|&&value| value == 0).count();
    if zeros > 0 {
        notes.push(format!(
            "{zeros} of the {} values are zero, and were kept; check that they are real timings",
            values.len()
        ));
    }
    let Some((&last, rest)) = values.split_last() else {
        return;
    };
    // Twelve values in random order are sorted once in 5 · 10^8 times.
    if values.len() >= 12 && values.is_sorted() && values[0] != last {
        notes.push(
            "the values only rise; check that they are durations, not timestamps or running \
             totals. If they were sorted, intervals can't allow for bursts of noise"
                .to_owned(),
        );
    }
    let sum: u128 = rest.iter().map(|&value| u128::from(value)).sum();
    if rest.len() >= 3 && sum.abs_diff(last.into()) * 1000 < sum {
        notes.push(
            "the last value is the sum of the others, and was kept; remove it if it is a total"
                .to_owned(),
        );
    }
}
