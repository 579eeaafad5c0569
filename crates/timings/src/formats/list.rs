//! JSON arrays of numbers, as a script dumps its lists: bare, or each under a key.

use crate::benchmarks::Benchmarks;
use crate::costs::Costs;
use crate::error::{Result, refusal};
use crate::json::Node;
use crate::name::{Heading, names_time};
use crate::quantity::is_numeric;

/// Whether an array starts with a number. Under a name for times, a bad first value counts too, so
/// that it is refused with its line.
pub(super) fn may_hold_times(path: &str, array: Node) -> bool {
    let fits = |first: Node| is_numeric(&first.text()) || names_time(path);
    array.first().is_some_and(fits)
}

pub(super) fn list<'a>(
    root: Node,
    arrays: Vec<(String, Node<'a>)>,
    found: &mut Benchmarks<'a>,
) -> Result<()> {
    // A bare array has no members.
    let members = root.members(["unit", "units", "time_unit"]).into_iter();
    let stated = members.flatten().find(|unit| unit.exists());
    let stated = stated.map(|unit| unit.text().parse()).transpose()?;
    let given = found.options.unit;
    for (path, array) in arrays {
        let key = path.rsplit('.').next().unwrap_or_default().to_owned();
        let name = if path.is_empty() { "array" } else { &path };
        found.add(name, &key.clone(), move || {
            let heading = Heading::of(&key);
            let (batched, unit) = (heading.admit(&key)?, heading.unit.or(stated).or(given));
            let unit = unit.ok_or(refusal!(GiveUnit => "the array has no unit; give one"))?;
            let costs = Costs::new(unit.agreed(stated)?, array.costs(unit)?);
            Ok(Costs { batched, ..costs })
        })?;
    }
    Ok(())
}
