//! Checking a file of timings in two classes.

use std::path::Path;

use anyhow::{Context, Result};
use ctopt_timings::{Interleaving, Options, read_classes};

use super::finding::{Finding, Role, Subject, Test};
use ctopt_formats::Warning;
use ctopt_planner::files::open;
use ctopt_planner::words::shown;

pub fn check(path: &Path, options: &Options) -> Result<Finding> {
    let name = shown(path);
    let read = read_classes(open(path)?, options).context(name.clone())?;
    let notes = read.notes.iter();
    let mut warnings: Vec<_> = notes
        .map(|note| Warning::new(ctopt_formats::Code::FileNote, format!("{name}: {note}")))
        .collect();
    match read.interleaving {
        Interleaving::Interleaved => {}
        Interleaving::Separate => warnings.push(Warning::new(
            ctopt_formats::Code::NotInterleaved,
            "The classes were not interleaved, so a drift of the machine looks like a leak, or \
             hides one. Measure again, picking the class at random for each sample.",
        )),
        _ => warnings.push(Warning::new(
            ctopt_formats::Code::OrderUnknown,
            "The file doesn't show whether the classes were interleaved. If they were not, a drift \
             of the machine looks like a leak.",
        )),
    }
    let [first, second] = &read.names;
    let test = Test::new("file", Role::Test, [first, second], read.observations, 1);
    Ok(Finding {
        subject: Subject::File {
            name,
            format: read.format,
        },
        unit: read.unit,
        tests: vec![test],
        releases: None,
        warnings,
    })
}
