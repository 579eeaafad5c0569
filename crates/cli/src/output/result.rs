//! The form and the place of a command's result.

use std::path::{Path, PathBuf};

use anyhow::Result;
use ctopt_formats::{Document, Warning};
use ctopt_planner::files::is_dash;
use ctopt_planner::save::{self, Kind};

use super::console::{print, print_with, warn};
use super::ending::{ends_in, is_page, warn_of_ending};
use crate::plot::PlotFlag;
use ctopt_report::{Text, with_code};

/// The flags that choose a result's form and place.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// Print one JSON document in place of text
    #[arg(long)]
    pub json: bool,
    /// Write the result to a file, as JSON if its name ends in .json
    #[arg(short, long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Add the details, and each warning's code
    #[arg(short, long)]
    pub verbose: bool,
}

impl Output {
    /// The file to write, unless the result goes to standard output.
    pub fn path(&self) -> Option<&Path> {
        self.out.as_deref().filter(|path| !is_dash(path))
    }

    /// Fails, before any long work, where the result `D` could not be written, or would replace one
    /// of `inputs` or a file of another kind. Forms other than JSON have their kind checked as they
    /// are written.
    pub fn check<D: Document>(&self, inputs: &[PathBuf]) -> Result<()> {
        let Some(path) = self.path() else {
            return Ok(());
        };
        save::check(path, inputs)?;
        if self.json || self.names("json") {
            save::check_kind(path, &Kind::of_document::<D>())?;
        }
        Ok(())
    }

    /// The same for a result and its plot.
    pub fn check_with_plot<D: Document>(&self, plot: &PlotFlag, inputs: &[PathBuf]) -> Result<()> {
        self.check::<D>(inputs)?;
        plot.check(self.path(), inputs)
    }

    /// Whether the file's name asks for the form with this extension.
    pub fn names(&self, extension: &str) -> bool {
        self.path().is_some_and(|path| ends_in(path, extension))
    }

    /// Delivers a result as JSON or as text, as the flags ask.
    pub fn emit(&self, document: &impl Document, text: Text, warnings: &[Warning]) -> Result<()> {
        match self.path() {
            Some(path) if self.json || self.names("json") => {
                warn_of_ending(path, "JSON");
                save::write_document(path, document, None)?;
            }
            Some(path) => {
                warn_of_ending(path, "plain text");
                // A file is read later, with no terminal beside it, so it gets everything.
                let whole = text.resolved(true).with_warnings(warnings);
                save::write(path, whole.plain().as_bytes())?;
                return self.show(None, warnings);
            }
            None if self.json => print_with(|stdout| document.write_json(stdout))?,
            None => {}
        }
        self.show((!self.json).then_some(text), warnings)
    }

    /// The same for a result that has a CSV form, which `csv_flag` or the file's name asks for.
    pub fn emit_or_csv(
        &self,
        document: &impl Document,
        csv_flag: bool,
        csv: impl FnOnce() -> String,
        text: Text,
        warnings: &[Warning],
    ) -> Result<()> {
        match self.path() {
            Some(path) if csv_flag || (self.names("csv") && !self.json) => {
                warn_of_ending(path, "CSV");
                save::write(path, csv().as_bytes())?;
            }
            None if csv_flag => print(&csv())?,
            _ => return self.emit(document, text, warnings),
        }
        self.show((!csv_flag).then_some(text), warnings)
    }

    /// The same for a result that has an HTML page, which the file's name asks for.
    pub fn emit_or_page(
        &self,
        document: &impl Document,
        page: impl FnOnce() -> String,
        text: Text,
        warnings: &[Warning],
    ) -> Result<()> {
        let Some(path) = self.path().filter(|path| is_page(path) && !self.json) else {
            return self.emit(document, text, warnings);
        };
        save::write(path, page().as_bytes())?;
        self.show(Some(text), warnings)
    }

    /// Prints the warnings, after the text unless another form or a file has taken its place.
    fn show(&self, text: Option<Text>, warnings: &[Warning]) -> Result<()> {
        if let Some(text) = text {
            print(&text.resolved(self.verbose).for_stdout())?;
        }
        for warning in warnings {
            match self.verbose {
                true => warn(&with_code(warning)),
                false => warn(&warning.message),
            }
        }
        Ok(())
    }
}
