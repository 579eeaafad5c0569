//! The progress bar.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar on standard error, hidden off a terminal and cleared when dropped. It has no thread of
/// its own, so it draws only when called, which is never inside a timed region.
pub struct Progress(ProgressBar);

impl Progress {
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

    /// Prints a warning above the bar.
    pub fn warn(&self, message: &str) {
        self.0.suspend(|| super::warn(message));
    }
}
