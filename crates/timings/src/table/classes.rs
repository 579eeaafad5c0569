//! Reads two classes from a table: a column for each, or a class and a timing on each row.

use std::collections::HashSet;

use super::candidates::candidates;
use super::clocks::may_be_readings;
use super::columns::Table;
use super::row::Row;
use super::scan::{Found, Scan};
use super::selection::Selection;
use crate::error::{Result, refusal};
use crate::leak::Class;
use crate::lines::Lines;
use crate::name::{Role, are_measures};
use crate::options::Menu;
use crate::quantity::size_of_number;
use crate::text::{counted, quoted};
use crate::{Column, Error, Interleaving, Options, Remedy, TwoClasses};

pub(crate) fn classes(table: &Table, lines: Lines, options: &Options) -> Result<TwoClasses> {
    let (wanted, menu) = (options.column.as_ref().map(Column::text), table.menu());
    let named = options
        .class
        .as_ref()
        .map(|name| menu.one(Some(name.text()), &[]));
    let mut class = named
        .transpose()
        .map_err(|error| error.asking(Remedy::PickClassColumn))?;
    let is_class = |column: usize| table.labels.contains(&column) || !table.head.is_numeric(column);
    let mut selection = match menu.two(wanted, &[]) {
        // `2,1` is no pair of columns where the first holds the classes 1 and 2.
        Ok(columns) if class.is_none() && !is_class(columns[1]) => Selection {
            columns: columns.to_vec(),
            ..Selection::default()
        },
        _ => Selection::parse(table, wanted, true)?,
    };
    let mut picked = selection.columns.extract_if(.., |column| is_class(*column));
    class = class.or(selection.class).or_else(|| picked.next());
    drop(picked);
    let is_chosen = class.is_some() || selection.columns.len() == 2;
    let mut columns = match selection.columns[..] {
        [] => candidates(table, class)?,
        _ => selection.columns.clone(),
    };
    if !is_chosen {
        class = class_column(table, &columns, &selection)?;
    }
    if class.is_some() {
        columns = vec![menu.one(None, &columns)?];
    } else if columns.len() == 1 {
        let (title, all) = (
            quoted(&table.titles[columns[0]]),
            menu.list(0..table.titles.len()),
        );
        let error = refusal!(
            Column,
            "a leak test needs two classes, but there are only the timings {title}; give a \
             column for each class, or a class on each row. The columns are: {all}"
        );
        return Err(if table.titles.len() > 1 {
            error.asking(Remedy::PickClassColumn)
        } else {
            error
        });
    } else {
        columns = menu
            .two(wanted.filter(|_| selection.labels.is_some()), &columns)?
            .to_vec();
        if !is_chosen && may_be_readings(table, [columns[0], columns[1]]) {
            return Err(unclear(
                table,
                &columns,
                "may be the readings of a clock, whose difference is the timing",
            ));
        }
        if !is_chosen && !could_be_classes(table, [columns[0], columns[1]]) {
            return Err(unclear(
                table,
                &columns,
                "may be two measures of one operation, or a timing and its class",
            ));
        }
    }
    let mut found = Scan::run(
        table,
        lines,
        &columns,
        selection.filters,
        class,
        options.unit,
    )?;
    // Labels that were measured one after the other may show only after the first rows.
    let is_guess = !is_chosen && class.is_none_or(|class| table.keys[class] != "class");
    if let Some(late) = found
        .mixed
        .iter()
        .find(|watch| is_guess && table.head.distinct(watch.column) < 2)
    {
        return Err(refusal!(
            Column => PickClassColumn,
            "the rows also hold the series {}; name the column of classes",
            late.choices(table)
        ));
    }
    found
        .reading
        .notes
        .extend(found.mixed.first().map(|watch| watch.pooled(table)));
    let Some(class) = class else {
        let names = [0, 1].map(|side| table.titles[columns[side]].as_str());
        let sides = found
            .places
            .iter()
            .map(|&place| Some([Class::A, Class::B][usize::from(place)]));
        let read = found
            .reading
            .into_classes(table.format_name, names, sides)?;
        return Ok(TwoClasses {
            paired: true,
            interleaving: Interleaving::Unknown,
            ..read
        });
    };
    if is_guess && !table.labels.contains(&class) {
        found.reading.notes.push(format!(
            "{} was taken for the classes",
            quoted(&table.titles[class])
        ));
    }
    by_row(table, found, selection.labels.as_deref())
}

fn unclear(table: &Table, columns: &[usize], why: &str) -> Error {
    refusal!(
        Column => PickTwoSeriesOrClassColumn,
        "the columns {} {why}; if they are two classes pick both, and otherwise pick the timings \
         and name the column of classes",
        table.menu().list(columns.iter().copied())
    )
}

