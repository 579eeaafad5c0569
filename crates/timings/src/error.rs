//! Why a file, a unit or a cost was refused.

use std::{fmt, io};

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
    /// Give the column as `A,B`, or else give the column of timings and name that of classes.
    PickTwoSeriesOrClassColumn,
}

/// A refusal. It displays the place and what to do, but not the file's name. Text that it quotes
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

    /// Names the option that would settle the error.
    pub(crate) fn asking(mut self, remedy: Remedy) -> Self {
        self.0.remedy = Some(remedy);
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
        use io::ErrorKind::{InvalidInput, UnexpectedEof};
        match error.kind() {
            // Files and pipes give neither of these, and the gzip decoder gives no other.
            InvalidInput | UnexpectedEof => Self::new(
                ErrorKind::Malformed,
                format!("the compressed data is damaged or cut short ({error}); copy it again"),
            ),
            _ => Self::new(ErrorKind::Io, format!("can't be read: {error}")),
        }
    }
}

/// An [`Error`] of the named kind, perhaps `=>` a [`Remedy`], with a formatted message.
macro_rules! refusal {
    ($kind:ident => $remedy:ident, $($message:tt)+) => {
        refusal!($kind, $($message)+).asking($crate::Remedy::$remedy)
    };
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}
pub(crate) use refusal;
