//! Reads two classes from a table: a column for each, or a class and a timing on each row.

use std::io::Read;

use super::columns::{Filter, Source, Table};
use super::dialect::Dialect;
use super::rows::{Rows, Tally};
use super::series::{Selection, check_no_gap};
use crate::collect::{Collector, remark_on};
use crate::distinct::Distinct;
use crate::error::{Result, refusal};
use crate::leak::Class;
use crate::options::Menu;
use crate::text::{counted, printable, quoted};
use crate::{Column, Interleaving, Options, Series, TwoClasses, parse_cost};

pub(crate) fn read(table: &Table, source: impl Read, options: &Options) -> Result<TwoClasses> {
    let wanted = options.column.as_ref().map(Column::text);
    let rows = Rows::new(&table.layout, source);
    if let Dialect::Dudect {
        bench,
        class,
        value,
    } = table.dialect
    {
        let timings = table.source(value, &[], options.unit)?;
        let long = Long::read(table, rows, &timings, &[], &[class, bench])?;
        return dudect(table, long, wanted);
    }
    let named = wanted.and_then(|wanted| table.menu().two(Some(wanted), &[]).ok());
    let is_class =
        |column: usize| table.labels.contains(&column) || !table.layout.is_numeric(column);
    let (mut class, mut value, mut pair) = (None, None, wanted);
    match named {
        Some([first, second]) if !is_class(first) && !is_class(second) => {
            return wide(table, rows, [first, second], options);
        }
        // `1,2` beside labels 1 and 2 comes to the same thing as the columns of class and timing.
        Some([first, second]) if !is_class(second) => {
            (class, value, pair) = (Some(first), Some(second), None);
        }
        _ => {}
    }
    let mut selection = Selection::default();
    let mut rest = Vec::new();
    for part in pair.into_iter().flat_map(|pair| pair.split(',')) {
        // A number here is a class's name or place.
        let column = table
            .menu()
            .find(part)?
            .filter(|_| part.trim().parse::<u64>().is_err());
        match (table.filter(part)?, column) {
            (Some(filter), _) => selection.filters.push(filter),
            (_, Some(column)) if is_class(column) => class = Some(column),
            (_, Some(column)) => value = Some(column),
            _ => rest.push(part),
        }
    }
    selection.add_default_metric(table);
    let candidates = match value {
        Some(column) => vec![column],
        None => table.candidates()?,
    };
    let Some(class) = class.or_else(|| class_column(table, &candidates, &selection.filters)) else {
        return wide(table, rows, table.menu().two(wanted, &candidates)?, options);
    };
    let column = table.menu().one(None, &candidates)?;
    let timings = table.source(column, &selection.filters, options.unit)?;
    let long = Long::read(table, rows, &timings, &selection.filters, &[class])?;
    let pair = (!rest.is_empty()).then(|| rest.join(","));
    long.into_classes(table, pair.as_deref())
}

/// The column that gives each row's class, if the table is of that kind.
fn class_column(table: &Table, timings: &[usize], filters: &[Filter]) -> Option<usize> {
    let layout = &table.layout;
    let free = |column: &usize| {
        !timings.contains(column) && filters.iter().all(|filter| filter.column != *column)
    };
    let all = || (0..table.titles.len()).filter(free);
    let labels = || table.labels.iter().copied().filter(free);
    let named = all().find(|&column| table.folded[column] == "class");
    if timings.len() > 1 {
        return named;
    }
    // Classes that weren't interleaved show just one label in the first rows.
    let is_text = |&column: &usize| layout.distinct(column) > 0 && !layout.is_numeric(column);
    named
        .or_else(|| labels().find(|&column| layout.distinct(column) > 1))
        .or_else(|| all().find(|&column| layout.distinct(column) == 2 && layout.rows.len() > 2))
        .or_else(|| labels().find(|&column| layout.distinct(column) > 0))
        .or_else(|| all().find(is_text))
}

fn wide(
    table: &Table,
    mut rows: Rows<impl Read>,
    columns: [usize; 2],
    options: &Options,
) -> Result<TwoClasses> {
    let source = |column| table.source(column, &[], options.unit);
    let mut sides = [
        (Class::A, source(columns[0])?, Tally::default()),
        (Class::B, source(columns[1])?, Tally::default()),
    ];
    let (mut classes, mut values) = (Vec::new(), Collector::default());
    while rows.advance()? {
        for (class, source, ended) in &mut sides {
            if rows.cell(source.column).is_empty() {
                ended.add(rows.line());
            } else {
                check_no_gap(ended)?;
                source.push(&rows, &mut values)?;
                classes.push(*class);
            }
        }
    }
    let mut notes = rows.notes();
    for (_, source, ended) in &sides {
        let title = quoted(&table.titles[source.column]);
        ended.report(&format!("{title} ends before the table does"), &mut notes);
        notes.extend(source.batched.as_ref().map(ToString::to_string));
    }
    let (unit, values) = values.finish(table.layout.mark(), &mut notes)?;
    TwoClasses {
        unit,
        names: columns.map(|column| printable(&table.titles[column]).into_owned()),
        observations: classes.into_iter().zip(values).collect(),
        thousandths: None,
        paired: true,
        batched: sides.into_iter().find_map(|side| side.1.batched),
        interleaving: Interleaving::Unknown,
        format: table.dialect.format(),
        notes,
    }
    .checked()
}

