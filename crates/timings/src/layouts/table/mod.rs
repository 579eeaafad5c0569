//! Delimited tables and plain lists, as programs write them and as people save them.

mod cells;
mod rows;
mod shape;

pub(super) use rows::open;
pub(super) use shape::Shape;

use self::cells::Delimiter;
use crate::costs::no_timings;
use crate::error::{Result, refusal};
use crate::lines::Line;
use crate::name::{Heading, bare_unit, is_measure, names_time};
use crate::quantity::{is_numeric, unreadable};
use crate::record::{Record, unquote};
use crate::text::quoted;

/// The shape of the table at the `start` of a file, whose `first` lines are given.
/// `expects_columns` says that the user asked for a column or for two classes.
pub(super) fn find(start: &str, first: &[Line], expects_columns: bool) -> Result<Shape> {
    // Rarer characters come first, since a comma or a space may be part of a number.
    let by_byte = b"\t;|,".map(|byte| Shape::under(Delimiter::Byte(byte), start));
    let fault = by_byte.iter().find_map(|own| own.as_ref().err()).cloned();
    let spaced = Shape::under(Delimiter::Spaces, start);
    let shapes = by_byte.into_iter().chain([spaced]).flatten().flatten();
    // A header may show the delimiter though most rows are bad, but prose has spaces too.
    let is_spaced = |shape: &Shape| shape.delimiter == Delimiter::Spaces;
    let tables = shapes.filter(|own| is_divided(own) || (!is_spaced(own) && own.fits_header()));
    // `1 3,4` is divided by its space: at the comma, its first cell would be no number.
    let table = tables.min_by_key(|shape| {
        let is_all_numbers = shape.rows.iter().flat_map(Record::filled).all(is_numeric);
        (!is_divided(shape), !shape.fits_header(), !is_all_numbers)
    });
    match (table, fault, Shape::under(Delimiter::None, start)) {
        // The words of a cell whose quote is not closed must not pass for a table of their own.
        (table, Some(fault), _) if table.as_ref().is_none_or(is_spaced) => Err(fault),
        (Some(table), _, Ok(Some(list))) => table_or_list(table, list, expects_columns),
        (Some(table), ..) => Ok(table),
        (None, _, list) => list?.ok_or_else(|| nothing_numeric(first)),
    }
}

/// Whether most rows hold a number among several cells.
fn is_divided(shape: &Shape) -> bool {
    let (rows, is_spaced) = (&shape.rows, shape.delimiter == Delimiter::Spaces);
    let has_cells = |row: &&Record| row.len() > 1 && row.cells().any(is_numeric);
    // `5 min` is a value in an unknown unit, unless the header gives it another.
    let is_one_value = |row: &Record| row.len() == 2 && !is_numeric(row.cell(1));
    let has_unit = shape.fits_header() && Heading::of(&shape.names[0]).unit.is_some();
    rows.iter().filter(has_cells).count() * 2 > rows.len()
        && !(is_spaced && rows.iter().all(is_one_value) && !has_unit)
}

/// Settles whether rows such as `3,05` or `3 038` are several cells or one number, or asks.
fn table_or_list(table: Shape, list: Shape, expects_columns: bool) -> Result<Shape> {
    let numbers = list.rows.iter().filter(|row| is_numeric(row.cell(0)));
    let is_in_numbers = matches!(table.delimiter, Delimiter::Byte(b',') | Delimiter::Spaces);
    if !is_in_numbers || numbers.count() * 2 <= table.rows.len() {
        return Ok(table);
    }
    let is_padded = |cell: &str| matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let is_cut =
        |row: &Record| row.len() != table.rows[0].len() || row.cells().skip(1).any(is_padded);
    let (header, names) = (&list.names[0], &table.names);
    let is_named = table.fits_header() && !names[0].is_empty();
    let is_table = match table.delimiter {
        // `Latency, ms` is one name, but `id,ms` is two.
        Delimiter::Byte(_) if is_named => {
            let is_one = header.contains(", ") || names_time(&names[0]);
            table.is_numbered || !(is_one && names.len() == 2 && bare_unit(&names[1]).is_some())
        }
        _ if is_named && table.is_numbered => true,
        _ if table.rows.iter().any(is_cut) => false,
        // `wall time` is one name, but `fixed_ns random_ns` is two.
        _ if is_named && header.contains('_') => true,
        // A few timings may count up by chance, but not many.
        _ if table.is_numbered && (header.is_empty() || table.rows.len() > 5) => true,
        _ if !header.is_empty() && (!is_named || is_measure(header)) => false,
        _ if expects_columns => true,
        _ => {
            let error = refusal!(PickSeries =>
                "{} is ambiguous: it may be one number, with a decimal comma or a thousands \
                 separator, or several columns; add a header line such as `time_ms`, or for \
                 columns pick one by its number",
                quoted(list.rows[0].cell(0))
            );
            return Err(error.at(list.rows[0].line));
        }
    };
    Ok(if is_table { table } else { list })
}

/// Explains a file with no number in it, by a line that starts like one, if any.
fn nothing_numeric(first: &[Line]) -> crate::Error {
    let is_near = |(_, text): &&Line| unquote(text).starts_with(char::is_numeric);
    let explain = |(line, text): &Line| unreadable(unquote(text)).at(*line);
    first.iter().find(is_near).map_or_else(no_timings, explain)
}
