//! Works out a table's layout from its first rows.

use std::collections::HashSet;

use super::delimiter;
use super::name::{Meaning, Role, bare_unit, is_failure, is_summary_label};
use super::records::{Delimiter, Records, comment};
use crate::collect::no_timings;
use crate::error::Result;
use crate::number::Mark;
use crate::quantity::{Quantity, is_numeric};
use crate::text::{counted, quoted, trim};

/// How many rows decide the layout.
const HEAD_ROWS: usize = 1000;
/// How many rows of settings, such as `Samples,1000`, may stand above a header.
const SETTINGS_ROWS: usize = 30;

pub(crate) struct HeadRow {
    pub line: u64,
    pub text: String,
}

/// The shape of a table.
pub(crate) struct Layout {
    pub delimiter: Delimiter,
    /// One name for each column; empty names where there is no header.
    pub names: Vec<String>,
    /// The last line before the data, other than blank lines and comments.
    pub preamble_end: u64,
    /// The header's cells, to recognise it where files were joined.
    pub header: Option<Vec<String>>,
    /// The first rows of data.
    pub rows: Vec<Vec<String>>,
    pub notes: Vec<String>,
}

struct Row {
    line: u64,
    cells: Vec<String>,
}

impl Row {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells
            .iter()
            .map(String::as_str)
            .filter(|cell| !cell.is_empty())
    }

    /// The count of cells, without the empty ones at the end.
    fn width(&self) -> usize {
        self.cells
            .iter()
            .rposition(|cell| !cell.is_empty())
            .map_or(0, |last| last + 1)
    }

    /// Whether a cell is a short name for timings, and so no title.
    fn names_timings(&self) -> bool {
        self.filled().any(|cell| {
            let meaning = Meaning::of(cell);
            let brief = meaning.unit.is_some() || !cell.contains(' ');
            brief && !is_numeric(cell) && matches!(meaning.role, Role::Timing | Role::Average)
        })
    }

    /// Whether this is a line of dashes, or Excel's note of the delimiter.
    fn is_decoration(&self) -> bool {
        let rule = |cell: &str| cell.len() >= 3 && cell.chars().all(|c| "-=+: ".contains(c));
        self.filled().all(rule) || self.cell(0).starts_with("sep=")
    }
}

