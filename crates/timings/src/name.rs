//! What a column's name says about its values.

use crate::error::{Result, refuse};
use crate::quantity::is_numeric;
use crate::text::{quoted, regex, trim};
use crate::unit::UNIT_NAMES;
use crate::{Batched, SourceUnit};

pub(crate) const TIME: &str = "time times timing timings latency latencies duration durations elapsed runtime \
    runtimes walltime reqtime apptime delay cost costs rtt took value values measurement measurements";
/// Words that say no more than which part of an operation was timed.
const PART: &str = "in of the per op operation wall real cpu response request req exec execution \
    run line total user sys system connect connection wait waiting queue ttfb dns tls server \
    client upstream db read write send receive sent received service rt urt";
const AVERAGE: &str = "mean avg average";
/// Words that name a statistic at the end of any name.
const STATISTIC: &str = "median min max minimum maximum stddev stdev percentile quantile fastest \
    slowest best worst";
/// Words that name one only where the name has little else, as `ci_low` has and `s3_bucket` hasn't.
const BARE_STATISTIC: &str = "med std sd dev deviation standard variance sum iqr mad q1 q2 q3 p1 \
    p5 5th stderr sem sigma cv rsd rme moe ci geomean bin bins bucket buckets le bound bounds cdf \
    pct percentiles quantiles histogram";
const QUALIFIER: &str = "low high lower upper lo hi start end error err lat rel relative";
/// What has a mean or a maximum and is no time: a state of the machine, or a class of inputs.
const UNTIMED: &str = "cpu load temp temperature freq power queue weight hw key input case bits \
    threads";
const THROUGHPUT: &str = "throughput thrpt rate rps qps tps iops fps hz khz mhz ghz bps kbps mbps \
    gbps bandwidth speed ops";
const SIZE: &str = "bytes size kb mb gb kib mib gib memory mem rss allocs allocations length";
const CLOCK: &str = "timestamp stamp ts date datetime epoch unix start started begin end ended \
    stop finish at";
const BOOKKEEPING: &str = "id index idx i n no nr num number seq row run trial iteration iter \
    iterations iters round rep repeat sample count status code exit thread threads pid seed bits \
    unnamed year";
const FOREIGN_UNIT: &str = "ps picoseconds min mins minute minutes h hr hours days";
/// Words that make another unit of the one that follows them.
const FACTOR: &str = "k m g kilo mega giga pico centi deci tens hundreds thousand thousands \
    million millions billion billions tenths hundredths thousandths";

/// Whether `word` is in a list that spaces divide.
pub(crate) fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

/// What a column holds, by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Timing,
    /// Means over batches.
    Average,
    Unknown,
    /// A row number, a status or the like.
    Bookkeeping,
    Timestamp,
    Summary,
    Throughput,
    Size,
    /// A time in a unit that isn't read, such as minutes or `100 ns`.
    ForeignUnit,
}

/// What a column's name says.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Heading {
    pub role: Role,
    pub unit: Option<SourceUnit>,
}

/// The lower-case words of a name, split at punctuation and at camel case. `/` is the word `per`.
pub(crate) fn words(name: &str) -> Vec<String> {
    // No header is longer, and this bounds the work on a line that is no header.
    let name = &name[..name.floor_char_boundary(200)];
    let mut spaced = String::new();
    for (at, c) in name.char_indices() {
        // What a wrong encoding leaves of `µs` must not be read as `s`.
        let may_be_mu = c == '?' || !(c.is_ascii() || c.is_whitespace());
        // One small letter before a capital is a unit (`mS`), not a word.
        let small_letters = spaced.chars().rev().take(2).filter(|c| c.is_lowercase());
        match c {
            '/' => spaced.push_str(" per "),
            'Â' => {}
            // k6 writes a percentile as `p(95)`, and others as `95%`.
            '(' if spaced == "p" || spaced.ends_with(" p") => {}
            '%' if spaced.ends_with(char::is_numeric) => spaced.push_str(" percentile "),
            _ if may_be_mu && name[at + c.len_utf8()..].starts_with(['s', 'S']) => spaced.push(c),
            _ if c.is_uppercase() && small_letters.count() == 2 => spaced.extend([' ', c]),
            _ => spaced.push(if c.is_alphanumeric() { c } else { ' ' }),
        }
    }
    let mut words = Vec::from_iter(spaced.split_whitespace().map(str::to_lowercase));
    // `micro seconds` and `$\mu$s` are one word.
    words.dedup_by(|word, prefix| {
        let is_seconds = SourceUnit::spelled(word) == Some(SourceUnit::Seconds);
        let joins = is_seconds && among("milli micro mu u \u{B5} \u{3BC} nano n", prefix);
        prefix.extend(joins.then_some('s'));
        joins
    });
    words
}

