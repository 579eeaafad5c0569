//! One pass over a table's rows, which gathers the timings that were asked for.

use super::candidates::candidates;
use super::columns::Table;
use super::comments::Comments;
use super::delimited::Delimited;
use super::fields::Fields;
use super::head::Head;
use super::row::Row;
use super::selection::{Filter, TimeColumn};
use crate::collect::Collector;
use crate::distinct::Distinct;
use crate::error::{Result, refusal};
use crate::formats::tables::FailureTest;
use crate::lines::Lines;
use crate::options::Menu;
use crate::quantity::unreadable;
use crate::reading::Reading;
use crate::text::{Tally, counted, listed, quoted};
use crate::{Error, SourceUnit};

/// The values of one column among the rows seen, until they are too many to be series.
pub(super) struct Watch {
    pub column: usize,
    values: Option<Distinct>,
}

impl Watch {
    fn new(column: usize) -> Self {
        Self {
            column,
            values: Some(Distinct::default()),
        }
    }

    fn see(&mut self, row: &Row) {
        self.values
            .take_if(|values| values.place(row.cell(self.column)).is_err());
    }

    pub(super) fn names(&self) -> &[String] {
        self.values.as_ref().map_or(&[], |values| &values.names)
    }

    /// The note that the column's series were read together.
    pub(super) fn pooled(&self, table: &Table) -> String {
        format!(
            "the rows of {} series were read as one: {}",
            self.names().len(),
            self.choices(table)
        )
    }

    /// The values, as the user would pick them.
    pub(super) fn choices(&self, table: &Table) -> String {
        let title = &table.titles[self.column];
        listed(
            self.names()
                .iter()
                .map(|name| quoted(&format!("{title}={name}"))),
        )
    }
}

/// What a pass found.
pub(super) struct Found {
    pub reading: Reading,
    /// The names in the column of classes.
    pub classes: Vec<String>,
    /// For each value, its place among `classes`, or among two columns of timings.
    pub places: Vec<u16>,
    /// The other columns of labels that divide the rows read into series.
    pub mixed: Vec<Watch>,
}

pub(super) struct Scan<'a> {
    table: &'a Table,
    times: Vec<(TimeColumn, Tally)>,
    filters: Vec<(Filter, Watch)>,
    class: Option<usize>,
    labels: Vec<Watch>,
    outcomes: Vec<(usize, FailureTest)>,
    /// In a table, the other columns of timings, beside which one may end early. In a log, the
    /// fields that every timed line has, without which a line is some other message.
    companions: Vec<usize>,
    values: Collector,
    classes: Distinct,
    places: Vec<u16>,
    left_out: u64,
    failed: Tally,
    untimed: Tally,
}

enum Reader<'a> {
    Delimited(Box<Delimited<'a>>),
    Fields(Fields),
}

impl<'a> Scan<'a> {
    /// Reads one or two `columns` of timings, in the rows that the filters keep.
    pub(super) fn run(
        table: &'a Table,
        lines: Lines,
        columns: &[usize],
        filters: Vec<Filter>,
        class: Option<usize>,
        unit: Option<SourceUnit>,
    ) -> Result<Found> {
        let times = columns.iter().map(|&column| {
            Ok((
                TimeColumn::new(table, column, &filters, unit)?,
                Tally::default(),
            ))
        });
        let is_free = |label: &&usize| {
            !columns.contains(label)
                && class != Some(**label)
                && filters.iter().all(|filter| filter.column != **label)
        };
        let timed = || {
            table
                .head
                .rows()
                .iter()
                .filter(|row| !row.cell(columns[0]).is_empty())
        };
        let is_shared = |&other: &usize| {
            !columns.contains(&other) && timed().all(|row| !row.cell(other).is_empty())
        };
        let companions = match table.head {
            Head::Delimited(_) => [&candidates(table, class).unwrap_or_default(), columns].concat(),
            Head::Fields(..) => (0..table.titles.len()).filter(is_shared).collect(),
        };

        let scan = Self {
            table,
            times: times.collect::<Result<_>>()?,
            class,
            labels: table
                .labels
                .iter()
                .filter(is_free)
                .copied()
                .map(Watch::new)
                .collect(),
            outcomes: table.outcomes(),
            companions,
            filters: filters
                .into_iter()
                .map(|filter| {
                    let watch = Watch::new(filter.column);
                    (filter, watch)
                })
                .collect(),
            values: Collector::default(),
            classes: Distinct::default(),
            places: Vec::new(),
            left_out: 0,
            failed: Tally::default(),
            untimed: Tally::default(),
        };
        scan.read(lines)
    }

    fn read(mut self, mut lines: Lines) -> Result<Found> {
        let table = self.table;
        let mut reader = match &table.head {
            Head::Delimited(layout) => Reader::Delimited(Box::new(Delimited::new(layout))),
            Head::Fields(fields, _) => Reader::Fields(fields.clone()),
        };
        let data_rows = table
            .format
            .data_rows
            .and_then(|(name, value)| Some(Filter::new(table.place(name)?, value)));
        let mut row = Row::default();
        let mut comments = Comments::new(table, self.times[0].0.column);
        while lines.advance()? {
            let line = lines.number();
            let at_line = |error: Error| error.at(line);
            if let Some(text) = comments.read(lines.line(), line)? {
                let is_late = comments.is_below_row();
                self.times
                    .iter()
                    .try_for_each(|(time, _)| time.check_comment(table, text, is_late))
                    .map_err(at_line)?;
                continue;
            }
            let is_data = match &mut reader {
                Reader::Delimited(rows) => rows.read(&mut lines, &mut row),
                Reader::Fields(fields) => fields.read(lines.line(), line, &mut row).map(|()| true),
            };
            if is_data.map_err(at_line)?
                && data_rows.as_ref().is_none_or(|filter| filter.keeps(&row))
            {
                lines.found_data();
                self.take(&row).map_err(at_line)?;
            }
        }
        let mut notes = match reader {
            Reader::Delimited(rows) => rows.notes(),
            Reader::Fields(_) => Vec::new(),
        };
        notes.extend(comments.finish()?);
        self.finish(notes)
    }

