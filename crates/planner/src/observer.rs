//! What a long run tells whoever waits for it.

/// Hears of a run as it goes. It is never called inside a timed region.
pub trait Observer {
    /// Something is about to happen.
    fn note(&mut self, message: &str);

    /// Something went wrong, and the run goes on.
    fn warn(&mut self, message: &str);

    /// So many samples of the total have been taken.
    fn progress(&mut self, done: u64, total: u64);
}
