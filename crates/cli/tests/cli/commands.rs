//! `costs.commands`, and what a failed or interrupted `bench` keeps.
#![cfg(unix)]

use serde_json::json;

use crate::bench::cells;
use crate::support::*;

const BENCH: &str = "bench --config sub/c.toml";

/// A folder with a config in `sub` that has these commands, each a backend, a `run` and more keys.
fn with_commands(commands: &[(&str, &str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    let mut config =
        "[threat]\nkey_lifetime = '1 year'\naccess_rate = 100\n[key]\nreference_bits = 512\n\
                      [bench]\nsamples = 2\nkey_bits = [600]\n[costs]\ntable = 'costs.json'\n"
            .to_owned();
    for (backend, run, more) in commands {
        config += &format!(
            "[[costs.commands]]\nbackend = '{backend}'\nconstant_time = false\nunit = 'us'\nrun = {run}\n{more}\n"
        );
    }
    sandbox.write("sub/c.toml", config);
    sandbox
}

const GOOD: (&str, &str, &str) = ("good", r"['printf', '%s\n', '{key_bits}', '{samples}']", "");

#[test]
fn bench_alone_runs_a_command_and_with_no_shell() {
    let sandbox = with_commands(&[("mine", "['./time it', '{exponent_bits}', '$HOME; *']", "")]);
    sandbox.write(
        "sub/time it",
        "#!/bin/sh\nprintf %s \"$2\" > ran\necho $1\necho 7\n",
    );
    std::fs::set_permissions(
        sandbox.path("sub/time it"),
        std::os::unix::fs::PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    sandbox.refuses("solve --config sub/c.toml", &["ctopt bench"]);
    assert!(!sandbox.path("sub/ran").exists());

    let table = sandbox.json(&format!("{BENCH} --backend mine"));
    assert_eq!(table["cells"][0]["samples"], json!([599_000, 7000]));
    assert_eq!(sandbox.read("sub/ran"), "$HOME; *");
    assert!(
        codes(&sandbox.json("solve --config sub/c.toml")["warnings"]).contains(&"taken-on-trust")
    );
}

#[test]
fn a_failure_shows_stderr_and_costs_no_other_cell() {
    let failing = [
        (
            "exits",
            "['sh', '-c', 'echo 5; echo no device >&2; exit 9']",
            "",
        ),
        ("babbles", "['echo', 'hello']", ""),
        ("absent", "['./absent']", ""),
        (
            "hangs",
            "['sh', '-c', 'sleep 1000 & wait']",
            "timeout = '50 ms'",
        ),
    ];
    let sandbox = with_commands(&[&failing[..], &[GOOD]].concat());
    sandbox
        .run(&format!("{BENCH} --backend good --key-bits 700"))
        .ends(0);
    let before = sandbox.read("sub/costs.json");

    let words = [
        "| no device",
        "exit status: 9",
        "its output",
        "can't be started",
        "time limit",
        "sub/costs.partial.json",
    ];
    sandbox.refuses(BENCH, &words);
    assert_eq!(sandbox.read("sub/costs.json"), before);
    let partial = sandbox.read_json("sub/costs.partial.json");
    assert_eq!(
        cells(&partial),
        [("ct-window", 600), ("leaky-window", 600), ("good", 600)]
    );

    let resumed = sandbox.json(&format!(
        "{BENCH} --resume --backend good,ct-window,leaky-window"
    ));
    assert_eq!(
        cells(&resumed),
        [
            ("ct-window", 600),
            ("good", 600),
            ("good", 700),
            ("leaky-window", 600)
        ]
    );
    assert_eq!(resumed["cells"][0], partial["cells"][0]);
    assert!(!sandbox.path("sub/costs.partial.json").exists());
}

#[test]
fn an_interrupt_leaves_the_table_whole_and_keeps_the_work() {
    let sandbox = with_commands(&[
        GOOD,
        (
            "interrupts",
            "['sh', '-c', 'kill -INT $PPID; sleep 1000']",
            "",
        ),
    ]);
    sandbox
        .run(&format!("{BENCH} --backend good --key-bits 700"))
        .ends(0);
    let before = sandbox.read("sub/costs.json");
    for kept in ["sub/costs.partial.json", "sub/costs.2.partial.json"] {
        has(&sandbox.run(BENCH).ends(130).stderr, &["interrupted", kept]);
        assert_eq!(
            sandbox.read_json(kept)["cells"][0]["samples"],
            json!([600_000, 2000])
        );
    }
    assert_eq!(sandbox.read("sub/costs.json"), before);
}

#[test]
fn a_command_in_another_unit_is_refused_before_it_runs() {
    let sandbox = with_commands(&[("mine", "['touch', 'ran']", "")]);
    sandbox.write(
        "sub/c.toml",
        sandbox.read("sub/c.toml").replace("'us'", "'cycles'"),
    );
    sandbox.refuses(BENCH, &["mixed units"]);
    assert!(!sandbox.path("sub/ran").exists());
}

#[test]
#[ignore = "needs Python 3"]
fn the_python_example_gets_a_plan() {
    let config = data("../../../../examples/python/ctopt.toml");
    let flags =
        format!("--config {config} --costs costs.json --reference-bits 512 --max-buckets 2");
    let sandbox = Sandbox::new();
    sandbox.run(&format!("bench {flags} --samples 5")).ends(0);
    assert_eq!(
        sandbox.json(&format!("solve {flags}"))["best_leaky"]["backend"],
        "python-pow"
    );
}
