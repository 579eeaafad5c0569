//! criterion's `sample.json`: `times` of whole batches, and their sizes in `iters`.

use ctopt_bucketing::Unit;

use crate::SourceUnit::Nanoseconds;
use crate::batches::{averages, from_total};
use crate::benchmarks::Benchmarks;
use crate::error::{Result, refuse};
use crate::json::Node;

const REMEDY: &str = "time each call with `std::time::Instant` and print one a line, since \
                      criterion chooses its own batch sizes";

pub(super) fn list<'a>(root: Node<'a>, found: &mut Benchmarks<'a>) -> Result<()> {
    // The file names no unit. It is nanoseconds unless a custom measurement counted something.
    let counted = found.options.unit.filter(|unit| unit.unit() != Unit::Ns);
    let unit = counted.unwrap_or(Nanoseconds);
    found.add("times", "", move || {
        let [times, sizes] = root.members(["times", "iters"])?;
        let (times, sizes) = (times.costs(unit)?, sizes.items()?);
        if times.len() != sizes.len() {
            refuse!("`times` and `iters` differ in length; run the benchmark again");
        }
        let batch = |(size, time): (Node, _)| Ok(from_total(time, size.count(1)?));
        let batches: Result<Vec<_>> = sizes.zip(times).map(batch).collect();
        Ok(averages(&batches?, unit, REMEDY))
    })
}
