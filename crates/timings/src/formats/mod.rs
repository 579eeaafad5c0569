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
use crate::error::{Result, refusal};
use crate::json::{self, Document, Leaf, Raw};
use crate::text::listed;
use crate::{Error, Options, limits};

pub(crate) use refused::refuse_by_name;

/// Adds the benchmarks of a document.
type List = for<'a> fn(Document<'a>, &Options, &mut Benchmarks<'a>) -> Result<()>;

/// A tool's JSON document: its name, its signature, and its reader. The signature is the start of
/// a path in the document. `[]` is an array's first element, and `=` ends a path.
pub(crate) struct JsonFormat(&'static str, &'static str, List);

static JSON_FORMATS: [JsonFormat; 7] = [
    JsonFormat("hyperfine JSON", "results[]command=", hyperfine::list),
    JsonFormat("JMH JSON", "[]primaryMetric.", jmh::list),
    JsonFormat("pytest-benchmark JSON", "benchmarks[]stats.", pytest::list),
    JsonFormat("pyperf JSON", "benchmarks[]runs[]", pyperf::list),
    JsonFormat("Google Benchmark JSON", "benchmarks[]name=", google::list),
    JsonFormat("criterion JSON", "iters[]", criterion::list),
    JsonFormat("JSON array", "[]=", list::list),
];

impl JsonFormat {
    pub(crate) fn read<'a>(&self, text: &'a str, options: &Options) -> Result<Benchmarks<'a>> {
        let Self(name, _, list) = self;
        if options.class.is_some() {
            return Err(refusal!(
                Column => PickTwoSeries,
                "{name} has no column of classes; name none, and pick two of its benchmarks"
            ));
        }
        let mut benchmarks = Benchmarks::new(name);
        list(Document(text), options, &mut benchmarks)?;
        Ok(benchmarks)
    }
}

/// The format of a JSON document, if it has a known one.
pub(crate) fn find_json(text: &str) -> Result<Option<&'static JsonFormat>> {
    let mut paths = Vec::new();
    outline(Document(text).parse()?, "", &mut paths);
    let has = |start: &str| {
        paths
            .iter()
            .any(|path| path.starts_with(start) || path.starts_with(&start.to_lowercase()))
    };
    Ok(JSON_FORMATS.iter().find(|format| has(format.1)))
}

/// Adds the paths in `value`, which is at `path`, as deep as signatures go.
fn outline(value: Raw, path: &str, paths: &mut Vec<String>) {
    if paths.len() > limits::COLUMNS {
        return;
    }
    let is_deep = path.len() > 20;
    let mut visit = |path: &str, leaf| match leaf {
        Leaf::Other(raw) => outline(raw, path, paths),
        Leaf::Text(_) => paths.extend((paths.len() <= limits::COLUMNS).then(|| format!("{path}="))),
    };
    match json::first(value) {
        Some(first) if !is_deep => visit(&format!("{path}[]"), Leaf::Other(first)),
        None if !is_deep && json::leaves(value.get(), &mut path.to_owned(), &mut visit).is_ok() => {
        }
        _ => paths.push(format!("{path}=")),
    }
}

pub(crate) fn unknown_json() -> Error {
    refusal!(
        NotTimings,
        "this JSON is none of those that are read ({}); write the timings one a line, as CSV, or \
         as one object a line",
        listed(JSON_FORMATS.iter().map(|format| format.0.to_owned()))
    )
}
