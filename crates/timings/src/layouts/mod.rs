//! The layouts of files of records. Each has a reader that yields [`Record`]s.
//!
//! The first records decide the layout and name the columns. Then the whole file streams past once,
//! from its top, so those records go through the same checks as the rest.

mod fields;
pub(crate) mod json_records;
mod labelled;
mod pattern;
mod rails;
mod table;
mod words;

use self::fields::{Splitter, without_colours};
use self::table::Shape;
use crate::Pattern;
use crate::comments::fields_directive;
use crate::error::{Result, refusal};
use crate::lines::{Line, Lines};
use crate::name::is_word;
use crate::record::Record;
use crate::source::Contents;
use crate::text::trim;

/// The layout in which one request takes many lines, some with durations of their own.
pub(crate) const RAILS: &str = "Rails log";

/// The names of a file's columns, and its first records.
pub(crate) struct Head {
    /// The layout's name, such as `CSV`.
    pub layout: &'static str,
    /// Whether each record names its own fields, and may lack some. A table's rows have them all.
    pub is_log: bool,
    /// One name for each column, which is empty where the file gives none.
    pub names: Vec<String>,
    pub records: Vec<Record>,
}

/// Takes what a reader finds, in the file's order.
pub(crate) trait Visitor {
    fn record(&mut self, record: &Record) -> Result<()>;

    /// Takes a comment's text. `is_late` says that it stands below the first record.
    fn comment(&mut self, line: u64, text: &str, is_late: bool) -> Result<()>;
}

/// Reads a whole file, and gives its notes on what it passed over.
pub(crate) type Reader<'a> = Box<dyn FnOnce(&mut dyn Visitor) -> Result<Vec<String>> + 'a>;

/// Opens a log that has an entry on each of its `lines`, of which the `first` are given.
fn open_log<'a>(
    layout: &'static str,
    splitter: &dyn Fn() -> Splitter,
    first: &[Line],
    mut lines: Lines<'a>,
) -> Contents<'a> {
    fields::open(layout, splitter, first, move |take| {
        while lines.advance()? {
            if take(lines.number(), lines.line())? {
                lines.found_data();
            }
        }
        while layout == RAILS && take(lines.number(), "")? {}
        Ok(())
    })
}

/// Opens a file of `lines`, which starts with the `first`, by the user's pattern.
pub(crate) fn open_by_pattern<'a>(
    Pattern(regex): &Pattern,
    first: &[Line],
    lines: Lines<'a>,
) -> Result<Contents<'a>> {
    let mut fitting = first.to_vec();
    fitting.retain(|(_, line)| regex.is_match(&without_colours(trim(line))));
    if let (true, Some((line, text))) = (fitting.is_empty(), first.get(first.len() / 2)) {
        let error = refusal!("the pattern fits none of the first {} lines", first.len());
        return Err(error.at(*line).showing(text));
    }
    let splitter = || pattern::splitter(regex, pattern::time_group(regex));
    Ok(open_log("lines", &splitter, &fitting, lines))
}

/// Finds the layout of a file of `lines`, from its `start` and the `first` lines in that.
/// `expects_columns` says that the user asked for a column or for two classes.
pub(crate) fn open<'a>(
    start: &str,
    first: &[Line],
    lines: Lines<'a>,
    expects_columns: bool,
) -> Result<Contents<'a>> {
    let log = |name, split: &dyn Fn() -> Splitter, lines| Ok(open_log(name, split, first, lines));
    if json_records::is_json_lines(first) {
        return log("JSON lines", &json_records::line_splitter, lines);
    }
    if count(first, |line| fields_directive(line).is_some()) > 0 {
        return log("W3C log", &labelled::w3c_splitter, lines);
    }
    if most(first, labelled::is_ltsv) {
        return log("LTSV", &|| Box::new(labelled::split_ltsv), lines);
    }
    // A table's cells may hold `bits=2048`, or a line of a log.
    let shape = table::find(start, first, expects_columns);
    // What clients send may divide a log's lines alike, but its first line is no header.
    let is_entry = |name: &String| name.contains(' ') && name.contains([':', '=']);
    let is_table = |shape: &Shape| shape.fits_header() && !shape.names.iter().any(is_entry);
    if !shape.as_ref().is_ok_and(is_table) {
        if let Some(regex) = pattern::of_server(first) {
            return log("access log", &|| pattern::splitter(regex, None), lines);
        }
        if rails::is_rails(first) {
            return log(RAILS, &rails::splitter, lines);
        }
        let has_cells =
            shape.as_ref().is_ok_and(Shape::has_commas) && most(first, words::has_cells);
        // A few lines with a time make a log too, if they stand among messages and not numbers.
        let is_log = most(first, words::is_entry)
            || (are_messages(first) && count(first, words::is_timed_entry) >= 2);
        if is_log && !has_cells {
            return log("access log", &words::splitter, lines);
        }
    }
    Ok(table::open(shape?, lines))
}

/// Whether most of the lines have a word after a space, as messages do and lists of numbers don't.
pub(crate) fn are_messages(lines: &[Line]) -> bool {
    most(lines, |line| line.split(' ').skip(1).any(is_word))
}

/// Whether more than half of the lines fit.
fn most(lines: &[Line], fits: impl Fn(&str) -> bool) -> bool {
    count(lines, fits) * 2 > lines.len()
}

fn count(lines: &[Line], fits: impl Fn(&str) -> bool) -> usize {
    let fits = |(_, line): &&Line| fits(&without_colours(line));
    lines.iter().filter(fits).count()
}
