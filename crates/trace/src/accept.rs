//! The findings that the user has accepted, each with a reason.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use ctopt_formats::finding::{Finding, FindingKind};
use ctopt_formats::show;
use serde::Deserialize;

use crate::error::{Error, Result};

/// TOML takes many times its size to parse.
const LONGEST_FILE_MIB: u64 = 1;

/// The findings that the user has accepted. The default accepts none.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AcceptList {
    #[serde(default, rename = "accept")]
    entries: Vec<Entry>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    kind: Option<FindingKind>,
    function: Option<String>,
    file: Option<String>,
    #[serde(default)]
    reason: String,
}

impl AcceptList {
    /// Reads a TOML file of `[[accept]]` entries.
    pub fn read(path: &Path) -> Result<Self> {
        let most = LONGEST_FILE_MIB << 20;
        let text = File::open(path).and_then(|file| io::read_to_string(file.take(most + 1)));
        let list = match text {
            Ok(text) if text.len() as u64 <= most => Self::parse(&text),
            Ok(_) => Err(format!(
                "it is larger than the limit of {LONGEST_FILE_MIB} MiB; check that it is the right file"
            )),
            Err(error) => Err(error.to_string()),
        };
        list.map_err(|problem| Error::Accept(format!("{}: {problem}", show::shown(path))))
    }

    fn parse(text: &str) -> std::result::Result<Self, String> {
        let list: Self = toml::from_str(text).map_err(|error| error.to_string())?;
        for (number, entry) in (1..).zip(&list.entries) {
            let names = || entry.function.iter().chain(&entry.file);
            let problem = if entry.reason.trim().is_empty() {
                "has no reason; add `reason = \"…\"`, which says why what it reveals is public"
            } else if names().next().is_none() || names().any(|name| is_blank(name)) {
                "names no place; give it a `function`, a `file` or both"
            } else if names().any(|name| is_position(name)) {
                "names a line or an address, which move; give only the function or the file"
            } else {
                continue;
            };
            return Err(format!("entry {number} {problem}"));
        }
        Ok(list)
    }

    /// Marks the finding as accepted if an entry matches it.
    pub(crate) fn apply(&self, finding: &mut Finding) {
        let entry = self.entries.iter().find(|entry| entry.matches(finding));
        finding.accepted = entry.is_some();
        finding.accepted_because = entry.map(|entry| entry.reason.clone());
    }

    /// The number of the first entry that matches the finding.
    pub(crate) fn position(&self, finding: &Finding) -> Option<usize> {
        self.entries.iter().position(|entry| entry.matches(finding))
    }

    /// A sentence for each entry that matches none of the findings.
    pub fn unused<'a>(&self, findings: impl IntoIterator<Item = &'a Finding>) -> Vec<String> {
        let findings: Vec<_> = findings.into_iter().collect();
        (1..)
            .zip(&self.entries)
            .filter(|(_, entry)| !findings.iter().any(|finding| entry.matches(finding)))
            .map(|(number, entry)| {
                let names = entry.function.iter().chain(&entry.file);
                format!(
                    "Entry {number} of the accepted findings, for {}, matches nothing. Remove it, \
                     or correct its name.",
                    show::list(names.map(|name| show::quoted(name)))
                )
            })
            .collect()
    }
}

fn is_blank(name: &str) -> bool {
    name.trim_matches([' ', '.', '/']).is_empty()
}

fn is_position(name: &str) -> bool {
    let ends_in_line = |(_, line): (&str, &str)| line.parse::<u32>().is_ok();
    name.starts_with("0x") || name.rsplit_once(':').is_some_and(ends_in_line)
}

impl Entry {
    /// A function's callers don't match, or one entry for `main` would accept everything.
    fn matches(&self, finding: &Finding) -> bool {
        let own_frame = finding
            .stack
            .iter()
            .find(|frame| frame.function == finding.function);
        let own_file = own_frame.and_then(|frame| frame.file.as_ref());
        let mut functions = finding.function.iter().chain(&finding.inside);
        // The finding's own `file` may be a caller's, so it can only narrow an entry for a function.
        let narrowing = finding.file.iter().filter(|_| self.function.is_some());
        let mut files = narrowing.chain(own_file);
        self.kind.is_none_or(|kind| kind == finding.kind)
            && self
                .function
                .as_ref()
                .is_none_or(|name| functions.any(|function| is_named(function, name)))
            && self.file.as_ref().is_none_or(|name| {
                files.any(|file| Path::new(file).ends_with(name.trim_start_matches("./")))
            })
    }
}

