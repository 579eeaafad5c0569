//! Timings of batches of operations, as averages whose mean is the mean cost of an operation.

use crate::costs::Costs;
use crate::number::FineCost;
use crate::{Batched, SourceUnit};

/// The average cost of an operation in a batch, and the batch's size.
pub(crate) type Batch = (FineCost, u64);

/// A batch of `size` operations that cost `total` together.
pub(crate) fn from_total(total: FineCost, size: u64) -> Batch {
    (FineCost(total.0 / size), size)
}

/// The averages. Unless each is one operation, they are marked, with the tool's `remedy`.
pub(crate) fn averages(batches: &[Batch], unit: SourceUnit, remedy: &'static str) -> Costs {
    let sizes = || batches.iter().map(|&(_, size)| size);
    let (least, most) = (sizes().min().unwrap_or(1), sizes().max().unwrap_or(1));
    let mut costs = Costs::new(unit, batches.iter().map(|&(average, _)| average).collect());
    let mut reason = format!("over {most} operations each");
    if least < most {
        reason = format!("over {least} to {most} operations each");
        costs.values = equalised(batches);
        let note = "the batches differ in size, so the run was cut into equal ones, in whose mean \
                    every operation counts once";
        costs.notes.push(note.to_owned());
    }
    costs.batched = (most > 1).then_some(Batched { reason, remedy });
    costs
}

/// The averages of as many batches of equal size, cut from the same run of operations. Without
/// this, a batch of ten would weigh as much in the mean as one of a million.
fn equalised(batches: &[Batch]) -> Vec<FineCost> {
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
            time += average.0 as f64 * taken as f64;
            if room == 0 {
                averages.push(FineCost((time / share as f64).round() as u64));
                (room, time) = (share, 0.0);
            }
        }
    }
    averages
}
