//! The units that users write.

use std::str::FromStr;

use ctopt_bucketing::Unit;

use crate::Error;
use crate::error::{Result, refusal, refuse};
use crate::text::{quoted, trim};

/// The unit that a file's values are written in. It parses from the usual spellings, in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum SourceUnit {
    /// `ns`
    #[strum(to_string = "ns")]
    Nanoseconds,
    /// `us` or `µs`
    #[strum(to_string = "us")]
    Microseconds,
    /// `ms`
    #[strum(to_string = "ms")]
    Milliseconds,
    /// `s`
    #[strum(to_string = "s")]
    Seconds,
    /// `instructions`
    Instructions,
    /// `cycles`
    Cycles,
}

/// The units, for messages.
pub(crate) const UNIT_NAMES: &str = "ns, us, ms, s, instructions or cycles";

impl SourceUnit {
    /// The unit that such values are converted to.
    pub fn unit(self) -> Unit {
        match self {
            Self::Instructions => Unit::Instructions,
            Self::Cycles => Unit::Cycles,
            _ => Unit::Ns,
        }
    }

    /// The power of ten that converts to [`Self::unit`].
    pub(crate) fn exponent(self) -> i64 {
        match self {
            Self::Seconds => 9,
            Self::Milliseconds => 6,
            Self::Microseconds => 3,
            _ => 0,
        }
    }

    /// The unit that a word spells. It doesn't allocate, since a file may have one in every cell.
    pub(crate) fn spelled(word: &str) -> Option<Self> {
        let mut folded = [0; 16];
        let mut length = 0;
        // `Â` is what is left of a UTF-8 `µ` that was once read as Windows-1252.
        let word = word.strip_prefix('Â').unwrap_or(word);
        // The `µ` and the no-break space of Windows-1252 both arrive as U+FFFD.
        let word = match word.strip_prefix('\u{FFFD}') {
            Some(rest) if rest.len() > 1 && !rest.starts_with(['s', 'S']) => rest,
            _ => word,
        };
        for c in word.strip_suffix('.').unwrap_or(word).chars() {
            *folded.get_mut(length)? = match c {
                // The micro sign, Greek mu, and the capital that both turn into.
                '\u{B5}' | '\u{3BC}' | '\u{39C}' | '\u{FFFD}' => b'u',
                _ => u8::try_from(c).ok()?.to_ascii_lowercase(),
            };
            length += 1;
        }
        // Each longer spelling may be in the plural. `micros` is a unit, but `micro` is none.
        let singular = folded[..length].strip_suffix(b"s").filter(|_| length > 3);
        Some(match singular.unwrap_or(&folded[..length]) {
            b"nano" | b"micro" | b"milli" if singular.is_none() => return None,
            b"ns" | b"nsec" | b"nano" | b"nanosec" | b"nanosecond" => Self::Nanoseconds,
            b"us" | b"mus" | b"usec" | b"micro" | b"microsec" | b"microsecond" => {
                Self::Microseconds
            }
            b"ms" | b"msec" | b"milli" | b"millisec" | b"millisecond" => Self::Milliseconds,
            b"s" | b"sec" | b"second" => Self::Seconds,
            b"instruction" | b"instr" | b"insn" => Self::Instructions,
            b"cycle" | b"cyc" | b"cpu-cycle" | b"cpu cycle" | b"clock cycle" => Self::Cycles,
            _ => return None,
        })
    }

    /// The unit that a file states, after checking that the user's option agrees.
    pub(crate) fn agreed(self, option: Option<Self>) -> Result<Self> {
        if let Some(given) = option.filter(|&given| given != self) {
            refuse!(DropUnit =>
                "the file says that its values are in {self}, but the unit given is {given}; \
                 correct the one that is wrong"
            );
        }
        Ok(self)
    }
}

impl FromStr for SourceUnit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::spelled(trim(text))
            .ok_or_else(|| refusal!("{} is not a unit; use {UNIT_NAMES}", quoted(text)))
    }
}
