//! The results of benchmark tools. Each reader lists a file's benchmarks, and only those that the
//! user picks are converted, so a fault in one doesn't block the others.

mod batches;
mod criterion;
mod go;
mod google;
mod hyperfine;
mod jmh;
mod json;
mod list;
mod pytest;

use crate::collect::{no_timings, remark_on};
use crate::error::{Result, refusal};
use crate::leak::Class;
use crate::options::Menu;
use crate::text::{printable, quoted};
use crate::{Batched, Column, Interleaving, Options, Series, SourceUnit, TwoClasses, limits};

pub(crate) use go::{is_go, read_go};
pub(crate) use json::is_json;

/// Gives a document's results if its tool wrote it, and otherwise `None`.
type JsonReader = for<'a> fn(&json::Document<'a>, &Options) -> Result<Option<Results<'a>>>;

const JSON_READERS: [JsonReader; 6] = [
    hyperfine::read,
    jmh::read,
    pytest::read,
    google::read,
    criterion::read,
    list::read,
];

/// One benchmark's values.
struct Timings {
    /// The unit that the tool wrote. The values are already converted from it.
    unit: SourceUnit,
    values: Vec<u64>,
    batched: Option<Batched>,
    notes: Vec<String>,
}

impl Timings {
    fn single(unit: SourceUnit, values: Vec<u64>) -> Self {
        Self {
            unit,
            values,
            batched: None,
            notes: Vec::new(),
        }
    }
}

type Convert<'a> = Box<dyn FnOnce() -> Result<Timings> + 'a>;

/// The benchmarks in a file.
pub(crate) struct Results<'a> {
    format: &'static str,
    names: Vec<String>,
    aliases: Vec<String>,
    converters: Vec<Option<Convert<'a>>>,
    notes: Vec<String>,
}

impl<'a> Results<'a> {
    fn new(format: &'static str) -> Self {
        Self {
            format,
            names: Vec::new(),
            aliases: Vec::new(),
            converters: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Adds a benchmark, which its name or its shorter `alias` picks.
    fn add(
        &mut self,
        name: &str,
        alias: &str,
        convert: impl FnOnce() -> Result<Timings> + 'a,
    ) -> Result<()> {
        limits::check_columns(self.names.len() + 1)?;
        self.names.push(name.to_owned());
        self.aliases.push(alias.to_owned());
        self.converters.push(Some(Box::new(convert)));
        Ok(())
    }

    fn menu(&self) -> Result<(Menu<'_>, Vec<usize>)> {
        if self.names.is_empty() {
            return Err(no_timings());
        }
        Ok((
            Menu::new(&self.names, &self.aliases),
            (0..self.names.len()).collect(),
        ))
    }

    fn take(&mut self, index: usize, options: &Options) -> Result<Series> {
        let convert = self.converters[index].take().ok_or_else(no_timings)?;
        let mut timings = convert()?;
        let unit = timings.unit.agreed(options.unit)?.unit();
        remark_on(&timings.values, &mut timings.notes);
        Ok(Series {
            batched: timings.batched,
            notes: timings.notes,
            ..Series::new(self.format, unit, timings.values)?
        })
    }

    pub(crate) fn series(mut self, options: &Options) -> Result<Series> {
        let (menu, all) = self.menu()?;
        let index = menu.one(options.column.as_ref().map(Column::text), &all)?;
        let mut series = self.take(index, options)?;
        series.notes.extend(self.notes);
        Ok(series)
    }

    pub(crate) fn classes(mut self, options: &Options) -> Result<TwoClasses> {
        let (menu, all) = self.menu()?;
        let picked = menu.two(options.column.as_ref().map(Column::text), &all)?;
        let (first, second) = (
            self.take(picked[0], options)?,
            self.take(picked[1], options)?,
        );
        limits::check_samples(
            (first.samples.values().len() + second.samples.values().len()) as u64,
        )?;
        let mut observations = Vec::new();
        for (class, series) in [(Class::A, &first), (Class::B, &second)] {
            observations.extend(series.samples.values().iter().map(|&value| (class, value)));
            let name = quoted(&self.names[picked[class as usize]]);
            let batched = series.batched.iter().map(Batched::to_string);
            let notes = series.notes.iter().cloned().chain(batched);
            self.notes
                .extend(notes.map(|note| format!("{name}: {note}")));
        }
        Ok(TwoClasses {
            unit: first.samples.unit(),
            names: picked.map(|index| printable(&self.names[index]).into_owned()),
            observations,
            thousandths: None,
            paired: false,
            batched: first.batched.or(second.batched),
            // These tools finish one benchmark before they start the next.
            interleaving: Interleaving::Separate,
            format: self.format,
            notes: self.notes,
        })
    }
}

/// Lists the benchmarks of a JSON document.
pub(crate) fn read_json<'a>(text: &'a str, options: &Options) -> Result<Results<'a>> {
    let document = json::Document::parse(text)?;
    for reader in JSON_READERS {
        if let Some(results) = reader(&document, options)? {
            return Ok(results);
        }
    }
    Err(refusal!(
        NotTimings,
        "this JSON is not the results of hyperfine, JMH, pytest-benchmark, Google Benchmark or \
         criterion, nor an array of numbers; write the timings one a line, or as CSV"
    ))
}

/// Refuses a benchmark that has statistics but no samples.
fn only_a_summary(remedy: &str) -> crate::Error {
    refusal!(
        NotTimings,
        "there is only a summary, with no samples; {remedy}"
    )
}
