//! `report`, and the page of `solve`. `.ci/browser` tests how the page looks.

mod files;

use ctopt_formats::Document;
use ctopt_formats::report::Report;
use serde_json::{Value, json};

use crate::support::*;

const INPUTS: &str =
    "--reference-bits 2048 --key-lifetime 365days --access-rate 100/s --costs costs.json";
const ALL: &str = "--plan plan.json --audit audit.json --check check.json";

/// A folder with an enforced leaky plan, its audit, and a check that it passed.
fn leaky() -> Sandbox {
    let mut fresh = cell("leaky-window", 2200, 2_000_000);
    fresh["blinding"] = json!("fresh");
    let sandbox = Sandbox::with_cells(&[cell("ct-window", 2048, 9_000_000), fresh]);
    sandbox
        .run(&format!("solve {INPUTS} --enforce --out plan.json"))
        .ends(0);
    sandbox
        .run(&format!(
            "audit {INPUTS} --enforce --plan plan.json --out audit.json"
        ))
        .ends(0);

    // A check of a file has the statistics, and gets the fields of a plan's run.
    let (mut check, plan) = (file_check(&sandbox, 0, 0), sandbox.read_json("plan.json"));
    let run = json!({
        "backend": "leaky-window", "workload": "elgamal", "key_bits": 2200, "blinding": "fresh", "meter": "time",
        "seed": 1, "boundaries": plan["choice"]["boundaries"], "enforce": plan["enforce"], "released": [9, 1],
        "overruns": 0, "overruns_on_test_keys": 0, "planned_mean_cost": plan["choice"]["mean_cost"], "late": 0,
        "warnings": [],
    });
    let fields = check.as_object_mut().unwrap();
    fields.remove("file");
    fields.extend(run.as_object().unwrap().clone());
    sandbox.write("check.json", check.to_string());
    sandbox
}

/// The check of two classes of timings, the second later by `shift` ns.
fn file_check(sandbox: &Sandbox, shift: u64, status: i32) -> Value {
    let pair = |i: u64| {
        let (a, b) = (
            format!("a,{}\n", 5000 + i * 387 % 100),
            format!("b,{}\n", 5000 + shift + i * 211 % 100),
        );
        if i.count_ones().is_multiple_of(2) {
            a + &b
        } else {
            b + &a
        }
    };
    sandbox.write(
        "times.csv",
        format!("class,time_ns\n{}", String::from_iter((0..1000).map(pair))),
    );
    sandbox.run("check times.csv --json").ends(status).json()
}

/// The findings with one field of one document replaced.
#[track_caller]
fn with(sandbox: &Sandbox, file: &str, pointer: &str, value: Value) -> Value {
    let (saved, mut edited) = (sandbox.read(file), sandbox.read_json(file));
    *edited.pointer_mut(pointer).unwrap() = value;
    sandbox.write(file, edited.to_string());
    let findings = sandbox.json(&format!("report {ALL} --out report.html"));
    sandbox.write(file, saved);
    findings
}

#[track_caller]
fn status<'a>(findings: &'a Value, code: &str) -> &'a str {
    let mut all = findings["assumptions"].as_array().unwrap().iter();
    all.find(|one| one["code"] == code).unwrap()["status"]
        .as_str()
        .unwrap()
}

#[test]
fn a_sound_plan_with_its_evidence_gets_every_section() {
    let sandbox = leaky();
    let ran = sandbox
        .run(&format!("report {ALL} --out report.html"))
        .ends(0);
    has(&ran.stdout, &["Nothing here speaks against", "report.html"]);
    assert_eq!(ran.stderr, "");
    let (page, plan) = (sandbox.read("report.html"), sandbox.read_json("plan.json"));
    for section in [
        "prices",
        "releases",
        "leak",
        "budget",
        "assumptions",
        "evidence",
        "steps",
        "sources",
    ] {
        has(&page, &[&format!("<section id=\"{section}\">")]);
    }
    has(
        &page,
        &[
            "3,153,600,000 queries",
            "1,000 measurements",
            "95% interval",
            "ctopt ledger new",
            "costs.json",
        ],
    );
    assert_eq!(sandbox.run(&format!("report {ALL}")).ends(0).stdout, page);

    let findings = sandbox.json(&format!("report {ALL}"));
    assert_eq!(codes(&findings["concerns"])[0], "sieve-not-paid");
    assert_eq!(findings["margin_bits"], plan["choice"]["margin_bits"]);
    let statuses =
        ["budget", "residual", "blinding", "independent-times"].map(|code| status(&findings, code));
    assert_eq!(statuses, ["enforced", "tested", "on-trust", "on-trust"]);
}

