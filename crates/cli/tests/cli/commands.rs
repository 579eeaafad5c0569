//! `costs.commands`, and what a failed or interrupted `bench` keeps.
#![cfg(unix)]

use serde_json::json;

use crate::bench::cells;
use crate::support::*;

pub const BENCH: &str = "bench --config sub/c.toml";

/// A folder with a config in `sub` that has these commands, each a backend, a `run` and more keys.
pub fn with_commands(commands: &[(&str, &str, &str)]) -> Sandbox {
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

pub const GOOD: (&str, &str, &str) = ("good", r"['printf', '%s\n', '{key_bits}', '{samples}']", "");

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
    for kept in ["sub/costs.partial.json", "sub/costs.partial.2.json"] {
        has(&sandbox.run(BENCH).ends(130).stderr, &["interrupted", kept]);
        assert_eq!(
            sandbox.read_json(kept)["cells"][0]["samples"],
            json!([600_000, 2000])
        );
    }
    assert_eq!(sandbox.read("sub/costs.json"), before);
}

#[test]
fn under_load_a_command_has_copies_beside_it() {
    let threads = std::thread::available_parallelism().unwrap().get().min(2);
    let waits = format!(
        "['sh', '-c', 'echo >>met; until [ $(wc -l <met) -ge {threads} ]; do sleep 0.05; done; seq 2']"
    );
    let sandbox = with_commands(&[("mine", &waits, "")]);
    let table = sandbox.json(&format!("{BENCH} --backend mine --threads {threads}"));
    assert_eq!(table["cells"][0]["samples"], json!([1000, 2000]));

    let counts = sandbox.read("sub/c.toml").replace("'us'", "'instructions'");
    sandbox.write("sub/c.toml", counts);
    sandbox.refuses(
        &format!("{BENCH} --backend mine --threads 2 --replace"),
        &["--threads", "the same under any load"],
    );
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
#[ignore = "needs Python 3 and OpenSSL"]
fn the_python_example_gets_a_plan() {
    let config = data("../../../../examples/python/ctopt.toml");
    let flags = format!("--config {config} --costs costs.json --max-buckets 2");
    let sandbox = Sandbox::new();
    let backends = "--backend openssl-evp,python-pow";
    sandbox
        .run(&format!("bench {flags} {backends} --samples 5"))
        .ends(0);
    assert_eq!(
        sandbox.json(&format!("solve {flags}"))["best_leaky"]["backend"],
        "python-pow"
    );
}

#[test]
fn resuming_never_brings_back_older_samples() {
    let sandbox = with_commands(&[GOOD]);
    let table = sandbox.json(&format!("{BENCH} --backend good"));
    let mut partial = table.clone();
    partial["cells"][0]["samples"] = json!([1, 1]);
    partial["cells"][0]["date"] = json!("2020-01-01T00:00:00Z");
    sandbox.write("sub/costs.partial.json", partial.to_string());
    assert_eq!(
        sandbox.json(&format!("{BENCH} --backend good --resume")),
        table
    );
}

#[test]
fn resuming_never_mixes_blindings() {
    let sandbox = with_commands(&[]);
    let fresh = "--backend leaky-window --blinding fresh";
    sandbox
        .run(&format!("{BENCH} --key-bits 512 --blinding squared"))
        .ends(0);
    sandbox
        .run(&format!("{BENCH} {fresh} --costs sub/costs.partial.json"))
        .ends(0);
    sandbox.refuses(
        &format!("{BENCH} {fresh} --resume"),
        &["its blinding is squared"],
    );
}

#[test]
fn cells_that_another_run_added_meanwhile_are_kept() {
    let run = "['sh', '-c', 'cp other.json costs.json; echo 5; echo 6']";
    let sandbox = with_commands(&[("mine", run, "")]);
    let mut other = table(&[cell("other", 700, 1)]);
    sandbox.write("sub/other.json", other.to_string());
    let both = sandbox.json(&format!("{BENCH} --backend mine"));
    assert_eq!(cells(&both), [("mine", 600), ("other", 700)]);

    other["unit"] = json!("cycles");
    sandbox.write("sub/other.json", other.to_string());
    let words = ["its unit is cycles", "sub/costs.partial.json"];
    sandbox.refuses(&format!("{BENCH} --backend mine"), &words);
    assert_eq!(sandbox.read_json("sub/costs.json"), other);
}

#[test]
fn a_command_runs_at_a_listed_size_that_is_no_built_in_curve() {
    let flags = "--backend good --workload ecdh --key-bits 448";
    let table = with_commands(&[GOOD]).json(&format!("{BENCH} {flags}"));
    assert_eq!(cells(&table), [("good", 448)]);
}

#[test]
fn writing_to_standard_output_by_name_keeps_what_its_file_had() {
    let sandbox = Sandbox::new();
    sandbox.write("log", "before\n");
    let log = std::fs::File::options()
        .append(true)
        .open(sandbox.path("log"));
    let mut keysize = sandbox.command(&format!("keysize {THREAT} --out /dev/stdout"));
    assert!(keysize.stdout(log.unwrap()).status().unwrap().success());
    has(&sandbox.read("log"), &["before\n", "2146"]);
}

#[test]
fn a_run_under_nohup_outlives_a_hang_up() {
    let run = "['sh', '-c', 'kill -HUP $PPID; echo 5; echo 6']";
    let sandbox = with_commands(&[("mine", run, "")]);
    let mut nohup = std::process::Command::new("nohup");
    nohup
        .arg(env!("CARGO_BIN_EXE_ctopt"))
        .args(BENCH.split(' '));
    Ran::from(nohup.current_dir(sandbox.path("")).output().unwrap()).ends(0);
}