/// Whether `name` is the function's, with or without its module, class and parameters.
fn is_named(function: &str, name: &str) -> bool {
    let ends_with_name = |text: &str| {
        let qualifier = text.strip_suffix(name);
        qualifier.is_some_and(|start| start.is_empty() || start.ends_with(['.', ':', '/']))
    };
    let cuts = function.match_indices(['(', '<']).map(|(cut, _)| cut);
    let has_parameters = function.ends_with([')', '>']);
    ends_with_name(function)
        || (has_parameters && cuts.take(1).any(|cut| ends_with_name(&function[..cut])))
}

#[cfg(test)]
mod tests {
    use ctopt_formats::finding::{Frame, Instrument};

    use super::*;
    use crate::blame::{Call, blame};

    fn finding() -> Finding {
        let call = |function: &str, file: &str| Call {
            frame: Frame {
                function: Some(function.into()),
                file: Some(file.into()),
                line: Some(3),
            },
            in_runtime: false,
        };
        let stack = [
            call("rsa::pkcs1::decrypt<u8>", "/lib/src/pkcs1.rs"),
            call("main", "/project/app/main.rs"),
        ];
        let folder = Path::new("/project");
        blame(&stack, FindingKind::Branch, Instrument::Trace, folder)
    }

    #[test]
    fn an_entry_matches_only_the_place_that_it_names() {
        for (fields, matches) in [
            ("function = 'decrypt'", true),
            ("function = 'pkcs1::decrypt'\nkind = 'branch'", true),
            ("file = 'src/pkcs1.rs'", true),
            ("file = './app/main.rs'\nfunction = 'decrypt'", true),
            ("function = 'decrypt'\nkind = 'address'", false),
            ("function = 'crypt'", false),
            ("function = 'pkcs1'", false),
            ("function = 'main'", false),
            ("file = 'cs1.rs'", false),
            ("file = 'app/main.rs'", false),
            ("file = 'other.rs'\nfunction = 'decrypt'", false),
        ] {
            let list = AcceptList::parse(&format!("[[accept]]\nreason = 'public'\n{fields}"));
            let (list, mut finding) = (list.unwrap(), finding());
            list.apply(&mut finding);
            assert_eq!(finding.accepted, matches, "{fields}");
            assert_eq!(list.unused([&finding]).is_empty(), matches, "{fields}");
        }
    }

    #[test]
    fn a_faulty_entry_is_refused_with_its_fault() {
        for (fields, fault) in [
            ("function = 'f'", "entry 1 has no reason"),
            ("function = 'f'\nreason = ' '", "entry 1 has no reason"),
            ("kind = 'branch'\nreason = 'r'", "names no place"),
            ("file = ''\nreason = 'r'", "names no place"),
            ("file = './'\nreason = 'r'", "names no place"),
            ("file = 'a.c:12'\nreason = 'r'", "names a line"),
            ("function = '0x4010'\nreason = 'r'", "or an address"),
            ("file = 'a.c'\nline = 12\nreason = 'r'", "`line`"),
            ("kind = 'jump'\nfile = 'a.c'\nreason = 'r'", "`branch`"),
        ] {
            let error = AcceptList::parse(&format!("[[accept]]\n{fields}")).unwrap_err();
            assert!(error.contains(fault), "{fields}: {error}");
        }
    }

    #[test]
    fn a_file_saved_on_windows_is_read() {
        let text = "\u{feff}[[accept]]\r\nfunction = 'decrypt'\r\nreason = 'public'\r\n";
        assert_eq!(
            AcceptList::parse(text).unwrap().position(&finding()),
            Some(0)
        );
    }
}
