//! Where a plan's costs came from, and which were missing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::lenient::whole;

/// Where some of the costs came from. The fields from `meter` on are those of the table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Source {
    /// What it is.
    pub kind: SourceKind,
    /// The file, if there is one.
    pub path: Option<String>,
    /// How many cells it gave.
    #[serde(deserialize_with = "whole")]
    pub cells: usize,
    /// The meter that was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meter: Option<String>,
    /// The seed of the keys, the inputs and their order.
    #[serde(deserialize_with = "whole", skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// When the latest run started, in RFC 3339.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<String>,
    /// The processor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu: Option<String>,
    /// The arithmetic kernel.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel: Option<String>,
    /// The version of ctopt, and of the library behind each backend that has one.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub versions: BTreeMap<String, String>,
}

/// What a source of costs is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum SourceKind {
    /// A cost table.
    #[default]
    Table,
    /// One of the user's timing files.
    File,
    /// A few samples that `solve` took itself.
    QuickLook,
}

/// The bucket counts that one leaky backend missed for want of a longer key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Unmeasured {
    /// The backend.
    pub backend: String,
    /// The bucket counts.
    #[serde(deserialize_with = "whole")]
    pub buckets: Vec<usize>,
    /// The sizes to measure.
    #[serde(deserialize_with = "whole")]
    pub key_bits: Vec<u32>,
    /// Whether a key that was measured would have won at one of these counts, had it been safe.
    pub could_win: bool,
    /// The command that measures them. A backend of your own needs an entry in the config first.
    pub command: String,
    /// What is missing and how to get it, in sentences.
    pub message: String,
}
