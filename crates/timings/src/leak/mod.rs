//! Tests whether two classes of input take different times.
//!
//! # Method
//!
//! As in Reparaz, Balasch and Verbauwhede, *Dude, is my code constant time?*, Welch's t compares the
//! classes' means, on all the values and again on several crops that remove the noisy upper tail.
//!
//! - A crop caps the values at a quantile of both classes together. Capping, unlike dropping, keeps
//!   the evidence of a class that is over the cap more often, and can't leave a class empty.
//! - The false-alarm rate is divided evenly over the crops and the caller's comparisons.
//! - The standard error is the largest of three estimates: Welch's; the pooled one, which holds for
//!   a small class of skewed values; and one from about √n blocks of consecutive observations, which
//!   holds when noise comes in bursts.
//! - The effect and its interval come from the uncropped values, since a crop shrinks the effect.
//!
//! A drift of the machine swamps those tests. So [`analyse`] also runs the sign test and Wilcoxon's
//! signed-rank test on the differences between neighbouring samples, in which it cancels.
//!
//! No statistic can tell a leak from a slow drift between classes that weren't interleaved. And
//! a difference that moves neither a crop's mean nor the pairs' median is not found.

mod analysis;
mod clock;
mod evidence;
mod means;
mod pairs;
mod ranks;
mod report;
mod welch;

pub use analysis::{Analysis, Design, analyse};
pub use evidence::{Class, Evidence, Method};
pub use evidence::{FALSE_ALARM_RATE, MIN_SAMPLES, MIN_SAMPLES_FOR_ANY_VERDICT};
pub use pairs::Pairing;
pub use report::{Report, Verdict, compare};
