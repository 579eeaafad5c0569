//! Reading a schedule and a budget out of the JSON of `ctopt solve` or `ctopt bucket`.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Schedule, ScheduleError, Unit};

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
    /// The document was written by a later release.
    #[error("this is version {version} of {format}, and only {VERSION} is known; upgrade ctopt")]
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

#[derive(Deserialize)]
#[serde(expecting = "an object with `format` and `version`")]
struct Header {
    format: String,
    version: u64,
}

// `deserialize_with` makes a field that may be null required all the same: a `max_queries` that got
// lost must not read as "unlimited".
#[derive(Deserialize)]
struct Plan {
    unit: Unit,
    #[serde(deserialize_with = "Option::deserialize")]
    choice: Option<Choice>,
}

#[derive(Deserialize)]
struct Choice {
    constant_time: bool,
    boundaries: Vec<u64>,
    #[serde(deserialize_with = "Option::deserialize")]
    max_queries: Option<u64>,
}

#[derive(Deserialize)]
struct Buckets {
    unit: Unit,
    boundaries: Vec<u64>,
    queries: Option<u64>,
}

/// The schedule in nanoseconds, absent for constant time, and the budget of queries.
pub(super) fn read(json: &[u8]) -> Result<(Option<Schedule>, Option<u64>), PadderError> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let Header { format, version } = parse(json)?;
    let (unit, choice) = match (format.as_str(), version) {
        ("ctopt-plan", VERSION) => {
            let plan: Plan = parse(json)?;
            (plan.unit, plan.choice)
        }
        ("ctopt-buckets", VERSION) => {
            let buckets: Buckets = parse(json)?;
            let choice = Choice {
                constant_time: false,
                boundaries: buckets.boundaries,
                max_queries: buckets.queries,
            };
            (buckets.unit, Some(choice))
        }
        ("ctopt-plan" | "ctopt-buckets", 0) => return Err(malformed("there is no version 0")),
        ("ctopt-plan" | "ctopt-buckets", _) => return Err(PadderError::Newer { format, version }),
        _ => return Err(PadderError::Format(format)),
    };
    if unit != Unit::Ns {
        return Err(PadderError::NotTime(unit));
    }
    let choice = choice.ok_or(PadderError::NoChoice)?;
    let schedule = match (choice.constant_time, choice.boundaries) {
        (true, boundaries) if boundaries.is_empty() => None,
        (true, _) => return Err(malformed("`choice` is constant-time, yet has boundaries")),
        (false, boundaries) => {
            Some(Schedule::new(unit, boundaries).map_err(PadderError::Boundaries)?)
        }
    };
    Ok((schedule, choice.max_queries))
}

fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T, PadderError> {
    serde_json::from_slice(json).map_err(malformed)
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
