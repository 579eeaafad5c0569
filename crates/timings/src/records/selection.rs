//! The columns and records that the user asks for.

use super::Columns;
use super::field::Field;
use super::filter::Filter;
use crate::error::Result;
use crate::record::Record;
use crate::text::trim;
use crate::{Condition, Options, Remedy};

/// The user's conditions, and their choice of a column, taken apart at its commas.
#[derive(Default)]
pub(super) struct Picked {
    pub times: Vec<usize>,
    pub filters: Vec<Filter>,
    /// The field that gives each record's class.
    pub class: Option<Field>,
    /// The parts that name no column: a label, or two classes.
    pub labels: Option<String>,
}

impl Picked {
    /// `wanted` is the choice of a column. With `two_classes`, a number among several of its parts
    /// is a class, and otherwise a column.
    pub(super) fn parse(
        columns: &Columns,
        wanted: Option<&str>,
        options: &Options,
        two_classes: bool,
    ) -> Result<Self> {
        let (mut picked, mut labels, choices) = (Self::default(), Vec::new(), columns.choices());
        let metric = columns.format.metric;
        let numbers_pick_metrics = metric.is_some_and(|(_, default)| default.is_empty());
        // A name or a label may hold commas itself.
        let is_label = |whole: &str| {
            let named = whole
                .split_once('=')
                .filter(|(name, _)| !name.contains(','));
            let value = named.map_or(whole, |(_, value)| value);
            let holds = |record: &Record| columns.labels.iter().any(|&at| record.cell(at) == value);
            columns.records.iter().any(holds)
        };
        let parts = match wanted {
            Some(whole) if choices.find(whole)?.is_some() || is_label(whole) => vec![whole],
            Some(whole) => whole.split(',').collect(),
            None => Vec::new(),
        };
        let numbers_are_labels = numbers_pick_metrics || (two_classes && parts.len() > 1);
        for part in parts {
            let is_label = numbers_are_labels && trim(part).parse::<u64>().is_ok();
            if let Some(column) = choices.find(part)?.filter(|_| !is_label) {
                picked.times.push(column);
            } else if let Some((name, value)) = part.split_once('=')
                && let Some(column) = choices.find(name)?
            {
                picked.add(Field::Column(column), Condition::equal(name, value));
            } else {
                labels.push(part);
            }
        }
        // `label=a,label=b` picks two classes.
        picked.class = picked.field_of_two().filter(|_| two_classes);
        for condition in &options.conditions {
            let field = columns.field(&condition.field, Remedy::PickRecords)?;
            picked.add(field, condition.clone());
        }
        // The records mix several metrics, so one of them is always picked.
        if let Some((name, default)) = metric
            && let Some(column) = columns.place(name)
            && picked.filter(Field::Column(column)).is_none()
        {
            let are_classes = two_classes && labels.len() == 2;
            let named = labels.pop_if(|_| !are_classes);
            let mut filter = Filter::equal(columns, column, named.unwrap_or(default));
            if numbers_pick_metrics {
                filter.number = named.unwrap_or("1").parse().ok();
            }
            filter.must_be_sole = named.unwrap_or(default).is_empty();
            picked.filters.push(filter);
        }
        picked.labels = (!labels.is_empty()).then(|| labels.join(","));
        Ok(picked)
    }

    pub(super) fn add(&mut self, field: Field, condition: Condition) {
        match self.filters.iter_mut().find(|old| old.field() == field) {
            Some(filter) => filter.conditions.push(condition),
            None => self.filters.push(Filter::new(field, condition)),
        }
    }

    /// The filter that asks for certain values of a field, if one does.
    pub(super) fn filter(&self, field: Field) -> Option<&Filter> {
        let mut filters = self.filters.iter();
        filters.find(|filter| filter.field() == field && filter.wanted().next().is_some())
    }

    /// The one field of which two values are asked for, if there is just one.
    pub(super) fn field_of_two(&self) -> Option<Field> {
        let mut filters = self.filters.iter().filter(|own| own.wanted().count() == 2);
        let first = filters.next().map(Filter::field);
        first.filter(|_| filters.next().is_none())
    }

    /// The conditions that ask for two values of the field of classes, if there are just two.
    pub(super) fn two_classes(&self) -> Option<[&Condition; 2]> {
        let mut wanted = self.filter(self.class?)?.wanted();
        Some([wanted.next()?, wanted.next()?]).filter(|_| wanted.next().is_none())
    }
}
