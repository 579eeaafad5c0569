//! Which lines are comments, and what a comment says about the values.

use crate::SourceUnit;
use crate::name::{TIME, among, bare_unit, is_any_unit, is_failure, is_word, unit_in, words};
use crate::quantity::is_numeric;
use crate::text::{regex, trim};

/// What may divide the cells of a line, apart from spaces.
pub(crate) const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];

fn first_cell(text: &str) -> &str {
    text.split(DELIMITERS).next().unwrap_or(text)
}

/// The text of a comment line.
pub(crate) fn comment(line: &str) -> Option<&str> {
    let line = trim(line);
    let Some(rest) = line.strip_prefix('#') else {
        return line.strip_prefix("//");
    };
    // Other cells may follow a spreadsheet's value, but words follow `##` in a comment.
    let has_words = first_cell(rest).split(' ').skip(1).any(is_word);
    let is_comment = has_words || !starts_with_spreadsheet_value(line);
    (is_comment && fields_directive(line).is_none()).then_some(rest)
}

/// How many lines at the `start` of a file are comments in a frame of `#####`. Anywhere else, such a
/// rule may be a spreadsheet's cell that is too narrow for its number.
pub(crate) fn banner_lines(start: &str) -> u64 {
    let banner = regex!(r"^\s*###+\s*\n(#\s*\n)*#[ \t].*\n(#([ \t\r].*)?\n)*(###+\s*?\n)?");
    banner
        .find(start)
        .map_or(0, |found| found.as_str().lines().count() as u64)
}

/// The names that a line `#Fields:` of the W3C's extended log format lists.
pub(crate) fn fields_directive(line: &str) -> Option<&str> {
    let names = trim(line).strip_prefix("#Fields:");
    names.filter(|names| !names.contains([',', ';']))
}

/// Whether a spreadsheet, in any language, could have written a line's first word where a value
/// should be: `####` for a number that is too wide, `#N/D`, `#¡VALOR!`, `#SAKNAS`.
pub(crate) fn starts_with_spreadsheet_value(line: &str) -> bool {
    let first = first_cell(line).split(' ').next().unwrap_or(line);
    let word = first.strip_prefix('#').unwrap_or_default();
    let is_capitals = word != word.to_lowercase() && word == word.to_uppercase();
    regex!(r"^(#+|.*[!?]|..?/..?|Error|error)$").is_match(word)
        || (is_capitals && !word.contains(char::is_numeric) && stated_unit(word).is_none())
}

/// Whether a comment that stands among timings may be a value too: one cell with no space after
/// its `#`, such as `#`, `#Deleted`, `#timeout` or `#10,55`. A small word, a name with a unit and a
/// rule of dashes are not, and nor is `#900`, a timing that was put aside.
pub(crate) fn is_marked_value(line: &str) -> bool {
    let Some(rest) = trim(line).strip_prefix('#') else {
        return false;
    };
    let cell = first_cell(rest);
    let is_prose = regex!(r"^(\t|[-*_~]{3,}$|[^,;\t|]*[ =:])").is_match(rest);
    let is_small_word = cell.starts_with(char::is_lowercase) && !is_failure(cell);
    let is_put_aside = cell == rest && is_numeric(cell);
    !(is_prose || is_small_word || is_put_aside || stated_unit(cell).is_some())
}

/// The unit that a comment gives the values, as `time_s` and `unit: us` do, and `sleep 5 s` doesn't.
pub(crate) fn stated_unit(comment: &str) -> Option<SourceUnit> {
    let words = words(comment);
    let (index, unit) = unit_in(&words)?;
    let before = words[..index].last().map_or("", |word| word);
    let is_quantity = is_numeric(before) && comment.contains(' ');
    let is_name = !trim(comment).contains([' ', '\'', '\u{2019}']) && !comment.ends_with("(s)");
    let is_of_values = before == "in" || words.iter().any(|word| names_values(word));
    (!is_quantity && (is_name || is_of_values)).then_some(unit)
}

/// Whether a comment gives the values a unit that isn't read, as `time (minutes)` does.
pub(crate) fn states_foreign_unit(comment: &str) -> bool {
    let is_foreign = |unit| is_any_unit(unit) && bare_unit(unit).is_none();
    let words = words(comment);
    matches!(&words[..], [.., what, unit] if is_foreign(unit) && (names_values(what) || what == "in"))
}

fn names_values(word: &str) -> bool {
    among(TIME, word) || among("unit units", word)
}
