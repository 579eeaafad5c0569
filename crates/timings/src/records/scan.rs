//! One pass over the records, which gathers the timings that were asked for.

use std::collections::HashMap;

use super::Columns;
use super::candidates::candidates;
use super::captured::whole_time;
use super::field::Field;
use super::filter::{Filter, Seen};
use super::selection::Picked;
use super::time_column::TimeColumn;
use super::usual_line::{UsualLine, may_be_request};
use crate::collect::Collector;
use crate::costs::Costs;
use crate::distinct::Distinct;
use crate::duration::is_placeholder;
use crate::error::{Result, refusal, refuse};
use crate::formats::tables::has_failed;
use crate::layouts::{RAILS, Reader, Visitor};
use crate::options::Choices;
use crate::quantity::unreadable;
use crate::record::Record;
use crate::text::{Tallies, counted, listed, quoted};
use crate::{Options, Remedy, limits};

const ABORTED: &str = "left out aborted requests, which have no time and may be the slowest";
const COMMENT: &str = "passed over comments among the data";
const FAILED: &str = "failed requests were kept, though a failure may take another time";
const UNREAD: &str = "lines that were not read hold a duration or name a class";

/// What a pass found beside the costs.
#[derive(Default)]
pub(super) struct Found {
    /// The names in the field of classes.
    pub classes: Distinct,
    /// For each value, its place among those names, or among two columns of timings.
    pub places: Vec<u16>,
    /// For each such place, how many requests a log gave no time.
    pub aborted: HashMap<u16, u64>,
    /// How many other lines may be requests of the classes.
    pub unread: u64,
    /// The other columns of labels that divide the records read into series.
    pub mixed: Vec<Seen>,
    /// The paths of the requests read, where they have several and none was picked.
    pub routes: Option<Seen>,
}

struct Scan<'a> {
    columns: &'a Columns,
    options: &'a Options,
    times: Vec<TimeColumn<'a>>,
    picked: &'a mut Picked,
    outcomes: Vec<(usize, &'static str)>,
    /// In a table, the columns of timings, beside which one may end early.
    all_times: Vec<usize>,
    /// In a log, what the lines with a timing have in common.
    usual_line: Option<UsualLine>,
    labels: Vec<Seen>,
    /// The path and the method of the requests.
    routes: Vec<Seen>,
    values: Collector,
    found: Found,
    filtered_out: u64,
    tallies: Tallies,
}

/// Reads the one or two columns of timings that were picked, in the records that the filters keep.
pub(super) fn scan(
    columns: &Columns,
    reader: Reader,
    picked: &mut Picked,
    options: &Options,
) -> Result<(Costs, Found)> {
    let (times, class) = (&picked.times, picked.class);
    let is_free = |&field: &Field| {
        !times.contains(&field.column()) && class != Some(field) && picked.filter(field).is_none()
    };
    let labels = || columns.labels.iter().copied().map(Field::Column);
    // A load tool's label names the route, whatever the URLs under it.
    let has_label = columns.is_known() && !labels().all(|label| is_free(&label));
    let routes = [columns.path(), columns.method()].into_iter().flatten();
    let routes = routes.filter(|route| !has_label && is_free(route));
    let time = |&column: &usize| TimeColumn::new(columns, column, &picked.filters, options.unit);
    let other_times = candidates(columns, class.map(Field::column)).unwrap_or_default();
    let mut scan = Scan {
        columns,
        options,
        times: times.iter().map(time).collect::<Result<_>>()?,
        labels: labels().filter(is_free).map(Seen::new).collect(),
        routes: routes.map(Seen::new).collect(),
        outcomes: columns.outcomes(),
        all_times: [&other_times[..], times].concat(),
        usual_line: columns.is_log.then(|| UsualLine::of(columns, times)),
        picked,
        values: Collector::default(),
        found: Found::default(),
        filtered_out: 0,
        tallies: Tallies::default(),
    };
    let notes = reader(&mut scan)?;
    scan.finish(notes)
}

impl Visitor for Scan<'_> {
    fn record(&mut self, record: &Record) -> Result<()> {
        self.take(record).map_err(|error| error.at(record.line))
    }

    fn comment(&mut self, line: u64, text: &str, is_late: bool) -> Result<()> {
        if is_late {
            self.tallies.add(COMMENT, line);
        }
        let check = |time: &TimeColumn| time.check_comment(text, is_late).map_err(|e| e.at(line));
        self.times.iter().try_for_each(check)
    }
}

