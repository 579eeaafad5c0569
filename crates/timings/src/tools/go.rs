//! The output of `go test -bench`: a line for each run, with its count and its average in `ns/op`.

use std::io::Read;

use super::Results;
use super::batches::Batches;
use crate::distinct::Distinct;
use crate::error::{Result, refusal};
use crate::lines::Lines;
use crate::number::{Decimal, Mark};
use crate::quantity::unreadable;
use crate::text::{quoted, trim};
use crate::{SourceUnit, limits};

const REMEDY: &str = "run `go test -bench . -benchtime 1x -count 1000`";

/// A result line's name and count, and its fields after them, which alternate value and unit.
fn result(line: &str) -> Option<(&str, u64, Vec<&str>)> {
    let line = trim(line);
    let mut fields = line
        .starts_with("Benchmark")
        .then(|| line.split_whitespace())?;
    let (name, count) = (fields.next()?, fields.next()?.parse().ok()?);
    let rest: Vec<&str> = fields.collect();
    let is_rate = |unit: &&str| unit.ends_with("/op") || unit.ends_with("/s");
    (count > 0 && rest.iter().skip(1).step_by(2).any(is_rate)).then_some((name, count, rest))
}

/// Whether a line that is no result is part of one. A name alone is not: `-v` prints those.
fn is_broken_result(line: &str) -> bool {
    let count = line
        .split_whitespace()
        .nth(1)
        .filter(|_| line.starts_with("Benchmark"));
    count.is_some_and(|count| count.parse::<u64>().is_ok())
        || (line.contains("ns/op") && !line.starts_with('#'))
}

/// Whether the start of a file has a result line, or Go's opening line.
pub(crate) fn is_go(start: &[u8]) -> bool {
    let mut lines = Lines::new(start);
    while lines.number() < 1000 && lines.advance() == Ok(true) {
        if result(lines.line()).is_some() || lines.line().starts_with("goos: ") {
            return true;
        }
    }
    false
}

/// One benchmark's runs, or the first fault in them.
type Runs = Result<Batches>;

pub(crate) fn read_go(source: impl Read) -> Result<Results<'static>> {
    let mut results = Results::new("go test -bench");
    let mut lines = Lines::new(source);
    // A key is a name, then a tab and its package, since two packages may use one name.
    let (mut keys, mut all_runs) = (Distinct::default(), Vec::<Runs>::new());
    let (mut package, mut total) = (String::new(), 0);
    while lines.advance()? {
        let (line, number) = (trim(lines.line()), lines.number());
        let Some((name, count, fields)) = result(line) else {
            if let Some(name) = line.strip_prefix("pkg: ") {
                name.clone_into(&mut package);
            } else if is_broken_result(line) {
                return Err(refusal!(
                    Malformed,
                    "{} is not a whole result, with a name, a count and `ns/op`; keep the \
                     benchmark from printing, and run it again",
                    quoted(line)
                )
                .at(number));
            } else if results.notes.is_empty()
                && (["--- FAIL", "FAIL", "panic:", "#Benchmark", "# Benchmark"]
                    .iter()
                    .any(|start| line.starts_with(start)))
            {
                results.notes.push(format!(
                    "line {number}, {}, suggests that runs are missing",
                    quoted(line)
                ));
            }
            continue;
        };
        total += 1;
        limits::check_samples(total)?;
        let place = keys
            .place(&format!("{name}\t{package}"))
            .map_err(|error| error.at(number))?;
        all_runs.resize_with(keys.names.len(), || {
            Ok(Batches::new(SourceUnit::Nanoseconds))
        });
        let runs = &mut all_runs[place];
        if let Ok(batches) = runs
            && let Err(error) = add_run(batches, count, &fields)
        {
            *runs = Err(error.at(number));
        }
        lines.found_data();
    }
    let parts = || keys.names.iter().filter_map(|key| key.split_once('\t'));
    let one_package =
        parts().all(|(_, other)| Some(other) == parts().next().map(|(_, first)| first));
    for ((name, package), runs) in parts().zip(all_runs) {
        // Go appends the count of processors.
        let stem = name
            .rsplit_once('-')
            .filter(|(_, end)| end.parse::<u32>().is_ok());
        let alias = stem.map_or(name, |(stem, _)| stem);
        let name = if one_package {
            name.to_owned()
        } else {
            format!("{package}.{name}")
        };
        results.add(&name, alias, move || Ok(runs?.finish(REMEDY)))?;
    }
    Ok(results)
}

fn add_run(batches: &mut Batches, count: u64, fields: &[&str]) -> Result<()> {
    let Some(&[time, _]) = fields.chunks_exact(2).find(|pair| pair[1] == "ns/op") else {
        return Err(refusal!(
            NotTimings,
            "this result has no `ns/op`, only rates or sizes; let the benchmark report its time"
        ));
    };
    let number = Decimal::parse(time, Mark::Point).filter(|_| !time.contains(','));
    batches.push_average(number.ok_or_else(|| unreadable(time))?, time, count)
}
