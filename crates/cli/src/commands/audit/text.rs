//! The result of `audit` in words.

use ctopt_game::Cell;

use super::AuditDocument;
use crate::output::{Text, human};
use crate::plan::describe_threat;

pub fn describe(audit: &AuditDocument, cell: Option<&Cell>) -> Text {
    let cost = |cost| human::cost(cost, audit.unit.0);
    let padded = |buckets| {
        if buckets == 1 {
            "unpadded".to_owned()
        } else {
            format!("in {buckets} buckets")
        }
    };
    let mut text = Text::default();
    text.say(match (audit.passed, audit.safe) {
        (true, _) => "The audit passes: the plan is still safe, and near the best.",
        (_, true) => "The audit fails: the plan is still safe, but no longer near the best.",
        _ => "The audit fails: the plan is no longer safe.",
    });
    audit
        .failures
        .iter()
        .for_each(|failure| text.item(&failure.message));
    text.gap();
    text.field(
        "Plan",
        format!(
            "{} at {} bits, {}",
            audit.backend,
            audit.key_bits,
            padded(audit.buckets)
        ),
    );
    text.field("Margin", format!("{:.2} bits", audit.margin_bits));
    if let (Some(cell), Some(overruns), Some(mean_cost)) = (cell, audit.overruns, audit.mean_cost) {
        text.field(
            "Overruns",
            format!(
                "{overruns} in {}",
                human::counted(cell.samples().values().len() as u64, "sample")
            ),
        );
        text.field(
            "Mean cost",
            format!(
                "{} today; {} was planned",
                cost(mean_cost),
                cost(audit.planned_mean_cost)
            ),
        );
    }
    if let (Some(best), Some(mean), Some(excess)) =
        (&audit.best, audit.best_mean_cost, audit.excess)
    {
        text.field(
            "Best today",
            format!(
                "{}: {} at {} bits, {}",
                cost(mean),
                best.backend,
                best.key_bits,
                padded(best.buckets)
            ),
        );
        text.field(
            "Excess",
            format!(
                "{}, with a tolerance of {}",
                human::percent(excess),
                human::percent(audit.tolerance)
            ),
        );
    }
    text.heading(describe_threat(&audit.threat, &audit.key));
    text
}
