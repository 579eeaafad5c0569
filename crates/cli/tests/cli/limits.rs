//! Input past a limit is refused. `benchmarks/limits` tries the limits that take gigabytes to reach.
#![cfg(unix)]

use crate::commands::{BENCH, GOOD, with_commands};
use crate::support::*;

#[test]
#[cfg(target_os = "linux")]
fn a_job_that_outgrows_its_memory_ends_with_an_error() {
    let solve = format!("solve {THREAT} --costs /dev/zero");
    let sandbox = Sandbox::new();
    let mut command = crate::ledger::in_shell(&sandbox, "ulimit -d 180000", &solve);
    let ran = Ran::from(command.output().unwrap()).ends(2);
    has(&ran.stderr, &["more memory", "allow it more"]);
}

/// So many key sizes, as `--key-bits` takes them.
fn sizes(count: u32) -> String {
    Vec::from_iter((512..512 + count).map(|bits| bits.to_string())).join(",")
}

#[test]
fn a_run_past_the_limits_is_refused_before_it_measures() {
    let sandbox = with_commands(&[("mine", "['touch', 'ran']", "")]);
    for (cells, samples, words) in [(51, 1_000_000, "samples"), (10_001, 1, "measurements")] {
        let run = format!("--samples {samples} --key-bits {}", sizes(cells));
        let bench = format!("{BENCH} --backend mine {run}");
        sandbox.refuses(&bench, &[&format!("{words} in all"), "limit"]);
    }
    assert!(!sandbox.path("sub/ran").exists());
}

#[test]
fn a_command_may_print_more_timings_than_were_asked_for() {
    let sandbox = with_commands(&[GOOD]);
    let table = sandbox.json(&format!("{BENCH} --backend good --samples 1"));
    assert_eq!(table["cells"][0]["samples"].as_array().unwrap().len(), 2);
}

#[test]
fn the_files_of_a_check_have_limits() {
    let sandbox = Sandbox::new();
    sandbox.write("lines", "0\n".repeat(1_000_001));
    sandbox.refuses("check --lines lines -- true", &["lines", "limit"]);
    sandbox.refuses("check --accept lines -- true", &["limit of 1 MiB"]);
}

#[test]
fn bucket_names_the_fault_of_a_table_that_is_cut_short() {
    let sandbox = Sandbox::new();
    let cut = r#"{"format": "ctopt-costs", "version": 1, "cells": [{"samples": [5, 6,"#;
    sandbox.write("costs.json", cut);
    sandbox.refuses(
        "bucket costs.json -b 2 --backend mine",
        &["costs.json", "not valid JSON"],
    );
}
