//! The benchmarks in a tool's results. Only those that the user picks are converted, so a bad value
//! in one doesn't block the others.

use std::iter::repeat_n;

use crate::error::{Result, refusal};
use crate::leak::Class;
use crate::options::Menu;
use crate::reading::{Reading, no_timings};
use crate::text::quoted;
use crate::{Column, Interleaving, Options, Series, SourceUnit, TwoClasses, limits};

/// Gives a benchmark's costs, and the unit that the tool wrote them in.
type Convert<'a> = Box<dyn Fn() -> Result<(Reading, SourceUnit)> + 'a>;

pub(crate) struct Benchmarks<'a> {
    format: &'static str,
    /// The notes that hold for every benchmark.
    pub notes: Vec<String>,
    names: Vec<String>,
    aliases: Vec<String>,
    converters: Vec<Convert<'a>>,
}

impl<'a> Benchmarks<'a> {
    pub(crate) fn new(format: &'static str) -> Self {
        Self {
            format,
            notes: Vec::new(),
            names: Vec::new(),
            aliases: Vec::new(),
            converters: Vec::new(),
        }
    }

    /// Adds a benchmark, which its name or its `alias` picks.
    pub(crate) fn add(
        &mut self,
        name: &str,
        alias: &str,
        convert: impl Fn() -> Result<(Reading, SourceUnit)> + 'a,
    ) -> Result<()> {
        self.names.push(name.to_owned());
        self.aliases.push(alias.to_owned());
        self.converters.push(Box::new(convert));
        limits::check_columns(self.names.len())
    }

    fn menu(&self) -> Result<(Menu<'_>, Vec<usize>)> {
        match self.names.len() {
            0 => Err(no_timings()),
            count => Ok((Menu::new(&self.names, &self.aliases), (0..count).collect())),
        }
    }

    fn convert(&self, index: usize, options: &Options) -> Result<Reading> {
        let (reading, unit) = self.converters[index]()?;
        unit.agreed(options.unit)?;
        limits::check_samples(reading.values.len() as u64)?;
        Ok(reading)
    }

    pub(crate) fn series(self, options: &Options) -> Result<Series> {
        let (menu, all) = self.menu()?;
        let index = menu.one(options.column.as_ref().map(Column::text), &all)?;
        let mut reading = self.convert(index, options)?;
        reading.notes.extend(self.notes);
        reading.into_series(self.format)
    }

    pub(crate) fn classes(self, options: &Options) -> Result<TwoClasses> {
        let (menu, all) = self.menu()?;
        let picked = menu.two(options.column.as_ref().map(Column::text), &all)?;
        let (mut both, second) = (
            self.convert(picked[0], options)?,
            self.convert(picked[1], options)?,
        );
        let names = picked.map(|index| self.names[index].as_str());
        let classes = repeat_n(Some(Class::A), both.values.len())
            .chain(repeat_n(Some(Class::B), second.values.len()));
        let notes = names
            .iter()
            .zip([both.notes, second.notes])
            .flat_map(|(name, notes)| {
                notes
                    .into_iter()
                    .map(move |note| format!("{}: {note}", quoted(name)))
            });
        both.notes = self.notes.iter().cloned().chain(notes).collect();
        both.batched = both.batched.or(second.batched);
        both.values.extend(second.values);
        limits::check_samples(both.values.len() as u64)?;
        Ok(TwoClasses {
            // These tools finish one benchmark before they start the next.
            interleaving: Interleaving::Separate,
            ..both.into_classes(self.format, names, classes)?
        })
    }
}

/// Refuses a benchmark that has statistics but no samples.
pub(crate) fn only_a_summary(remedy: &str) -> crate::Error {
    refusal!(
        NotTimings,
        "there is only a summary, with no samples; {remedy}"
    )
}
