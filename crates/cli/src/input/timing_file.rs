//! The flags that say how to read a timing file, for every command that reads one.

use ctopt_timings::{Column, Condition, Options, Pattern, SourceUnit};

use super::given::{Given, Input, value};

/// Flags for a command to flatten into its arguments.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct ReadFlags {
    /// The unit, where the file states none: ns, us, ms, s, instructions or cycles
    #[arg(long, value_name = "UNIT", help_heading = "Timing file")]
    unit: Option<Given<SourceUnit>>,
    /// The series or field to read, by name or number, where the file has several
    #[arg(long, value_name = "SERIES", help_heading = "Timing file")]
    column: Option<Given<Column>>,
    /// Read only such records, as in path=/sign or status=2*; also !=, ~REGEX and !~REGEX
    #[arg(
        long = "where",
        value_name = "FIELD=VALUE",
        help_heading = "Timing file"
    )]
    conditions: Vec<Given<Condition>>,
    /// Read a log of any layout, by named groups, as in `took (?<time>\S+)`
    #[arg(
        long,
        value_name = "REGEX",
        help_heading = "Timing file",
        allow_hyphen_values = true
    )]
    pattern: Option<Given<Pattern>>,
}

impl ReadFlags {
    pub fn options(&self) -> Options {
        let conditions = self.conditions.iter().map(|given| given.value.clone());
        Options {
            unit: value(&self.unit),
            column: value(&self.column),
            class: None,
            conditions: conditions.collect(),
            pattern: value(&self.pattern),
        }
    }

    /// Each flag that was given, with its text.
    pub fn given(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let unit = self.unit.iter().map(|given| ("--unit", &*given.text));
        unit.chain(self.column.iter().map(|given| ("--column", &*given.text)))
            .chain(
                self.conditions
                    .iter()
                    .map(|given| ("--where", &*given.text)),
            )
            .chain(self.pattern.iter().map(|given| ("--pattern", &*given.text)))
    }

    /// A flag that was given, for an error where there is no file to read.
    pub fn first_given(&self) -> Option<&'static str> {
        self.given().next().map(|(flag, _)| flag)
    }
}

impl Input for Condition {
    const EXPECTED: &str = "a condition, such as path=/sign";
    const TYPES: &[&str] = &["string"];

    fn parse(text: &str) -> Result<Self, String> {
        text.parse::<Self>().map_err(|error| error.to_string())
    }
}

impl Input for Pattern {
    const EXPECTED: &str = "a regular expression with named groups";
    const TYPES: &[&str] = &["string"];

    fn parse(text: &str) -> Result<Self, String> {
        text.parse::<Self>().map_err(|error| error.to_string())
    }

    /// A space at either end of a pattern is a part of it.
    fn read(text: &std::ffi::OsStr) -> Result<Self, String> {
        Self::parse(&text.to_string_lossy())
    }
}
