//! `check`, on synthetic timings and on runs whose verdict no clock can change.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::support::{Sandbox, THREAT, codes, has};

/// Rows of `class,time`, about 1000 ns, of which class `slow` takes `shift` more.
fn rows(count: usize, shift: u64) -> Vec<String> {
    let mut random = ChaCha8Rng::seed_from_u64(7);
    let row = |index| {
        let time = random.random_range(900..1100);
        match index % 2 {
            0 => format!("fast,{time}\n"),
            _ => format!("slow,{}\n", time + shift),
        }
    };
    (0..count).map(row).collect()
}

fn with_rows(rows: &[String]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", format!("V1,V2\n{}", rows.concat()));
    sandbox
}

fn plan(boundaries: &[u64]) -> Value {
    json!({"format": "ctopt-plan", "version": 1, "unit": "ns", "workload": "exp",
        "key": {"family": "safe-prime"}, "blinding": "squared",
        "choice": {"backend": "leaky-window", "constant_time": false, "key_bits": 542,
            "boundaries": boundaries, "max_queries": 2, "mean_cost": 1e6}})
}

fn with_plan(plan: &Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("plan.json", plan.to_string());
    sandbox
}

#[test]
fn a_shift_is_a_leak_with_its_size() {
    let sandbox = with_rows(&rows(4000, 40));
    let result = sandbox.run("check t.csv --unit ns --json").ends(1).json();
    assert_eq!(result["format"], "ctopt-check");
    assert_eq!(result["verdict"], "leak");
    assert_eq!(
        (&result["unit"], &result["samples"]),
        (&json!("ns"), &json!(4000))
    );
    let [low, high] = [0, 1].map(|end| result["effect_interval"][end].as_f64().unwrap());
    assert!(30.0 < low && low < 40.0 && 40.0 < high && high < 50.0);
    assert!(result["t"].as_f64() > result["threshold"].as_f64());

    let text = sandbox.run("check t.csv --unit ns").ends(1).stdout;
    has(
        &text,
        &["Leak: operations of class `slow` take", "ns more than"],
    );
}

#[test]
fn a_leak_that_an_outlier_hides_from_the_means_is_sized_by_its_medians() {
    let mut rows = vec!["fast,1000\nslow,1040\n".to_owned(); 200];
    rows.push("fast,9000000\n".to_owned());
    let text = with_rows(&rows).run("check t.csv --unit ns").ends(1).stdout;
    has(&text, &["Their medians are 40 ns apart"]);

    let tie = "fast,1000\nslow,1000\n";
    let mut rows = vec![format!("{tie}{tie}fast,990\nslow,1000\n"); 200];
    rows.push("fast,9000000\n".to_owned());
    let text = with_rows(&rows).run("check t.csv --unit ns").ends(1).stdout;
    has(&text, &["Their medians are too close for this meter"]);
}

#[test]
fn no_difference_is_never_called_constant_time() {
    let input = format!("V1,V2\n{}", rows(4000, 0).concat());
    let ran = Sandbox::new()
        .run_with_stdin("check - --unit ns", &input)
        .ends(0);
    has(
        &ran.stdout,
        &["No leak found. A difference of", "no-leak-found"],
    );
    assert!(!ran.stdout.contains("constant"));
}

#[test]
fn a_few_samples_are_inconclusive() {
    let result = with_rows(&rows(40, 0))
        .run("check t.csv --unit ns --json")
        .ends(4)
        .json();
    assert_eq!(result["verdict"], "inconclusive");
    assert_eq!(result["reason"], "too-few-samples");
}

#[test]
fn classes_that_took_no_turns_draw_a_warning() {
    let mut rows = rows(4000, 0);
    assert!(codes(&with_rows(&rows).json("check t.csv --unit ns")["warnings"]).is_empty());
    rows.sort_by_key(|row| row.starts_with("slow"));
    let result = with_rows(&rows).json("check t.csv --unit ns");
    assert_eq!(codes(&result["warnings"]), ["not-interleaved"]);
}