/// The unit that a name states, with its place. `s` and `us` are words too, so the place matters.
pub(crate) fn unit_in(words: &[String]) -> Option<(usize, SourceUnit)> {
    let is_plain = |word: &String| [TIME, PART, AVERAGE].iter().any(|list| among(list, word));
    words.iter().enumerate().rev().find_map(|(index, word)| {
        let unit = SourceUnit::spelled(word)?;
        let (before, after) = (&words[..index], &words[index + 1..]);
        let fits = match word.as_str() {
            "second" => index > 0 && after.is_empty(),
            "s" | "us" if index == 0 => after.first().is_none_or(|w| w == "per" || among(TIME, w)),
            "s" | "us" => after.iter().all(is_plain),
            _ => after.iter().all(is_plain) || before.last().is_none_or(|word| among(TIME, word)),
        };
        // In `after 5 ms` the unit belongs to the 5, but in `rsa_2048_ms` to the column.
        (fits && !matches!(before, [.., word, _] if word == "after")).then_some((index, unit))
    })
}

/// Whether the unit that follows the words `before` comes with a factor: `k cycles`, `(100 ns)`.
fn is_scaled(name: &str, before: &[String]) -> bool {
    let factor = before.iter().rfind(|word| *word != "of");
    // Outside brackets, a number is more likely a key's size: `rsa_2048_ms`.
    let bracketed = regex!(r"[(\[][ x×*]*[0-9][0-9⁰-⁹¹²³ .,^+eE−⁻-]*([^(\[]*)$").captures(name);
    bracketed.is_some_and(|found| bare_unit(&found[1]).is_some())
        || factor.is_some_and(|word| among(FACTOR, word))
}

/// Whether a word names a statistic wherever it ends a name: `max`, `p99`, but not the curve `p256`.
fn is_statistic(word: &str) -> bool {
    let percentile = regex!(r"^((perc|pct|tp|p|q)([0-9]{2}|100|99[0-9]+)|[0-9]{2,3}th)$");
    among(STATISTIC, word) || percentile.is_match(word)
}

/// Whether a word says no more than that something was timed.
fn is_about_time(word: &str) -> bool {
    among(TIME, word) || among(PART, word) || SourceUnit::spelled(word).is_some()
}

/// What a name of the form `A per B` holds, if that form tells.
fn role_of_ratio(words: &[String], is_timed: bool) -> Option<Role> {
    let per = words.iter().rposition(|word| word == "per")?;
    let (above, below) = (words[..per].last().map_or("", |w| w), words.get(per + 1)?);
    let is_unit = |word| SourceUnit::spelled(word).is_some();
    // `ops/s` is a rate, but `time/s` is a time in seconds.
    let is_rate = (is_unit(below) || below.starts_with("min")) && !among(TIME, above);
    Some(match below.as_str() {
        _ if is_rate && above != "t" => Role::Throughput,
        "byte" | "bit" | "kb" | "mb" | "kib" | "mib" => Role::Throughput,
        "op" if above == "b" => Role::Size,
        "op" | "iter" if is_timed => Role::Average,
        // `time per call` may be of one call, but `ns/call` is how benchmarks write a mean.
        "call" | "iteration" if is_unit(above) => Role::Average,
        _ if is_timed && below.parse::<u64>().is_ok_and(|count| count > 1) => Role::Summary,
        _ => return None,
    })
}

impl Heading {
    pub(crate) fn of(name: &str) -> Self {
        let words = words(name);
        let found = unit_in(&words);
        let has = |list: &str| words.iter().any(|word| among(list, word));
        let last_is = |list: &str| words.last().is_some_and(|word| among(list, word));
        let is_timed = found.is_some() || has(TIME);
        let telling = Vec::from_iter(words.iter().filter(|word| !is_about_time(word)));
        // A long name, or one with a number, describes a class of inputs: `padding of 8 bytes`.
        let is_terse = telling.len() <= 3 && !telling.iter().any(|word| is_numeric(word));
        let names = |list| is_terse && found.is_none() && (last_is(list) || !is_timed && has(list));
        // `sign_avg` and `sign_p99` are of a time, as nothing names another quantity.
        let may_be_timed = is_timed || (words.len() <= 4 && !has(UNTIMED));
        let is_bare = |word: &str| among(BARE_STATISTIC, word) || is_statistic(word);
        let mut core = telling.iter().filter(|word| {
            !among(QUALIFIER, word) && !among(AVERAGE, word) && word.parse::<u16>().is_err()
        });
        let is_summary = has("median stddev stdev")
            || telling.last().is_some_and(|word| is_statistic(word))
            || (core.next().is_some_and(|word| is_bare(word)) && core.all(|word| is_bare(word)));
        let is_clock = is_terse && has(CLOCK) && !has("to latency duration elapsed");
        let is_scaled = found.is_some_and(|(at, _)| is_scaled(name, &words[..at]));

        let role = match role_of_ratio(&words, is_timed) {
            Some(Role::Average) if is_summary => Role::Summary,
            Some(role) => role,
            None if names(THROUGHPUT) => Role::Throughput,
            None if names(SIZE) => Role::Size,
            None if may_be_timed && is_summary => Role::Summary,
            None if is_clock => Role::Timestamp,
            None if is_scaled || (last_is(FOREIGN_UNIT) && has(TIME)) => Role::ForeignUnit,
            None if may_be_timed && has(AVERAGE) => Role::Average,
            None if is_timed => Role::Timing,
            None if name == "#" || (is_terse && last_is(BOOKKEEPING)) => Role::Bookkeeping,
            None => Role::Unknown,
        };
        let unit = found.map(|(_, unit)| unit);
        Self { role, unit }
    }

