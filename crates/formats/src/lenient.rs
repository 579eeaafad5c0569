//! Whole numbers as other tools write them back: `12` as `12.0` or `"12"`.

use std::fmt;

use serde::de::{Error, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

/// Reads a whole number, or an `Option` or a list of them.
pub(crate) fn whole<'de, D: Deserializer<'de>, T: Wholes>(deserializer: D) -> Result<T, D::Error> {
    T::read(deserializer)
}

pub(crate) trait Wholes: Sized {
    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>;
}

macro_rules! integers {
    ($($type:ty),+) => {$(
        impl Wholes for $type {
            fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let value = deserializer.deserialize_any(Whole)?;
                Self::try_from(value).map_err(|_| Error::custom(format!("{value} is too large")))
            }
        }
    )+};
}

integers!(u16, u32, u64, usize);

#[derive(Deserialize)]
#[serde(transparent, bound = "")]
pub(crate) struct Item<T: Wholes>(#[serde(deserialize_with = "whole")] pub T);

impl<T: Wholes> Wholes for Option<T> {
    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::<Item<T>>::deserialize(deserializer)?.map(|item| item.0))
    }
}

impl<T: Wholes> Wholes for Vec<T> {
    fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut items = Vec::<Item<T>>::deserialize(deserializer)?;
        items.shrink_to_fit();
        Ok(items.into_iter().map(|item| item.0).collect())
    }
}

struct Whole;

impl Visitor<'_> for Whole {
    type Value = u64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a whole number of zero or more")
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<u64, E> {
        Ok(value)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<u64, E> {
        u64::try_from(value).map_err(|_| E::invalid_value(Unexpected::Signed(value), &self))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<u64, E> {
        let fits = value.fract() == 0.0 && (0.0..u64::MAX as f64).contains(&value);
        fits.then_some(value as u64)
            .ok_or_else(|| E::invalid_value(Unexpected::Float(value), &self))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<u64, E> {
        let separator = |c: char| matches!(c, ',' | '_' | '\'') || c.is_whitespace();
        let groups: Vec<&str> = text.trim().split(separator).collect();
        // In "3.000" the point may separate thousands.
        let plain =
            groups[1..].iter().all(|group| group.len() == 3) && !text.trim().ends_with(".000");
        let digits = groups.concat();
        match (digits.parse(), digits.parse()) {
            (Ok(value), _) if plain => Ok(value),
            (_, Ok(value)) if plain => self.visit_f64(value),
            _ => Err(E::invalid_value(Unexpected::Str(text), &self)),
        }
    }
}