#[test]
fn a_plans_own_figures_give_no_comfort() {
    let sandbox = leaky();
    let edits = [
        ("/choice/key_bits", json!(2050), "negative-margin"),
        ("/threat/access_rate", json!(1e9), "negative-margin"),
        ("/enforce/machine_kinds", json!(4), "negative-margin"),
        ("/choice/max_queries", Value::Null, "budget"),
        ("/choice/buckets", json!(9), "inconsistent-plan"),
        ("/blinding", json!("squared"), "not-proved"),
        ("/proved", json!(false), "not-proved"),
        ("/enforce", Value::Null, "not-enforced"),
        ("/threat/bound", json!("hopeful"), "not-judged"),
        ("/choice/constant_time", json!(true), "not-judged"),
        (
            "/choice",
            json!({"backend": "leaky-window", "constant_time": true, "key_bits": 2048, "boundaries": []}),
            "not-constant-time",
        ),
        ("/choice", Value::Null, "no-choice"),
    ];
    for (pointer, value, code) in edits {
        let findings = with(&sandbox, "plan.json", pointer, value);
        assert!(
            codes(&findings["concerns"]).contains(&code),
            "{pointer}: {findings:#}"
        );
        assert_eq!(findings["severity"], "stop", "{pointer}");
        assert!(
            !findings["summary"][2].as_str().unwrap().starts_with("If "),
            "{pointer}"
        );
        let page = sandbox.read("report.html");
        has(&page, &["Do not deploy this plan"]);
        assert!(
            code == "not-enforced" || !page.contains("ctopt ledger new"),
            "{pointer}"
        );
    }
    let honest = sandbox.json(&format!("report {ALL}"));
    assert_eq!(
        with(&sandbox, "plan.json", "/choice/loss_bits", json!(1.0)),
        honest
    );
    assert_eq!(
        with(&sandbox, "plan.json", "/assumptions", json!([])),
        honest
    );
}

#[test]
fn evidence_counts_only_where_it_passed_and_is_of_this_plan() {
    let sandbox = leaky();
    let failure = json!([{"code": "overrun", "message": "Too slow."}]);
    let edits = [
        (
            "audit.json",
            "/enforce/residual_ns",
            json!(1),
            "other-plan",
            "tested",
        ),
        ("audit.json", "/failures", failure, "audit-failed", "tested"),
        (
            "audit.json",
            "/margin_bits",
            json!(-1),
            "audit-failed",
            "tested",
        ),
        (
            "audit.json",
            "/key_bits",
            json!(2300),
            "other-plan",
            "tested",
        ),
        (
            "audit.json",
            "/boundaries/0",
            json!(1),
            "other-plan",
            "tested",
        ),
        (
            "audit.json",
            "/enforce/dither_ns",
            json!(1),
            "other-plan",
            "tested",
        ),
        (
            "check.json",
            "/reason",
            json!("classes-differ"),
            "check-failed",
            "not-met",
        ),
        (
            "check.json",
            "/verdict",
            json!("leak"),
            "check-failed",
            "on-trust",
        ),
        (
            "check.json",
            "/tests/0/verdict",
            json!("leak"),
            "check-failed",
            "on-trust",
        ),
        (
            "check.json",
            "/reason",
            json!("too-few-samples"),
            "check-inconclusive",
            "on-trust",
        ),
        (
            "check.json",
            "/boundaries/0",
            json!(1),
            "other-plan",
            "on-trust",
        ),
        (
            "check.json",
            "/backend",
            json!("gmp-powm"),
            "other-plan",
            "on-trust",
        ),
        (
            "check.json",
            "/enforce/residual_ns",
            json!(99_000),
            "other-plan",
            "on-trust",
        ),
        (
            "check.json",
            "/warnings",
            json!([{"code": "from-the-future", "message": "Hm."}]),
            "check-doubtful",
            "on-trust",
        ),
        (
            "check.json",
            "/tests/0/detectable",
            json!(10_001),
            "residual-unresolved",
            "on-trust",
        ),
    ];
    for (file, pointer, value, gravest, residual) in edits {
        let findings = with(&sandbox, file, pointer, value);
        assert_eq!(
            (
                codes(&findings["concerns"])[0],
                status(&findings, "residual")
            ),
            (gravest, residual),
            "{file} {pointer}"
        );
    }
    let bare = sandbox
        .run("report --plan plan.json --out report.html")
        .ends(0);
    has(&bare.stdout, &["Settle the open questions"]);
    has(&bare.stderr, &["has not been tested"]);
}

