//! Reads one series from a table.

use std::io::Read;

use super::columns::{Filter, Table};
use super::dialect::{Dialect, K6_DEFAULT_METRIC, k6_unit, outcome};
use super::rows::{Rows, Tally};
use crate::collect::{Collector, remark_on};
use crate::distinct::Distinct;
use crate::error::{COLUMN_OPTION, Result, refusal};
use crate::text::{counted, listed, quoted, trim};
use crate::{Column, Options, Series};

/// What the user's `--column` asks for: a column, rows, or both.
#[derive(Default)]
pub(crate) struct Selection {
    pub column: Option<usize>,
    pub filters: Vec<Filter>,
}

impl Selection {
    fn parse(table: &Table, wanted: &str) -> Result<Self> {
        let mut selection = Self::default();
        if let Some(column) = table.menu().find(wanted)? {
            selection.column = Some(column);
            return Ok(selection);
        }
        for part in wanted.split(',') {
            if let Some(filter) = table.filter(part)? {
                selection.filters.push(filter);
            } else if let (None, Some(column)) = (selection.column, table.menu().find(part)?) {
                selection.column = Some(column);
            } else {
                return Self::label(table, wanted);
            }
        }
        Ok(selection)
    }

    /// Takes a word that names no column for the name of a series of rows.
    fn label(table: &Table, wanted: &str) -> Result<Self> {
        let value = trim(wanted).to_owned();
        let holds = |&column: &usize| {
            (table.layout.column(column)).any(|cell| cell.eq_ignore_ascii_case(&value))
        };
        let column = match table.dialect {
            Dialect::K6 { metric, .. } => Some(metric),
            _ => (table.labels.iter().copied().find(holds)).or(table.labels.first().copied()),
        };
        let column = column.ok_or_else(|| table.menu().missing(wanted))?;
        Ok(Self {
            column: None,
            filters: vec![Filter { column, value }],
        })
    }

    /// k6 mixes its metrics in one column, so one of them is always picked.
    pub(crate) fn add_default_metric(&mut self, table: &Table) {
        if let Dialect::K6 { metric, .. } = table.dialect
            && self.filters.iter().all(|filter| filter.column != metric)
        {
            let value = K6_DEFAULT_METRIC.to_owned();
            self.filters.push(Filter {
                column: metric,
                value,
            });
        }
    }
}

/// The values of one column among the rows seen, until they are too many to be series.
struct Watch {
    column: usize,
    values: Option<Distinct>,
}

impl Watch {
    fn all(columns: impl Iterator<Item = usize>) -> Vec<Self> {
        let values = || Some(Distinct::default());
        columns
            .map(|column| Self {
                column,
                values: values(),
            })
            .collect()
    }

    fn see(&mut self, rows: &Rows<impl Read>) {
        let cell = rows.cell(self.column);
        self.values.take_if(|values| values.place(cell).is_err());
    }

    fn names(&self) -> &[String] {
        self.values.as_ref().map_or(&[], |values| &values.names)
    }

    /// The values, as the user would pick them.
    fn choices(&self, table: &Table) -> String {
        let title = &table.titles[self.column];
        listed(
            self.names()
                .iter()
                .map(|name| quoted(&format!("{title}={name}"))),
        )
    }
}

