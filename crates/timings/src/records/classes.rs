//! Reads two classes: a column for each, or a class and a timing in each record.

use std::collections::HashSet;

use super::Columns;
use super::candidates::candidates;
use super::field::Field;
use super::scan::scan;
use super::selection::Picked;
use crate::error::{Result, refusal, refuse};
use crate::layouts::{Head, Reader};
use crate::name::{Role, are_measures};
use crate::options::Choices;
use crate::quantity::{has_unit, size_of_number};
use crate::record::{Record, rises, usual};
use crate::text::counted;
use crate::{Class, Condition, Error, Interleaving, Options, Remedy, TwoClasses};

pub(crate) fn classes(head: Head, reader: Reader, options: &Options) -> Result<TwoClasses> {
    let columns = &Columns::new(head)?;
    let mut picked = chosen(columns, options)?;
    let is_guess = picked.class.is_none() && picked.times.len() != 2;
    complete(columns, &mut picked, is_guess)?;
    let (mut costs, mut found) = scan(columns, reader, &mut picked, options)?;
    let class = picked.class.map(Field::column);
    let is_guess = is_guess && class.is_none_or(|class| columns.keys[class] != "class");
    // Labels that were measured one after the other may show only after the first records.
    let is_late = |column| is_guess && columns.distinct(column) < 2;
    if let Some(seen) = found.mixed.iter().find(|seen| is_late(seen.field.column())) {
        let series = seen.choices(columns);
        refuse!(PickClassColumn => "the rows also hold the series {series}; name the column of classes");
    }
    let (mixed, notes) = (found.mixed.iter().take(1), &mut costs.notes);
    notes.extend(mixed.chain(&found.routes).map(|seen| seen.pooled(columns)));
    if let Some(class) = class.filter(|class| is_guess && !columns.labels.contains(class)) {
        let name = columns.quoted(class);
        notes.push(format!("{name} was taken for the classes"));
    }
    let is_all_zero = matches!(&found.classes.names[..], [one] if size_of_number(one) == Some(0.0));
    if columns.format.alternates && is_all_zero {
        let cause = "every row has class 0, as dudect-bencher 0.7 writes its pairs of rows";
        if found.places.len() % 2 == 1 {
            refuse!("{cause}, but their count is odd, so one is lost; write the file again");
        }
        found.classes.names = vec!["left".to_owned(), "right".to_owned()];
        found.places = [0, 1].repeat(found.places.len() / 2);
        notes.push(format!("{cause}; they were read as left and right in turn"));
    }
    let places = match picked.class {
        Some(_) => two_of(&found.classes.names, &picked)?,
        None => [0, 1],
    };
    let side = |&place: &u16| match places.iter().position(|&at| at == usize::from(place))? {
        0 => Some(Class::A),
        _ => Some(Class::B),
    };
    let sides = found.places.iter().map(side);
    if let others @ 1.. = sides.clone().filter(Option::is_none).count() as u64 {
        let rows = counted(others, "row");
        notes.push(format!("left out {rows} of other classes"));
    }
    let names = places.map(|at| match class {
        Some(_) => found.classes.names[at].as_str(),
        None => &columns.titles[picked.times[at]],
    });
    let mut read = costs.into_classes(columns.layout, names, sides)?;
    read.aborted = places.map(|at| found.aborted.get(&(at as u16)).copied().unwrap_or(0));
    (read.paired, read.unread) = (class.is_none(), found.unread);
    if read.paired || columns.format.alternates {
        read.interleaving = Interleaving::Unknown;
    }
    Ok(read)
}

/// What the user chose: perhaps the column of timings or two of them, and perhaps that of classes.
fn chosen(columns: &Columns, options: &Options) -> Result<Picked> {
    let (wanted, choices) = (options.wanted(), columns.choices());
    let is_class = |column| columns.labels.contains(&column) || !columns.is_numeric(column);
    // `2,1` is not a pair of columns where the first holds the classes 1 and 2.
    let pair = wanted.and_then(|_| choices.two(wanted).ok());
    let pair = pair.filter(|pair| options.class.is_none() && !is_class(pair[1]));
    let mut picked = Picked::parse(columns, wanted.filter(|_| pair.is_none()), options, true)?;
    picked.times.extend(pair.into_iter().flatten());
    if let Some(named) = options.class.as_ref().map(|class| class.text()) {
        let (name, values) = match named.split_once('=') {
            Some(parts) if choices.find(named) == Ok(None) => parts,
            _ => (named, ""),
        };
        let field = columns.field(name, Remedy::PickClassColumn)?;
        for value in values.splitn(2, ',').filter(|value| !value.is_empty()) {
            picked.add(field, format!("{name}={value}").parse()?);
        }
        picked.class = Some(field);
    } else if picked.class.is_none() {
        let among_times = picked.times.extract_if(.., |at| is_class(*at)).next();
        // Two values that conditions ask for are the classes, unless a label may give others.
        let is_alone = |field: &Field| {
            let is_rival = |&at: &usize| at != field.column() && columns.distinct(at) > 1;
            picked.times.len() < 2 && !columns.labels.iter().any(is_rival)
        };
        let asked_for = picked.field_of_two().filter(is_alone);
        picked.class = among_times.map(Field::Column).or(asked_for);
    }
    Ok(picked)
}

