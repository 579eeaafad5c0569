//! The keys that a plan could not weigh, and the commands that would measure them.

use std::collections::BTreeSet;

use ctopt_game::Gap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::costs::Costs;
use crate::output::human;

/// The bucket counts that one leaky backend missed for want of a longer key.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Unmeasured {
    pub backend: String,
    pub buckets: Vec<usize>,
    /// The sizes to measure.
    pub key_bits: Vec<u32>,
    /// Whether a key that was measured would have won at one of these counts, had it been safe.
    pub could_win: bool,
    /// The command that measures them. A backend of your own needs a `costs.commands` entry first.
    pub command: String,
}

/// The size to measure for a gap, or `None` where the workload has no key that long.
pub fn size_for(gap: &Gap, costs: &Costs) -> Option<u32> {
    runnable_size(gap.backend, gap.min_key_bits, costs)
}

/// The shortest key of at least `bits` that the backend can be measured at, if there is one.
pub fn runnable_size(backend: &str, bits: u32, costs: &Costs) -> Option<u32> {
    // The code behind the user's files may have curves that `bench` has not.
    match costs.hint.can_measure(backend) {
        true => costs.workload.round_key_bits(bits),
        false => Some(bits),
    }
}

/// Gathers gaps, which come sorted by backend, into one entry for each backend.
pub fn by_backend(gaps: Vec<Gap>, costs: &Costs) -> Vec<Unmeasured> {
    let entry = |gaps: &[Gap]| {
        let backend = gaps[0].backend;
        let size = |gap: &Gap| size_for(gap, costs);
        let gaps: Vec<&Gap> = gaps.iter().filter(|gap| size(gap).is_some()).collect();
        let key_bits = Vec::from_iter(BTreeSet::from_iter(gaps.iter().filter_map(|gap| size(gap))));
        (!gaps.is_empty()).then(|| Unmeasured {
            backend: backend.to_owned(),
            buckets: Vec::from_iter(BTreeSet::from_iter(
                gaps.iter().map(|gap| gap.buckets.get()),
            )),
            could_win: gaps.iter().any(|gap| gap.could_win),
            command: costs.hint.sizes(backend, &key_bits),
            key_bits,
        })
    };
    gaps.chunk_by(|a, b| a.backend == b.backend)
        .filter_map(entry)
        .collect()
}

impl Unmeasured {
    /// What is missing and how to get it, in sentences.
    pub fn explain(&self, costs: &Costs) -> String {
        let counts = match self.buckets[..] {
            [first, _, .., last] if last - first + 1 == self.buckets.len() => {
                format!("{first} to {last}")
            }
            _ => human::list(&self.buckets),
        };
        let outlook = if self.could_win {
            "lost only because no long enough key was measured"
        } else {
            "was not priced, as no long enough key was measured; the keys at hand would not have won there"
        };
        let advice = costs.hint.advice(&self.backend, &self.key_bits);
        format!("{} with {counts} buckets {outlook}. {advice}", self.backend)
    }
}
