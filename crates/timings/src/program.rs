//! A program's output of one timing a line.

use crate::collect::{Collector, Declared};
use crate::error::Result;
use crate::lines::{Lines, comment, is_marked_value};
use crate::name::{Meaning, Role, stated_unit};
use crate::table::unquote;
use crate::text::Tally;
use crate::{Series, SourceUnit};

pub(crate) fn read(mut lines: Lines, unit: Option<SourceUnit>) -> Result<Series> {
    let mut declared = Declared::new(None, unit)?;
    let (mut values, mut comments) = (Collector::default(), Tally::default());
    let mut is_first = true;
    while lines.advance()? {
        let (line, text) = (lines.number(), unquote(lines.line()));
        if let Some(comment) = comment(text).filter(|_| is_first || !is_marked_value(text)) {
            comments.add(line);
            stated_unit(comment)
                .map(|unit| declared.and(unit, text).map_err(|error| error.at(line)))
                .transpose()?;
        } else if std::mem::take(&mut is_first) && is_header(text) {
            declared =
                Declared::new(Meaning::of(text).unit, unit).map_err(|error| error.at(line))?;
        } else {
            values.push(text, declared, line)?;
            lines.found_data();
        }
    }
    let notes = Vec::from_iter(comments.note("passed over comments"));
    values.finish(None, notes)?.into_series("one timing a line")
}

fn is_header(text: &str) -> bool {
    let meaning = Meaning::of(text);
    let is_brief = meaning.unit.is_some() || !text.contains(' ');
    meaning.role == Role::Timing && is_brief && !text.contains(|c: char| c.is_ascii_digit())
}