#[test]
fn one_leak_outweighs_any_passes_of_constant_time_code() {
    let sandbox = Sandbox::with_cells(&[cell("ct-window", 2048, 1_000_000)]);
    sandbox
        .run(&format!("solve {INPUTS} --out plan.json"))
        .ends(0);
    sandbox.write("pass.json", file_check(&sandbox, 0, 0).to_string());
    sandbox.write("leak.json", file_check(&sandbox, 500, 1).to_string());
    for (checks, severity, expected) in [
        ("", "open", "on-trust"),
        ("--check pass.json", "note", "tested"),
        (
            "--check pass.json --check leak.json --check pass.json",
            "stop",
            "not-met",
        ),
    ] {
        let findings = sandbox.json(&format!("report --plan plan.json {checks}"));
        assert_eq!(
            (&findings["severity"], status(&findings, "constant-time")),
            (&json!(severity), expected)
        );
    }
}

#[test]
fn released_and_trimmed_plans_get_a_page() {
    let sandbox = Sandbox::new();
    let page = |plan: &str| sandbox.run(&format!("report --plan {plan}")).ends(0).stdout;
    let released = page(&data("v1/plan.json"));
    has(
        &released,
        &[
            "not enforced",
            "not proved",
            "29.54 bits",
            "84.53 µs",
            "records no interval",
            "doesn't record the measured times",
            "ctopt solve --enforce",
        ],
    );
    has(
        &page(&data("v2/plan.json")),
        &["96.78 bits", "323-bit exponent in ffdhe2048"],
    );
    has(
        &page(&data("../released/inputs/constant-time-plan.json")),
        &["run constant-time code"],
    );
    sandbox.write(
        "trimmed.json",
        r#"{"format": "ctopt-plan", "version": 1, "unit": "ns",
        "choice": {"constant_time": false, "boundaries": [30, 40], "max_queries": 7}}"#,
    );
    has(&page("trimmed.json"), &["can't be worked out", "40 ns"]);
}

#[test]
fn figures_that_make_no_sense_still_draw() {
    let sandbox = leaky();
    let edits = [
        (
            "/choice_histogram",
            json!({"costs": [u64::MAX, 0, 5], "counts": [u64::MAX, u64::MAX]}),
        ),
        ("/choice_histogram", json!({"costs": [0], "counts": [1]})),
        ("/choice_histogram", json!({"costs": [7], "counts": [0]})),
        ("/choice/boundaries", json!([u64::MAX, 2_100_000, 0])),
        ("/choice/mean_cost", json!(1e308)),
        ("/choice/mean_interval", json!([1e308, -1e308])),
        ("/baseline/mean_cost", json!(0)),
        ("/enforce/dither_ns", json!(u64::MAX)),
    ];
    for (pointer, value) in edits {
        with(&sandbox, "plan.json", pointer, value);
        assert!(!sandbox.read("report.html").contains("NaN"), "{pointer}");
    }
}

#[test]
fn users_text_stays_text() {
    fn spoil(value: &mut Value, key: &str) {
        let free = [
            "backend",
            "path",
            "cpu",
            "message",
            "assumptions",
            "next_steps",
            "name",
            "test",
            "meter",
            "workload",
        ];
        match value {
            Value::String(text) if free.contains(&key) => {
                text.push_str("\"><img src=x> `<img>` \u{202e}")
            }
            Value::Array(items) => items.iter_mut().for_each(|item| spoil(item, key)),
            Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| spoil(field, key)),
            _ => {}
        }
    }
    let sandbox = leaky();
    for file in ["plan.json", "audit.json", "check.json"] {
        let mut document = sandbox.read_json(file);
        spoil(&mut document, "");
        sandbox.write(file, document.to_string());
    }
    let page = sandbox
        .run(&format!("report {ALL} --title '</title><img>'"))
        .ends(0)
        .stdout;
    has(
        &page,
        &[
            "leaky-window&quot;&gt;&lt;img src=x&gt;",
            "\\u{202e}",
            "<h1>&lt;/title&gt;",
        ],
    );
    assert!(!page.contains("<img") && !page.contains('\u{202e}'));
}

/// `v2/report.json` was written for version 1 of its format. Never edit it.
#[test]
fn stored_findings_are_read_and_keep_their_codes() {
    let stored = Report::from_json(include_bytes!("../../data/v2/report.json")).unwrap();
    let today = Sandbox::new().json(&format!("report --plan {}", data("v2/plan.json")));
    let stored = json!(stored);
    for list in ["concerns", "assumptions"] {
        let kept = codes(&today[list]);
        assert!(
            codes(&stored[list]).iter().all(|code| kept.contains(code)),
            "{kept:?}"
        );
    }
    assert_eq!(today["severity"], stored["severity"]);
}
