//! From a config's bytes to a [`Config`], with errors that name the line, the key and the remedy.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use serde_json::Value;

use super::Config;
use crate::input::file::{self, Limit};
use crate::input::{json, nearest, quoted};

const FORMAT: &str = "ctopt-config";

/// What a parser objected to, and where.
struct Fault {
    line: Option<usize>,
    path: String,
    message: String,
}

impl Config {
    /// Reads a config file.
    pub fn load(path: &Path) -> Result<Self> {
        file::load(path, Limit(1), Self::parse)
    }

    /// Reads TOML or JSON. No TOML document starts with a brace.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = ctopt_timings::decode_text(bytes)?
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        if text.trim().is_empty() {
            bail!("the config is empty; `ctopt init` writes one to start from");
        }
        let parsed = if text.trim_start().starts_with('{') {
            // A newer version may have keys that this one doesn't know, so it is checked first.
            check_header(serde_json::from_str(&text).ok())?;
            from_json(&text)
        } else {
            check_header(toml::from_str(&text).ok())?;
            from_toml(&text)
        };
        let config = parsed.map_err(|fault| fault.explained(&text))?;
        config.check_lists()?;
        Ok(config)
    }

    fn check_lists(&self) -> Result<()> {
        if self.costs.backends.as_ref().is_some_and(Vec::is_empty) {
            bail!("`costs.backends` is empty; name a backend, or remove the key");
        }
        if self.bench.key_bits.as_ref().is_some_and(Vec::is_empty) {
            bail!("`bench.key_bits` is empty; give a size, or remove the key");
        }
        if self
            .costs
            .table
            .as_ref()
            .is_some_and(|path| path.as_os_str().is_empty())
        {
            bail!("`costs.table` is empty; name a file, or remove the key");
        }
        let commands = &self.costs.commands;
        for (index, command) in commands.iter().enumerate() {
            if command.run.first().is_none_or(String::is_empty) {
                bail!(
                    "`costs.commands[{index}].run` names no program; write it as in [\"./time-it\", \"{{key_bits}}\"]"
                );
            }
            if commands[..index]
                .iter()
                .any(|other| other.backend == command.backend)
            {
                bail!(
                    "`costs.commands[{index}]` repeats the backend {}; give each command its own name",
                    command.backend
                );
            }
        }
        Ok(())
    }
}

#[derive(serde::Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u64>,
}

fn check_header(header: Option<Header>) -> Result<()> {
    let Some(Header { format, version }) = header else {
        return Ok(());
    };
    if let Some(format) = format.filter(|format| format != FORMAT) {
        bail!(
            "its `format` is {}, so it is no config; `ctopt init` writes one",
            quoted(&format)
        );
    }
    json::check_version(FORMAT, version.unwrap_or(json::VERSION))
}

fn from_toml(text: &str) -> Result<Config, Fault> {
    let fault = |error: &toml::de::Error, path: String, prefix: &str| Fault {
        line: error.span().map(|span| {
            text.bytes()
                .take(span.start)
                .filter(|&b| b == b'\n')
                .count()
                + 1
        }),
        path,
        message: format!("{prefix}{}", error.message()),
    };
    let document = toml::Deserializer::parse(text)
        .map_err(|error| fault(&error, String::new(), "this is not valid TOML: "))?;
    serde_path_to_error::deserialize(document)
        .map_err(|error| fault(error.inner(), error.path().to_string(), ""))
}

fn from_json(text: &str) -> Result<Config, Fault> {
    let fault = |error: &serde_json::Error, path: String| {
        let message = error.to_string();
        let message = message
            .rsplit_once(" at line ")
            .map_or(&*message, |(start, _)| start);
        let prefix = if error.is_data() {
            ""
        } else {
            "this is not valid JSON: "
        };
        Fault {
            line: Some(error.line()),
            path: if error.is_data() { path } else { String::new() },
            message: format!("{prefix}{message}"),
        }
    };
    let mut document = serde_json::Deserializer::from_str(text);
    let config = serde_path_to_error::deserialize(&mut document)
        .map_err(|error| fault(error.inner(), error.path().to_string()))?;
    document
        .end()
        .map_err(|error| fault(&error, String::new()))?;
    Ok(config)
}