impl Scan<'_> {
    fn take(&mut self, record: &Record) -> Result<()> {
        if !self.passes_filters(record)? {
            self.filtered_out += 1;
            return Ok(());
        }
        let tells = |&(column, name): &(_, &str)| has_failed(name, record.cell(column));
        let has_failed = self.outcomes.iter().find_map(tells) == Some(true);
        if self.columns.is_log && !self.has_times(record, has_failed)? {
            return Ok(());
        }
        let is_pair = self.times.len() > 1;
        for (place, time) in (0..).zip(&mut self.times) {
            match (record.has(time.column), time.ended) {
                (true, None) => {
                    let text = match self.options.pattern {
                        Some(_) => whole_time(record, time.column)?,
                        None => record.cell(time.column),
                    };
                    time.push(text, record, &mut self.values)?;
                    self.found.places.extend(is_pair.then_some(place));
                }
                (false, _) if self.all_times.iter().any(|&other| record.has(other)) => {
                    time.ended.get_or_insert(record.line);
                }
                // A value after empty cells shows that those stand for lost samples.
                (_, ended) => return Err(unreadable("").at(ended.unwrap_or(record.line))),
            }
        }
        if self.picked.class.is_some() && self.found.places.len() < self.values.count() {
            let missing = || refusal!(PickRecords => "the class is missing; fill it in");
            let place = self.class_of(record)?.ok_or_else(missing)?;
            self.found.places.push(place);
        }
        limits::check_samples(self.found.places.len() as u64, limits::CLASS_SAMPLES)?;
        for seen in self.labels.iter_mut().chain(&mut self.routes) {
            if !self.columns.is_log || record.has(seen.field.column()) {
                seen.add(seen.field.of(record));
            }
        }
        if has_failed {
            self.tallies.add(FAILED, record.line);
        }
        Ok(())
    }

    fn passes_filters(&mut self, record: &Record) -> Result<bool> {
        let (columns, picked) = (self.columns, &mut self.picked);
        let is_read = |&&column: &&usize| {
            let mut fields = picked.filters.iter().map(Filter::field).chain(picked.class);
            picked.times.contains(&column) || fields.any(|field| field.column() == column)
        };
        if let Some(&column) = record.repeated.iter().find(is_read) {
            refuse!(
                "the line fits two values of {}; log one, or if the lines of several requests are \
                 mixed, tag each with the ID of its request",
                columns.quoted(column)
            );
        }
        let (mut is_kept, mut has_other_value) = (true, false);
        for filter in &mut picked.filters {
            let fits = filter.see(record);
            is_kept &= fits;
            has_other_value |= !fits && (record.has(filter.field().column()) || filter.bars(""));
        }
        // A record that only lacks the field doesn't show that it is of another kind, unless the
        // user rules those out.
        if !is_kept && !has_other_value {
            if !columns.is_log && self.options.conditions.is_empty() {
                refuse!("the row doesn't name its series; fill the name in");
            } else if columns.is_log {
                self.count_unread(record);
            }
        }
        Ok(is_kept)
    }

    /// Counts a line that is passed over, if it may be a request of one of two classes.
    fn count_unread(&mut self, record: &Record) {
        let is_check = self.picked.class.is_some() || self.times.len() > 1;
        let has_time = record.mentions(self.picked.times[0]);
        // A server times what is no request too, such as a scanner's bytes.
        let is_timed = has_time
            && !self
                .usual_line
                .as_ref()
                .is_some_and(UsualLine::is_access_log);
        let mut patterns = self.options.pattern.iter();
        if is_check
            && (has_time || self.columns.layout != RAILS)
            && (is_timed || may_be_request(&record.text, &self.found.classes.names))
            && !patterns.any(|pattern| pattern.dismisses(&record.text))
        {
            self.tallies.add(UNREAD, record.line);
            self.found.unread += 1;
        }
    }

    /// Whether a line of a log has its timings. One that has none is counted, or is an error.
    fn has_times(&mut self, record: &Record, has_failed: bool) -> Result<bool> {
        let times = &self.picked.times;
        let missing = times.iter().find(|&&at| is_placeholder(record.cell(at)));
        let is_other = |usual: &UsualLine| usual.is_other_message(record, times[0]);
        if self.usual_line.as_ref().is_some_and(is_other) && !(has_failed && missing.is_some()) {
            let what = match self.options.pattern {
                Some(_) => "passed over lines in which the pattern finds no time",
                None => "passed over lines of other kinds, which have no timing",
            };
            self.tallies.add(what, record.line);
            self.count_unread(record);
            return Ok(false);
        }
        let Some(&missing) = missing else {
            return Ok(true);
        };
        if !record.mentions(missing) && !self.columns.is_named(missing) {
            refuse!(GivePattern =>
                "the line has more or fewer fields than the others, so its timing can't be found \
                 by number; mend it, or log the time as `key=value`"
            );
        } else if !record.mentions(missing) && !has_failed {
            let name = self.columns.quoted(missing);
            refuse!(PickRecords => "{name} is missing from a line that may stand for the slowest request");
        }
        self.tallies.add(ABORTED, record.line);
        let side = (times.len() > 1).then_some(u16::from(missing != times[0]));
        if let Some(place) = side.or(self.class_of(record)?) {
            *self.found.aborted.entry(place).or_default() += 1;
        }
        Ok(false)
    }

    /// The place of a record's class. Under conditions such as `status=2*`, the one that fits is it.
    fn class_of(&mut self, record: &Record) -> Result<Option<u16>> {
        let Some(field) = self.picked.class.filter(|class| record.has(class.column())) else {
            return Ok(None);
        };
        let (value, asked_for) = (field.of(record), self.picked.two_classes());
        let fitting = asked_for.into_iter().flatten().find(|own| own.fits(value));
        let name = fitting.map_or(value, |wanted| &wanted.value);
        // The limit on series is below 2^16.
        Ok(Some(self.found.classes.place(name)? as u16))
    }

    fn finish(mut self, mut notes: Vec<String>) -> Result<(Costs, Found)> {
        let columns = self.columns;
        if self.filtered_out > 0 {
            notes.push(self.note_on_filters()?);
        }
        if let (0, aborted @ 1..) = (self.values.count(), self.tallies.count(ABORTED)) {
            let name = columns.quoted(self.picked.times[0]);
            refuse!(PickSeries => "{name} has no time in any of the {aborted} requests; pick another field");
        }
        for time in &self.times {
            let name = columns.quoted(time.column);
            let note = |line| format!("{name} ends before the other columns, at line {line}");
            notes.extend(time.ended.map(note));
        }
        notes.extend(self.tallies.notes());
        notes.extend(columns.format.note.map(str::to_owned));
        // A label that never repeats names single inputs, not series.
        let series = 2..self.values.count() / self.times.len();
        let are_series = |seen: &Seen| !seen.is_full && series.contains(&seen.names().len());
        self.labels.retain(are_series);
        self.routes.retain(|seen| seen.names().len() > 1);
        let is_path = |seen: &mut Seen| matches!(seen.field, Field::Path(_));
        let routes = self.routes.extract_if(.., is_path).next();
        let methods = self.routes.first().filter(|_| routes.is_none());
        notes.extend(methods.map(|methods| methods.pooled(columns)));
        let mut costs = self.values.finish(columns.mark(), notes)?;
        costs.batched = self.times.into_iter().find_map(|time| time.batched);
        (self.found.mixed, self.found.routes) = (self.labels, routes);
        Ok((costs, self.found))
    }

    /// The note on the records that the filters left out; an error if the user must choose again.
    fn note_on_filters(&self) -> Result<String> {
        let (columns, filters) = (self.columns, || self.picked.filters.iter());
        for filter in filters().filter(|filter| filter.must_be_sole) {
            Choices::new(filter.seen.names(), &[]).one(None)?;
        }
        let conditions = filters().flat_map(|filter| &filter.conditions);
        let kept = listed(conditions.map(|condition| quoted(&condition.text)));
        if self.values.count() == 0 && self.tallies.count(ABORTED) == 0 {
            let values = listed(filters().map(|filter| filter.seen.choices(columns)));
            let error = refusal!("no timed row has {kept}; the rows have {values}");
            if !self.options.conditions.is_empty() {
                return Err(error.asking(Remedy::PickRecords));
            }
            let list = columns.choices().list(columns.all());
            refuse!(PickSeries => "{error}; pick one of those, or one of these columns: {list}");
        }
        // The names let the user spot a mistyped one, which a tool's own metrics are not.
        let others = filters().flat_map(|filter| {
            let names = filter.seen.names().iter();
            names.filter(|name| !name.is_empty() && !filter.allows(name))
        });
        let others = others.filter(|name| (columns.format.metric_unit)(name) == Ok(None));
        let left = counted(self.filtered_out, "other row");
        let others = listed(others.take(8).map(|name| quoted(name)));
        let mut note = format!("read the rows with {kept}, and left {left}");
        if !others.is_empty() {
            note += &format!(", such as those of {others}");
        }
        Ok(note)
    }
}
