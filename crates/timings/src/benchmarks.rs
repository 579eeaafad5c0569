//! The benchmarks in a tool's results. Only those that the user picks are converted, so a bad value
//! in one doesn't block the others.

use std::iter::repeat_n;

use crate::costs::{Costs, no_timings};
use crate::error::{Result, refusal, refuse};
use crate::options::Choices;
use crate::text::quoted;
use crate::{Class, Interleaving, Options, Series, TwoClasses, limits};

#[derive(Default)]
pub(crate) struct Benchmarks<'a> {
    format: &'static str,
    pub options: Options,
    /// The notes that hold for every benchmark.
    pub notes: Vec<String>,
    names: Vec<String>,
    aliases: Vec<String>,
    converters: Vec<Box<dyn Fn() -> Result<Costs> + 'a>>,
}

impl<'a> Benchmarks<'a> {
    pub(crate) fn new(format: &'static str, options: &Options) -> Self {
        Self {
            format,
            options: options.clone(),
            ..Self::default()
        }
    }

    /// Adds a benchmark, which its name or its `alias` picks.
    pub(crate) fn add(
        &mut self,
        name: &str,
        alias: &str,
        convert: impl Fn() -> Result<Costs> + 'a,
    ) -> Result<()> {
        self.names.push(name.to_owned());
        self.aliases.push(alias.to_owned());
        self.converters.push(Box::new(convert));
        limits::check_columns(self.names.len())
    }

    fn choices(&self) -> Result<Choices<'_>> {
        if !self.options.conditions.is_empty() {
            let format = self.format;
            refuse!(PickSeries => "{format} has no fields for a condition; leave it out, and pick a benchmark");
        } else if self.names.is_empty() {
            return Err(no_timings());
        }
        Ok(Choices::new(&self.names, &self.aliases))
    }

    fn convert(&self, index: usize) -> Result<Costs> {
        let costs = self.converters[index]()?;
        costs.unit.agreed(self.options.unit).map(|_| costs)
    }

    pub(crate) fn series(self) -> Result<Series> {
        let index = self.choices()?.one(self.options.wanted())?;
        let mut costs = self.convert(index)?;
        costs.notes.extend(self.notes);
        costs.into_series(self.format)
    }

    pub(crate) fn classes(self) -> Result<TwoClasses> {
        let picked = self.choices()?.two(self.options.wanted())?;
        let mut both = self.convert(picked[0])?;
        limits::check_samples(both.values.len() as u64, limits::CLASS_SAMPLES)?;
        let second = self.convert(picked[1])?;
        let count = both.values.len() + second.values.len();
        limits::check_samples(count as u64, limits::CLASS_SAMPLES)?;
        let names = picked.map(|index| self.names[index].as_str());
        let classes = repeat_n(Some(Class::A), both.values.len())
            .chain(repeat_n(Some(Class::B), second.values.len()));
        let mut notes = self.notes.clone();
        for (name, own) in names.map(quoted).iter().zip([both.notes, second.notes]) {
            notes.extend(own.iter().map(|note| format!("{name}: {note}")));
        }
        both.notes = notes;
        both.batched = both.batched.or(second.batched);
        both.values.extend(second.values);
        Ok(TwoClasses {
            // These tools finish one benchmark before they start the next.
            interleaving: Interleaving::Separate,
            ..both.into_classes(self.format, names, classes)?
        })
    }
}

/// Refuses a benchmark that has statistics but no samples.
pub(crate) fn only_a_summary(remedy: &str) -> crate::Error {
    refusal!("there is only a summary, with no samples; {remedy}")
}