    fn take(&mut self, row: &Row) -> Result<()> {
        let is_table = self.table.head.layout().is_some();
        for (filter, watch) in &mut self.filters {
            watch.see(row);
            if filter
                .number
                .take_if(|number| *number == watch.names().len())
                .is_some()
            {
                row.cell(filter.column).clone_into(&mut filter.value);
            }
        }
        let mut against = self
            .filters
            .iter()
            .filter(|(filter, _)| !filter.keeps(row))
            .peekable();
        if against.peek().is_some() {
            if is_table && against.all(|(filter, _)| row.cell(filter.column).is_empty()) {
                return Err(refusal!(
                    Malformed,
                    "the row doesn't name its series; fill the name in"
                ));
            }
            self.left_out += 1;
            return Ok(());
        }
        let has_failed = self
            .outcomes
            .iter()
            .find_map(|&(column, test)| test(row.cell(column)))
            == Some(true);
        let is_filled = |&column: &usize| !row.cell(column).is_empty();
        let is_wide = self.times.len() > 1;
        for (place, (time, ended)) in self.times.iter_mut().enumerate() {
            if is_filled(&time.column) {
                // A value after empty cells shows that those stand for lost samples.
                ended
                    .first
                    .map_or(Ok(()), |line| Err(unreadable("").at(line)))?;
                time.push(row, &mut self.values)?;
                self.places.extend(is_wide.then_some(place as u16));
            } else if is_table && self.companions.iter().any(is_filled) {
                ended.add(row.line);
            } else if is_table {
                return Err(unreadable(""));
            } else if self.table.keys[time.column].is_empty() {
                return Err(refusal!(
                    Malformed,
                    "the line has more or fewer fields than the others, so its timing can't be \
                     found by number; mend it, or log the time as `key=value`"
                ));
            } else if has_failed || is_wide || self.companions.iter().all(is_filled) {
                let name = quoted(&self.table.titles[time.column]);
                return Err(refusal!(
                    Malformed,
                    "{name} is missing from a line that may stand for the slowest request; fill \
                     it in"
                ));
            } else {
                self.untimed.add(row.line);
                return Ok(());
            }
        }
        if let Some(class) = self
            .class
            .filter(|_| self.places.len() < self.values.count())
        {
            let name = Some(row.cell(class)).filter(|name| !name.is_empty());
            let name =
                name.ok_or_else(|| refusal!(Malformed, "the class is missing; fill it in"))?;
            // The limit on series is below 2^16.
            self.places.push(self.classes.place(name)? as u16);
        }
        self.labels.iter_mut().for_each(|watch| watch.see(row));
        if has_failed {
            self.failed.add(row.line);
        }
        Ok(())
    }

    fn finish(mut self, mut notes: Vec<String>) -> Result<Found> {
        let (table, count) = (self.table, self.values.count());
        if self.left_out > 0 {
            notes.push(self.tell_of_other_rows()?);
        }
        for (time, ended) in &self.times {
            notes.extend(ended.note(&format!(
                "{} ends before the other columns",
                quoted(&table.titles[time.column])
            )));
        }
        notes.extend(
            self.untimed
                .note("passed over lines of other kinds, which have no timing"),
        );
        notes.extend(
            self.failed
                .note("failed requests were kept, though a failure may take another time"),
        );
        notes.extend(table.format.note.map(str::to_owned));
        // A label that never repeats names single inputs, not series.
        self.labels
            .retain(|watch| (2..count / self.times.len()).contains(&watch.names().len()));
        Ok(Found {
            reading: Reading {
                batched: self.times.into_iter().find_map(|(time, _)| time.batched),
                ..self.values.finish(table.head.mark(), notes)?
            },
            classes: self.classes.names,
            places: self.places,
            mixed: self.labels,
        })
    }

    /// The note on the rows that the filters left out; an error if the user must choose again.
    fn tell_of_other_rows(&self) -> Result<String> {
        let table = self.table;
        if let Some((_, watch)) = self.filters.iter().find(|(filter, _)| filter.must_be_sole) {
            let names = watch.names();
            Menu::new(names, &[]).one(None, &Vec::from_iter(0..names.len()))?;
        }
        let kept = listed(self.filters.iter().map(|(filter, _)| quoted(&filter.value)));
        if self.values.count() == 0 {
            return Err(refusal!(
                Column => PickSeries,
                "no row has {kept}; pick one of these series: {}; or one of these columns: {}",
                listed(self.filters.iter().map(|(_, watch)| watch.choices(table))),
                table.menu().list(0..table.titles.len())
            ));
        }
        // The names let the user spot a mistyped one, which a tool's own metrics are not.
        let others = self.filters.iter().flat_map(|(filter, watch)| {
            let is_other = |name: &&String| {
                !name.eq_ignore_ascii_case(&filter.value)
                    && (table.format.metric_unit)(name) == Ok(None)
            };
            watch.names().iter().filter(is_other)
        });
        let others = listed(others.map(|name| quoted(name)));
        let such_as = if others.is_empty() {
            ""
        } else {
            ", such as those of "
        };
        Ok(format!(
            "read the rows of {kept}, and left {}{such_as}{others}",
            counted(self.left_out, "other row")
        ))
    }
}
