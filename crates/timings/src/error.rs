//! Why a file, a unit or a cost was refused.

use std::{fmt, io};

/// How messages name the option that gives a unit.
pub(crate) const UNIT_OPTION: &str = "`--unit` (or `unit` in the config)";
/// How messages name the option that picks a series.
pub(crate) const COLUMN_OPTION: &str = "`--column` (or `column` in the config)";

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// The cause of an [`Error`], for callers that react to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The source could not be read.
    Io,
    /// The input is beyond one of the [`limits`](crate::limits).
    Limit,
    /// The unit is missing, unknown or contradicted.
    Unit,
    /// No series was picked among several, or the one picked isn't there.
    Column,
    /// The input can be read in two ways, and nothing settles which.
    Ambiguous,
    /// The input holds no timings: it is empty, or a throughput, a size or a summary.
    NotTimings,
    /// A value or the structure around it is broken.
    Malformed,
}

/// The change to the [`Options`](crate::Options) that an [`Error`] asks for. The message lists the
/// choices, and the caller says how its user sets the option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Give the unit.
    GiveUnit,
    /// Leave the unit out, since the file states another.
    DropUnit,
    /// Give the column: a name, a number or `NAME=VALUE`.
    PickSeries,
    /// Give the column as `A,B`.
    PickTwoSeries,
    /// Name the column of classes.
    PickClassColumn,
}

/// A refusal. It displays the place and the remedy, but not the file's name. Text that it quotes
/// from the input is safe for a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    line: Option<u64>,
    message: String,
    remedy: Option<Remedy>,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details {
            kind,
            line: None,
            message,
            remedy: None,
        }))
    }

    /// Gives the error a line, unless it has one.
    pub(crate) fn at(mut self, line: u64) -> Self {
        self.0.line.get_or_insert(line);
        self
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The option that would settle it, if one would.
    pub fn remedy(&self) -> Option<Remedy> {
        self.0.remedy
    }

    /// The line at fault, from 1, where there is one.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.0.line {
            write!(f, "line {line}: ")?;
        }
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(ErrorKind::Io, format!("can't be read: {error}"))
    }
}

/// An [`Error`] of the named kind, with a formatted message.
macro_rules! refusal {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}
pub(crate) use refusal;
