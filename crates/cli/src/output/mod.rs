//! Where results, warnings and errors go.

pub mod file;
pub use ctopt_planner::words as human;
mod progress;
mod text;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Serialize;

use crate::input::file::is_dash;
pub use progress::Progress;
pub use text::Text;

/// Something that the reader of a result should know.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Warning {
    /// A stable name, for scripts.
    pub code: &'static str,
    /// The cause and the remedy.
    pub message: String,
}

impl Warning {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
        }
    }
}

/// The flags that choose a result's form and place.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// Print one JSON document in place of text
    #[arg(long)]
    pub json: bool,
    /// Write the result to a file. One that ends in .json gets JSON, and the text is still shown
    #[arg(short, long, value_name = "FILE")]
    pub out: Option<PathBuf>,
}

impl Output {
    /// The file to write, unless the result goes to standard output.
    pub fn path(&self) -> Option<&Path> {
        self.out.as_deref().filter(|path| !is_dash(path))
    }

    /// Fails, before any long work, where the result could not be written or would replace one of
    /// `inputs`.
    pub fn check(&self, inputs: &[PathBuf]) -> Result<()> {
        self.path().map_or(Ok(()), |path| file::check(path, inputs))
    }

    /// Whether the file's name asks for the form with this extension.
    pub fn names(&self, extension: &str) -> bool {
        (self.path().and_then(Path::extension))
            .is_some_and(|own| own.eq_ignore_ascii_case(extension))
    }

    /// Delivers a result as JSON or as text, as the flags ask.
    pub fn emit(&self, document: &impl Serialize, text: Text, warnings: &[Warning]) -> Result<()> {
        let data = (self.json || self.names("json"))
            .then(|| to_json(document))
            .transpose()?;
        self.deliver(data, self.json, text, warnings)
    }

    /// Delivers `data` in place of the text if it was `flagged`, and beside it otherwise.
    pub fn deliver(
        &self,
        data: Option<String>,
        flagged: bool,
        text: Text,
        warnings: &[Warning],
    ) -> Result<()> {
        let text = text.with_warnings(warnings);
        let text_shown = match (self.path(), data) {
            (Some(path), Some(data)) => file::write(path, data.as_bytes()).map(|()| !flagged)?,
            (Some(path), None) => file::write(path, text.plain().as_bytes()).map(|()| false)?,
            (None, Some(data)) => print(&data).map(|()| false)?,
            (None, None) => true,
        };
        if text_shown {
            print(&text.for_stdout())?;
        }
        // The text ends with the warnings, so where both streams meet they would come twice.
        if !(text_shown && streams_meet()) {
            warnings.iter().for_each(|warning| warn(&warning.message));
        }
        Ok(())
    }
}

/// A document as it is printed or saved.
pub fn to_json(document: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(document)? + "\n")
}

/// Writes to standard output. A closed pipe means that the reader has seen enough.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("can't write to standard output"),
    }
}

/// Writes a message to standard error, with nothing in it that a terminal would act on.
pub fn note(message: &str) {
    let mut stderr = io::stderr().lock();
    for line in message.lines() {
        // There is nowhere left to report a failure to.
        let _ = writeln!(stderr, "{}", ctopt_timings::printable(line));
    }
}

pub fn warn(message: &str) {
    note(&format!("warning: {message}"));
}

pub fn error(message: &str) {
    note(&format!("error: {message}"));
}

/// Whether standard output and standard error are one terminal, pipe or file.
#[cfg(unix)]
fn streams_meet() -> bool {
    let identity = |stat: rustix::fs::Stat| (stat.st_dev, stat.st_ino);
    rustix::fs::fstat(io::stdout()).map(identity) == rustix::fs::fstat(io::stderr()).map(identity)
}

#[cfg(not(unix))]
fn streams_meet() -> bool {
    use std::io::IsTerminal;
    io::stdout().is_terminal() && io::stderr().is_terminal()
}
