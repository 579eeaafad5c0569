//! A value with the text that it was read from.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, Deserialize, Deserializer, Visitor};

/// A value that is written as a word, a number or a number with a unit.
pub trait Input: Sized {
    /// What to write, as it fits after "expected".
    const EXPECTED: &str;
    /// The JSON types that may hold it.
    const TYPES: &[&str] = &["number", "string"];

    /// Reads trimmed text. The error gives the remedy.
    fn parse(text: &str) -> Result<Self, String>;
}

/// A value with the text that it was read from, so that messages and suggested commands can
/// repeat it as the user wrote it.
#[derive(Clone, Debug, PartialEq)]
pub struct Given<T> {
    pub value: T,
    pub text: String,
}

/// The value of a flag or a key, if it was given.
pub fn value<T: Clone>(given: &Option<Given<T>>) -> Option<T> {
    given.as_ref().map(|given| given.value.clone())
}

impl<T: Input> FromStr for Given<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        if text.is_empty() {
            return Err(format!("the value is empty; write {}", T::EXPECTED));
        }
        Ok(Self {
            value: T::parse(text)?,
            text: text.to_owned(),
        })
    }
}

impl<'de, T: Input> Deserialize<'de> for Given<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Scalar(PhantomData))
    }
}

/// Takes any scalar by way of its text, so that `2048` and `"2048"` are one value.
struct Scalar<T>(PhantomData<T>);

impl<T: Input> Visitor<'_> for Scalar<T> {
    type Value = Given<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(T::EXPECTED)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Given<T>, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Given<T>, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Given<T>, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Given<T>, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Given<T>, E> {
        self.visit_str(&value.to_string())
    }
}

impl<T: Input> JsonSchema for Given<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::EXPECTED.into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": T::TYPES })
    }
}