/// A table's timings, with the labels of each row.
struct Long {
    unit: ctopt_bucketing::Unit,
    values: Vec<u64>,
    /// For each column of labels: its names, and each row's place among them.
    labels: Vec<(Distinct, Vec<u16>)>,
    notes: Vec<String>,
}

impl Long {
    fn read(
        table: &Table,
        mut rows: Rows<impl Read>,
        timings: &Source,
        filters: &[Filter],
        columns: &[usize],
    ) -> Result<Self> {
        let mut labels: Vec<(Distinct, Vec<u16>)> =
            columns.iter().map(|_| Default::default()).collect();
        let (mut values, mut left_out) = (Collector::default(), Tally::default());
        while rows.advance()? {
            if !filters.iter().all(|filter| filter.keeps(&rows)) {
                left_out.add(rows.line());
                continue;
            }
            timings.push(&rows, &mut values)?;
            for (&column, (names, places)) in columns.iter().zip(&mut labels) {
                let place = match rows.cell(column) {
                    "" => Err(refusal!(Malformed, "the class is missing; fill it in")),
                    cell => names.place(cell),
                };
                // The limit on series is below 2^16.
                places.push(place.map_err(|error| error.at(rows.line()))? as u16);
            }
        }
        let mut notes = rows.notes();
        left_out.report("left out other series", &mut notes);
        notes.extend(timings.batched.as_ref().map(ToString::to_string));
        let (unit, values) = values.finish(table.layout.mark(), &mut notes)?;
        Ok(Self {
            unit,
            values,
            labels,
            notes,
        })
    }

    /// Picks two of the labels in the first column of them.
    fn into_classes(mut self, table: &Table, pair: Option<&str>) -> Result<TwoClasses> {
        let (Distinct { names, .. }, places) = self.labels.swap_remove(0);
        let mut all: Vec<usize> = (0..names.len()).collect();
        if names.len() == 2 {
            // Which class comes first is chance, and the effect's sign shouldn't be.
            all.sort_by_key(|&place| &names[place]);
        }
        let picked = Menu::new(&names, &[]).two(pair, &all)?;
        let class = |place: u16| match usize::from(place) {
            place if place == picked[0] => Some(Class::A),
            place if place == picked[1] => Some(Class::B),
            _ => None,
        };
        let rows = places.iter().zip(self.values);
        let observations: Vec<_> = rows
            .filter_map(|(&place, value)| Some((class(place)?, value)))
            .collect();
        if let others @ 1.. = places.len() - observations.len() {
            let others = counted(others as u64, "row");
            self.notes
                .push(format!("left out {others} of other classes"));
        }
        TwoClasses {
            unit: self.unit,
            names: picked.map(|place| printable(&names[place]).into_owned()),
            interleaving: Interleaving::of(&observations),
            observations,
            thousandths: None,
            paired: false,
            batched: None,
            format: table.dialect.format(),
            notes: self.notes,
        }
        .checked()
    }
}

/// Both classes of one of dudect-bencher's benchmarks, which are timings of one operation.
pub(super) fn pooled_dudect(table: &Table, source: impl Read, options: &Options) -> Result<Series> {
    let mut classes = read(table, source, options)?;
    let values: Vec<u64> = classes
        .observations
        .iter()
        .map(|&(_, value)| value)
        .collect();
    classes
        .notes
        .push("both classes were read as one series".to_owned());
    remark_on(&values, &mut classes.notes);
    Ok(Series {
        notes: classes.notes,
        ..Series::new(classes.format, classes.unit, values)?
    })
}

/// dudect-bencher keeps a list for each class, and writes the two in alternating rows.
fn dudect(table: &Table, mut long: Long, wanted: Option<&str>) -> Result<TwoClasses> {
    let (benches, bench_of_row) = long.labels.swap_remove(1);
    let all: Vec<usize> = (0..benches.names.len()).collect();
    let bench = Menu::new(&benches.names, &[]).one(wanted, &all)?;
    let in_bench = || {
        bench_of_row
            .iter()
            .map(|&place| usize::from(place) == bench)
    };
    let (mut keep_value, mut keep_class) = (in_bench(), in_bench());
    let (classes, places) = &mut long.labels[0];
    long.values.retain(|_| keep_value.next() == Some(true));
    places.retain(|_| keep_class.next() == Some(true));

    if matches!(&classes.names[..], [only] if parse_cost(only).is_ok_and(|class| class.value == 0))
    {
        if places.len() % 2 == 1 {
            return Err(refusal!(
                Malformed,
                "every row has class 0, as dudect-bencher 0.7 writes its pairs of rows, but the \
                 count of rows is odd, so one is lost; write the file again"
            ));
        }
        classes.names = vec!["left".to_owned(), "right".to_owned()];
        places
            .iter_mut()
            .skip(1)
            .step_by(2)
            .for_each(|place| *place = 1);
        long.notes.push(
            "every row has class 0, as dudect-bencher 0.7 writes; the rows were read as left and \
             right in turn"
                .to_owned(),
        );
    }
    Ok(TwoClasses {
        interleaving: Interleaving::Unknown,
        ..long.into_classes(table, None)?
    })
}
