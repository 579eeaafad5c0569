//! Standard output and standard error.

use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result};
use ctopt_planner::Observer;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Writes to standard output. A closed pipe means that the reader has seen enough.
pub fn print(text: &str) -> Result<()> {
    print_with(|stdout| stdout.write_all(text.as_bytes()))
}

/// The same for content that comes in pieces.
pub(super) fn print_with(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    match content(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("can't write to standard output"),
    }
}

/// Writes a message to standard error, with nothing in it that a terminal would act on.
pub fn note(message: &str) {
    let mut stderr = io::stderr().lock();
    for line in message.lines() {
        // There is nowhere left to report a failure to.
        let _ = writeln!(stderr, "{}", ctopt_formats::show::printable(line));
    }
}

pub fn warn(message: &str) {
    note(&format!("warning: {message}"));
}

pub fn error(message: &str) {
    note(&format!("error: {message}"));
}

/// Shows a run on standard error. Its progress bar is hidden off a terminal, and cleared when this
/// is dropped. The bar has no thread of its own, so it is never drawn inside a timed region.
pub struct Console(ProgressBar);

impl Console {
    pub fn new(label: &str) -> Self {
        let style = ProgressStyle::with_template("{msg} [{bar:30}] {pos}/{len}, {eta} left")
            .unwrap_or_else(|_| ProgressStyle::default_bar())
            .progress_chars("=> ");
        let bar = ProgressBar::no_length()
            .with_style(style)
            .with_message(label.to_owned());
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    pub fn set(&self, done: u64, total: u64) {
        self.0.set_length(total);
        self.0.set_position(done);
    }

    /// Prints above the bar, once there is one.
    pub fn above_bar(&self, print: impl FnOnce()) {
        match self.0.length() {
            Some(_) => self.0.suspend(print),
            None => print(),
        }
    }
}

impl Observer for Console {
    fn note(&mut self, message: &str) {
        self.above_bar(|| note(message));
    }

    fn warn(&mut self, message: &str) {
        self.above_bar(|| warn(message));
    }

    fn progress(&mut self, done: u64, total: u64) {
        self.set(done, total);
    }
}
