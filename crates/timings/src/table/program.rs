//! A program's output of one timing a line.

use std::io::Read;

use super::name::{Meaning, Role};
use super::records::{Records, comment, unquote};
use super::rows::Tally;
use crate::collect::{Collector, Declared, remark_on};
use crate::error::Result;
use crate::{Series, SourceUnit};

pub(crate) fn read(source: impl Read, unit: Option<SourceUnit>) -> Result<Series> {
    let mut declared = Declared::new(None, unit)?;
    let mut records = Records::new(source);
    let (mut values, mut comments) = (Collector::default(), Tally::default());
    let mut is_first = true;
    while records.advance()? {
        let (line, text) = (records.line(), unquote(records.text()));
        if comment(text).is_some() {
            comments.add(line);
            continue;
        }
        if std::mem::take(&mut is_first) && !text.contains(|c: char| c.is_ascii_digit()) {
            let meaning = Meaning::of(text);
            if meaning.role == Role::Timing && (meaning.unit.is_some() || !text.contains(' ')) {
                declared = Declared::new(meaning.unit, unit).map_err(|error| error.at(line))?;
                continue;
            }
        }
        values.push(text, declared, line)?;
        records.found_data();
    }
    let mut notes = Vec::new();
    comments.report("passed over comments", &mut notes);
    let (unit, values) = values.finish(None, &mut notes)?;
    remark_on(&values, &mut notes);
    Ok(Series {
        notes,
        ..Series::new("one timing a line", unit, values)?
    })
}
