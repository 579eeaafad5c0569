//! The output of `go test -bench`: a line for each run, with its count and its average in `ns/op`.
//! A line `key: value` gives the configuration of the runs after it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::SourceUnit::{Nanoseconds, Seconds};
use crate::batches::{Batch, averages};
use crate::benchmarks::Benchmarks;
use crate::costs::Costs;
use crate::distinct::Distinct;
use crate::error::{Result, refuse};
use crate::lines::{Line, Lines};
use crate::quantity::{convert, machine_number};
use crate::text::{listed, quoted, regex, trim};
use crate::{Column, Options, limits};

const REMEDY: &str = "run `go test -bench . -benchtime 1x -count 1000`";
/// How many keys of configuration are followed, which bounds the work on a run.
const MAX_KEYS: usize = 64;

type Configuration = Rc<BTreeMap<String, String>>;

/// One benchmark's runs.
struct Runs {
    /// The name without the count of processors that Go appends.
    alias: String,
    /// The batches, or the first fault in them.
    batches: Result<Vec<Batch>>,
    latest: Configuration,
    /// The keys whose values differ between the runs.
    changed: BTreeSet<String>,
}

/// A result line's name and count, and its fields after them, which alternate value and unit.
fn result(line: &str) -> Option<(&str, u64, Vec<&str>)> {
    let mut fields = line.split_whitespace();
    let name = fields.next().filter(|name| name.starts_with("Benchmark"))?;
    let (count, rest) = (fields.next()?.parse().ok()?, Vec::from_iter(fields));
    let is_rate = |unit: &&str| unit.ends_with("/op") || unit.ends_with("/s");
    (count > 0 && rest.iter().skip(1).step_by(2).any(is_rate)).then_some((name, count, rest))
}

/// Whether the start of a file has a result line, or Go's opening line.
pub(crate) fn recognises(lines: &[Line]) -> bool {
    let is_go = |(_, line): &Line| result(line).is_some() || line.starts_with("goos: ");
    lines.iter().any(is_go)
}

/// Takes a line that is no result: a setting, a sign that runs are missing, or other output.
fn take_other(line: &str, configuration: &mut Configuration) -> Result<Option<String>> {
    // A name alone is no part of a result: `-v` prints those.
    let is_part = regex!(r"^\s*Benchmark\S*\s+[0-9]+(\s|$)").is_match(line)
        || (line.contains("ns/op") && !line.starts_with('#') && !line.starts_with("Unit"));
    if is_part {
        refuse!(
            "{} is not a whole result, with a name, a count and `ns/op`; keep the benchmark from \
             printing, and run it again",
            quoted(trim(line))
        );
    } else if regex!(r"^\s*((--- )?FAIL|panic:|# ?Benchmark)").is_match(line) {
        return Ok(Some(quoted(trim(line))));
    } else if let Some(found) = regex!(r"^([a-z][^\sA-Z:]*):([ \t].*)?$").captures(line)
        && (configuration.len() < MAX_KEYS || configuration.contains_key(&found[1]))
    {
        let value = trim(&line[found[1].len() + 1..]).to_owned();
        Rc::make_mut(configuration).insert(found[1].to_owned(), value);
    }
    Ok(None)
}

pub(crate) fn read(mut lines: Lines, options: &Options) -> Result<Benchmarks<'static>> {
    let mut found = Benchmarks::new("go test -bench", options);
    let class = options.class.as_ref().map(Column::text);
    let (mut names, mut all_runs) = (Distinct::default(), Vec::new());
    let (mut configuration, mut total) = (Configuration::default(), 0);
    while lines.advance()? {
        let (line, number) = (lines.line(), lines.number());
        let Some((name, count, fields)) = result(trim(line)) else {
            let sign = take_other(line, &mut configuration).map_err(|error| error.at(number))?;
            let note = |sign| format!("line {number}, {sign}, suggests that runs are missing");
            found.notes.extend(sign.map(note));
            found.notes.truncate(1);
            continue;
        };
        total += 1;
        limits::check_samples(total, limits::GO_RESULTS)?;
        let value = |key| configuration.get(key).map_or("", String::as_str);
        let label = class.map_or(String::new(), |key| format!(" {key}={}", value(key)));
        // Two packages may use one name.
        let place = names.place(&format!("{}.{name}{label}", value("pkg")))?;
        all_runs.resize_with(names.names.len(), || Runs {
            alias: regex!("-[0-9]+$").replace(name, "").into_owned() + &label,
            batches: Ok(Vec::new()),
            latest: configuration.clone(),
            changed: BTreeSet::new(),
        });
        let batch = batch(count, &fields).map_err(|error| error.at(number));
        all_runs[place].add(batch, &configuration);
        lines.found_data();
    }
    if let Some(key) = class.filter(|&key| !configuration.contains_key(key)) {
        let keys = listed(configuration.keys().map(|key| quoted(key)));
        refuse!(PickClassColumn => "no configuration line has the key {}; the keys are: {keys}", quoted(key));
    }
    let package = format!("{}.", configuration.get("pkg").map_or("", |name| name));
    let is_shared = names.names.iter().all(|name| name.starts_with(&package));
    for (name, runs) in names.names.iter().zip(all_runs) {
        let name = &name[if is_shared { package.len() } else { 0 }..];
        found.add(name, &runs.alias.clone(), move || runs.read())?;
    }
    Ok(found)
}

fn batch(count: u64, fields: &[&str]) -> Result<Batch> {
    let time = |name| fields.chunks_exact(2).find(|pair| pair[1] == name);
    let (time, unit) = match (time("ns/op"), time("sec/op")) {
        (Some(pair), _) => (pair[0], Nanoseconds),
        (_, Some(pair)) => (pair[0], Seconds),
        _ => refuse!("this result has no `ns/op`; let the benchmark report its time"),
    };
    Ok((convert(machine_number(time)?, unit, time)?, count))
}

impl Runs {
    fn add(&mut self, batch: Result<Batch>, configuration: &Configuration) {
        match (&mut self.batches, batch) {
            (Ok(batches), Ok(batch)) => batches.push(batch),
            (Ok(_), Err(error)) => self.batches = Err(error),
            (Err(_), _) => {}
        }
        if !Rc::ptr_eq(&self.latest, configuration) {
            let differs = |key: &&String| self.latest.get(*key) != configuration.get(*key);
            let keys = configuration.keys().filter(differs);
            self.changed.extend(keys.cloned());
            self.latest = configuration.clone();
        }
    }

    fn read(&self) -> Result<Costs> {
        let batches = self.batches.as_ref().map_err(Clone::clone)?;
        let mut costs = averages(batches, Nanoseconds, REMEDY);
        if !self.changed.is_empty() {
            costs.notes.push(format!(
                "runs of several configurations were pooled, which differ in {}; for one of them, \
                 keep only its lines",
                listed(self.changed.iter().map(|key| quoted(key)))
            ));
        }
        Ok(costs)
    }
}
