//! The form and the place of a command's result.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use ctopt_formats::{Document, Warning};
use ctopt_planner::files::is_dash;
use ctopt_planner::save;

use super::console::{print, warn};
use super::text::Text;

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
        Ok(self
            .path()
            .map_or(Ok(()), |path| save::check(path, inputs))?)
    }

    /// Whether the file's name asks for the form with this extension.
    pub fn names(&self, extension: &str) -> bool {
        (self.path().and_then(Path::extension))
            .is_some_and(|own| own.eq_ignore_ascii_case(extension))
    }

    /// Delivers a result as JSON or as text, as the flags ask.
    pub fn emit(&self, document: &impl Document, text: Text, warnings: &[Warning]) -> Result<()> {
        let data = (self.json || self.names("json")).then(|| document.to_json());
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
            (Some(path), Some(data)) => save::write(path, data.as_bytes()).map(|()| !flagged)?,
            (Some(path), None) => save::write(path, text.plain().as_bytes()).map(|()| false)?,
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
