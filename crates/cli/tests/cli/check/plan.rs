//! Plans, run on their backends.

use serde_json::{Value, json};

use crate::support::{Sandbox, THREAT, cell, codes, has};

/// A plan that is not enforced, with these two boundaries or with none.
fn plan(boundaries: &[u64]) -> Value {
    let mut plan = solved("--ideal");
    plan["choice"]["boundaries"] = json!(boundaries);
    plan["choice"]["buckets"] = json!(boundaries.len().max(1));
    plan["choice"]["constant_time"] = json!(boundaries.is_empty());
    plan
}

fn with_plan(plan: &Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("plan.json", plan.to_string());
    sandbox
}

/// A whole plan, as `solve` writes it with these flags.
pub fn solved(flags: &str) -> Value {
    let cells = [cell("leaky-window", 900, 1_000_000)];
    let threat = "--reference-bits 512 --key-lifetime 1day --access-rate 1000/s";
    Sandbox::with_cells(&cells).json(&format!("solve {threat} --costs costs.json {flags}"))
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
        let mut plan = sandbox.json(&format!("solve {inputs} --workload ecdh --ideal"));
        plan["choice"]["boundaries"] = json!([1, 2]);
        plan["choice"]["buckets"] = json!(2);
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
        ("/version", json!(9), "version 9"),
        ("/choice", Value::Null, "solve again"),
        ("/choice/backend", json!("my-hsm"), "not enforced"),
    ] {
        let mut plan = plan(&[1, 2]);
        *plan.pointer_mut(pointer).unwrap() = value;
        with_plan(&plan).refuses("check --plan plan.json", &["plan.json", words]);
    }
}

#[test]
fn an_unsafe_plan_fails_with_its_margin() {
    let mut cut = solved("--ideal");
    (cut["choice"]["key_bits"], cut["choice"]["exponent_bits"]) = (json!(512), json!(511));
    let sandbox = with_plan(&cut);
    let result = sandbox.run("check --plan plan.json --json").ends(1).json();
    assert_eq!(result["reason"], "unsafe-plan");
    assert!(result["margin_bits"].as_f64().unwrap() < -10.0);
    let text = sandbox.run("check --plan plan.json").ends(1).stdout;
    has(&text, &["Unsafe plan: the margin is -"]);
    assert!(!text.contains("has paid"));

    for (field, value) in [("max_queries", Value::Null), ("exponent_bits", json!(256))] {
        let mut plan = solved("--ideal");
        plan["choice"][field] = value;
        has(
            &with_plan(&plan)
                .run("check --plan plan.json")
                .ends(1)
                .stdout,
            &[field],
        );
    }
}

#[test]
fn a_plan_that_takes_leaky_code_for_constant_time_is_unsafe() {
    let ran = with_plan(&plan(&[])).run("check --plan plan.json").ends(1);
    has(
        &ran.stdout,
        &["Unsafe plan: it takes leaky-window for constant-time"],
    );
}

#[test]
fn an_enforced_plan_is_run_with_its_dither_and_its_deadline_is_no_leak() {
    let mut plan = solved("--residual 500us --dither 500us");
    plan["choice"]["boundaries"] = json!([1, 2]);
    plan["choice"]["buckets"] = json!(2);
    let arguments = "check --plan plan.json --samples 5 --json";
    let result = with_plan(&plan).run(arguments).ends(4).json();
    assert_eq!(
        (&result["test"], &result["overruns"]),
        (&json!("lateness"), &json!(5))
    );
    assert!(result["mean_cost"].as_f64().unwrap() > 5.0 * 500_000.0);
    assert!(codes(&result["warnings"]).contains(&"missed-deadlines"));

    // The time budget ends a wait for a boundary that is an hour away.
    plan["choice"]["boundaries"] = json!([1, 3_600_000_000_000_u64]);
    with_plan(&plan)
        .run("check --plan plan.json --time-budget 0.3s")
        .ends(4);
}

#[test]
fn a_plan_that_is_unproved_or_accepts_a_loss_says_so() {
    let mut plan = solved("--residual 500us --dither 500us");
    plan["choice"]["boundaries"] = json!([1, 2]);
    plan["choice"]["buckets"] = json!(2);
    let checked = |plan: &Value| {
        let ran = with_plan(plan).run("check --plan plan.json --samples 1 --json");
        ran.ends(4).json()
    };
    (plan["blinding"], plan["proved"]) = (json!("fresh"), json!(true));
    assert_eq!(checked(&plan)["reason"], "too-few-samples");
    (plan["blinding"], plan["proved"]) = (json!("squared"), json!(false));
    assert_eq!(checked(&plan)["reason"], "unproved-plan");

    plan["key"]["max_loss_bits"] = json!(300);
    (plan["choice"]["key_bits"], plan["choice"]["exponent_bits"]) = (json!(512), json!(511));
    assert!(codes(&checked(&plan)["warnings"]).contains(&"accepted-loss"));
    let ran = with_plan(&plan).run("check --plan plan.json --samples 1");
    has(
        &ran.stdout,
        &["blinding is squared", "accepted loss counted in"],
    );
    has(&ran.stderr, &["bits below its reference"]);
}

#[test]
fn a_plan_for_the_users_own_code_is_run_through_the_proxy_with_a_stand_in() {
    let mut plan = solved("--residual 500us --dither 500us");
    plan["choice"]["backend"] = json!("my-hsm");
    plan["choice"]["boundaries"] = json!([20_000_000, 1_000_000_000]);
    plan["choice"]["buckets"] = json!(2);
    let sandbox = with_plan(&plan);
    let result = sandbox
        .run("check --plan plan.json --samples 3 --json")
        .ends(4)
        .json();
    assert_eq!(result["stand_in_work"], json!([100_000, 19_250_000]));
    assert_eq!(
        (&result["test"], &result["resolution"]),
        (&json!("first byte's lateness"), &json!(500_000.0))
    );
    assert_eq!(result["plan"]["backend"], "my-hsm");
    sandbox.refuses("check --plan plan.json -- cat", &["leave the program out"]);
}

#[test]
fn a_constant_time_plan_gives_a_program_its_kind_of_line_and_its_size() {
    let mut plan = plan(&[]);
    plan["choice"]["backend"] = json!("my-library");
    let sandbox = with_plan(&plan);
    sandbox.refuses("check --plan plan.json", &["by adding `-- PROGRAM`"]);
    sandbox.refuses(
        "check --plan plan.json --key-bits 512 -- cat",
        &["under a plan"],
    );
    for other in ["--inputs compare", "--lines plan.json"] {
        let check = format!("check --plan plan.json {other} -- cat");
        sandbox.refuses(&check, &["takes `--inputs exp`"]);
    }
    let program = "sh -c 'while read line; do echo 9000; done'";
    let ran = sandbox.run(&format!(
        "check --plan plan.json --time --samples 2 --json -- {program}"
    ));
    let result = ran.ends(4).json();
    assert_eq!(
        (&result["inputs"], &result["input_bits"]),
        (&json!("exp"), &json!(900))
    );
    assert_eq!(
        (&result["boundaries"], &result["plan"]["key_bits"]),
        (&json!([]), &json!(900))
    );
}
