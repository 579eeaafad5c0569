//! Adding newly measured cells to a table, where the two belong together.

use ctopt_bucketing::Unit;

use super::table::{CellBlinding, Table};

impl Table {
    /// Why the cells of `new` can't stand beside this table's, if they can't.
    pub fn conflict(&self, new: &Table) -> Option<String> {
        fn differ<T: PartialEq + ToString>(
            what: &str,
            old: Option<T>,
            new: Option<T>,
        ) -> Option<String> {
            let (old, new) = old.zip(new).filter(|(old, new)| old != new)?;
            Some(format!(
                "its {what} is {}, and this run's is {}",
                old.to_string(),
                new.to_string()
            ))
        }
        // Both instruction meters count the same thing, on any processor with the same kernel.
        let counted = self.unit.0 == Unit::Instructions;
        let timed = |field: &Option<String>| field.clone().filter(|_| !counted);
        let modulus = |table: &Table| {
            Some(
                table
                    .modulus_bits
                    .map_or("not fixed".to_owned(), |bits| bits.0.to_string()),
            )
        };
        differ("unit", Some(self.unit.0), Some(new.unit.0))
            .or_else(|| differ("family", Some(self.family.0), Some(new.family.0)))
            .or_else(|| differ("modulus size", modulus(self), modulus(new)))
            .or_else(|| differ("workload", Some(self.workload.0), Some(new.workload.0)))
            .or_else(|| differ("meter", timed(&self.run.meter), timed(&new.run.meter)))
            .or_else(|| {
                differ("processor", timed(&self.run.cpu), timed(&new.run.cpu))
                    .filter(|_| self.outlasts(new))
            })
            .or_else(|| {
                differ("kernel", self.run.kernel.as_ref(), new.run.kernel.as_ref())
                    .filter(|_| self.outlasts(new))
            })
            .or_else(|| {
                differ("blinding", self.blinding(), new.blinding()).filter(|_| self.outlasts(new))
            })
    }

    /// Whether any of this table's cells would remain after `new` is added.
    fn outlasts(&self, new: &Table) -> bool {
        self.cells
            .iter()
            .any(|cell| new.find(&cell.backend.0, cell.key_bits.0).is_none())
    }

    /// The name of the blinding of the cells that have any.
    pub fn blinding(&self) -> Option<&'static str> {
        self.cells.iter().find_map(|cell| match cell.blinding? {
            CellBlinding::None => None,
            CellBlinding::Squared => Some("squared"),
            CellBlinding::Fresh => Some("fresh"),
        })
    }

    /// Takes in the cells of `new`, each in place of any of the same backend and key size.
    pub fn absorb(&mut self, new: Table) {
        self.cells
            .retain(|cell| new.find(&cell.backend.0, cell.key_bits.0).is_none());
        self.cells.extend(new.cells);
        self.cells
            .sort_by(|a, b| (&a.backend.0, a.key_bits.0).cmp(&(&b.backend.0, b.key_bits.0)));
        let old = std::mem::replace(&mut self.run, new.run);
        self.run.meter = self.run.meter.take().or(old.meter);
        self.run.kernel = self.run.kernel.take().or(old.kernel);
        for (name, version) in old.versions {
            self.run.versions.entry(name).or_insert(version);
        }
    }
}
