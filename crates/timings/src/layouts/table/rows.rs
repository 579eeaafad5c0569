//! Tells a table's rows of data from its comments, repeated headers and totals.

use std::collections::HashSet;

use super::Shape;
use super::cells::{CellParser, Delimiter};
use crate::comments::{comment, is_marked_value, starts_with_spreadsheet_value};
use crate::error::{Result, refuse};
use crate::layouts::{Head, Visitor};
use crate::lines::Lines;
use crate::name::is_summary_label;
use crate::quantity::{is_numeric, unreadable};
use crate::record::{Record, unquote};
use crate::source::Contents;
use crate::text::{Tallies, counted, quoted, trim};

pub(crate) fn open(shape: Shape, lines: Lines) -> Contents {
    let is_list = shape.delimiter == Delimiter::None;
    let head = Head {
        layout: if is_list { "plain text" } else { "CSV" },
        is_log: false,
        names: shape.names.clone(),
        records: shape.rows.clone(),
    };
    Contents::Records(head, Box::new(move |visitor| read(&shape, lines, visitor)))
}

/// Reads the rows. Whatever is passed over, other than blank rows, ends in a note.
fn read(shape: &Shape, mut lines: Lines, visitor: &mut dyn Visitor) -> Result<Vec<String>> {
    // Where `sum` starts several of the first rows, it names an operation and not a total.
    let mut seen = HashSet::new();
    let firsts = shape.rows.iter().filter_map(|row| row.filled().next());
    let again = firsts.filter(|&cell| !seen.insert(cell) && !cell.to_lowercase().contains("total"));
    let (labels, mut tallies) = (HashSet::from_iter(again), Tallies::default());
    let (mut parser, mut row) = (CellParser::new(shape.delimiter), Record::default());
    // A lone `#` is a cell too narrow for its number, unless a comment stands next to it.
    let (mut is_late, mut lone_mark, mut follows_comment) = (false, None, false);
    while lines.advance()? {
        let (line, text) = (lines.number(), trim(lines.line()));
        let at_line = |error: crate::Error| error.at(line);
        if let Some(rest) = comment(text) {
            if line > shape.preamble_end && (is_late || rest.starts_with(char::is_numeric)) {
                check_comment(shape, text, rest, is_late).map_err(at_line)?;
                lone_mark = (text == "#" && !follows_comment).then(|| lone_mark.unwrap_or(line));
            }
            follows_comment |= text != "#";
            visitor.comment(line, rest, is_late)?;
            continue;
        } else if lone_mark.is_some() {
            break;
        }
        (is_late, follows_comment) = (true, false);
        parser.split(&mut lines, &mut row)?;
        if line > shape.preamble_end
            && is_data(shape, &row, &labels, &mut tallies).map_err(at_line)?
        {
            if lines.number() > line {
                tallies.add("a quoted cell spans several lines", line);
            }
            lines.found_data();
            visitor.record(&row)?;
        }
    }
    match lone_mark {
        Some(line) => Err(unreadable("#").at(line)),
        None => Ok([shape.notes.clone(), tallies.notes()].concat()),
    }
}

fn is_data(
    shape: &Shape,
    row: &Record,
    labels: &HashSet<&str>,
    tallies: &mut Tallies,
) -> Result<bool> {
    if !row.cell(0).starts_with(|c: char| c.is_ascii_digit()) {
        let Some(first) = row.filled().next() else {
            // CSV writers put `""` for a lone empty cell, so that it isn't a blank row.
            return Ok(row.len() == 1);
        };
        let header = shape.names.iter().filter(|name| !name.is_empty());
        if row.filled().eq(header) {
            tallies.add("passed over repeats of the header", row.line);
            return Ok(false);
        }
        // Whatever its language, a word in the place of a row number heads a summary.
        let is_unnumbered = shape.is_numbered && !is_numeric(row.cell(0));
        if (is_unnumbered && row.has(0)) || (is_summary_label(first) && !labels.contains(first)) {
            refuse!(
                "the row {} looks like a summary, not a timing; if it is one, remove it or start \
                 it with `# `",
                quoted(first)
            );
        } else if is_unnumbered {
            tallies.add("no row number, like a summary, but kept", row.line);
        }
    }
    // With a cell too many or too few, the wrong one may stand in the column of timings.
    let (count, width) = (row.len(), shape.names.len());
    let is_short = count < width;
    if (count > width && row.width() > width) || (is_short && shape.delimiter == Delimiter::Spaces)
    {
        refuse!(
            "the row has {}, but the table has {}; put quotes around any cell that holds the \
             delimiter, such as a number with a comma",
            counted(count as u64, "cell"),
            counted(width as u64, "column")
        );
    } else if is_short && !shape.names[count].is_empty() {
        tallies.add("fewer cells than the header has, but kept", row.line);
    }
    Ok(true)
}

/// Refuses a comment among the rows that may be a row or a value. `rest` is what follows its mark.
fn check_comment(shape: &Shape, text: &str, rest: &str, is_late: bool) -> Result<()> {
    let cells = match shape.delimiter {
        Delimiter::None => vec![text],
        Delimiter::Byte(byte) => Vec::from_iter(text.split(char::from(byte))),
        Delimiter::Spaces => Vec::from_iter(text.split_whitespace()),
    };
    let is_number = |cell: &&str| is_numeric(unquote(cell.trim_start_matches('#')));
    let is_row = cells.len() >= shape.names.len().max(2) && cells.iter().any(is_number);
    let is_value = is_marked_value(text)
        || (cells.len() == shape.names.len() && starts_with_spreadsheet_value(text));
    if is_row && !rest.starts_with(' ') {
        refuse!(
            "{} may be a row as well as a comment; put its first cell in quotes, or if it is a \
             comment, start it with `# `",
            quoted(text)
        );
    } else if is_late && is_value && text != "#" && rest != shape.names[0] {
        return Err(unreadable(text));
    }
    Ok(())
}
