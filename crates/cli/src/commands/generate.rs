//! `ctopt completions`, `man` and `schema`: files that are generated from the code.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::CommandFactory;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use super::{audit, bucket, keysize, sweep};
use crate::args::Cli;
use crate::config::Config;
use crate::costs::table::Table;
use crate::exit::Status;
use crate::input::file::shown;
use crate::output;
use crate::plan::document::PlanDocument;

#[derive(Debug, clap::Args)]
pub struct CompletionsArgs {
    /// The shell
    shell: clap_complete::Shell,
}

#[derive(Debug, clap::Args)]
pub struct ManArgs {
    /// Write ctopt.1 and a page for each command into this folder
    #[arg(long, value_name = "FOLDER")]
    dir: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
pub struct SchemaArgs {
    /// The kind of document
    document: Document,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Document {
    Config,
    #[value(alias = "table")]
    Costs,
    Plan,
    Keysize,
    Buckets,
    Sweep,
    Audit,
    Check,
}

pub fn completions(args: CompletionsArgs) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "ctopt", &mut script);
    output::print(&String::from_utf8(script)?).map(|()| Status::Done)
}

pub fn man(args: ManArgs) -> Result<Status> {
    match args.dir {
        Some(folder) => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .with_context(|| format!("can't write man pages into {}", shown(&folder)))?,
        None => {
            let mut page = Vec::new();
            clap_mangen::Man::new(Cli::command()).render(&mut page)?;
            output::print(&String::from_utf8(page)?)?;
        }
    }
    Ok(Status::Done)
}

pub fn schema(args: SchemaArgs) -> Result<Status> {
    /// A schema of what is accepted.
    fn read<T: JsonSchema>() -> Schema {
        SchemaSettings::default()
            .for_deserialize()
            .into_generator()
            .into_root_schema_for::<T>()
    }
    /// A schema of what is written, where a field that may be null is still always there.
    fn written<T: JsonSchema>() -> Schema {
        SchemaSettings::default()
            .for_serialize()
            .into_generator()
            .into_root_schema_for::<T>()
    }
    let schema = match args.document {
        Document::Config => read::<Config>(),
        Document::Costs => read::<Table>(),
        Document::Plan => written::<PlanDocument>(),
        Document::Keysize => written::<keysize::KeysizeDocument>(),
        Document::Buckets => written::<bucket::BucketsDocument>(),
        Document::Sweep => written::<sweep::SweepDocument>(),
        Document::Audit => written::<audit::AuditDocument>(),
        Document::Check => written::<super::check::CheckDocument>(),
    };
    output::print(&output::to_json(&schema)?).map(|()| Status::Done)
}
