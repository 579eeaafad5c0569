//! A sweep as text and as CSV.

use anyhow::Result;

use super::SweepDocument;
use crate::output::Text;
use crate::output::human::{self, Round};
use crate::plan::document::CandidatePart;

pub fn describe(sweep: &SweepDocument) -> Text {
    let mut text = Text::default();
    for crossover in &sweep.crossovers {
        text.say(crossover.sentence(sweep.vary));
    }
    if sweep.crossovers.is_empty() {
        let choices = sweep
            .points
            .iter()
            .filter_map(|point| point.verdict.choice.as_ref());
        let kinds: Vec<bool> = choices.map(|choice| choice.constant_time).collect();
        let place = if kinds.len() == sweep.points.len() {
            "at every point"
        } else {
            "wherever there is a safe choice"
        };
        text.say(match (kinds.contains(&true), kinds.contains(&false)) {
            (true, false) => format!("Constant time wins {place}."),
            (false, true) => format!("Leaky wins {place}."),
            (true, true) => {
                "Each kind of code wins somewhere, with no safe choice between.".to_owned()
            }
            (false, false) => "There is no safe choice at any point.".to_owned(),
        });
    }
    let none = || "-".to_owned();
    let cost = |candidate: &Option<CandidatePart>| {
        candidate.as_ref().map_or_else(none, |candidate| {
            human::cost(candidate.mean_cost, sweep.unit.0)
        })
    };
    let rows = sweep.points.iter().map(|point| {
        let verdict = &point.verdict;
        let leaky = verdict.best_leaky.as_ref();
        [
            sweep.vary.show(point.value, Round::Nearest),
            verdict
                .choice
                .as_ref()
                .map_or("none is safe".to_owned(), |choice| choice.backend.clone()),
            cost(&verdict.baseline),
            cost(&verdict.best_leaky),
            leaky.map_or_else(none, |leaky| leaky.key_bits.to_string()),
            leaky.map_or_else(none, |leaky| leaky.buckets.to_string()),
            verdict.saving.map_or_else(none, human::percent),
        ]
    });
    text.gap();
    let titles = [
        sweep.vary.title(),
        "<choice",
        "constant time",
        "best leaky",
        "its key",
        "its buckets",
        "saving",
    ];
    text.table(titles, rows);
    text
}

/// A row for each point, in the document's units.
pub fn csv(sweep: &SweepDocument) -> Result<String> {
    const FIELDS: [&str; 5] = [
        "backend",
        "constant_time",
        "key_bits",
        "buckets",
        "mean_cost",
    ];
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut header = ["value", "queries", "unit", "saving"]
        .map(str::to_owned)
        .to_vec();
    for role in ["choice", "baseline", "best_leaky"] {
        header.extend(FIELDS.map(|field| format!("{role}_{field}")));
    }
    writer.write_record(header)?;
    for point in &sweep.points {
        let verdict = &point.verdict;
        let saving = verdict
            .saving
            .map_or(String::new(), |saving| saving.to_string());
        let mut row = vec![
            point.value.to_string(),
            point.queries.to_string(),
            sweep.unit.0.to_string(),
            saving,
        ];
        for candidate in [&verdict.choice, &verdict.baseline, &verdict.best_leaky] {
            row.extend(
                candidate
                    .as_ref()
                    .map_or_else(Default::default, |candidate| {
                        [
                            as_text(&candidate.backend),
                            candidate.constant_time.to_string(),
                            candidate.key_bits.to_string(),
                            candidate.buckets.to_string(),
                            candidate.mean_cost.to_string(),
                        ]
                    }),
            );
        }
        writer.write_record(row)?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// A name that a spreadsheet will not take for a formula.
fn as_text(name: &str) -> String {
    let guard = if name.starts_with(['=', '+', '-', '@']) {
        "'"
    } else {
        ""
    };
    format!("{guard}{}", ctopt_timings::printable(name))
}
