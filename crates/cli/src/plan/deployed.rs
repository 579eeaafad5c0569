//! Reading back the part of a saved plan that says what was deployed.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use ctopt_bucketing::{Schedule, Unit};
use ctopt_game::{Buckets, Family, Keys};
use ctopt_workloads::Workload;
use serde::Deserialize;

use super::document::FORMAT;
use crate::input::file::{self, Limit};
use crate::input::{BackendName, Bits, Given, Name, Whole, json};

/// The choice of a saved plan.
#[derive(Clone, Debug)]
pub struct Deployed {
    pub keys: Keys,
    pub workload: Workload,
    pub unit: Unit,
    pub backend: BackendName,
    pub key_bits: u32,
    pub buckets: Buckets,
    /// `None` for a constant-time choice.
    pub schedule: Option<Schedule>,
    /// Whether the last boundary is only the largest sample, with no ceiling above it.
    pub observed_ceiling: bool,
    /// The mean cost that was planned.
    pub mean_cost: f64,
}

#[derive(Deserialize)]
struct Saved {
    key: SavedKey,
    workload: Name<Workload>,
    unit: Name<Unit>,
    padding: Option<SavedPadding>,
    choice: Option<SavedChoice>,
}

#[derive(Deserialize)]
struct SavedPadding {
    ceiling: String,
}

#[derive(Deserialize)]
struct SavedKey {
    family: Name<Family>,
    modulus_bits: Option<Given<Bits>>,
}

#[derive(Deserialize)]
struct SavedChoice {
    backend: BackendName,
    constant_time: bool,
    key_bits: Given<Bits>,
    boundaries: Vec<Whole>,
    mean_cost: f64,
}

impl Deployed {
    pub fn load(path: &Path) -> Result<Self> {
        file::load(path, Limit(256), Self::parse)
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let saved: Saved = json::document(bytes, FORMAT, "ctopt solve --json")?;
        let choice = (saved.choice).ok_or_else(|| {
            anyhow!("the plan has no `choice`, so nothing was deployed from it; solve again")
        })?;
        let modulus_bits = saved.key.modulus_bits.map(|bits| bits.value.0);
        let keys = Keys::new(saved.key.family.0, modulus_bits).context("`key`")?;
        let key_bits = choice.key_bits.value.0;
        keys.check(key_bits).context("`choice.key_bits`")?;
        // The boundaries are what a server enforces, so they, and not `buckets`, set the leak.
        let boundaries: Vec<u64> = choice
            .boundaries
            .iter()
            .map(|boundary| boundary.0)
            .collect();
        let (buckets, schedule) = match (choice.constant_time, boundaries.len()) {
            (true, 0) => (Buckets::ONE, None),
            (false, count @ 2..) => (
                Buckets::new(count as u64).context("`choice.boundaries`")?,
                Some(Schedule::new(saved.unit.0, boundaries).context("`choice.boundaries`")?),
            ),
            _ => bail!(
                "`choice.boundaries`: a constant-time choice has none, and a leaky one has two or \
                 more; solve again"
            ),
        };
        Ok(Self {
            keys,
            workload: saved.workload.0,
            unit: saved.unit.0,
            backend: choice.backend,
            key_bits,
            buckets,
            schedule,
            observed_ceiling: (saved.padding).is_some_and(|padding| padding.ceiling == "observed"),
            mean_cost: choice.mean_cost,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn only_a_coherent_choice_is_read(constant_time in any::<bool>(), boundaries in prop::collection::vec(0u64..6, 0..4)) {
            let plan = serde_json::json!({
                "format": FORMAT, "version": 1, "key": {"family": "safe-prime"}, "workload": "exp", "unit": "ns",
                "choice": {"backend": "x", "constant_time": constant_time, "key_bits": 2078, "buckets": 1,
                           "boundaries": boundaries, "mean_cost": 1},
            });
            let rising = boundaries.len() >= 2 && boundaries.windows(2).all(|pair| pair[0] < pair[1]);
            let coherent = if constant_time { boundaries.is_empty() } else { rising };
            let buckets = Deployed::parse(plan.to_string().as_bytes()).ok().map(|plan| plan.buckets.get());
            prop_assert_eq!(buckets, coherent.then_some(boundaries.len().max(1)));
        }
    }
}
