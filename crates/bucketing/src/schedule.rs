//! The costs at which a reply may be released.

use crate::Unit;

/// The boundaries at which a reply may be released: at least one, strictly rising, the last above
/// zero.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    unit: Unit,
    boundaries: Vec<u64>,
}

/// Why a list of boundaries is not a [`Schedule`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ScheduleError {
    /// There is no boundary above zero.
    #[error("a schedule needs a boundary above zero")]
    Empty,
    /// A boundary is not above the one before it.
    #[error("boundary {position} is not above the one before it; list them in rising order")]
    NotRising {
        /// The place of the boundary in the list, from 1.
        position: usize,
    },
}

impl Schedule {
    /// Checks a list of boundaries.
    pub fn new(unit: Unit, boundaries: Vec<u64>) -> Result<Self, ScheduleError> {
        if let Some(index) = boundaries.windows(2).position(|pair| pair[0] >= pair[1]) {
            return Err(ScheduleError::NotRising {
                position: index + 2,
            });
        }
        match boundaries.last() {
            None | Some(0) => Err(ScheduleError::Empty),
            Some(_) => Ok(Self { unit, boundaries }),
        }
    }

    /// What the boundaries are counted in.
    pub fn unit(&self) -> Unit {
        self.unit
    }

    /// The boundaries, rising.
    pub fn boundaries(&self) -> &[u64] {
        &self.boundaries
    }

    /// The last boundary. A cost above it is an overrun.
    pub fn last(&self) -> u64 {
        self.boundaries[self.boundaries.len() - 1]
    }

    /// The index of the first boundary that is not below `cost`, or `None` for an overrun.
    pub fn bucket_of(&self, cost: u64) -> Option<usize> {
        let index = self.boundaries.partition_point(|&boundary| boundary < cost);
        (index < self.boundaries.len()).then_some(index)
    }

    /// When an operation of this cost is released: at its bucket's boundary or, after an overrun,
    /// at the next multiple of the last boundary. Never below `cost`.
    pub fn release(&self, cost: u64) -> u64 {
        match self.bucket_of(cost) {
            Some(index) => self.boundaries[index],
            None => cost
                .checked_next_multiple_of(self.last())
                .unwrap_or(u64::MAX),
        }
    }
}
