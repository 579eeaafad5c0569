//! `ctopt check`: tests a backend, a timing file or a running plan for leaks.

mod args;
mod backend;
mod budget;
mod document;
mod file;
mod finding;
mod padded;
mod plan;
mod text;

use anyhow::Result;

use crate::exit::Status;
pub use args::Args;
use args::Target;
pub use document::CheckDocument;
use finding::Verdict;

pub fn run(args: Args) -> Result<Status> {
    let inputs: Vec<_> = args.file.iter().chain(&args.plan).cloned().collect();
    args.output.check(&inputs)?;
    let finding = match args.target()? {
        Target::File(path, options) => file::check(path, &options)?,
        Target::Backend(spec, meter) => backend::check(&spec, meter, &args.effort())?,
        Target::Plan(path) => plan::check(path, &args.effort())?,
    };
    let document = CheckDocument::new(&finding);
    (args.output).emit(&document, text::of(&finding), &finding.warnings)?;
    Ok(match finding.conclusion().verdict() {
        Verdict::NoLeakFound => Status::Done,
        Verdict::Leak => Status::No,
        Verdict::Inconclusive => Status::Inconclusive,
    })
}
