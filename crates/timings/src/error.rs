//! Why a file, a unit or a cost was refused.

use std::{fmt, io};

use crate::text::printable;

/// How much of a line an error shows.
const SHOWN_BYTES: usize = 300;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// The change to the [`Options`](crate::Options) that an [`Error`] asks for. The message lists the
/// choices, and the caller says how its user sets the option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// Give conditions, or other ones.
    PickRecords,
    /// Give a pattern, since the layout is not known.
    GivePattern,
}

/// A refusal. It displays the place and what to do, but not the file's name. Text that it quotes
/// from the input is safe for a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    line: Option<u64>,
    message: String,
    /// The text of the line at fault, where the message alone would not show what it looks like.
    shown: Option<String>,
    remedy: Option<Remedy>,
    /// Whether a value was found and is itself in doubt, so that no other layout would help.
    pub(crate) is_of_value: bool,
}

impl Error {
    #[cold]
    pub(crate) fn new(message: String) -> Self {
        Self {
            line: None,
            message,
            shown: None,
            remedy: None,
            is_of_value: false,
        }
    }

    /// Gives the error a line, unless it has one.
    pub(crate) fn at(mut self, line: u64) -> Self {
        self.line.get_or_insert(line);
        self
    }

    /// Shows the line at fault, unless one is shown already.
    pub(crate) fn showing(mut self, line: &str) -> Self {
        let start = &line[..line.floor_char_boundary(SHOWN_BYTES)];
        let more = if start.len() < line.len() { "…" } else { "" };
        let start = start.replace(char::is_whitespace, " ");
        self.shown
            .get_or_insert(format!("{}{more}", printable(&start)));
        self
    }

    /// Names the option that would settle the error.
    pub(crate) fn asking(mut self, remedy: Remedy) -> Self {
        self.remedy = Some(remedy);
        self
    }

    /// The option that would settle it, if one would.
    pub fn remedy(&self) -> Option<Remedy> {
        self.remedy
    }

    /// The line at fault, from 1, where there is one.
    pub fn line(&self) -> Option<u64> {
        self.line
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        f.write_str(&self.message)?;
        let shown = self.shown.as_ref();
        shown.map_or(Ok(()), |line| write!(f, ". The line is: {line}"))
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(match error.kind() {
            // Files and pipes give neither of these, and the gzip decoder gives no other.
            io::ErrorKind::InvalidInput | io::ErrorKind::UnexpectedEof => {
                format!("the compressed data is damaged or cut short ({error}); copy it again")
            }
            _ => format!("can't be read: {error}"),
        })
    }
}

/// An [`Error`] with a formatted message. `Remedy =>` before the message names its [`Remedy`].
macro_rules! refusal {
    ($remedy:ident => $($message:tt)+) => {
        $crate::Error::new(format!($($message)+)).asking($crate::Remedy::$remedy)
    };
    ($($message:tt)+) => {
        $crate::Error::new(format!($($message)+))
    };
}

/// Returns a [`refusal!`].
macro_rules! refuse {
    ($($refusal:tt)+) => {
        return Err($crate::error::refusal!($($refusal)+))
    };
}
pub(crate) use {refusal, refuse};
