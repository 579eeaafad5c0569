//! Finds what divides a table's cells.

use super::head::HeadRow;
use super::name::{Meaning, Role, bare_unit, is_label};
use super::records::{Delimiter, unquote};
use crate::error::{COLUMN_OPTION, Result, refusal};
use crate::quantity::is_numeric;
use crate::text::quoted;

const COMMA: Delimiter = Delimiter::Byte(b',');
/// Rarer characters first, since a comma or a space may be part of a number.
const CANDIDATES: [Delimiter; 5] = [
    Delimiter::Byte(b'\t'),
    Delimiter::Byte(b';'),
    Delimiter::Byte(b'|'),
    COMMA,
    Delimiter::Spaces,
];

/// How a delimiter divides the head of a file.
struct Trial<'a> {
    delimiter: Delimiter,
    /// The rows that have a number, whole and divided.
    body: Vec<(&'a HeadRow, Vec<&'a str>)>,
    /// The last row before them.
    header: Option<(&'a HeadRow, Vec<&'a str>)>,
}

impl<'a> Trial<'a> {
    fn new(delimiter: Delimiter, rows: &'a [HeadRow]) -> Result<Self> {
        let mut trial = Self {
            delimiter,
            body: Vec::new(),
            header: None,
        };
        for row in rows {
            let cells = match delimiter.cells(&row.text) {
                Ok(cells) => cells,
                // Prose has many spaces without being a wide table.
                Err(_) if delimiter == Delimiter::Spaces => continue,
                Err(error) => return Err(error.at(row.line)),
            };
            if cells.iter().any(|cell| is_numeric(cell)) {
                trial.body.push((row, cells));
            } else if trial.body.is_empty() && !(trial.header.is_some() && is_subhead(&cells)) {
                trial.header = Some((row, cells));
            }
        }
        Ok(trial)
    }

    /// How many rows hold a number among several cells.
    fn divided(&self) -> usize {
        self.body.iter().filter(|(_, row)| row.len() > 1).count()
    }

    /// Whether the header has as many cells as most rows. `Latency, ms` is one name, not two.
    fn header_agrees(&self) -> bool {
        self.header.as_ref().is_some_and(|(whole, header)| {
            let same = |(_, row): &&(_, Vec<_>)| row.len() == header.len();
            let one_name = matches!(header[..], [name, unit] if bare_unit(unit).is_some()
                && names_a_quantity(name, &whole.text) && !self.first_cells_count());
            header.len() > 1
                && !one_name
                && self.body.iter().filter(same).count() * 2 > self.body.len()
        })
    }

    /// Whether each row is a number and then a word, under no header that names a unit for it.
    fn is_number_and_word(&self) -> bool {
        let unit =
            |(_, names): &(_, Vec<&str>)| names.len() == 2 && Meaning::of(names[0]).unit.is_some();
        let is_pair = |(_, row): &(_, Vec<&str>)| matches!(row[..], [_, word] if !is_numeric(word));
        self.body.iter().all(is_pair) && !self.header.as_ref().is_some_and(unit)
    }

    /// Whether the first cells are row numbers.
    fn first_cells_count(&self) -> bool {
        counts_up(self.body.iter().map(|(_, row)| row[0]))
    }

    /// Whether the rows show that the delimiter is inside a number, as in `3,05` or `3 038 117`.
    fn cuts_numbers(&self) -> bool {
        let padded = |cell: &&str| matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]);
        let width = self.body[0].1.len();
        (self.body.iter()).any(|(_, row)| row.len() != width || row[1..].iter().any(padded))
    }
}

/// Whether `name`, which `header` follows by a unit, is what that unit measures: `Zeit, ms`, but
/// not `id,ms`.
fn names_a_quantity(name: &str, header: &str) -> bool {
    match Meaning::of(name).role {
        Role::Unknown => !name.is_empty() && !is_label(name) && header.contains(", "),
        role => role != Role::Bookkeeping,
    }
}

