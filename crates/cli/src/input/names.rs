//! Values that are one of a list of names, in any letter case and spacing.

use std::borrow::Cow;

use ctopt_bucketing::Unit;
use ctopt_game::{Adversary, Bound, Family};
use ctopt_measure::Meter;
use ctopt_workloads::{Backend, Blinding, Workload};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Given, Input, quoted};

/// A type whose values all have names.
pub trait Named: Copy + 'static {
    /// What one is called, with its article.
    const KIND: &str;
    /// Every value.
    const CHOICES: &[Self];

    /// The value's name.
    fn label(self) -> &'static str;

    /// The value that `text` names: `Safe Prime` and `safe_prime` are `safe-prime`.
    fn find(text: &str) -> Option<Self> {
        let wanted = folded(text);
        (Self::CHOICES.iter().copied()).find(|choice| folded(choice.label()) == wanted)
    }
}

macro_rules! named {
    ($($type:ty: $kind:literal),+ $(,)?) => {$(
        impl Named for $type {
            const KIND: &str = $kind;
            const CHOICES: &[Self] = Self::ALL;

            fn label(self) -> &'static str {
                self.name()
            }
        }
    )+};
}

named! {
    Adversary: "an adversary",
    Backend: "a backend",
    Blinding: "a kind of blinding",
    Bound: "a bound",
    Family: "a key family",
    Meter: "a meter",
    Unit: "a unit",
    Workload: "a workload",
}

fn folded(text: &str) -> String {
    let kept = text
        .chars()
        .filter(|&c| !c.is_whitespace() && c != '-' && c != '_');
    kept.flat_map(char::to_lowercase).collect()
}

/// The known name that `text` is most likely a slip for, if any is close.
pub fn nearest<'a>(text: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let text: String = folded(text).chars().take(64).collect();
    let likeness = |name: &str| {
        let name = folded(name);
        let part = text.len() >= 3 && (name.contains(&text) || text.contains(&name));
        strsim::normalized_damerau_levenshtein(&text, &name) + if part { 0.3 } else { 0.0 }
    };
    let scored = known.into_iter().map(|name| (likeness(name), name));
    let (score, name) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score >= 0.5).then_some(name)
}

/// A [`Named`] value in a flag or a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name<T>(pub T);

impl<T: Named> Input for Name<T> {
    const EXPECTED: &str = T::KIND;
    const TYPES: &[&str] = &["string"];

    fn parse(text: &str) -> Result<Self, String> {
        T::find(text).map(Self).ok_or_else(|| {
            let names: Vec<&str> = T::CHOICES.iter().map(|choice| choice.label()).collect();
            let hint = nearest(text, names.iter().copied())
                .map_or(String::new(), |name| format!(" (did you mean `{name}`?)"));
            format!(
                "{} is not {}{hint}; use one of {}",
                quoted(text),
                T::KIND,
                names.join(", ")
            )
        })
    }
}

impl<T: Named> Serialize for Name<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.label())
    }
}

impl<'de, T: Named> Deserialize<'de> for Name<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Given::deserialize(deserializer)?.value)
    }
}

impl<T: Named> JsonSchema for Name<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::KIND.into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let names: Vec<&str> = T::CHOICES.iter().map(|choice| choice.label()).collect();
        json_schema!({ "type": "string", "enum": names })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_spacing_do_not_matter() {
        for text in ["safe-prime", "Safe Prime", "SAFE_PRIME", "safe\u{a0}prime"] {
            assert_eq!(Family::find(text), Some(Family::SafePrime));
        }
    }

    #[test]
    fn a_slip_is_refused_with_the_likely_name() {
        let error = Name::<Family>::parse("weiner").unwrap_err();
        assert!(error.contains("did you mean `wiener`"), "{error}");
        assert!(
            !Name::<Family>::parse("rsa")
                .unwrap_err()
                .contains("did you mean")
        );
    }
}