/// Adds what the user left open, so that there is a column of timings and one of classes, or two
/// of timings. Where two readings remain, it asks.
fn complete(columns: &Columns, picked: &mut Picked, is_guess: bool) -> Result<()> {
    if picked.times.is_empty() {
        picked.times = candidates(columns, picked.class.map(Field::column))?;
    }
    if is_guess {
        picked.class = class_column(columns, picked)?.map(Field::Column);
    }
    let choices = columns.choices();
    if picked.class.is_some() {
        return choices.only(&picked.times).map(drop);
    } else if let (&[only], 2..) = (&picked.times[..], columns.titles.len()) {
        let (only, list) = (columns.quoted(only), choices.list(columns.all()));
        refuse!(PickClassColumn =>
            "a leak test needs two classes, but there are only the timings {only}; give a column \
             for each class, or a class on each row. The columns are: {list}"
        );
    }
    let pair = match &picked.labels {
        Some(names) => choices.two(Some(names))?,
        None => choices.only_two(&picked.times)?,
    };
    picked.times = pair.to_vec();
    let doubt = doubt_about(columns, pair).filter(|_| is_guess);
    doubt.map_or(Ok(()), |doubt| Err(unclear(columns, &pair, doubt)))
}

fn unclear(columns: &Columns, pair: &[usize], doubt: &str) -> Error {
    let list = columns.choices().list(pair.iter().copied());
    refusal!(PickTwoSeriesOrClassColumn =>
        "the columns {list} may be {doubt}; if they are two classes pick both, and otherwise pick \
         the timings and name the column of classes"
    )
}

/// The column that gives each record's class, if the file is of that kind.
fn class_column(columns: &Columns, picked: &Picked) -> Result<Option<usize>> {
    let (times, filters, outcomes) = (&picked.times, &picked.filters, columns.outcomes());
    let is_read = |row: &&Record| row.has(times[0]) && filters.iter().all(|own| own.keeps(row));
    let rows = Vec::from_iter(columns.records.iter().filter(is_read));
    let groups =
        |a, b| HashSet::<_>::from_iter(rows.iter().map(|row| [a, b].map(|at| row.cell(at)))).len();
    // From the surest sign to the weakest. Classes that weren't interleaved show one name at first.
    let rank = |column: usize| {
        let (is_label, count) = (columns.labels.contains(&column), groups(column, column));
        let is_outcome = outcomes.iter().any(|&(at, _)| at == column);
        let is_free = !matches!(columns.role(column), Role::Timing | Role::Timestamp)
            && (is_outcome || !columns.is_known());
        let is_words = is_free && !columns.is_numeric(column) && !is_outcome;
        let has_two = count == 2 && rows.len() > 2 && rows.iter().all(|row| row.has(column));
        let is_beside_one = times.len() == 1 && columns.distinct(column) > 0;
        let signs = [
            columns.keys[column] == "class",
            is_label && (2..rows.len()).contains(&count),
            has_two && is_words,
            has_two && is_free,
            is_beside_one && is_label,
            is_beside_one && is_words,
        ];
        Some((signs.iter().position(|&shows| shows)?, column))
    };
    let is_open = |&at: &usize| !times.contains(&at) && picked.filter(Field::Column(at)).is_none();
    let ranked = Vec::from_iter(columns.all().filter(is_open).filter_map(rank));
    let Some(&(best, first)) = ranked.iter().min() else {
        return Ok(None);
    };
    let equals = ranked.iter().filter(|own| own.0 == best).map(|own| own.1);
    // Columns that divide the rows alike, as a name and its URL do, give the same classes.
    let differs = |other| groups(first, other) > groups(first, first).min(groups(other, other));
    if equals.clone().any(differs) {
        let list = columns.choices().list(equals);
        refuse!(PickClassColumn => "several columns may give the classes; name one: {list}");
    } else if times.len() == 2 && best > 0 {
        let doubt = format!("the classes, but so may {}", columns.quoted(first));
        return Err(unclear(columns, times, &doubt));
    }
    Ok(Some(first))
}

/// What else than two classes the names or the values say that two columns may be.
fn doubt_about(columns: &Columns, pair: [usize; 2]) -> Option<&'static str> {
    let numbers = pair.map(|column| columns.numbers(column));
    let is_sorted = |own: &Vec<f64>| own.len() >= 4 && own.is_sorted_by(|a, b| a < b);
    if numbers.iter().all(is_sorted) || numbers.iter().any(|own| rises(own)) {
        return Some("the readings of a clock, whose difference is the timing");
    }
    let is_time =
        |&at: &usize| columns.role(at) != Role::Unknown || columns.cells(at).all(has_unit);
    let [first, second] = numbers.map(usual);
    let (ratio, rows) = (first.max(second) / first.min(second), columns.records.len());
    let [a, b] = pair.map(|column| columns.distinct(column));
    let are_unlike = ((a == 2 || b == 2) && rows >= 8)
        || (ratio > 2.0 && a.min(b) <= (rows / 2).clamp(2, 20))
        || (ratio > 10.0 && !pair.iter().any(|&column| columns.is_named(column)));
    let is_doubtful = columns.is_log
        || are_measures(pair.map(|column| columns.titles[column].as_str()))
        || (are_unlike && !pair.iter().all(is_time));
    is_doubtful.then_some("two measures of one operation, or a timing and its class")
}

/// The places of two of the classes that the records name.
fn two_of(names: &[String], picked: &Picked) -> Result<[usize; 2]> {
    let joined = |[a, b]: [&Condition; 2]| format!("{},{}", a.value, b.value);
    let wanted = picked.labels.clone().or(picked.two_classes().map(joined));
    let mut places = Choices::new(names, &[]).two(wanted.as_deref())?;
    if wanted.is_none() {
        // Which class comes first is chance, and the effect's sign shouldn't be.
        places.sort_by_key(|&place| &names[place]);
    }
    Ok(places)
}
