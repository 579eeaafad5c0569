//! Keeps the records in which a field meets its conditions, and remembers the values that it met.

use super::Columns;
use super::field::Field;
use crate::Condition;
use crate::distinct::Distinct;
use crate::record::Record;
use crate::text::{listed, quoted};

/// The values of one field among the records seen, and how often each came.
pub(super) struct Seen {
    pub field: Field,
    values: Distinct,
    /// Whether the values passed the limits on series, after which no more are followed.
    pub is_full: bool,
}

impl Seen {
    pub(super) fn new(field: Field) -> Self {
        Self {
            field,
            values: Distinct::default(),
            is_full: false,
        }
    }

    pub(super) fn add(&mut self, value: &str) {
        self.is_full = self.is_full || self.values.place(value).is_err();
    }

    pub(super) fn names(&self) -> &[String] {
        &self.values.names
    }

    /// The note that the field's series were read together.
    pub(super) fn pooled(&self, columns: &Columns) -> String {
        let (count, choices) = (self.names().len(), self.choices(columns));
        format!("the rows of {count} series were read as one: {choices}")
    }

    /// The values, as the user would pick them, from the most frequent.
    pub(super) fn choices(&self, columns: &Columns) -> String {
        let mut values = Vec::from_iter(self.values.counts.iter().zip(self.names()));
        values.sort_by_key(|&(&count, _)| std::cmp::Reverse(count));
        let title = match self.field {
            Field::Column(column) => &columns.titles[column],
            Field::Method(_) => "method",
            Field::Path(_) => "path",
        };
        let choice = |&(_, name): &(_, _)| quoted(&format!("{title}={name}"));
        listed(values.iter().map(choice))
    }
}

/// All the conditions on one field. A record must fit none that is negated, and one of the others.
pub(super) struct Filter {
    pub seen: Seen,
    pub conditions: Vec<Condition>,
    /// Where the value is not known yet: its number among those of the field, from 1.
    pub number: Option<usize>,
    /// Whether the value is a default that holds only if the field has no other.
    pub must_be_sole: bool,
}

impl Filter {
    pub(super) fn new(field: Field, condition: Condition) -> Self {
        Self {
            seen: Seen::new(field),
            conditions: vec![condition],
            number: None,
            must_be_sole: false,
        }
    }

    /// Keeps the records in which a column has just this value.
    pub(super) fn equal(columns: &Columns, column: usize, value: &str) -> Self {
        let condition = Condition::equal(&columns.titles[column], value);
        Self::new(Field::Column(column), condition)
    }

    pub(super) fn field(&self) -> Field {
        self.seen.field
    }

    /// The conditions that are not negated.
    pub(super) fn wanted(&self) -> impl Iterator<Item = &Condition> {
        let conditions = self.conditions.iter();
        conditions.filter(|condition| !condition.is_negated)
    }

    /// Whether a record is kept. Its value is remembered, and may be the one whose number was given.
    pub(super) fn see(&mut self, record: &Record) -> bool {
        let value = self.field().of(record);
        self.seen.add(value);
        if self.number == Some(self.seen.names().len()) {
            let condition = Condition::equal(&self.conditions[0].field, value);
            (self.number, self.conditions) = (None, vec![condition]);
        }
        self.allows(value)
    }

    pub(super) fn keeps(&self, record: &Record) -> bool {
        self.allows(self.field().of(record))
    }

    /// Whether a negated condition rules a value out.
    pub(super) fn bars(&self, value: &str) -> bool {
        let bars = |condition: &Condition| condition.is_negated && condition.fits(value);
        self.conditions.iter().any(bars)
    }

    pub(super) fn allows(&self, value: &str) -> bool {
        !self.bars(value)
            && (self.wanted().next().is_none() || self.wanted().any(|wanted| wanted.fits(value)))
    }
}
