//! Holds the time that the user's pattern takes against the rest of its line. A slow time is often
//! written in another form than the usual ones, of which a pattern may take only a part.

use crate::duration::leading_unit;
use crate::error::{Result, refuse};
use crate::name::names_time;
use crate::quantity::{Quantity, has_unit};
use crate::record::Record;
use crate::text::quoted;

/// How far on each side of the group more of the time is looked for.
const REACH_BYTES: usize = 32;

/// The time in a group, with the unit that follows it on the line. It is refused if it is part of
/// a longer duration. Digits that another group takes are no part of it.
pub(super) fn whole_time(record: &Record, column: usize) -> Result<&str> {
    let (line, cell) = (record.text.as_str(), record.cell(column));
    let start = cell.as_ptr().addr() - line.as_ptr().addr();
    let mut end = start + cell.len();
    if cell.ends_with(|c: char| c.is_ascii_digit() || c == '.') {
        let after = line[end..].trim_start();
        if let Some(unit) = leading_unit(after) {
            end = line.len() - after.len() + unit.len();
        }
    }
    let others = || record.places.iter().filter(|place| !place.is_empty());
    let ends_before = others().map(|place| place.end).filter(|&at| at <= start);
    let starts_after = others().map(|place| place.start).filter(|&at| at >= end);
    let from = ends_before.fold(start.saturating_sub(REACH_BYTES), usize::max);
    let to = starts_after.fold(line.len().min(end + REACH_BYTES), usize::min);

    let is_duration = |text: &&str| Quantity::parse(text).is_some();
    let is_edge = |&at: &usize| {
        let is_inside = |c: char| c.is_alphanumeric();
        line.is_char_boundary(at)
            && !(line[..at].ends_with(is_inside) && line[at..].starts_with(is_inside))
    };
    // A space between digits more likely divides two fields, unless words show one time.
    let is_spaced = |before: &str, after: &str| {
        before.ends_with(char::is_numeric)
            && after.starts_with(' ')
            && after[1..].starts_with(char::is_numeric)
    };
    let earlier = (from..start).filter(is_edge).filter_map(|at| {
        let longer = Some(&line[at..end]).filter(|text| text.starts_with(char::is_numeric));
        let word = line[..at]
            .trim_end_matches([' ', ':', '='])
            .rsplit(' ')
            .next()?;
        let gap = line[..start].strip_suffix(' ').map_or(start, str::len);
        let is_one =
            || !is_spaced(&line[..gap], &line[gap..]) || names_time(word) || word == "after";
        longer.filter(is_duration).filter(|_| is_one())
    });
    let has_digits = |&at: &usize| line[end..at].contains(char::is_numeric);
    let ends = (end + 1..=to).filter(is_edge).filter(has_digits);
    let later = ends.filter_map(|at| {
        let longer = Some(&line[start..at]).filter(|text| text.ends_with(char::is_alphanumeric));
        let is_one = |text: &&str| !is_spaced(cell, &line[end..]) || has_unit(text);
        longer.filter(is_duration).filter(is_one)
    });
    // A number that goes on is cut, even where the whole is no duration that we read.
    let before = &line[line.ceil_char_boundary(from)..start];
    let before = before.strip_suffix(['.', 'm', 's', 'M']).unwrap_or(before);
    let after = line[end..].strip_prefix(['.', 'm']).unwrap_or(&line[end..]);
    let goes_on = before.ends_with(char::is_numeric) || after.starts_with(char::is_numeric);
    let longer = earlier.chain(later).next();
    if goes_on || longer.is_some() {
        let whole = longer.map_or("the time".to_owned(), quoted);
        refuse!(
            "the pattern takes only {} of {whole}; let the group take the whole time with its \
             unit, or if the rest is another field, give that a named group too",
            quoted(cell)
        );
    }
    Ok(&line[start..end])
}
