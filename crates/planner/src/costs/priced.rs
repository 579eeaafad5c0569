//! The cells that compete, priced, and what is known about them.

use std::collections::BTreeMap;

use ctopt_bucketing::Unit;
use ctopt_formats::plan::Source;
use ctopt_formats::{Evidence, Warning};
use ctopt_game::{Cell, Menu};

use crate::Setting;
use crate::advice::Advice;
use crate::scheme::Scheme;

/// The cells that compete, priced, and what is known about them.
#[derive(Debug)]
pub struct Costs<'a> {
    /// The cells, with the best boundaries of the leaky ones.
    pub menu: Menu,
    /// What every cost is in.
    pub unit: Unit,
    /// What the cells are of.
    pub scheme: Scheme,
    /// Where they came from.
    pub sources: Vec<Source>,
    /// What was odd about their sources.
    pub warnings: Vec<Warning>,
    /// A warning that the times are another processor's, for results that hold only there.
    pub(crate) other_cpu: Option<Warning>,
    pub(crate) advice: Advice<'a>,
    /// The table's constant-time cells that the list of backends leaves out.
    pub(crate) left_out: Vec<LeftOut>,
    pub(super) provenances: BTreeMap<(String, u32), Provenance>,
}

/// A cell that doesn't compete, without its samples.
#[derive(Debug)]
pub(crate) struct LeftOut {
    pub backend: String,
    pub key_bits: u32,
    pub mean: f64,
}

/// What is known of how a cell was measured.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Provenance {
    /// `None` for ctopt's own backends and the system's libraries.
    pub evidence: Option<Evidence>,
    /// How many threads ran at once; `None` for a timing file.
    pub threads: Option<u32>,
    /// Whether the blinding, or that the code is constant-time, is only the user's word.
    pub on_trust: bool,
    /// Whether a later run measured the cell's backend and left this cell out.
    pub stale: bool,
    /// Whether a hardware counter took its samples.
    pub from_counter: bool,
}

impl Costs<'_> {
    pub(crate) fn provenance(&self, cell: &Cell) -> Provenance {
        let key = (cell.backend().to_owned(), cell.key_bits());
        self.provenances.get(&key).copied().unwrap_or_default()
    }

    /// A sentence that says how to measure ctopt's own backends with fresh blinding.
    pub(crate) fn to_price_fresh_blinding(&self) -> String {
        let change = vec![(Setting::Blinding, "fresh".to_owned())];
        let remedy = self.advice.in_new_table(self.scheme, "fresh", change);
        format!("To price fresh blinding, {remedy}.")
    }

    /// The sizes at which a backend was measured.
    pub(crate) fn sizes_of(&self, backend: &str) -> impl Iterator<Item = u32> {
        let range = (backend.to_owned(), 0)..=(backend.to_owned(), u32::MAX);
        self.provenances.range(range).map(|((_, bits), _)| *bits)
    }
}
