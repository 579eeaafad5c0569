//! `ctopt keysize`: the safe key length for each bucket count.

use std::path::PathBuf;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::args::{Flags, KeyFlags, ThreatFlags};
use crate::exit::Status;
use crate::input::json;
use crate::output::{Output, Text, human};
use crate::plan::describe_threat;
use crate::plan::document::{KeyPart, Requirement, ThreatPart, requirements};
use crate::settings::Settings;

const FORMAT: &str = "ctopt-keysize";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A config in TOML or JSON; flags override it
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    threat: ThreatFlags,
    #[command(flatten)]
    key: KeyFlags,
    #[command(flatten)]
    output: Output,
}

/// The safe key length for each bucket count.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(title = "ctopt key sizes")]
pub struct KeysizeDocument {
    #[schemars(extend("const" = FORMAT))]
    format: &'static str,
    #[schemars(extend("const" = json::VERSION))]
    version: u64,
    threat: ThreatPart,
    key: KeyPart,
    /// The queries that the key can face.
    queries: u64,
    requirements: Vec<Requirement>,
}

pub fn run(args: Args) -> Result<Status> {
    let settings = Settings::with_threat(Flags {
        config: args.config,
        threat: args.threat,
        key: args.key,
        ..Flags::default()
    })?;
    let game = settings.game()?;
    args.output.check(&settings.input_paths())?;
    let document = KeysizeDocument {
        format: FORMAT,
        version: json::VERSION,
        threat: ThreatPart::new(&game, &settings),
        key: KeyPart::new(&game),
        queries: game.threat().queries().get(),
        requirements: requirements(&game, &settings),
    };

    let row = |row: &Requirement| {
        let exponent = row
            .min_key_bits
            .and_then(|bits| game.reference().keys().exponent_bits(bits).ok());
        let size = |bits: Option<u32>| bits.map_or("none".to_owned(), |bits| bits.to_string());
        [
            row.buckets.to_string(),
            size(row.min_key_bits),
            size(exponent),
            format!("{:.2}", row.loss_bits),
            human::count(row.measurements),
        ]
    };
    let mut text = Text::default();
    text.say(describe_threat(&document.threat, &document.key));
    text.gap();
    let titles = [
        "buckets",
        "shortest safe key",
        "exponent",
        "bits lost",
        "measurements",
    ];
    text.table(titles, document.requirements.iter().map(row));
    text.heading("One bucket is constant-time code. With more, every input must be blinded.");
    if document
        .requirements
        .iter()
        .any(|row| row.min_key_bits.is_none())
    {
        let longest = *game.reference().keys().sizes().end();
        text.say(format!(
            "Where there is none, the family's longest key, {longest} bits, is too short."
        ));
    }
    args.output.emit(&document, text, &[])?;
    Ok(Status::Done)
}
