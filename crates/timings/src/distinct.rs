//! Numbers and counts the names of series as they are met.

use std::collections::HashMap;

use crate::error::{Result, refuse};
use crate::limits;
use crate::text::quoted;

/// Distinct names, in the order met.
#[derive(Default)]
pub(crate) struct Distinct {
    pub names: Vec<String>,
    /// How often each came.
    pub counts: Vec<u64>,
    places: HashMap<String, usize>,
}

impl Distinct {
    /// The name's place among the names; an error beyond the limit on series.
    pub(crate) fn place(&mut self, cell: &str) -> Result<usize> {
        // Nearly every file has a few labels, and comparing them is quicker than hashing.
        let early = self.names.iter().take(4).position(|name| name == cell);
        if let Some(place) = early.or_else(|| self.places.get(cell).copied()) {
            self.counts[place] += 1;
            return Ok(place);
        }
        limits::check_columns(self.names.len() + 1)?;
        if cell.len() > limits::NAME_BYTES {
            let (name, limit) = (quoted(cell), limits::NAME_BYTES);
            refuse!("the name {name} is longer than the limit of {limit} bytes; shorten it");
        }
        self.places.insert(cell.to_owned(), self.names.len());
        self.names.push(cell.to_owned());
        self.counts.push(1);
        Ok(self.names.len() - 1)
    }
}