pub(crate) fn read(table: &Table, source: impl Read, options: &Options) -> Result<Series> {
    if let Dialect::Dudect { .. } = table.dialect {
        return super::classes::pooled_dudect(table, source, options);
    }
    let wanted = options.column.as_ref().map(Column::text);
    let parsed = wanted.map(|wanted| Selection::parse(table, wanted));
    let mut selection = parsed.transpose()?.unwrap_or_default();
    selection.add_default_metric(table);
    let column = match selection.column {
        Some(column) => column,
        None => only_candidate(table)?,
    };
    let filters = &selection.filters;
    let timings = table.source(column, filters, options.unit)?;
    // Only beside another series may a column end early.
    let others = table.candidates().unwrap_or_default();

    let is_free = |label: &usize| *label != column && filters.iter().all(|f| f.column != *label);
    let mut labels = Watch::all(table.labels.iter().copied().filter(is_free));
    let mut filtered = Watch::all(filters.iter().map(|filter| filter.column));
    let outcome = outcome(table.dialect, &table.folded);
    let (mut failed, mut ended, mut left_out) = (Tally::default(), Tally::default(), 0);
    let mut values = Collector::default();
    let mut rows = Rows::new(&table.layout, source);
    while rows.advance()? {
        if !filters.iter().all(|filter| filter.keeps(&rows)) {
            check_labelled(filters, &rows)?;
            filtered.iter_mut().for_each(|watch| watch.see(&rows));
            left_out += 1;
            continue;
        }
        if rows.cell(column).is_empty() && others.iter().any(|&other| !rows.cell(other).is_empty())
        {
            ended.add(rows.line());
            continue;
        }
        check_no_gap(&ended)?;
        timings.push(&rows, &mut values)?;
        labels.iter_mut().for_each(|watch| watch.see(&rows));
        if outcome.is_some_and(|(column, has_failed)| has_failed(rows.cell(column))) {
            failed.add(rows.line());
        }
    }
    if values.is_empty() && left_out > 0 {
        return Err(refusal!(
            Column,
            "no row has {}; give {COLUMN_OPTION} one of these series: {}; or one of these \
             columns: {}",
            listed(filters.iter().map(|filter| quoted(&filter.value))),
            listed(filtered.iter().map(|watch| watch.choices(table))),
            table.menu().list(0..table.titles.len())
        ));
    }

    let mut notes = rows.notes();
    let (unit, values) = values.finish(table.layout.mark(), &mut notes)?;
    let title = quoted(&table.titles[column]);
    if wanted.is_none() && table.dialect == Dialect::Csv && !table.is_plainly_timings(column) {
        notes.push(format!("{title} was taken for the timings"));
    }
    notes.extend(table.layout.divided_number().map(|row| {
        format!(
            "rows such as {} were read as columns, not as one number",
            quoted(&row)
        )
    }));
    if left_out > 0 {
        let kept = listed(filters.iter().map(|filter| quoted(&filter.value)));
        let mut note = format!(
            "read the rows of {kept}, and left {}",
            counted(left_out, "other row")
        );
        // The names let the user spot a mistyped one, which k6's own metrics are not.
        let is_k6 = matches!(table.dialect, Dialect::K6 { .. });
        let others = filtered.iter().flat_map(Watch::names);
        let others = others.filter(|name| !is_k6 || k6_unit(name) == Ok(None));
        let others = listed(others.map(|name| quoted(name)));
        if !others.is_empty() {
            note = format!("{note}, such as those of {others}");
        }
        notes.push(note);
    }
    ended.report(
        &format!("{title} ends before the other columns"),
        &mut notes,
    );
    failed.report(
        "failed requests were kept, though a failure may take another time",
        &mut notes,
    );
    for watch in labels {
        // A label that never repeats names single inputs, not series.
        let count = watch.names().len();
        if count < 2 || count == values.len() {
            continue;
        }
        let choices = watch.choices(table);
        // k6 names each URL, and the requests of one script are often one operation.
        if selection.column.is_none()
            && count * 2 <= values.len()
            && !matches!(table.dialect, Dialect::K6 { .. })
        {
            return Err(refusal!(
                Column,
                "the rows hold {count} series; pick one with {COLUMN_OPTION}: {choices}; or give \
                 it {title} to read all the rows as one series"
            ));
        }
        notes.push(format!(
            "the rows of {count} series were read as one: {choices}"
        ));
    }
    remark_on(&values, &mut notes);
    Ok(Series {
        batched: timings.batched,
        notes,
        ..Series::new(table.dialect.format(), unit, values)?
    })
}

fn only_candidate(table: &Table) -> Result<usize> {
    let candidates = table.candidates()?;
    if table.layout.header.is_none() && table.layout.rows.len() == 1 && candidates.len() > 1 {
        return Err(refusal!(
            Column,
            "the numbers are all in one row; write one timing a line"
        ));
    }
    table.menu().one(None, &candidates)
}

/// Refuses to leave out a row that doesn't say which series it belongs to.
fn check_labelled(filters: &[Filter], rows: &Rows<impl Read>) -> Result<()> {
    let is_blank = |filter: &Filter| rows.cell(filter.column).is_empty();
    if filters
        .iter()
        .all(|filter| is_blank(filter) || filter.keeps(rows))
    {
        let error = refusal!(
            Malformed,
            "the row doesn't name its series; fill the name in"
        );
        return Err(error.at(rows.line()));
    }
    Ok(())
}

/// Refuses a value that follows empty cells in its column, since those stand for lost samples.
pub(crate) fn check_no_gap(ended: &Tally) -> Result<()> {
    match ended.first() {
        Some(line) => Err(crate::quantity::unreadable("").at(line)),
        None => Ok(()),
    }
}
