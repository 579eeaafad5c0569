//! The limits within which a command takes under 2 GB of memory.

use ctopt_formats::show;

use crate::error::{Result, refuse};

/// The largest file of some kind that is read.
#[derive(Clone, Copy, Debug)]
pub struct Mebibytes(pub u64);

impl Mebibytes {
    pub(crate) fn bytes(self) -> u64 {
        self.0 << 20
    }
}

/// The largest cost table.
pub const TABLE: Mebibytes = Mebibytes(1024);
/// The largest plan, audit or check.
pub const DOCUMENT: Mebibytes = Mebibytes(256);

const MOST_CELLS: usize = 10_000;
const MOST_SAMPLES: usize = 50_000_000;

/// Refuses more cells, or more samples in all, than one command measures, weighs or sizes. A table
/// may hold more.
pub fn check_job(cells: usize, samples: usize) -> Result<()> {
    for (count, limit, what) in [
        (cells, MOST_CELLS, "measurements"),
        (samples, MOST_SAMPLES, "samples"),
    ] {
        if count > limit {
            refuse!(
                "there are more than {} {what} in all, which is the limit for one command; take \
                 fewer backends, key sizes or samples at a time",
                show::count(limit as u64)
            );
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_may_reach_both_limits_and_pass_neither() {
        check_job(10_000, 50_000_000).unwrap();
        let refusal = |cells, samples| check_job(cells, samples).unwrap_err().to_string();
        assert!(refusal(10_001, 1).contains("10,000 measurements"));
        assert!(refusal(1, 50_000_001).contains("samples in all"));
    }
}