    /// Whether the column is named like times, or averages of them.
    pub(crate) fn is_timed(self) -> bool {
        matches!(self.role, Role::Timing | Role::Average)
    }

    /// Refuses a column that holds no timings, and marks one of averages.
    pub(crate) fn admit(self, name: &str) -> Result<Option<Batched>> {
        let name = quoted(name);
        let what = match self.role {
            Role::Timing | Role::Unknown | Role::Bookkeeping => return Ok(None),
            Role::Average => {
                let reason = format!("the column is named {name}");
                let remedy = "time each call by itself, and name the column as in `time_ns`";
                return Ok(Some(Batched { reason, remedy }));
            }
            Role::ForeignUnit => refuse!(
                "{name} is in a unit that isn't read; convert its values to {UNIT_NAMES}, and \
                 rename it"
            ),
            Role::Timestamp => "a timestamp",
            Role::Summary => "a summary with no samples",
            Role::Throughput => "a throughput",
            Role::Size => "a size",
        };
        refuse!(
            "{name} is {what}, not the time of each operation; export the single timings. If the \
             name misleads, change it, as to `time_ns`"
        )
    }
}

/// The unit that a cell holds alone, perhaps in brackets.
pub(crate) fn bare_unit(cell: &str) -> Option<SourceUnit> {
    let inner = trim(cell.trim_matches(['(', ')', '[', ']']));
    SourceUnit::spelled(inner.strip_prefix("in ").unwrap_or(inner))
}

/// Whether a text starts with a letter, and is no unit.
pub(crate) fn is_word(text: &str) -> bool {
    text.starts_with(char::is_alphabetic) && bare_unit(text).is_none()
}

/// Whether a cell is a unit of anything that benchmarks report: `ms`, `ns/iter`, `MB/s`, `kB`.
pub(crate) fn is_any_unit(cell: &str) -> bool {
    let role = Heading::of(cell).role;
    let is_other = matches!(role, Role::Throughput | Role::Size | Role::Average);
    is_other || among(FOREIGN_UNIT, cell) || bare_unit(cell).is_some()
}

/// Whether a name only says which part of an operation was timed, as `rt` and `db_ms` do.
pub(crate) fn is_measure(name: &str) -> bool {
    name.contains(char::is_alphabetic) && words(name).iter().all(|word| is_about_time(word))
}

/// Whether the key of a field is a name for a time.
pub(crate) fn names_time(key: &str) -> bool {
    let heading = Heading::of(key);
    heading.is_timed() || key == "t" || (heading.role == Role::Unknown && is_measure(key))
}

/// Whether two names are those of two measures of one operation, as `elapsed` and `db_ms` are.
pub(crate) fn are_measures(names: [&str; 2]) -> bool {
    let is_total = |word: &String| among(TIME, word) || word == "total";
    let is_whole = |name: &str| is_measure(name) && words(name).iter().any(is_total);
    words(names[0]) != words(names[1])
        && (names.into_iter().all(is_measure) || names.into_iter().any(is_whole))
}

/// Whether a cell stands for a measurement that failed, so that it can't be a header.
pub(crate) fn is_failure(cell: &str) -> bool {
    const FAILURE: &str = "nan inf infinity na null none nil undefined timeout timed error err \
        fail failed failure dnf missing";
    const HEDGE: &str = "about approx approximately around ca circa roughly nearly over under";
    let words = words(cell);
    let is_bad = match &words[..] {
        [hedge, number, ..] if among(HEDGE, hedge) => is_numeric(number),
        [first, ..] => among(FAILURE, first) || words == ["n", "per", "a"],
        [] => true,
    };
    // `3400 (retry)` is a value with a remark, but `2048 bits`, `2048_ns` and `2nd run` are names.
    let starts_as_number = cell.starts_with(|c: char| c.is_numeric() || "<>~-+.".contains(c));
    let is_name = regex!(r"_|[Bb]it|^[0-9]+(st|nd|rd|th) ").is_match(cell);
    (is_bad && unit_in(&words).is_none()) || (starts_as_number && !is_name) || cell.starts_with('#')
}

/// Whether a row that starts with this cell sums up other rows.
pub(crate) fn is_summary_label(cell: &str) -> bool {
    const STARTS: [&str; 6] = ["total", "subtotal", "grand", "mean", "average", "median"];
    const LABELS: [&str; 15] = [
        "totals", "sum", "avg", "min", "max", "minimum", "maximum", "stddev", "stdev", "std",
        "count", "p50", "p90", "p95", "p99",
    ];
    let (first, rest) = cell.split_once(' ').unwrap_or((cell, ""));
    let first = first.trim_end_matches([':', '.']);
    let is_first = |word: &&str| word.eq_ignore_ascii_case(first);
    STARTS.iter().any(is_first)
        || (LABELS.iter().any(is_first) && (rest.is_empty() || is_measure(rest)))
}
