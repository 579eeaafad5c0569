//! Tests whether two classes of input take different times.

/// One of the two classes of input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// The first class.
    A,
    /// The second class.
    B,
}
