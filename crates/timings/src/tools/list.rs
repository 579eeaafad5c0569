//! A bare JSON array of numbers, as a script dumps its list.

use super::json::Document;
use super::{Results, Timings};
use crate::Options;
use crate::error::{Result, UNIT_OPTION, refusal};

pub(super) fn read<'a>(document: &Document<'a>, options: &Options) -> Result<Option<Results<'a>>> {
    let root = document.root;
    if root
        .first()
        .is_none_or(|first| first.is_object() || first.is_array())
    {
        return Ok(None);
    }
    let unit = options
        .unit
        .ok_or_else(|| refusal!(Unit, "the array has no unit; give one with {UNIT_OPTION}"))?;
    let mut results = Results::new("JSON array");
    results.add("array", "", move || {
        Ok(Timings::single(unit, root.costs(unit)?))
    })?;
    Ok(Some(results))
}