/// Whether a row has only units and dashes, as a row below the header may.
fn is_subhead(cells: &[&str]) -> bool {
    cells
        .iter()
        .all(|cell| bare_unit(cell).is_some() || cell.chars().all(|c| c == '-'))
}

/// Whether the cells are three or more whole numbers, each one above the last.
pub(crate) fn counts_up<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let numbers: Option<Vec<u64>> = cells.map(|cell| cell.parse().ok()).collect();
    numbers.is_some_and(|numbers| {
        numbers.len() >= 3 && (numbers.windows(2)).all(|two| two[0].checked_add(1) == Some(two[1]))
    })
}

/// The delimiter of the rows. `expects_columns` says that the user asked for a column or for two
/// classes, which settles whether `1,250` is one cell or two.
pub(crate) fn find(rows: &[HeadRow], expects_columns: bool) -> Result<Delimiter> {
    let whole = Trial::new(Delimiter::None, rows)?;
    let mut trials = Vec::new();
    for delimiter in CANDIDATES {
        trials.push(Trial::new(delimiter, rows)?);
    }
    let most = trials.iter().map(|trial| trial.body.len()).max();
    let most = most.unwrap_or(0).max(whole.body.len());
    // A title such as `Run 7` also divides into a word and a number, so such rows must be many.
    let titles = |trial: &Trial| {
        let first = whole.body.first().map_or(0, |(row, _)| row.line);
        trial
            .body
            .iter()
            .filter(|(row, _)| row.line < first)
            .count()
    };
    trials.retain(|trial| {
        let titles = titles(trial);
        let many = trial.divided().saturating_sub(titles) * 2 > most - titles;
        match trial.delimiter {
            // `5 min` is a value in an unknown unit, not a value and a remark.
            Delimiter::Spaces => many && !trial.is_number_and_word(),
            _ => many || (trial.header_agrees() && trial.body.len() == most),
        }
    });

    // `1 3,4` is divided by its space: at the comma, its first cell would be no number.
    let spaced = trials.iter().any(|trial| {
        let numbers = |(_, row): &(_, Vec<&str>)| row.iter().all(|cell| is_numeric(cell));
        trial.delimiter == Delimiter::Spaces && trial.body.iter().all(numbers)
    });
    trials.retain(|trial| !(spaced && trial.delimiter == COMMA && whole.body.is_empty()));

    let agreeing = trials.iter().find(|trial| trial.header_agrees());
    let Some(trial) = agreeing.or(trials.first()) else {
        return Ok(Delimiter::None);
    };
    if whole.body.len() * 2 <= trial.body.len() {
        return Ok(trial.delimiter);
    }

    // Most rows read both as one number and as several.
    let header = whole.header.as_ref().map(|(row, _)| unquote(&row.text));
    let counted = trial.first_cells_count();
    let columns = match (trial.delimiter, header) {
        (Delimiter::Byte(byte), _) if byte != b',' => true,
        (COMMA, _) if trial.header_agrees() => true,
        (_, Some(_)) if trial.header_agrees() && counted => true,
        _ if trial.cuts_numbers() => false,
        (_, Some(header)) if trial.header_agrees() => {
            // `wall time` is one name; `fixed_ns random_ns` is two.
            let units = header
                .split(' ')
                .filter(|word| Meaning::of(word).unit.is_some());
            expects_columns && units.count() != 1 || header.matches('_').count() > 1
        }
        // A few timings may count up by chance, but not many.
        (_, Some(header)) => {
            counted && (trial.body.len() > 5 || Meaning::of(header).role != Role::Timing)
        }
        (_, None) if counted || expects_columns => true,
        (_, None) => return Err(one_or_several(whole.body[0].0)),
    };
    Ok(if columns {
        trial.delimiter
    } else {
        Delimiter::None
    })
}

fn one_or_several(row: &HeadRow) -> crate::Error {
    refusal!(
        Ambiguous,
        "{} is ambiguous: it may be one number, with a decimal comma or a thousands separator, or \
         several columns; add a header line, or for columns pick one with {COLUMN_OPTION}",
        quoted(&row.text)
    )
    .at(row.line)
}
