//! Reading our own JSON documents.

use anyhow::{Result, anyhow, bail};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Whole, quoted};

/// The version of every format that this build writes, and the newest that it reads.
pub const VERSION: u64 = 1;

/// How every document starts.
#[derive(Deserialize)]
#[serde(expecting = "a JSON object")]
struct Header {
    format: Option<String>,
    version: Option<Whole>,
}

/// Parses JSON. An error gives the key, the line and the column.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    // Tracking the path costs time on long lists, so it is done only to describe a failure.
    serde_json::from_str(text).map_err(|error| {
        if !error.is_data() {
            return anyhow!("this is not valid JSON: {error}; mend it there");
        }
        let mut again = serde_json::Deserializer::from_str(text);
        match serde_path_to_error::deserialize::<_, T>(&mut again) {
            Err(placed) if placed.path().iter().next().is_some() => {
                anyhow!("{}: {error}", quoted(&placed.path().to_string()))
            }
            _ => anyhow!("{error}"),
        }
    })
}

/// Refuses a version that this build doesn't know.
pub fn check_version(format: &str, version: u64) -> Result<()> {
    match version {
        0 => bail!("there is no version 0 of {format}; versions start at 1"),
        1..=VERSION => Ok(()),
        _ => bail!(
            "this is {format} version {version}, and ctopt {} reads up to version {VERSION}; \
             upgrade ctopt",
            env!("CARGO_PKG_VERSION")
        ),
    }
}

/// The `format` that a JSON document states, if it is one and states any.
pub fn format_of(bytes: &[u8]) -> Option<String> {
    serde_json::from_str::<Header>(&ctopt_timings::decode_text(bytes).ok()?)
        .ok()?
        .format
}

/// Parses a document of one format. `maker` is the command that writes such documents.
pub fn document<T: DeserializeOwned>(bytes: &[u8], format: &str, maker: &str) -> Result<T> {
    let text = ctopt_timings::decode_text(bytes)?;
    if text.trim().is_empty() {
        bail!("the file is empty; write it with `{maker}`");
    }
    let header: Header = parse(&text)?;
    match header.format {
        Some(found) if found.trim().eq_ignore_ascii_case(format) => {}
        Some(found) => bail!(
            "its `format` is {}, not `{format}`; give a file from `{maker}`",
            quoted(&found)
        ),
        None => bail!("it has no `\"format\": \"{format}\"`; give a file from `{maker}`"),
    }
    let version = header
        .version
        .ok_or_else(|| anyhow!("it has no `version`; add `\"version\": 1`"))?;
    check_version(format, version.0)?;
    parse(&text)
}
