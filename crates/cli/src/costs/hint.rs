//! The `ctopt bench` commands that errors and warnings suggest.

use std::path::Path;

use ctopt_bucketing::Unit;
use ctopt_workloads::{Backend, Kernel};

use super::table::Table;
use crate::input::BackendName;
use crate::input::file::is_dash;
use crate::output::human;
use crate::settings::Settings;

type Flag = (&'static str, String);

/// Builds commands that measure more costs like the ones at hand.
#[derive(Clone, Debug)]
pub struct BenchHint {
    /// The flags that say where to write and what to run.
    flags: Vec<Flag>,
    /// The flags that say which key sizes the threat calls for.
    sizing: Vec<Flag>,
    /// The backends that the config has commands for.
    commands: Vec<BackendName>,
    /// What `bench` would use where no flag says otherwise.
    implied: [Flag; 2],
    /// Whether the table was measured on the portable kernel.
    portable: bool,
}

/// Words as a POSIX shell needs them, so that a user's text stays one argument.
pub fn shell_words<T: AsRef<str>>(words: impl IntoIterator<Item = T>) -> String {
    let quote = |word: T| {
        let word = ctopt_timings::printable(word.as_ref()).into_owned();
        let plain = |c: char| c.is_ascii_alphanumeric() || "-_./,=:".contains(c);
        if !word.is_empty() && word.chars().all(plain) {
            return word;
        }
        // The one thing that can't be quoted is a NUL, and `printable` has written that out.
        shlex::try_quote(&word).map(Into::into).unwrap_or_default()
    };
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}

impl BenchHint {
    pub fn new(settings: &Settings) -> Self {
        let given = &settings.flags;
        let path = |path: &Path| (!is_dash(path)).then(|| path.to_string_lossy().into_owned());
        let table = match &given.costs.costs {
            None if settings.config.costs.table.is_some() => None,
            flagged => Some(
                flagged
                    .as_deref()
                    .and_then(path)
                    .unwrap_or("costs.json".to_owned()),
            ),
        };
        let backends = given.costs.backend.as_ref().map(|names| {
            names
                .iter()
                .map(|name| name.value.0.as_str())
                .collect::<Vec<_>>()
                .join(",")
        });
        let flags = [
            ("--config", given.config.as_deref().and_then(path)),
            ("--costs", table),
            (
                "--family",
                given
                    .key
                    .family
                    .as_ref()
                    .map(|name| name.value.0.to_string()),
            ),
            (
                "--modulus-bits",
                given
                    .key
                    .modulus_bits
                    .as_ref()
                    .map(|bits| bits.value.0.to_string()),
            ),
            (
                "--workload",
                given
                    .costs
                    .workload
                    .as_ref()
                    .map(|name| name.value.0.to_string()),
            ),
            (
                "--meter",
                given
                    .bench
                    .meter
                    .as_ref()
                    .map(|name| name.value.0.to_string()),
            ),
            (
                "--blinding",
                given
                    .bench
                    .blinding
                    .as_ref()
                    .map(|name| name.value.0.to_string()),
            ),
            ("--backend", backends),
        ];
        Self {
            flags: flags
                .into_iter()
                .filter_map(|(flag, value)| Some((flag, value?)))
                .collect(),
            sizing: given.sizing_words(),
            commands: settings
                .config
                .costs
                .commands
                .iter()
                .map(|entry| entry.backend.clone())
                .collect(),
            implied: [
                ("--meter", settings.meter().to_string()),
                ("--blinding", settings.blinding().to_string()),
            ],
            portable: false,
        }
    }

    /// Makes the commands measure as `table` was measured, so that their cells can join it.
    pub fn follow(&mut self, table: &Table) {
        self.portable = table.run.kernel.as_deref() == Some(Kernel::PORTABLE.name());
        let meter = match (table.unit.0, table.run.meter.as_deref()) {
            (Unit::Ns, Some("cpu-time")) => "cpu-time",
            (Unit::Ns, _) => "time",
            (unit, _) => unit.name(),
        };
        for ((flag, implied), used) in self
            .implied
            .clone()
            .into_iter()
            .zip([Some(meter), table.blinding()])
        {
            if let Some(used) = used.filter(|&used| used != implied) {
                set(&mut self.flags, (flag, used.to_owned()));
            }
        }
    }

    /// Whether `bench` can measure a backend.
    pub fn can_measure(&self, backend: &str) -> bool {
        Backend::from_name(backend).is_some() || self.commands.iter().any(|name| name.0 == backend)
    }

    /// Measures all that the settings call for.
    pub fn everything(&self) -> String {
        self.command(self.sizing.clone())
    }

    /// Measures one backend at the sizes that the threat calls for.
    pub fn backend(&self, backend: &str) -> String {
        self.command([self.sizing.clone(), vec![("--backend", backend.to_owned())]].concat())
    }

    /// Words that say how to solve with another value of a flag of `bench`, from a table of its own.
    pub fn anew(&self, workload: impl ToString, flag: &'static str, value: &str) -> String {
        let table = format!("costs-{value}.json");
        let changes = vec![
            ("--workload", workload.to_string()),
            (flag, value.to_owned()),
            ("--costs", table.clone()),
        ];
        let command = self.command([self.sizing.clone(), changes].concat());
        format!("run `{command}`, and solve with `--costs {table}`")
    }

    /// Measures one backend at these sizes.
    pub fn sizes(&self, backend: &str, key_bits: &[u32]) -> String {
        let sizes: Vec<String> = key_bits.iter().map(u32::to_string).collect();
        self.command(vec![
            ("--backend", backend.to_owned()),
            ("--key-bits", sizes.join(",")),
        ])
    }

    /// A sentence that says how to get the costs of a backend at these sizes.
    pub fn advice(&self, backend: &str, key_bits: &[u32]) -> String {
        let command = self.sizes(backend, key_bits);
        if self.can_measure(backend) {
            return format!("Run `{command}`.");
        }
        format!(
            "Time it at {} bits and list the files under [[costs.files]], or give it a \
             [[costs.commands]] entry and run `{command}`.",
            human::list(key_bits)
        )
    }

    fn command(&self, changes: Vec<Flag>) -> String {
        let mut flags = self.flags.clone();
        changes
            .into_iter()
            .for_each(|change| set(&mut flags, change));
        let words = flags
            .into_iter()
            .flat_map(|(flag, value)| match value.starts_with('-') {
                true => vec![format!("{flag}={value}")],
                false => vec![flag.to_owned(), value],
            });
        let portable = self.portable.then(|| "--portable".to_owned());
        format!("ctopt bench {}", shell_words(words.chain(portable)))
    }
}

fn set(flags: &mut Vec<Flag>, (flag, value): Flag) {
    flags.retain(|(other, _)| *other != flag);
    flags.push((flag, value));
}

#[cfg(test)]
mod tests {
    use super::shell_words;

    #[test]
    fn a_users_text_stays_one_word() {
        let words = ["2066,2081", "my costs.json", "it's; $(date) `id`", ""];
        assert_eq!(shlex::split(&shell_words(words)).unwrap(), words);
        assert!(shell_words(words).starts_with("2066,2081 'my costs.json' "));
    }
}
