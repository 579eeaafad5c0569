//! criterion's `sample.json`: `times` of whole batches, and their sizes in `iters`.

use ctopt_bucketing::Unit;

use super::batches::Batches;
use super::json::{Document, Node};
use super::{Results, Timings, only_a_summary};
use crate::error::{Result, refusal};
use crate::{Options, SourceUnit, limits};

const REMEDY: &str = "time each call with `std::time::Instant` and print one a line, since \
                      criterion chooses its own batch sizes";

pub(super) fn read<'a>(document: &Document<'a>, options: &Options) -> Result<Option<Results<'a>>> {
    let top = &document.top;
    if top.get("median_abs_dev").is_some() || top.get("directory_name").is_some() {
        return Err(only_a_summary(
            "give criterion's `sample.json`, from the same folder",
        ));
    }
    let (Some(sizes), Some(times)) = (top.get("iters"), top.get("times")) else {
        return Ok(None);
    };
    // The file names no unit. It is nanoseconds unless a custom measurement counted something.
    let counted = options.unit.filter(|unit| unit.unit() != Unit::Ns);
    let unit = counted.unwrap_or(SourceUnit::Nanoseconds);
    let mut results = Results::new("criterion JSON");
    results.add("times", "", move || timings(sizes, times, unit))?;
    Ok(Some(results))
}

fn timings(sizes: Node, times: Node, unit: SourceUnit) -> Result<Timings> {
    let mut counts = Vec::new();
    sizes.each(|size| {
        counts.push(size.count(1)?);
        limits::check_samples(counts.len() as u64)
    })?;
    let uneven = || {
        times.blame(refusal!(
            Malformed,
            "`times` and `iters` differ in length; run the benchmark again"
        ))
    };
    let mut counts = counts.into_iter();
    let mut batches = Batches::new(unit);
    times.each(|time| {
        let size = counts.next().ok_or_else(uneven)?;
        batches
            .push_total(time.number()?, time.raw(), size)
            .map_err(|error| time.blame(error))
    })?;
    match counts.next() {
        Some(_) => Err(uneven()),
        None => Ok(batches.finish(REMEDY)),
    }
}
