//! `ctopt check`: tests a backend, a timing file or a running plan for leaks.

mod args;
mod backend;
mod budget;
mod document;
mod file;
mod finding;
mod lateness;
mod padded;
mod plan;
mod text;

use anyhow::Result;

use crate::exit::Status;
use crate::plot::{Chart, histogram};
pub use args::Args;
use args::Target;
pub use document::CheckDocument;
use finding::{Finding, Verdict};

pub fn run(args: Args) -> Result<Status> {
    let inputs: Vec<_> = args.file.iter().chain(&args.plan).cloned().collect();
    args.output.check(&inputs)?;
    args.plot.check(args.output.path(), &inputs)?;
    let finding = match args.target()? {
        Target::File(path, options) => file::check(path, &options)?,
        Target::Backend(spec, meter) => backend::check(&spec, meter, &args.effort())?,
        Target::Plan(path) => plan::check(path, &args.effort())?,
    };
    args.plot.draw(|| chart(&finding))?;
    let document = CheckDocument::new(&finding);
    let json = (args.output.json || args.output.names("json"))
        .then(|| serde_json::to_string_pretty(&document))
        .transpose()?;
    (args.output).deliver(
        json.map(|json| json + "\n"),
        args.output.json,
        text::of(&finding),
        &finding.warnings,
    )?;
    Ok(match finding.conclusion().verdict() {
        Verdict::NoLeakFound => Status::Done,
        Verdict::Leak => Status::No,
        Verdict::Inconclusive => Status::Inconclusive,
    })
}

/// The two classes of the test that decided.
fn chart(finding: &Finding) -> Chart {
    let test = finding.deciding();
    let values = test.values();
    let classes = [0, 1].map(|side| (test.classes[side].as_str(), &values[side][..]));
    let what = if finding.padded() { "lateness" } else { "cost" };
    histogram::of_classes(text::title(finding), what, classes, finding.unit)
}
