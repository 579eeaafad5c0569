//! The registry of known formats.
//!
//! A tool's table, or its JSON lines, is a row in [`tables`]. A JSON document is a file here and a
//! row in [`JSON_FORMATS`]. A format that holds no single timings is a row in [`refused`].

mod criterion;
pub(crate) mod go;
mod google;
mod hyperfine;
mod jmh;
mod list;
mod pyperf;
mod pytest;
mod refused;
pub(crate) mod tables;

use crate::benchmarks::Benchmarks;
use crate::error::{Result, refuse};
use crate::json::{self, Node};
use crate::layouts::json_records;
use crate::source::Contents;
use crate::text::listed;
use crate::{Options, limits};

pub(crate) use refused::refuse_by_name;

/// Adds the benchmarks of a document.
type List = for<'a> fn(Node<'a>, &mut Benchmarks<'a>) -> Result<()>;

/// Each tool's JSON document: its name, its signature, and its reader. The signature is the path of
/// an array, and after a slash that of a member which its first element has.
static JSON_FORMATS: [(&str, &str, List); 6] = [
    ("hyperfine JSON", "results/command", hyperfine::list),
    ("JMH JSON", "/primaryMetric.scoreUnit", jmh::list),
    (
        "pytest-benchmark JSON",
        "benchmarks/stats.iterations",
        pytest::list,
    ),
    ("pyperf JSON", "benchmarks/runs", pyperf::list),
    ("Google Benchmark JSON", "benchmarks/name", google::list),
    ("criterion JSON", "iters/", criterion::list),
];

/// The benchmarks in a tool's JSON document, or the records or the arrays of numbers in any other.
pub(crate) fn read_json<'a>(text: &'a mut String, options: &Options) -> Result<Contents<'a>> {
    limits::check_json(text)?;
    if Node::roots(text).is_err() {
        *text = json::quote_bare_nan(text).into_owned();
    }
    let roots = Node::roots(text)?;
    let (root, arrays) = match roots[..] {
        [root] if !json_records::is_otlp(root.json) => (root, arrays(root)),
        _ => return json_records::open_roots(roots),
    };
    let tool = JSON_FORMATS.iter().find(|(_, signature, _)| {
        let (path, member) = signature.split_once('/').unwrap_or_default();
        let entries = arrays.iter().find(|(at, _)| at == path);
        let first = entries.and_then(|(_, array)| array.first());
        first.is_some_and(|first| member.is_empty() || first.member(member).is_ok_and(Node::exists))
    });
    let has_objects = |(_, array): &(_, Node)| array.json[1..].trim_start().starts_with('{');
    let (records, mut lists): (Vec<_>, Vec<_>) = arrays.into_iter().partition(has_objects);
    lists.retain(|(path, array)| list::may_hold_times(path, *array));
    let is_wanted = |(path, _): &(String, _)| options.wanted().is_some_and(|w| path.ends_with(w));
    if tool.is_none() && !records.is_empty() && !lists.iter().any(is_wanted) {
        return json_records::open_arrays(records);
    }
    let name = tool.map_or("JSON array", |(name, ..)| name);
    let mut benchmarks = Benchmarks::new(name, options);
    match tool {
        None if lists.is_empty() => refuse!(
            "this JSON has no array of numbers or of records, and is none of those that are read \
             ({}); write the timings one a line, as CSV, or as one object a line",
            listed(JSON_FORMATS.iter().map(|format| format.0.to_owned()))
        ),
        _ if options.class.is_some() => {
            refuse!(PickTwoSeries => "{name} has no column of classes; pick two of its benchmarks")
        }
        Some((.., list)) => list(root, &mut benchmarks)?,
        None => list::list(root, lists, &mut benchmarks)?,
    }
    Ok(Contents::Benchmarks(benchmarks))
}

/// The value if it is an array, or else the arrays among its members, each with its dotted path.
fn arrays(value: Node) -> Vec<(String, Node)> {
    let mut found = Vec::new();
    let mut add = |path: &str, member| {
        let has_room = found.len() <= limits::COLUMNS && path.len() <= limits::NAME_BYTES;
        if has_room && Node::first(member).is_some() {
            found.push((path.to_owned(), member));
        }
    };
    if value.visit(&mut add).is_err() {
        add("", value);
    }
    found
}
