//! A program's output of one timing a line.

use crate::collect::{Collector, ColumnUnit};
use crate::comments::{comment, is_marked_value, stated_unit};
use crate::error::Result;
use crate::lines::Lines;
use crate::name::{Heading, Role};
use crate::record::unquote;
use crate::text::Tallies;
use crate::{Series, SourceUnit};

pub(crate) fn read(mut lines: Lines, given: Option<SourceUnit>) -> Result<Series> {
    let (mut values, mut comments) = (Collector::default(), Tallies::default());
    let (mut unit, mut is_first) = (ColumnUnit::new(None, given)?, true);
    while lines.advance()? {
        let (line, text) = (lines.number(), unquote(lines.line()));
        let at_line = |error: crate::Error| error.at(line);
        if let Some(comment) = comment(text).filter(|_| is_first || !is_marked_value(text)) {
            comments.add("passed over comments", line);
            if let Some(stated) = stated_unit(comment) {
                unit.and(stated, text).map_err(at_line)?;
            }
        } else if std::mem::take(&mut is_first) && is_header(text) {
            unit = ColumnUnit::new(Heading::of(text).unit, given).map_err(at_line)?;
        } else {
            values.push(text, unit, line).map_err(at_line)?;
            lines.found_data();
        }
    }
    let costs = values.finish(None, comments.notes())?;
    costs.into_series("one timing a line")
}
fn is_header(text: &str) -> bool {
    let heading = Heading::of(text);
    let is_brief = heading.unit.is_some() || !text.contains(' ');
    heading.role == Role::Timing && is_brief && !text.contains(|c: char| c.is_ascii_digit())
}
