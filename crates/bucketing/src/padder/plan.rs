//! Reading a schedule and a budget out of the JSON of `ctopt solve` or `ctopt bucket`.

use ctopt_formats::buckets::Buckets;
use ctopt_formats::plan::{Candidate, Plan};
use ctopt_formats::{Document, Error, Header};

use crate::{Schedule, ScheduleError, Unit};

/// Version 2 is an enforced plan, whose safety rests on a dither that the padder doesn't add.
const VERSION: u64 = 1;

/// Why a plan can't be enforced.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PadderError {
    /// The text is not JSON of the right shape.
    #[error("{0}; give the output of `ctopt solve --json` or `ctopt bucket --json`, in UTF-8")]
    Malformed(String),
    /// The document is of another format.
    #[error(
        "the format is {0:?}, not \"ctopt-plan\" or \"ctopt-buckets\"; give the output of \
         `ctopt solve --json` or `ctopt bucket --json`"
    )]
    Format(String),
    /// The document is an enforced one, or was written by a later release.
    #[error(
        "this is version {version} of {format}, and the padder takes only version {VERSION}; run an \
         enforced plan with `ctopt proxy` or the ctopt-enforce crate"
    )]
    Newer {
        /// The document's format.
        format: String,
        /// Its version.
        version: u64,
    },
    /// The boundaries are counts, which no clock can wait for.
    #[error(
        "the plan is in {0}, and only a plan in ns can be enforced; measure with \
         `ctopt bench --meter time`, and solve again"
    )]
    NotTime(Unit),
    /// The plan found nothing safe to deploy.
    #[error("the plan has no safe choice to enforce; see its warnings, and solve again")]
    NoChoice,
    /// The boundaries are no schedule.
    #[error("`boundaries`: {0}")]
    Boundaries(ScheduleError),
}

/// The schedule in nanoseconds, absent for constant time, and the budget of queries.
pub(super) fn read(json: &[u8]) -> Result<(Option<Schedule>, Option<u64>), PadderError> {
    let header = Header::from_json(json)?;
    let (unit, enforce, choice) = if header.is(Buckets::FORMAT) {
        header.check(Buckets::FORMAT, VERSION)?;
        let buckets = Buckets::from_json(json)?;
        let choice = Candidate {
            boundaries: buckets.boundaries,
            max_queries: buckets.queries,
            ..Candidate::default()
        };
        (buckets.unit, buckets.enforce, Some(choice))
    } else {
        header.check(Plan::FORMAT, VERSION)?;
        let plan = Plan::from_json(json)?;
        (plan.unit, plan.enforce, plan.choice)
    };
    if enforce.is_some() {
        return Err(malformed(
            "version 1 has no `enforce`, and the padder knows no dither",
        ));
    }
    if unit != Unit::Ns {
        return Err(PadderError::NotTime(unit));
    }
    let choice = choice.ok_or(PadderError::NoChoice)?;
    if choice.max_queries == Some(0) {
        return Err(malformed(
            "missing field `max_queries`, or it allows no query",
        ));
    }
    let schedule = match (choice.constant_time, choice.boundaries) {
        (true, boundaries) if boundaries.is_empty() => None,
        (true, _) => return Err(malformed("`choice` is constant-time, yet has boundaries")),
        (false, boundaries) => {
            Some(Schedule::new(unit, boundaries).map_err(PadderError::Boundaries)?)
        }
    };
    Ok((schedule, choice.max_queries))
}

impl From<Error> for PadderError {
    fn from(error: Error) -> Self {
        match error {
            Error::Format { found, .. } => Self::Format(found),
            Error::Newer {
                format, version, ..
            } => Self::Newer {
                format: format.to_owned(),
                version,
            },
            other => malformed(other),
        }
    }
}

fn malformed(problem: impl ToString) -> PadderError {
    PadderError::Malformed(problem.to_string())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    const PLAN: &str = r#"{"format": "ctopt-plan", "version": 1, "unit": "ns", "later": [{}],
        "choice": {"constant_time": false, "boundaries": [30, 40], "max_queries": 7, "p50": 1.5}}"#;

    #[test]
    fn a_byte_order_mark_and_unknown_fields_are_ignored() {
        let (schedule, budget) = read(format!("\u{feff}{PLAN}").as_bytes()).unwrap();
        assert_eq!(schedule.unwrap().boundaries(), [30, 40]);
        assert_eq!(budget, Some(7));
    }

    #[test]
    fn a_constant_time_plan_has_no_schedule() {
        let plan = PLAN.replace("false", "true").replace("30, 40", "");
        assert_eq!(read(plan.replace('7', "null").as_bytes()), Ok((None, None)));
    }

    #[test]
    fn each_refusal_names_its_cause() {
        for (from, to, cause) in [
            ("\"ns\"", "\"cycles\"", "--meter time"),
            ("\"ns\"", "\"ms\"", "unknown variant `ms`"),
            ("1, \"unit\": \"ns\"", "2", "version 2 of ctopt-plan"),
            (
                "\"later\": [{}]",
                r#""enforce": {"residual_ns": 1, "dither_ns": 9, "machine_kinds": 1}"#,
                "no dither",
            ),
            ("\"version\": 1", "\"version\": 0", "no version 0"),
            ("ctopt-plan", "ctopt-costs", "\"ctopt-costs\""),
            ("\"choice\":", "\"choice\": null, \"x\":", "no safe choice"),
            ("\"choice\"", "\"x\"", "missing field `choice`"),
            ("max_queries", "x", "missing field `max_queries`"),
            ("30, 40", "40, 30", "boundary 2 is not above"),
            ("30, 40", "", "needs a boundary"),
            ("30, 40", "-1", "line 2"),
            ("false", "true", "yet has boundaries"),
            (PLAN, "Deploy ct-window", "--json"),
        ] {
            let error = read(PLAN.replace(from, to).as_bytes()).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn both_formats_give_back_what_was_written(
            boundaries in prop::collection::btree_set(1_u64.., 1..9),
            budget: Option<u64>,
        ) {
            let plan = json!({"format": "ctopt-plan", "version": 1, "unit": "ns", "choice":
                {"constant_time": false, "boundaries": boundaries, "max_queries": budget}});
            let buckets = json!({"format": "ctopt-buckets", "version": 1, "unit": "ns",
                "boundaries": boundaries, "queries": budget});
            let schedule = Schedule::new(Unit::Ns, boundaries.into_iter().collect()).ok();
            for document in [plan, buckets] {
                let read = read(document.to_string().as_bytes());
                prop_assert_eq!(read, Ok((schedule.clone(), budget)));
            }
        }

        #[test]
        fn damage_never_lifts_the_padding_or_the_budget(
            start in 0..PLAN.len(),
            length in 0..12_usize,
            junk in prop::collection::vec(any::<u8>(), 0..3),
        ) {
            prop_assert!(read(&PLAN.as_bytes()[..start]).is_err());
            let mut damaged = PLAN.as_bytes().to_vec();
            damaged.splice(start..PLAN.len().min(start + length), junk);
            if let Ok((schedule, budget)) = read(&damaged) {
                prop_assert!(schedule.is_some() && budget.is_some());
            }
        }
    }
}