#[test]
fn muddled_requests_are_refused() {
    let sandbox = with_rows(&rows(40, 0));
    for (arguments, words) in [
        ("", "--backend"),
        ("t.csv", "--unit"),
        ("absent.csv", "absent.csv"),
        ("t.csv --unit ns --out t.csv", "is an input"),
        ("t.csv --plan p.json", "cannot be used with"),
        ("t.csv --meter time", "cannot be used with"),
        ("--plan p.json --key-bits 512", "cannot be used with"),
        ("--backend ct-window", "--key-bits"),
        (
            "--backend ct-windo --key-bits 512",
            "did you mean `ct-window`",
        ),
        ("--backend ct-window --key-bits 7", "--key-bits"),
        (
            "--backend ct-window --key-bits 512 --time-budget 5",
            "no unit",
        ),
        (
            "--backend gmp-sec --key-bits 256 --workload ecdh",
            "can't run ecdh",
        ),
    ] {
        sandbox.refuses(&format!("check {arguments}"), &[words]);
    }
}

#[test]
fn a_backend_runs_two_tests_and_two_controls() {
    let arguments = "check --backend leaky-window --key-bits 512 --samples 3 --seed 9 --json";
    let result = Sandbox::new().run(arguments).ends(4).json();
    let tests = result["tests"].as_array().unwrap();
    let roles: Vec<_> = tests.iter().map(|test| &test["role"]).collect();
    assert_eq!(roles, ["test", "test", "null-control", "known-leak"]);
    assert!(tests.iter().all(|test| test["classes"][1]["samples"] == 3));
    assert_eq!(
        (&result["blinding"], &result["seed"]),
        (&json!("squared"), &json!(9))
    );
}

#[test]
fn a_plan_is_run_to_its_buckets_but_never_past_the_time_budget() {
    let hour = 3_600_000_000_000;
    let arguments = "check --plan plan.json --samples 4 --time-budget 50min --json";
    let result = with_plan(&plan(&[1, hour, 2 * hour]))
        .run(arguments)
        .ends(4)
        .json();
    assert_eq!(result["released"], json!([0, 4, 0]));
    assert_eq!(
        (&result["overruns"], &result["samples"]),
        (&json!(0), &json!(4))
    );
    assert_eq!(codes(&result["warnings"]), ["slower-than-planned"]);
}

#[test]
fn a_plan_is_run_with_the_blinding_that_it_was_priced_with() {
    for blinding in ["squared", "fresh"] {
        let sandbox = Sandbox::new();
        let inputs = format!("{THREAT} --backend leaky-window --costs costs.json");
        let small = "--workload ecdh --key-bits 384 --samples 3";
        let inputs = inputs.replace("2048", "256");
        sandbox
            .run(&format!("bench {inputs} {small} --blinding {blinding}"))
            .ends(0);
        let mut plan = sandbox.json(&format!("solve {inputs} --workload ecdh"));
        plan["choice"]["boundaries"] = json!([1, 2]);
        let result = with_plan(&plan)
            .run("check --plan plan.json --samples 1 --json")
            .ends(1)
            .json();
        assert_eq!(result["blinding"], blinding);
    }
}

#[test]
fn a_plan_that_overruns_fails() {
    let ran = with_plan(&plan(&[1, 2]))
        .run("check --plan plan.json --samples 4")
        .ends(1);
    has(
        &ran.stdout,
        &[
            "14 operations ended after the last boundary",
            "4 on fresh keys",
        ],
    );
}

#[test]
fn a_constant_time_plan_gets_its_backend_tested() {
    let mut plan = plan(&[]);
    plan["choice"]["backend"] = json!("ct-window");
    plan["choice"]["constant_time"] = json!(true);
    let result = with_plan(&plan)
        .run("check --plan plan.json --samples 3 --json")
        .ends(4)
        .json();
    assert_eq!(
        (&result["released"], &result["overruns"]),
        (&json!([]), &json!(0))
    );
    assert_eq!(result["tests"][0]["test"], "keys");
}

#[test]
fn a_plan_that_cant_be_run_says_why() {
    for (pointer, value, words) in [
        ("/unit", json!("instructions"), "--meter time"),
        ("/version", json!(2), "version 2"),
        ("/choice", Value::Null, "solve again"),
        ("/choice/backend", json!("my-hsm"), "time your own server"),
    ] {
        let mut plan = plan(&[1, 2]);
        *plan.pointer_mut(pointer).unwrap() = value;
        with_plan(&plan).refuses("check --plan plan.json", &["plan.json", words]);
    }
}
