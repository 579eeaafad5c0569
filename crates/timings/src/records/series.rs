//! Reads one series from a file of records.

use super::Columns;
use super::candidates::candidates;
use super::filter::{Filter, Seen};
use super::scan::scan;
use super::selection::Picked;
use crate::error::{Result, refusal, refuse};
use crate::layouts::{Head, Reader};
use crate::record::rises;
use crate::{Error, Options, Series};

pub(crate) fn series(head: Head, reader: Reader, options: &Options) -> Result<Series> {
    let columns = &Columns::new(head)?;
    let mut picked = Picked::parse(columns, options.wanted(), options, false)?;
    if let Some(label) = &picked.labels {
        picked.filters.push(label_filter(columns, label)?);
    }
    let is_named = !picked.times.is_empty();
    if !is_named {
        picked.times = candidates(columns, None)?;
        if columns.records.len() == 1 && picked.times.len() > 1 && !columns.is_named(0) {
            refuse!("the numbers are all in one row; write one timing a line");
        }
    }
    let column = columns.choices().only(&picked.times)?;
    let (mut costs, found) = scan(columns, reader, &mut picked, options)?;

    let (title, notes) = (columns.quoted(column), &mut costs.notes);
    let must_ask = !is_named && !columns.format.pools_classes;
    for seen in found.mixed.iter().filter(|_| must_ask) {
        // Where nothing names a column of words, it may hold hosts or outcomes as well as series.
        let divides = columns.is_named(seen.field.column()) || columns.titles.len() == 2;
        let (series, choices) = (seen.names().len(), seen.choices(columns));
        if divides && series * 2 <= costs.values.len() {
            refuse!(PickSeries =>
                "the rows hold {series} series; pick one: {choices}; or pick {title} to read all \
                 the rows as one"
            );
        }
    }
    notes.extend(found.mixed.first().map(|seen| seen.pooled(columns)));
    let is_sure = is_named || columns.is_known() || columns.headings[column].is_timed();
    if !is_sure && columns.titles.len() > 1 {
        notes.push(format!("{title} was taken for the timings"));
    }
    let mut series = costs.into_series(columns.layout)?;
    series.doubts = doubts(columns, column, series.samples.values(), found.routes);
    Ok(series)
}

/// Why the `values` of a column may not be the costs of one operation.
fn doubts(columns: &Columns, column: usize, values: &[u64], routes: Option<Seen>) -> Vec<Error> {
    let (mut doubts, key, title) = (Vec::new(), &columns.keys[column], columns.quoted(column));
    if let Some(routes) = routes {
        let (count, choices) = (routes.names().len(), routes.choices(columns));
        let least = if routes.is_full { "more than " } else { "" };
        doubts.push(refusal!(PickRecords =>
            "the times are a mixture of {least}{count} routes; pick one, or several with a `*`: \
             {choices}"
        ));
    }
    if key.starts_with("padded") || key.starts_with("bucketed") {
        doubts.push(refusal!(
            "{title} is named as times that are already padded; give the times of the work alone"
        ));
    }
    if rises(values) && !columns.format.is_sorted {
        doubts.push(refusal!(
            "the values only rise, as timestamps, running totals and percentiles do; give the \
             duration of each operation, in the order taken"
        ));
    }
    let (&last, rest) = values.split_last().unwrap_or((&0, &[]));
    let sum: u128 = rest.iter().map(|&value| u128::from(value)).sum();
    if rest.len() >= 3 && sum.abs_diff(last.into()) * 1000 < sum {
        doubts.push(refusal!(
            "the last value is the sum of the others, like a total; remove it"
        ));
    }
    doubts
}

/// Takes a word that names no column for the name of a series of records.
fn label_filter(columns: &Columns, label: &str) -> Result<Filter> {
    let filter = |column| Filter::equal(columns, column, label);
    let words = columns.all().filter(|&column| !columns.is_numeric(column));
    // A line may start with `sign:`.
    let with_colon = |column| Filter::equal(columns, column, &format!("{label}:"));
    let filters = columns.labels.iter().copied().chain(words).map(filter);
    let mut filters = filters.chain(columns.all().take(1).map(with_colon));
    let holding = filters.find(|filter| columns.records.iter().any(|row| filter.keeps(row)));
    // A series may start after the first records.
    let found = holding.or(columns.labels.first().copied().map(filter));
    found.ok_or_else(|| columns.choices().missing(label))
}