impl Layout {
    /// Reads the layout from `head`, the whole lines at the start of a file.
    pub(crate) fn find(head: &[u8], is_whole: bool, expects_columns: bool) -> Result<Self> {
        let (head, comments) = first_rows(head, is_whole)?;
        let delimiter = delimiter::find(&head, expects_columns)?;
        let divide = |row: &HeadRow| -> Result<Row> {
            let cells = delimiter
                .cells(&row.text)
                .map_err(|error| error.at(row.line))?;
            Ok(Row {
                line: row.line,
                cells: cells
                    .iter()
                    .map(|cell| cell.replace("\"\"", "\""))
                    .collect(),
            })
        };
        let mut rows = head.iter().map(divide).collect::<Result<Vec<_>>>()?;
        rows.retain(|row| row.width() > 0);

        let Some(start) = data_start(&rows) else {
            return Err(nothing_numeric(&rows));
        };
        let mut body = rows.split_off(start);
        let (raw_width, width) = (
            usual(&body, |row| row.cells.len()),
            usual(&body, Row::width),
        );
        // A failed first measurement must not pass for a header or a title.
        let numeric: Vec<usize> = (0..width)
            .filter(|&column| is_numeric(body[0].cell(column)))
            .collect();
        let has_failed = |row: &mut Row| {
            let cells = numeric.iter().map(|&column| row.cell(column));
            let mut cells = cells.filter(|cell| !cell.is_empty()).peekable();
            let any = cells.peek().is_some() && !row.is_decoration();
            any && cells.all(|cell| is_failure(cell) && !is_numeric(cell))
        };
        while let Some(row) = rows.pop_if(has_failed) {
            body.insert(0, row);
        }
        let mut preamble_end = rows.last().map_or(0, |row| row.line);
        rows.retain(|row| !row.is_decoration());

        let units = (rows.len() > 1 && rows[rows.len() - 2].width() >= width)
            .then(|| rows.pop_if(|row| row.filled().all(|cell| bare_unit(cell).is_some())))
            .flatten();
        // A lone cell at the left, above several columns, is a title.
        let numbered = delimiter::counts_up(body.iter().map(|row| row.cell(0)));
        let fits = |row: &Row| {
            row.width() > 1 || width == 1 || (width == 2 && numbered && row.names_timings())
        };
        // Under a plain header such as `time_ns`, words are bad data.
        if let Some(index) = rows
            .iter()
            .rposition(|row| fits(row) && row.names_timings())
            && rows[index].width() >= width
            && rows[index]
                .filled()
                .all(|cell| cell.split(' ').count() <= 2)
            && units.is_none()
            && index + 1 < rows.len()
        {
            preamble_end = rows[index].line;
            body.splice(..0, rows.drain(index + 1..));
        }
        let mut header = rows.pop_if(|row| fits(row));

        let mut notes = Vec::new();
        if let Some(first) = rows.first() {
            notes.push(format!(
                "passed over {} above the table, from line {}: {}",
                counted(rows.len() as u64, "line"),
                first.line,
                quoted(&first.filled().collect::<Vec<_>>().join(" "))
            ));
        }
        if let Some(row) = &header
            && row.width() == 1
            && !row.names_timings()
        {
            let (line, name) = (row.line, quoted(row.cell(0)));
            notes.push(format!("line {line}, {name}, was taken for the header"));
        }
        if header.is_none() {
            // NumPy and gnuplot write the header as a comment.
            let above = comments.iter().rfind(|row| row.line < body[0].line);
            header = above.and_then(|row| divide(row).ok()).filter(|row| {
                let name =
                    |cell: &str| cell.split(' ').count() <= 3 && !cell.split(' ').any(is_numeric);
                let told = |cell: &str| Meaning::of(cell).role != Role::Unknown;
                row.width() == width && row.filled().all(name) && row.filled().any(told)
            });
        }

        let mut names = header
            .as_ref()
            .map_or_else(|| vec![String::new(); raw_width], |row| row.cells.clone());
        // R writes no name above its row numbers.
        if names.len() + 1 == width
            && numbered
            && (width == 2 || delimiter != Delimiter::Byte(b','))
        {
            names.insert(0, String::new());
        }
        for (name, unit) in names
            .iter_mut()
            .zip(units.iter().flat_map(|row| &row.cells))
        {
            *name = trim(&format!("{name} {unit}")).to_owned();
        }
        Ok(Self {
            delimiter,
            names,
            preamble_end,
            header: header.map(|row| row.cells),
            rows: body.into_iter().map(|row| row.cells).collect(),
            notes,
        })
    }

    /// The cells of a column in the first rows, without the empty ones.
    pub(crate) fn column(&self, column: usize) -> impl Iterator<Item = &str> {
        let cells = self.rows.iter().filter_map(move |row| row.get(column));
        cells.map(String::as_str).filter(|cell| !cell.is_empty())
    }

    pub(crate) fn distinct(&self, column: usize) -> usize {
        self.column(column).collect::<HashSet<_>>().len()
    }

    /// Whether at least half of a column's first cells are numbers.
    pub(crate) fn is_numeric(&self, column: usize) -> bool {
        let numbers = self.column(column).filter(|cell| is_numeric(cell)).count();
        numbers > 0 && numbers * 2 >= self.column(column).count()
    }

    /// The decimal mark of the numbers in the first rows, if those that show one agree.
    pub(crate) fn mark(&self) -> Option<Mark> {
        // One mark at most, since `192.168.100.200` is no evidence.
        let cells = self
            .rows
            .iter()
            .flatten()
            .filter(|cell| cell.matches(['.', ',']).count() == 1);
        let mut marks = cells.filter_map(|cell| Quantity::parse(cell)?.needs());
        let first = marks.next()?;
        marks.all(|mark| mark == first).then_some(first)
    }