impl Fault {
    fn explained(self, text: &str) -> anyhow::Error {
        let place = self
            .line
            .map_or(String::new(), |line| format!("line {line}: "));
        if self.message.starts_with("unknown field") {
            return anyhow!(
                "{place}unknown key {}; {}",
                quoted(&self.path),
                suggestion(&self.path)
            );
        }
        let message = ctopt_timings::printable(&self.message);
        if self.path.is_empty() || self.path == "." {
            let line = self
                .line
                .and_then(|line| text.lines().nth(line.checked_sub(1)?));
            let line = line.unwrap_or_default().trim();
            return anyhow!(
                "{place}{message}, in {}; {}",
                quoted(line),
                syntax_remedy(line)
            );
        }
        let remedy = if message.starts_with("missing field") {
            "; add it"
        } else {
            ""
        };
        anyhow!("{place}{}: {message}{remedy}", quoted(&self.path))
    }
}

fn syntax_remedy(line: &str) -> &'static str {
    if line.starts_with("```") {
        "remove the Markdown code fence"
    } else if line.contains('\u{a0}') {
        "replace the no-break space with a plain one"
    } else if line.contains(['“', '”', '‘', '’']) {
        "replace the curly quotes with straight ones"
    } else if line.contains('\\') {
        "write a path with `/`, or double each backslash"
    } else {
        "give each key once, and put text in double quotes"
    }
}

/// What to write in place of the unknown key at `path`.
fn suggestion(path: &str) -> String {
    let (table, key) = path.rsplit_once('.').unwrap_or(("", path));
    let table = table.split('[').next().unwrap_or(table);
    let known = known_keys();
    let here: Vec<&str> = known
        .iter()
        .filter(|(t, _)| t == table)
        .map(|(_, k)| k.as_str())
        .collect();
    let elsewhere = |key: &str| {
        let mut tables = known
            .iter()
            .filter(|(t, k)| k == key && !t.is_empty() && t != table);
        tables
            .next()
            .map(|(table, key)| format!("did you mean `{key}` under [{table}]?"))
    };
    let close_here = nearest(key, here.iter().copied()).map(|key| format!("did you mean `{key}`?"));
    // `backend` is a key of a file's entry, but in [costs] it is a slip for `backends`.
    let plural = here.contains(&format!("{key}s").as_str());
    (elsewhere(key).filter(|_| !plural))
        .or(close_here)
        .or_else(|| elsewhere(nearest(key, known.iter().map(|(_, key)| key.as_str()))?))
        .unwrap_or_else(|| format!("the keys here are {}", here.join(", ")))
}

