//! The costs that a reader found, and the public forms of them.

use ctopt_bucketing::Samples;

use crate::error::{Result, refusal, refuse};
use crate::number::FineCost;
use crate::text::{printable, quoted};
use crate::{Batched, Class, Error, Interleaving, Series, SourceUnit, TwoClasses};

/// Costs in the file's order, with what is known of them.
pub(crate) struct Costs {
    /// What they were written in. The values are converted already.
    pub unit: SourceUnit,
    pub values: Vec<FineCost>,
    pub batched: Option<Batched>,
    pub notes: Vec<String>,
}

impl Costs {
    pub(crate) fn new(unit: SourceUnit, values: Vec<FineCost>) -> Self {
        Self {
            unit,
            values,
            batched: None,
            notes: Vec::new(),
        }
    }

    pub(crate) fn into_series(mut self, format: &'static str) -> Result<Series> {
        let mut values: Vec<u64> = self.values.into_iter().map(FineCost::rounded).collect();
        values.shrink_to_fit();
        if let zeros @ 1.. = values.iter().filter(|&&value| value == 0).count() {
            self.notes.push(format!(
                "{zeros} of the {} values are zero, and were kept; check that they are real timings",
                values.len()
            ));
        }
        let samples = Samples::new(self.unit.unit(), values);
        Ok(Series {
            samples: samples.map_err(|error| refusal!("{error}"))?,
            format,
            batched: self.batched,
            notes: self.notes,
            doubts: Vec::new(),
        })
    }

    /// Gives each value its class from `classes`, and leaves out those that have none. The values
    /// are held to be in the order taken.
    pub(crate) fn into_classes(
        mut self,
        format: &'static str,
        names: [&str; 2],
        classes: impl Iterator<Item = Option<Class>> + Clone,
    ) -> Result<TwoClasses> {
        for (class, name) in [Class::A, Class::B].into_iter().zip(names.map(quoted)) {
            if classes.clone().all(|other| other != Some(class)) {
                refuse!("the class {name} has no timings; a leak test needs both classes");
            }
        }
        let observe = |round: fn(FineCost) -> u64| {
            let values = classes.clone().zip(&self.values);
            Vec::from_iter(values.filter_map(|(class, &value)| Some((class?, round(value)))))
        };
        let is_whole = |value: &FineCost| value.thousandths().is_multiple_of(1000);
        let are_whole = self.values.iter().all(is_whole);
        let observations = observe(FineCost::rounded);
        self.notes
            .extend(self.batched.iter().map(Batched::to_string));
        Ok(TwoClasses {
            unit: self.unit.unit(),
            names: names.map(|name| printable(name).into_owned()),
            thousandths: (!are_whole).then(|| observe(FineCost::thousandths)),
            paired: false,
            aborted: [0; 2],
            unread: 0,
            batched: self.batched,
            interleaving: Interleaving::of(&observations),
            observations,
            format,
            notes: self.notes,
        })
    }
}

pub(crate) fn no_timings() -> Error {
    refusal!(
        "there are no timings; give one number a line, a table with a column of them, or a \
         benchmark tool's results with their samples"
    )
}
