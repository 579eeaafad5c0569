//! Cells that name themselves in a table with no header, as `rt=55` does in `sign,107,rt=55`.

use std::collections::HashSet;

use super::row::Row;
use crate::name::{Meaning, Role, is_label, is_measure};
use crate::quantity::is_numeric;

/// A column whose cells are a key and a number that may be the timing.
pub(super) struct Keyed {
    pub column: usize,
    /// The key with its `=` or `:`.
    prefix: String,
}

impl Keyed {
    /// The columns of this kind. Others, such as `bits=2048`, stay labels.
    pub(super) fn find(rows: &[Row]) -> Vec<Self> {
        let keyed = rows[0].cells().enumerate().filter_map(|(column, cell)| {
            let prefix = cell[..=cell.find(['=', ':'])?].to_owned();
            Some(Self { column, prefix })
        });
        keyed.filter(|keyed| keyed.may_be_timing(rows)).collect()
    }

    pub(super) fn name(&self) -> &str {
        &self.prefix[..self.prefix.len() - 1]
    }

    /// Leaves only the value in a row's cell.
    pub(super) fn strip(&self, row: &mut Row) {
        if let Some(place) = row.places.get_mut(self.column)
            && row.text[place.clone()].starts_with(&self.prefix)
        {
            place.start += self.prefix.len();
        }
    }

    fn may_be_timing(&self, rows: &[Row]) -> bool {
        let name = self.name();
        let values = rows
            .iter()
            .filter_map(|row| row.cell(self.column).strip_prefix(&self.prefix));
        let numbers = Vec::from_iter(values.map(str::trim).filter(|value| is_numeric(value)));
        let varies = HashSet::<_>::from_iter(&numbers).len() * 2 > rows.len().min(16);
        name.starts_with(char::is_alphabetic)
            && !name.contains(' ')
            && numbers.len() * 2 > rows.len()
            && match Meaning::of(name).role {
                Role::Timing | Role::Average | Role::Summary => true,
                Role::Unknown => is_measure(name) || (varies && !is_label(name)),
                _ => false,
            }
    }
}
