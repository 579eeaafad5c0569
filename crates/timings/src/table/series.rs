//! Reads one series from a table.

use super::candidates::candidates;
use super::columns::Table;
use super::scan::Scan;
use super::selection::{Filter, Selection};
use crate::error::{Result, refusal};
use crate::lines::Lines;
use crate::name::Role;
use crate::text::quoted;
use crate::{Column, Options, Series};

pub(crate) fn series(table: &Table, lines: Lines, options: &Options) -> Result<Series> {
    let wanted = options.column.as_ref().map(Column::text);
    let mut selection = Selection::parse(table, wanted, false)?;
    if let Some(label) = &selection.labels {
        selection.filters.push(label_filter(table, label)?);
    }
    let layout = table.head.layout();
    let column = match selection.columns[..] {
        [] => {
            let candidates = candidates(table, None)?;
            if layout.is_some_and(|layout| layout.header.is_none() && layout.rows.len() == 1)
                && candidates.len() > 1
            {
                return Err(refusal!(
                    Column,
                    "the numbers are all in one row; write one timing a line"
                ));
            }
            table.menu().one(None, &candidates)?
        }
        _ => table.menu().one(None, &selection.columns)?,
    };
    let is_named = !selection.columns.is_empty();
    let mut found = Scan::run(
        table,
        lines,
        &[column],
        selection.filters,
        None,
        options.unit,
    )?;

    let (title, count) = (quoted(&table.titles[column]), found.reading.values.len());
    // Where nothing names a column of words, it may hold hosts or outcomes as well as series.
    let divides = |column: usize| !table.keys[column].is_empty() || table.titles.len() == 2;
    let must_pick = found.mixed.iter().find(|watch| {
        !is_named
            && !table.format.pools_classes
            && divides(watch.column)
            && watch.names().len() * 2 <= count
    });
    if let Some(watch) = must_pick {
        return Err(refusal!(
            Column => PickSeries,
            "the rows hold {} series; pick one: {}; or pick {title} to read all the rows as one",
            watch.names().len(),
            watch.choices(table)
        ));
    }
    let notes = &mut found.reading.notes;
    notes.extend(found.mixed.first().map(|watch| watch.pooled(table)));
    let is_plain = table.is_known()
        || table.titles.len() == 1
        || matches!(table.meanings[column].role, Role::Timing | Role::Average);
    if !is_named && !is_plain {
        notes.push(format!("{title} was taken for the timings"));
    }
    if let Some(row) = layout.and_then(|layout| layout.divided_number()) {
        notes.push(format!(
            "rows such as {} were read as columns, not as one number",
            quoted(&row)
        ));
    }
    found.reading.into_series(table.format_name)
}

/// Takes a word that names no column for the name of a series of rows.
fn label_filter(table: &Table, label: &str) -> Result<Filter> {
    let filter = |column| Filter::new(column, label);
    let words = (0..table.titles.len()).filter(|&column| !table.head.is_numeric(column));
    let mut filters = table.labels.iter().copied().chain(words).map(filter);
    let holding = filters.find(|filter| table.head.rows().iter().any(|row| filter.keeps(row)));
    // A series may start after the first rows.
    holding
        .or(table.labels.first().copied().map(filter))
        .ok_or_else(|| table.menu().missing(label))
}
