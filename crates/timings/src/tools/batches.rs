//! Timings of batches of operations, as averages whose mean is the mean cost of an operation.

use super::Timings;
use crate::error::Result;
use crate::number::Decimal;
use crate::quantity::convert;
use crate::{Batched, SourceUnit, limits};

/// Batches, in the order taken.
pub(super) struct Batches {
    unit: SourceUnit,
    /// Each number as written, exactly rounded: the result where every batch is one operation.
    written: Vec<u64>,
    /// Each batch's unrounded average, and its size.
    batches: Vec<(f64, u64)>,
}

impl Batches {
    pub(super) fn new(unit: SourceUnit) -> Self {
        Self {
            unit,
            written: Vec::new(),
            batches: Vec::new(),
        }
    }

    /// Adds a batch of `size` operations that took `number`, written as `text`, on average.
    pub(super) fn push_average(&mut self, number: Decimal, text: &str, size: u64) -> Result<()> {
        self.push(number, text, size, 1.0)
    }

    /// Adds a batch of `size` operations that took `number`, written as `text`, together.
    pub(super) fn push_total(&mut self, number: Decimal, text: &str, size: u64) -> Result<()> {
        self.push(number, text, size, size as f64)
    }

    fn push(&mut self, number: Decimal, text: &str, size: u64, divisor: f64) -> Result<()> {
        self.written.push(convert(number, self.unit, text)?);
        self.batches
            .push((number.approximate(self.unit.exponent()) / divisor, size));
        limits::check_samples(self.written.len() as u64)
    }

    /// The values. Unless each is one operation, they are marked, with the tool's `remedy`.
    pub(super) fn finish(self, remedy: &'static str) -> Timings {
        let sizes = || self.batches.iter().map(|&(_, size)| size);
        let (least, most) = (sizes().min().unwrap_or(1), sizes().max().unwrap_or(1));
        if most == 1 {
            return Timings::single(self.unit, self.written);
        }
        let (averages, reason, notes) = if least == most {
            let averages = self.batches.iter().map(|&(average, _)| average).collect();
            (averages, format!("over {most} operations each"), Vec::new())
        } else {
            let note = "the batches differ in size, so the run was cut into equal ones, in whose \
                        mean every operation counts once";
            let reason = format!("over {least} to {most} operations each");
            (equalised(&self.batches), reason, vec![note.to_owned()])
        };
        Timings {
            unit: self.unit,
            values: averages
                .into_iter()
                .map(|average: f64| average.round() as u64)
                .collect(),
            batched: Some(Batched { reason, remedy }),
            notes,
        }
    }
}

/// The averages of as many batches of equal size, cut from the same run of operations. Without
/// this, a batch of ten would weigh as much in the mean as one of a million.
fn equalised(batches: &[(f64, u64)]) -> Vec<f64> {
    // Scaled by the count of batches, every boundary is a whole number.
    let scale = batches.len() as u128;
    let share: u128 = batches.iter().map(|&(_, size)| u128::from(size)).sum();
    let mut averages = Vec::with_capacity(batches.len());
    let (mut room, mut time) = (share, 0.0);
    for &(average, size) in batches {
        let mut left = u128::from(size) * scale;
        while left > 0 {
            let taken = left.min(room);
            (left, room) = (left - taken, room - taken);
            time += average * taken as f64;
            if room == 0 {
                averages.push(time / share as f64);
                (room, time) = (share, 0.0);
            }
        }
    }
    averages
}
