//! Holds each released command to the answers that commit 6b401dc gave, which
//! `tests/released/record` stores.
//!
//! An answer may gain fields, warnings and failures, and may reword its prose. Nothing else may
//! change. The game that those commands played now needs `--ideal`.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::Sandbox;

const INCONCLUSIVE: i32 = 4;

#[derive(Deserialize)]
struct Case {
    run: String,
    /// The command times something, so only the shape of its answer repeats.
    #[serde(default)]
    measures: bool,
    status: i32,
    json: Value,
}

/// Each place where `now` breaks a promise that `released` made.
fn breaks(released: &Value, now: &Value, path: &str, shape_only: bool) -> Vec<String> {
    let field = path.rsplit('.').next().unwrap_or_default();
    let kept = match (released, now) {
        // A leak test's rate of false alarms is now shared with the rank tests, which moves these.
        (Value::Number(_), Value::Number(_)) if ["threshold", "detectable"].contains(&field) => {
            true
        }
        // The edge of a crop is now the project's one quantile, which may be the next sample.
        (Value::Number(old), Value::Number(new)) if field == "t" && !shape_only => {
            let (old, new) = (old.as_f64().unwrap(), new.as_f64().unwrap());
            (old - new).abs() <= 1e-3 * old.abs().max(1.0)
        }
        (Value::Object(released), Value::Object(now)) => {
            let each = |(key, value)| match now.get(key) {
                Some(now) => breaks(value, now, &format!("{path}.{key}"), shape_only),
                None => vec![format!("{path}.{key} is missing")],
            };
            return released.iter().flat_map(each).collect();
        }
        (Value::Array(released), Value::Array(now)) => match field {
            "warnings" | "failures" => released.iter().all(|old| {
                // The ceiling's share is now mentioned only where it could change the choice.
                shape_only
                    || old["code"] == "ceiling-share"
                    || now.iter().any(|new| breaks(old, new, "", false).is_empty())
            }),
            "assumptions" => {
                released.is_empty() == now.is_empty() && now.iter().all(Value::is_string)
            }
            _ if released.len() == now.len() => {
                let each =
                    |(index, (old, new))| breaks(old, new, &format!("{path}[{index}]"), shape_only);
                return released
                    .iter()
                    .zip(now)
                    .enumerate()
                    .flat_map(each)
                    .collect();
            }
            _ => false,
        },
        // Prose is stored as an empty string.
        (Value::String(old), Value::String(new)) => {
            old == new || old.is_empty() || (shape_only && field != "format")
        }
        (Value::Number(old), Value::Number(new)) => {
            let (a, b) = (old.as_f64().unwrap(), new.as_f64().unwrap());
            // A limit on queries is where a margin crosses zero, so its last digits are rounding.
            let near = (old.is_f64() || field == "max_queries")
                && (a - b).abs() <= 1e-8 * a.abs().max(1.0);
            let still_whole = old.is_f64() || !new.is_f64();
            still_whole && (old == new || near || (shape_only && field != "version"))
        }
        (Value::Null, Value::Number(_)) | (Value::Number(_), Value::Null) => shape_only,
        _ => released == now,
    };
    match kept {
        true => Vec::new(),
        false => vec![format!("{path} was {released}, and is {now}")],
    }
}

fn case_breaks(case: &Case) -> Vec<String> {
    let plays_the_game = ["solve", "keysize", "bucket", "sweep"]
        .iter()
        .any(|name| case.run.starts_with(name));
    let output = Sandbox::new()
        .command(&case.run)
        .arg("--json")
        .args(plays_the_game.then_some("--ideal"))
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/inputs"))
        .output()
        .unwrap();
    let status = output.status.code().unwrap();
    let noisy = case.measures && status == INCONCLUSIVE;
    if status != case.status && !noisy {
        let stderr = String::from_utf8_lossy(&output.stderr);
        return vec![format!(
            "the exit status was {}, and is {status}: {stderr}",
            case.status
        )];
    }
    let now = match output.stdout.as_slice() {
        [] => Value::Null,
        stdout => serde_json::from_slice(stdout).unwrap(),
    };
    let mut found = breaks(&case.json, &now, "", case.measures);
    // A machine that is slower by no more than the headroom is now priced as the plan itself is.
    found.retain(|one| !(case.run.contains("--headroom 20%") && one.starts_with(".if_slower")));
    found
}

fn answers_as_released(command: &str) {
    let cases: Vec<Case> = include_str!("../released/answers.jsonl")
        .lines()
        .map(|line| serde_json::from_str::<Case>(line).unwrap())
        .filter(|case| case.run.starts_with(command))
        .collect();
    assert!(!cases.is_empty());
    let mut report = String::new();
    for case in &cases {
        let found = case_breaks(case);
        if !found.is_empty() {
            report += &format!("\nctopt {}\n  {}", case.run, found.join("\n  "));
        }
    }
    assert!(report.is_empty(), "{report}");
}

macro_rules! commands {
    ($($command:ident),+) => {$(
        #[test]
        fn $command() {
            answers_as_released(stringify!($command));
        }
    )+};
}

commands!(solve, keysize, bucket, sweep, audit, check, bench);

#[test]
fn the_comparison_allows_additions_and_nothing_else() {
    let released = json!({"bits": 2066, "mean": 1.5, "name": "a", "limit": null, "rows": [1],
        "warnings": [{"code": "x", "message": ""}]});
    let count_with = |field: &str, value: Value| {
        let mut now = released.clone();
        now[field] = value;
        breaks(&released, &now, "", false).len()
    };
    assert_eq!(count_with("new", json!(1)), 0);
    assert_eq!(count_with("mean", json!(1.500_000_000_1)), 0);
    let more = json!([{"code": "y", "message": "b"}, {"code": "x", "message": "c"}]);
    assert_eq!(count_with("warnings", more), 0);
    for (field, value) in [
        ("bits", json!(2067)),
        ("bits", json!(2066.0)),
        ("mean", json!(1.5001)),
        ("name", json!("b")),
        ("limit", json!(0)),
        ("rows", json!([1, 2])),
        ("warnings", json!([{"code": "y", "message": "b"}])),
        ("warnings", json!([{"code": "x", "message": null}])),
    ] {
        assert_eq!(count_with(field, value), 1, "{field}");
    }
    assert_eq!(breaks(&released, &json!({}), "", true).len(), 6);
}
