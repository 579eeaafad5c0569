//! The key sizes between the one that wins last and the next that was measured.

use std::collections::BTreeSet;

use ctopt_game::Cell;
use schemars::JsonSchema;
use serde::Serialize;

use crate::costs::Costs;
use crate::output::Warning;
use crate::plan::unmeasured::runnable_size;

/// The suggested sizes cut a hole into this many parts.
const PARTS: u32 = 4;

/// Sizes that were not measured, any of which could move a crossover further in leaky code's favour.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Hole {
    backend: String,
    /// The last key that wins.
    pub shorter_bits: u32,
    /// The next key that was measured.
    pub longer_bits: u32,
    /// Some sizes between the two.
    key_bits: Vec<u32>,
    /// The command that measures them. A backend of your own needs a `costs.commands` entry first.
    command: String,
}

impl Hole {
    /// The hole above a cell, if its backend has a longer cell, and sizes between the two.
    pub fn above(cell: &Cell, costs: &Costs) -> Option<Self> {
        let (backend, shorter_bits) = (cell.backend(), cell.key_bits());
        let longer_bits = (costs.menu.cells())
            .filter(|other| other.backend() == backend && other.key_bits() > shorter_bits)
            .map(Cell::key_bits)
            .min()?;
        let sizes: BTreeSet<u32> = (1..PARTS)
            .map(|part| shorter_bits + (longer_bits - shorter_bits) * part / PARTS)
            .filter_map(|bits| runnable_size(backend, bits, costs))
            .filter(|&bits| shorter_bits < bits && bits < longer_bits)
            .collect();
        let key_bits = Vec::from_iter(sizes);
        (!key_bits.is_empty()).then(|| Self {
            backend: backend.to_owned(),
            shorter_bits,
            longer_bits,
            command: costs.hint.sizes(backend, &key_bits),
            key_bits,
        })
    }

    pub fn warning(&self, costs: &Costs) -> Warning {
        let message = format!(
            "The crossover is where {}'s {}-bit key stops being safe, and the next one measured has {} bits. A size between them could go on winning. {}",
            self.backend,
            self.shorter_bits,
            self.longer_bits,
            costs.hint.advice(&self.backend, &self.key_bits)
        );
        Warning::new("sparse-keys", message)
    }
}