    /// The words such as `sum` that start several rows, and so name an operation, not a total.
    pub(crate) fn ordinary_labels(&self) -> HashSet<String> {
        let firsts = self
            .rows
            .iter()
            .filter_map(|row| row.iter().find(|cell| !cell.is_empty()));
        let mut seen = HashSet::new();
        let again = firsts.filter(|cell| is_summary_label(cell) && !seen.insert(*cell));
        again
            .filter(|cell| !cell.to_lowercase().contains("total"))
            .cloned()
            .collect()
    }
}

/// The first rows, and the comments among them.
fn first_rows(head: &[u8], is_whole: bool) -> Result<(Vec<HeadRow>, Vec<HeadRow>)> {
    let mut records = Records::new(head);
    let (mut rows, mut comments) = (Vec::new(), Vec::new());
    while rows.len() < HEAD_ROWS {
        match records.advance() {
            Ok(true) => {}
            Ok(false) if rows.is_empty() && !is_whole => return Err(crate::lines::no_data()),
            Err(error) if rows.is_empty() || is_whole => return Err(error),
            // The head may end inside a quoted cell. A real fault comes up again with the data.
            Ok(false) | Err(_) => break,
        }
        let (list, text) = match comment(records.text()) {
            Some(text) => (&mut comments, trim(text)),
            None => (&mut rows, records.text()),
        };
        let (line, text) = (records.line(), text.to_owned());
        list.push(HeadRow { line, text });
    }
    Ok((rows, comments))
}

/// The median of a measure of the rows, leaning to the larger.
fn usual(rows: &[Row], measure: impl Fn(&Row) -> usize) -> usize {
    let mut measures: Vec<usize> = rows.iter().map(measure).collect();
    measures.sort_unstable();
    measures[measures.len() / 2]
}

/// The index of the first row of data.
fn data_start(rows: &[Row]) -> Option<usize> {
    let numeric: Vec<&Row> = rows
        .iter()
        .filter(|row| row.filled().any(is_numeric))
        .collect();
    let later = &numeric[numeric.len() / 2..];
    let mut votes = vec![0; later.iter().map(|row| row.cells.len()).max()?];
    for (column, cell) in later.iter().flat_map(|row| row.cells.iter().enumerate()) {
        votes[column] += usize::from(is_numeric(cell));
    }
    let most = votes.iter().copied().max()?;
    let holds_numbers = |column: usize| votes.get(column).is_some_and(|&count| count * 2 > most);
    let is_data = |row: &Row| {
        (row.cells.iter().enumerate())
            .any(|(column, cell)| holds_numbers(column) && is_numeric(cell))
    };
    let start = rows.iter().position(is_data)?;
    if rows[..start]
        .iter()
        .any(|row| row.width() > 1 && row.names_timings())
    {
        return Some(start);
    }

    // Settings such as `Samples,1000` have distinct words first, and a header after them.
    let mut keys = HashSet::new();
    for (index, row) in rows.iter().enumerate().skip(start).take(SETTINGS_ROWS) {
        let data_follows = rows.get(index + 1).is_some_and(is_data);
        if !is_data(row) && row.width() > 1 && row.names_timings() && data_follows {
            return Some(index + 1);
        }
        if is_numeric(row.cell(0)) || !keys.insert(row.cell(0)) {
            break;
        }
    }
    // A header may hold numbers, as in `run,2048,3072`, or the `,0` of pandas.
    let first = rows[start].cell(0);
    let has_header = rows[..start].iter().any(|row| row.width() > 1);
    let is_name =
        first.is_empty() && rows[start].cell(1) == "0" || !is_numeric(first) && !is_failure(first);
    let skip = !has_header && holds_numbers(0) && is_name && start + 1 < rows.len();
    Some(start + usize::from(skip))
}

/// Explains a file with no number in it, by a cell that starts like one, if any.
fn nothing_numeric(rows: &[Row]) -> crate::Error {
    let with_digits = |row: &&Row| row.cell(0).starts_with(|c: char| c.is_ascii_digit());
    match rows.iter().find(with_digits) {
        Some(row) => crate::quantity::unreadable(row.cell(0)).at(row.line),
        None => no_timings(),
    }
}
