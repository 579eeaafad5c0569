//! What the user says about a file.

use std::str::FromStr;

use crate::error::{Result, refusal, refuse};
use crate::text::{listed, quoted, trim};
use crate::{Condition, Error, Pattern, SourceUnit};

/// What the user says about a file.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The unit of values that state none. It is an error if the file states another.
    pub unit: Option<SourceUnit>,
    /// The series to read, where the file has several.
    pub column: Option<Column>,
    /// The field that gives each record's class, for [`read_classes`](crate::read_classes).
    /// `FIELD=A,B` picks two of its values.
    pub class: Option<Column>,
    /// What a record must meet to be read. Of several on one field, it must meet one.
    pub conditions: Vec<Condition>,
    /// What divides each line into fields, in the place of the known layouts.
    pub pattern: Option<Pattern>,
}

impl Options {
    pub(crate) fn wanted(&self) -> Option<&str> {
        self.column.as_ref().map(Column::text)
    }
}

/// Picks a series by its name, in any case, or by its number from 1. A name wins over a number, so
/// `2048` finds a column of that name. `A,B` picks two classes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column(String);

impl FromStr for Column {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match trim(text) {
            "" => refuse!("the column is empty; give a name, or a number from 1"),
            text => Ok(Self(text.to_owned())),
        }
    }
}

impl Column {
    /// The choice as it was written.
    pub fn text(&self) -> &str {
        &self.0
    }
}

/// A name without its case, spacing and punctuation.
pub(crate) fn folded(name: &str) -> String {
    let kept = name.chars().filter(|c| c.is_alphanumeric());
    kept.flat_map(char::to_lowercase).collect()
}

/// The series of a file, of which the user picks.
pub(crate) struct Choices<'a> {
    names: &'a [String],
    /// Shorter names that may be typed instead, one for each name.
    aliases: &'a [String],
}

impl<'a> Choices<'a> {
    pub(crate) fn new(names: &'a [String], aliases: &'a [String]) -> Self {
        Self { names, aliases }
    }

    /// The entry that `wanted` names or numbers, if any.
    pub(crate) fn find(&self, wanted: &str) -> Result<Option<usize>> {
        let wanted = trim(wanted);
        let loose = folded(wanted);
        let number = wanted.parse::<usize>().ok();
        let exact = |name: &str| name == wanted;
        // `#1` or `-1` must not capture the number 1.
        let alike = |name: &str| number.is_none() && !loose.is_empty() && folded(name) == loose;
        let rounds = [
            (self.names, &exact as &dyn Fn(&str) -> bool),
            (self.names, &alike),
            (self.aliases, &alike),
        ];
        for (names, fits) in rounds {
            let found: Vec<usize> = (0..names.len()).filter(|&i| fits(&names[i])).collect();
            match found[..] {
                [] => {}
                [index] => return Ok(Some(index)),
                _ => {
                    let (wanted, list) = (quoted(wanted), self.list(found));
                    refuse!(PickSeries => "{wanted} fits several series; give the number of one: {list}");
                }
            }
        }
        let index = number.and_then(|number| number.checked_sub(1));
        Ok(index.filter(|&index| index < self.names.len()))
    }

    /// The one entry that is wanted, or else the only one.
    pub(crate) fn one(&self, wanted: Option<&str>) -> Result<usize> {
        match wanted {
            Some(wanted) => self.find(wanted)?.ok_or_else(|| self.missing(wanted)),
            None => self.only(&Vec::from_iter(0..self.names.len())),
        }
    }

    /// The only one of the `candidates`, or else the question which is meant.
    pub(crate) fn only(&self, candidates: &[usize]) -> Result<usize> {
        let (count, list) = (candidates.len(), self.list(candidates.iter().copied()));
        match *candidates {
            [only] => Ok(only),
            _ => {
                refuse!(PickSeries => "there are {count} series; pick one by name or number: {list}")
            }
        }
    }

    /// The only two of the `candidates`, or else the question which are meant.
    pub(crate) fn only_two(&self, candidates: &[usize]) -> Result<[usize; 2]> {
        let (count, list) = (candidates.len(), self.list(candidates.iter().copied()));
        match *candidates {
            [first, second] => Ok([first, second]),
            [] | [_] => refuse!(
                "a leak test needs two classes, but there is only {list}; give a file with a \
                 column for each class, or with a class and a timing on each row"
            ),
            _ => {
                refuse!(PickTwoSeries => "there are {count} series; pick two by name or number: {list}")
            }
        }
    }

    /// The two entries that `A,B` wants, or else the only two.
    pub(crate) fn two(&self, wanted: Option<&str>) -> Result<[usize; 2]> {
        let Some(wanted) = wanted else {
            return self.only_two(&Vec::from_iter(0..self.names.len()));
        };
        // A name may hold commas itself, so each one is tried as the divide.
        for (comma, _) in wanted.match_indices(',') {
            let (first, second) = (&wanted[..comma], &wanted[comma + 1..]);
            if let (Some(first), Some(second)) = (self.find(first)?, self.find(second)?)
                && first != second
            {
                return Ok([first, second]);
            }
        }
        let (wanted, list) = (quoted(wanted), self.list(0..self.names.len()));
        refuse!(PickTwoSeries => "{wanted} doesn't name two different series; pick two by name or number: {list}")
    }

    pub(crate) fn missing(&self, wanted: &str) -> Error {
        let (wanted, list) = (quoted(wanted), self.list(0..self.names.len()));
        refusal!(PickSeries => "there is no series {wanted}; pick one of these, by name or number: {list}")
    }

    pub(crate) fn list(&self, indices: impl IntoIterator<Item = usize>) -> String {
        let entry = |index: usize| format!("{} {}", index + 1, quoted(&self.names[index]));
        listed(indices.into_iter().map(entry))
    }
}