/// Every key with the table that holds it, from the schema, so that no second list can go stale.
fn known_keys() -> Vec<(String, String)> {
    let mut settings = schemars::generate::SchemaSettings::default();
    settings.inline_subschemas = true;
    let schema = settings
        .into_generator()
        .into_root_schema_for::<Config>()
        .to_value();
    let mut known = Vec::new();
    let mut pending: Vec<(String, &Value)> = vec![(String::new(), &schema)];
    while let Some((table, schema)) = pending.pop() {
        let schema = schema.get("items").unwrap_or(schema);
        for (key, inner) in schema["properties"].as_object().into_iter().flatten() {
            known.push((table.clone(), key.clone()));
            pending.push((
                format!("{table}.{key}").trim_start_matches('.').to_owned(),
                inner,
            ));
        }
    }
    known.sort();
    known
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const SAMPLE: &str = "[threat]\nkey_lifetime = \"1 Year\"\naccess_rate = \"100 per second\"\n\
                          [key]\nfamily = \"Safe Prime\"\nreference_bits = \"2048\"\n";

    fn error(text: &str) -> String {
        Config::parse(text.as_bytes()).unwrap_err().to_string()
    }

    #[test]
    fn a_config_as_people_save_it_reads_the_same() {
        let clean = format!("{:?}", Config::parse(SAMPLE.as_bytes()).unwrap());
        let utf16: Vec<u8> = format!("\u{feff}{SAMPLE}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let json = r#"{"threat": {"key_lifetime": "1 Year", "access_rate": "100 per second"},
                       "key": {"family": "Safe Prime", "reference_bits": 2048.0}}"#;
        let saved = [
            format!("\u{feff}{SAMPLE}").into_bytes(),
            SAMPLE.replace('\n', "\r\n").into_bytes(),
            SAMPLE.replace('\n', "\r").into_bytes(),
            utf16,
            json.into(),
        ];
        for bytes in saved {
            assert_eq!(format!("{:?}", Config::parse(&bytes).unwrap()), clean);
        }
    }

    #[test]
    fn errors_name_the_line_the_key_and_the_remedy() {
        let cases = [
            (
                "[threat]\nacess_rate = 1",
                "line 2: unknown key `threat.acess_rate`; did you mean `access_rate`?",
            ),
            (
                "[key]\n\naccess_rate = 1",
                "line 3: unknown key `key.access_rate`; did you mean `access_rate` under [threat]?",
            ),
            ("[treat]", "did you mean `threat`?"),
            ("[costs]\nbackend = 1", "did you mean `backends`?"),
            ("[capacity]\nzzz = 1", "the keys here are load, utilization"),
            (
                "[[costs.files]]\ncolumns = 1",
                "`costs.files[0].columns`; did you mean `column`?",
            ),
            (
                "[[costs.files]]\nbackend = 'x'",
                "missing field `key_bits`; add it",
            ),
            (
                "[threat]\nkey_lifetime = 365",
                "line 2: `threat.key_lifetime`: `365` has no unit",
            ),
            (
                "[threat]\nkey_lifetime = 365 days",
                "put text in double quotes",
            ),
            ("[threat]\naccess_rate = nan", "`threat.access_rate`"),
            ("```toml\n[key]\n```", "code fence"),
            ("[key]\nfamily\u{a0}= 'wiener'", "no-break space"),
            (
                "{\"key\":\n{\"famly\": 1}}",
                "line 2: unknown key `key.famly`; did you mean `family`?",
            ),
            (
                "{\"key\": {\"family\": \"wiener\", \"family\": \"wiener\"}}",
                "duplicate field",
            ),
            ("{} {}", "not valid JSON"),
            ("version = 2\nnew_key = 1", "ctopt-config version 2"),
            ("{\"format\": \"ctopt-costs\"}", "no config"),
            (" \n", "empty"),
        ];
        for (text, expected) in cases {
            assert!(error(text).contains(expected), "{text}\n{}", error(text));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn damage_gives_a_config_or_a_printable_error(at in 0..SAMPLE.len(), cut in 0usize..4, insert in any::<[u8; 2]>()) {
            let mut bytes = SAMPLE.as_bytes().to_vec();
            bytes.splice(at..(at + cut).min(SAMPLE.len()), insert);
            if let Err(error) = Config::parse(&bytes) {
                prop_assert!(!error.to_string().contains(char::is_control));
            }
        }

        #[test]
        fn toml_and_json_agree(bits in any::<u32>(), rate in 1e-9..1e15f64, name in "[a-z][ -~]{0,20}") {
            let json = serde_json::json!({
                "threat": {"access_rate": rate}, "key": {"reference_bits": bits}, "costs": {"backends": [name]},
            });
            let from_toml = Config::parse(toml::to_string(&json).unwrap().as_bytes()).unwrap();
            let from_json = Config::parse(json.to_string().as_bytes()).unwrap();
            prop_assert_eq!(format!("{from_toml:?}"), format!("{from_json:?}"));
            prop_assert_eq!(from_toml.threat.access_rate.unwrap().value.hertz(), rate);
        }
    }
}