/// The column that gives each row's class, if the table is of that kind.
fn class_column(table: &Table, times: &[usize], selection: &Selection) -> Result<Option<usize>> {
    let head = &table.head;
    let is_read = |row: &&Row| {
        !row.cell(times[0]).is_empty() && selection.filters.iter().all(|filter| filter.keeps(row))
    };
    let rows: Vec<&Row> = head.rows().iter().filter(is_read).collect();
    let count = |columns: [usize; 2]| {
        HashSet::<_>::from_iter(
            rows.iter()
                .map(|row| columns.map(|column| row.cell(column))),
        )
        .len()
    };
    let distinct = |column| count([column; 2]);
    let outcomes = Vec::from_iter(table.outcomes().into_iter().map(|(column, _)| column));
    let is_label = |column| table.labels.contains(&column);
    let is_pair = |column: usize| {
        let may_be_class = match table.is_known() {
            true => outcomes.contains(&column),
            false => !matches!(table.meanings[column].role, Role::Timing | Role::Timestamp),
        };
        may_be_class
            && rows.len() > 2
            && distinct(column) == 2
            && rows.iter().all(|row| !row.cell(column).is_empty())
    };
    // From the surest sign to the weakest. Classes that weren't interleaved show one name at first.
    let signs: [&dyn Fn(usize) -> bool; 6] = [
        &|column| table.keys[column] == "class",
        &|column| is_label(column) && (2..rows.len()).contains(&distinct(column)),
        &|column| is_pair(column) && !head.is_numeric(column) && !outcomes.contains(&column),
        &is_pair,
        &|column| times.len() == 1 && is_label(column) && head.distinct(column) > 0,
        &|column| {
            times.len() == 1
                && !table.is_known()
                && head.distinct(column) > 0
                && !head.is_numeric(column)
        },
    ];
    let free = || {
        (0..table.titles.len())
            .filter(|column| !times.contains(column) && selection.is_free(*column))
    };
    let mut found = signs
        .iter()
        .map(|sign| Vec::from_iter(free().filter(|&column| sign(column))));
    let Some(found) = found.find(|found| !found.is_empty()) else {
        return Ok(None);
    };
    // Columns that divide the rows alike, as a name and its URL do, give the same classes.
    let differs =
        |&other: &usize| count([found[0], other]) > distinct(found[0]).min(distinct(other));
    if found.iter().any(differs) {
        let list = table.menu().list(found);
        return Err(refusal!(
            Column => PickClassColumn,
            "several columns may give the classes; name one: {list}"
        ));
    }
    if times.len() == 2 && table.keys[found[0]] != "class" {
        return Err(unclear(
            table,
            times,
            &format!(
                "may be the classes, but so may {}",
                quoted(&table.titles[found[0]])
            ),
        ));
    }
    Ok(Some(found[0]))
}

/// Whether nothing in the names or the values says that two columns are other than two classes.
fn could_be_classes(table: &Table, columns: [usize; 2]) -> bool {
    let head = &table.head;
    let [first, second] = columns.map(|column| head.median(column));
    let (low, high) = (first.min(second), first.max(second));
    let are_named_times = columns.iter().all(|&column| {
        table.meanings[column].role != Role::Unknown
            || head
                .column(column)
                .all(|cell| cell.ends_with(char::is_alphabetic))
    });
    let holds_codes =
        |&column: &usize| head.distinct(column) <= (head.rows().len() / 2).clamp(2, 20);
    let are_unnamed = columns.iter().all(|&column| table.keys[column].is_empty());
    let has_two_values = |&column: &usize| head.distinct(column) == 2 && head.rows().len() >= 8;
    let are_unlike = columns.iter().any(has_two_values)
        || (high > 2.0 * low && columns.iter().any(holds_codes))
        || (high > 10.0 * low && are_unnamed);
    head.layout().is_some()
        && head.rises(columns[0]) == head.rises(columns[1])
        && !are_measures(columns.map(|column| table.titles[column].as_str()))
        && (are_named_times || !are_unlike)
}

/// Picks two of the classes that the rows name.
fn by_row(table: &Table, mut found: Found, pair: Option<&str>) -> Result<TwoClasses> {
    let notes = &mut found.reading.notes;
    if table.format.alternates
        && matches!(&found.classes[..], [only] if size_of_number(only) == Some(0.0))
    {
        let cause = "every row has class 0, as dudect-bencher 0.7 writes its pairs of rows";
        if found.places.len() % 2 == 1 {
            return Err(refusal!(
                Malformed,
                "{cause}, but their count is odd, so one is lost; write the file again"
            ));
        }
        found.classes = vec!["left".to_owned(), "right".to_owned()];
        found.places = [0, 1].repeat(found.places.len() / 2);
        notes.push(format!("{cause}; they were read as left and right in turn"));
    }
    let names = &found.classes;
    let mut all: Vec<usize> = (0..names.len()).collect();
    if names.len() == 2 {
        // Which class comes first is chance, and the effect's sign shouldn't be.
        all.sort_by_key(|&place| &names[place]);
    }
    let picked = Menu::new(names, &[]).two(pair, &all)?;
    let sides = found.places.iter().map(|&place| {
        let side = picked
            .iter()
            .position(|&picked| picked == usize::from(place));
        side.map(|side| [Class::A, Class::B][side])
    });
    if let others @ 1.. = sides.clone().filter(Option::is_none).count() {
        notes.push(format!(
            "left out {} of other classes",
            counted(others as u64, "row")
        ));
    }
    let mut read = found.reading.into_classes(
        table.format_name,
        picked.map(|place| names[place].as_str()),
        sides,
    )?;
    if table.format.alternates {
        read.interleaving = Interleaving::Unknown;
    }
    Ok(read)
}
