//! What every document shares: its header, and how it is read and written.

use std::io::{self, Write};
use std::marker::PhantomData;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::lenient::whole;

/// A stored document, in UTF-8 JSON. Readers ignore the fields that they don't know.
pub trait Document: Serialize + DeserializeOwned {
    /// The value of its `format`.
    const FORMAT: &str;
    /// The newest version that this release reads.
    const NEWEST: u64 = 1;

    /// Reads a document, after checking its header.
    fn from_json(json: &[u8]) -> Result<Self, Error> {
        read(json)
    }

    /// Writes the document as it is printed or saved, in many small pieces.
    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        write(self, out)
    }

    /// The same, as one text.
    fn to_json(&self) -> String {
        let mut json = Vec::new();
        self.write_json(&mut json)
            .expect("every key of a document is text");
        String::from_utf8(json).expect("JSON is UTF-8")
    }
}

/// Implements [`Document`] with methods of the type's own. Serde's code for the type is then
/// compiled once, here, and not again in each crate that reads or writes it.
macro_rules! document {
    ($type:ty, $format:literal, $newest:literal) => {
        impl $crate::Document for $type {
            const FORMAT: &str = $format;
            const NEWEST: u64 = $newest;

            fn from_json(json: &[u8]) -> Result<Self, $crate::Error> {
                $crate::document::read(json)
            }

            fn write_json(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
                $crate::document::write(self, out)
            }
        }
    };
}

pub(crate) use document;

pub(crate) fn read<D: Document>(json: &[u8]) -> Result<D, Error> {
    Header::from_json(json)?.check(D::FORMAT, D::NEWEST)?;
    parse(json)
}

pub(crate) fn write(document: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, document)?;
    writeln!(out)
}

/// Why a document can't be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// There is nothing but white space.
    #[error("the file is empty")]
    Empty,
    /// The text is not JSON in UTF-8.
    #[error("this is not valid JSON: {0}")]
    Syntax(String),
    /// A field is missing, or holds the wrong kind of value.
    #[error("{0}")]
    Field(String),
    /// The document names no format.
    #[error("it has no `\"format\": \"{0}\"`")]
    NoFormat(&'static str),
    /// The document is of another format.
    #[error("its `format` is `{}`, not `{wanted}`", found.escape_debug())]
    Format {
        /// The format that it names.
        found: String,
        /// The format that was to be read.
        wanted: &'static str,
    },
    /// The document names no version.
    #[error("it has no `version`; add `\"version\": 1`")]
    NoVersion,
    /// The document's version is 0.
    #[error("there is no version 0 of {0}; versions start at 1")]
    VersionZero(&'static str),
    /// The document was written by a later release.
    #[error(
        "this is {format} version {version}, and this release reads up to version {newest}; upgrade ctopt"
    )]
    Newer {
        /// Its format.
        format: &'static str,
        /// Its version.
        version: u64,
        /// The newest version that this release reads.
        newest: u64,
    },
}

/// How every document starts.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, expecting = "an object with `format` and `version`")]
pub struct Header {
    /// The kind of document.
    pub format: Option<String>,
    /// The version of that format.
    #[serde(deserialize_with = "whole")]
    pub version: Option<u64>,
}

impl Header {
    /// Reads the header of any document.
    pub fn from_json(json: &[u8]) -> Result<Self, Error> {
        parse(json)
    }

    /// Whether it names this format.
    pub fn is(&self, format: &str) -> bool {
        self.format
            .as_ref()
            .is_some_and(|own| own.trim().eq_ignore_ascii_case(format))
    }

    /// Refuses another format, and a version that is not from 1 to `newest`.
    pub fn check(&self, format: &'static str, newest: u64) -> Result<(), Error> {
        let found = self.format.as_ref().ok_or(Error::NoFormat(format))?;
        if !self.is(format) {
            return Err(Error::Format {
                found: found.chars().take(80).collect(),
                wanted: format,
            });
        }
        match self.version.ok_or(Error::NoVersion)? {
            0 => Err(Error::VersionZero(format)),
            version if version > newest => Err(Error::Newer {
                format,
                version,
                newest,
            }),
            _ => Ok(()),
        }
    }
}

/// Parses JSON. An error gives the key, the line and the column.
pub(crate) fn parse<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Result<T, Error> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    if json.trim_ascii().is_empty() {
        return Err(Error::Empty);
    }
    let mut reader = serde_json::Deserializer::from_slice(json);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(placed_error)?;
    reader
        .end()
        .map_err(|error| Error::Syntax(error.to_string()))?;
    Ok(value)
}

fn placed_error(placed: serde_path_to_error::Error<serde_json::Error>) -> Error {
    let (path, error) = (placed.path(), placed.inner());
    match (error.is_data(), path.iter().next()) {
        (false, _) => Error::Syntax(error.to_string()),
        (true, None) => Error::Field(error.to_string()),
        (true, Some(_)) => Error::Field(format!("`{path}`: {error}")),
    }
}

/// The `format` field of the document `D`, which is always written as [`Document::FORMAT`].
#[derive(Clone, Debug, PartialEq)]
pub struct Tag<D>(PhantomData<D>);

impl<D> Default for Tag<D> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<D: Document> Serialize for Tag<D> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(D::FORMAT)
    }
}

/// [`Header::check`] has already judged the value.
impl<'de, D> Deserialize<'de> for Tag<D> {
    fn deserialize<R: Deserializer<'de>>(deserializer: R) -> Result<Self, R::Error> {
        IgnoredAny::deserialize(deserializer).map(|_| Self::default())
    }
}

#[cfg(feature = "schema")]
impl<D: Document> schemars::JsonSchema for Tag<D> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        D::FORMAT.into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "string", "const": D::FORMAT })
    }
}
