//! What everything that can be checked has in common, and the loop that samples it.

use std::sync::atomic::AtomicBool;

use ctopt_formats::Unit;
use ctopt_planner::Observer;
use ctopt_timings::leak::MIN_SAMPLES;

use crate::effort::{self, Effort, Watch};
use crate::error::{Error, Result};
use crate::results::{Checked, Results};

/// The samples a class where only the time limits them. It bounds the memory in use.
pub const MOST_SAMPLES: usize = 1_000_000;

/// Something to check.
pub trait Subject {
    /// What its costs are in.
    fn unit(&self) -> Unit {
        Unit::Ns
    }

    /// The samples of each class to take, where no number is asked for.
    fn default_samples(&self) -> usize {
        MOST_SAMPLES
    }

    /// Takes so many more samples of each class, or fewer if `watch` says to stop.
    fn sample(&mut self, samples: usize, watch: &mut Watch<'_>) -> Result<()>;

    /// Ends the sampling, and fails if what was sampled can't be trusted.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    /// Compares what has been sampled so far.
    fn results(&self) -> Results;
}

/// Samples a subject until the effort is spent or its resolution is reached.
///
/// A leak is no reason to stop. Looking for one at each stage would give chance a try at each;
/// the resolution follows from the noise alone.
pub fn examine(
    mut subject: Box<dyn Subject>,
    effort: &Effort,
    interrupted: &AtomicBool,
    observer: &mut dyn Observer,
) -> Result<Checked> {
    let measured = subject.unit();
    if let Some(asked) = effort
        .resolution
        .map(|r| r.unit)
        .filter(|&unit| unit != measured)
    {
        return Err(Error::ResolutionUnit { asked, measured });
    }
    let resolution = effort.resolution.map(|resolution| resolution.size);
    let most = effort.samples.unwrap_or(subject.default_samples());
    effort::within(effort.time, interrupted, observer, |watch| {
        let mut taken = 0;
        while taken < most && !watch.stopped() {
            let goal = match resolution {
                Some(size) if taken > 0 && subject.results().resolve(size) => break,
                Some(_) => (taken + taken / 2).max(2 * MIN_SAMPLES).min(most),
                None => most,
            };
            watch.stage = [taken, goal].map(|samples| samples as f64 / most as f64);
            subject.sample(goal - taken, watch)?;
            taken = goal;
        }
        Ok::<_, Error>(())
    })?;
    subject.finish()?;
    Ok(subject.results().conclude(measured, resolution))
}
