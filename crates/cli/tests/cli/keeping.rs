//! Nothing of the user's is lost: not an input, a link, a label, or an unfinished run.
#![cfg(unix)]

use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::bench::cells;
use crate::commands::{BENCH, GOOD, with_commands};
use crate::ledger::in_shell;
use crate::support::*;

#[test]
fn no_output_replaces_an_input_under_any_name() {
    let sandbox = Sandbox::new();
    let (timings, costs) = (
        "class,time_us\na,5\nb,6\n",
        table(&[cell("ct", 2048, 9)]).to_string(),
    );
    sandbox.write("t.svg", timings);
    sandbox.write("c.svg", &costs);
    symlink("c.svg", sandbox.path("link.svg")).unwrap();
    for command in [
        "bucket t.svg -b 2 --plot t.svg".to_owned(),
        "check t.svg --plot ./t.svg".to_owned(),
        format!("solve {THREAT} --costs c.svg --plot link.svg"),
        format!("sweep {THREAT} --vary access-rate --costs link.svg --plot c.svg"),
        "bench --config t.svg --key-bits 512 --plot t.svg".to_owned(),
    ] {
        sandbox.run(&command).ends(2);
    }
    sandbox.refuses(
        "bench --key-bits 512 --costs c.svg --plot link.svg",
        &["both"],
    );
    sandbox.refuses(
        &format!("solve {THREAT} --costs c.svg --out new.svg --plot ./new.svg"),
        &["both"],
    );
    assert_eq!(
        (sandbox.read("t.svg"), sandbox.read("c.svg")),
        (timings.to_owned(), costs)
    );
}

#[test]
fn no_output_replaces_the_file_on_standard_input() {
    let sandbox = Sandbox::new();
    sandbox.write("kept", "5\n");
    let mut command = sandbox.command("bucket - --unit ms -b 1 --out kept");
    let output = command
        .stdin(std::fs::File::open(sandbox.path("kept")).unwrap())
        .output();
    assert!(String::from_utf8_lossy(&output.unwrap().stderr).contains("is an input"));
    assert_eq!(sandbox.read("kept"), "5\n");
}

#[test]
fn no_output_replaces_a_ledger_or_a_file_of_another_kind() {
    let sandbox = crate::ledger::with_plan(|_| {});
    let costs = table(&[cell("ct", 2048, 9)]).to_string();
    sandbox.write("costs.json", costs);
    sandbox.write("times.csv", "class,time_us\na,5\nb,6\na,6\nb,5\n");
    sandbox.json("ledger new --plan plan.json --ledger key.ledger");
    let (solve, bench) = (
        format!("solve {THREAT} --costs costs.json"),
        "bench --key-bits 512 --samples 1",
    );
    let sweep = format!("sweep {THREAT} --costs costs.json --vary access-rate --points 2");
    let outputs = [
        (format!("{solve} --out"), "out"),
        (format!("{solve} --out"), "out.json"),
        (format!("{solve} --out"), "out.html"),
        (format!("{solve} --plot"), "out.svg"),
        (format!("{sweep} --out"), "out.csv"),
        (format!("{sweep} --csv --out"), "out.txt"),
        (format!("{bench} --replace --costs"), "out.json"),
        ("report --plan plan.json --out".to_owned(), "out.html"),
        (
            "ledger show --ledger key.ledger --out".to_owned(),
            "out.json",
        ),
    ];
    let kept = [
        (sandbox.read("key.ledger"), "ledger"),
        (sandbox.read("key.ledger")[..100].to_owned(), "ledger"),
        (
            sandbox.json(&format!("keysize {THREAT}")).to_string(),
            "ctopt-keysize",
        ),
        ("[threat]\naccess_rate = 100\n".to_owned(), "config"),
        (sandbox.read("times.csv"), "timings"),
    ];
    for (command, file) in &outputs {
        let command = format!("{command} {file}");
        for (content, kind) in &kept {
            sandbox.write(file, content);
            sandbox.refuses(&command, &[file, kind, "name another file"]);
            assert_eq!(&sandbox.read(file), content, "{command}");
        }
        // An output does replace plain text, and then its own earlier result.
        sandbox.write(file, "old");
        sandbox.run(&command).ends(0);
        sandbox.run(&command).ends(0);
        assert_ne!(sandbox.read(file), "old");
    }

    let ledger = sandbox.read("key.ledger");
    symlink("key.ledger", sandbox.path("ctopt.1")).unwrap();
    for command in [
        "man --dir .",
        "init --out key.ledger",
        "check --taint --sarif key.ledger -- true",
        "check times.csv --out key.ledger",
        "ledger new --plan plan.json --ledger new.ledger --out key.ledger",
    ] {
        sandbox.run(command).ends(2);
    }
    assert_eq!(sandbox.read("key.ledger"), ledger);
    assert!(!sandbox.path("new.ledger").exists());
}

#[test]
fn no_output_replaces_timings_or_a_file_that_is_not_text() {
    let sandbox = Sandbox::with_cells(&[cell("ct", 2048, 9)]);
    let sweep = format!("sweep {THREAT} --costs costs.json --vary access-rate --points 2");
    let kept: [&[u8]; 6] = [
        b"Started GET \"/\" for 10.0.0.1\nCompleted 200 OK in 5ms\n",
        b"value\n5\n6\n",
        b"5 ms\n6 ms\n",
        b"10.0.0.1 - - \"GET / HTTP/1.1\" 200 0.005\n10.0.0.2 - - \"GET / HTTP/1.1\" 200 0.006\n",
        b"\x1f\x8b\x08\x00",
        b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70",
    ];
    symlink("sub/../kept", sandbox.path("link.csv")).unwrap();
    sandbox.write("sub/other", "");
    for content in kept {
        sandbox.write("kept", content);
        sandbox.refuses(&format!("{sweep} --out link.csv"), &["another kind"]);
        assert_eq!(std::fs::read(sandbox.path("kept")).unwrap(), content);
    }
}

#[test]
fn a_dangling_link_is_written_through_and_a_read_only_file_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("sub/kept", "mine");
    symlink("target.txt", sandbox.path("sub/link")).unwrap();
    sandbox
        .run(&format!("keysize {THREAT} --out sub/link"))
        .ends(0);
    assert!(
        sandbox.path("sub/link").is_symlink() && sandbox.read("sub/target.txt").contains("2146")
    );

    symlink("loop", sandbox.path("loop")).unwrap();
    sandbox.refuses(&format!("keysize {THREAT} --out loop"), &["circle"]);
    std::fs::set_permissions(sandbox.path("sub/kept"), PermissionsExt::from_mode(0o444)).unwrap();
    sandbox.refuses(&format!("keysize {THREAT} --out sub/kept"), &["read-only"]);
    sandbox.refuses(
        "bench --key-bits 512 --replace --costs sub/kept",
        &["read-only"],
    );
    assert_eq!(sandbox.read("sub/kept"), "mine");
}

/// A command that prints the file `cost`, and so fails while there is none.
const FROM_FILE: (&str, &str, &str) = ("mine", "['cat', 'cost', 'cost']", "");

#[test]
fn resuming_finishes_a_measurement_of_cells_that_the_table_already_has() {
    for (backends, first) in [("good,mine", ""), ("mine", ""), ("good,mine", "--replace")] {
        let sandbox = with_commands(&[GOOD, FROM_FILE]);
        let bench = format!("{BENCH} --backend {backends}");
        sandbox.write("sub/cost", "1\n");
        sandbox.run(&format!("{bench} --key-bits 600,700")).ends(0);
        std::fs::remove_file(sandbox.path("sub/cost")).unwrap();
        sandbox.run(&format!("{bench} {first}")).ends(2);
        sandbox.run(&format!("{bench} --resume")).ends(2);

        sandbox.write("sub/cost", "9\n");
        let ran = sandbox.run(&format!("{bench} --resume --json")).ends(0);
        has(&ran.stderr, &["Taking 1 measurement "]);
        let (table, names) = (ran.json(), sandbox.path("sub").read_dir().unwrap().count());
        let index = cells(&table)
            .iter()
            .position(|&cell| cell == ("mine", 600))
            .unwrap();
        assert_eq!(table["cells"][index]["samples"], json!([9000, 9000]));
        assert_eq!(
            (cells(&table).contains(&("mine", 700)), names),
            (first.is_empty(), 3)
        );
    }
}

#[test]
fn resuming_other_cells_does_not_forget_those_that_are_owed() {
    let sandbox = with_commands(&[GOOD, FROM_FILE]);
    let bench = format!("{BENCH} --backend good,mine");
    sandbox.write("sub/cost", "1\n");
    sandbox.run(&bench).ends(0);
    sandbox.write("sub/cost", "broken\n");
    sandbox.run(&bench).ends(2);
    has(
        &sandbox
            .run(&format!("{BENCH} --backend good --resume"))
            .ends(0)
            .stderr,
        &["mine at 600 bits again"],
    );
    sandbox.write("sub/cost", "9\n");
    assert_eq!(
        sandbox.json(&format!("{bench} --resume"))["cells"][1]["samples"][0],
        9000
    );
}

/// A command that waits until two runs have reached it, and then interrupts its own.
const INTERRUPTS_BOTH: &str = "['sh', '-c', 'echo >>met; until [ $(wc -l <met) -ge 2 ]; do sleep 0.05; done; kill -INT $PPID; sleep 1000']";

#[test]
fn two_runs_that_are_interrupted_together_both_keep_their_work() {
    for resume in ["", "--resume"] {
        let sandbox = with_commands(&[GOOD, ("interrupts", INTERRUPTS_BOTH, "")]);
        if !resume.is_empty() {
            sandbox.json(&format!(
                "{BENCH} --backend good --key-bits 900 --costs sub/costs.partial.json"
            ));
        }
        std::thread::scope(|scope| {
            for bits in [600, 700] {
                let command =
                    format!("{BENCH} --backend good,interrupts --key-bits {bits} {resume}");
                let sandbox = &sandbox;
                scope.spawn(move || sandbox.run(&command).ends(130));
            }
        });
        let kept = ["sub/costs.partial.json", "sub/costs.partial.2.json"]
            .map(|name| sandbox.read_json(name));
        for bits in [600, 700] {
            assert!(kept.iter().any(|run| cells(run).contains(&("good", bits))));
        }

        // Each is found again by its own settings.
        let config = sandbox.read("sub/c.toml");
        sandbox.write(
            "sub/c.toml",
            config.replace(INTERRUPTS_BOTH, "['seq', '2']"),
        );
        for bits in [600, 700].into_iter().filter(|_| resume.is_empty()) {
            let command = format!("{BENCH} --backend good,interrupts --key-bits {bits} --resume");
            has(
                &sandbox.run(&command).ends(0).stderr,
                &["Taking 1 measurement "],
            );
        }
    }
}

#[test]
fn resuming_leaves_the_unfinished_run_of_another_table_alone() {
    for (own, other) in [("costs.json", "costs.2.json"), ("costs.new", "costs.old")] {
        let sandbox = with_commands(&[GOOD, ("fails", "['false']", "")]);
        let bench = format!("{BENCH} --backend good");
        sandbox.json(&format!("{bench} --key-bits 700 --costs {own}"));
        let replace = format!("{bench},fails --replace --costs {other}");
        sandbox.run(&replace).ends(2);
        let table = sandbox.json(&format!("{bench} --resume --costs {own}"));
        assert_eq!(cells(&table), [("good", 600), ("good", 700)]);
        let ran = sandbox.run(&format!("{bench} --resume --costs {other}"));
        has(&ran.ends(0).stderr, &["Taking 0 measurements"]);
    }
}

#[test]
fn resuming_keeps_unfinished_samples_until_it_has_more() {
    let sandbox = with_commands(&[GOOD, FROM_FILE, ("fails", "['false']", "")]);
    sandbox.write("sub/cost", "1\n2\n3\n");
    let bench = format!("{BENCH} --samples 9");
    sandbox
        .run(&format!("{bench} --backend mine,fails"))
        .ends(2);
    sandbox.write("sub/cost", "7\n");
    for (backends, status) in [("mine,fails", 2), ("good", 0)] {
        let command = format!("{bench} --backend {backends} --resume");
        sandbox.run(&command).ends(status);
        let kept = sandbox.read_json("sub/costs.partial.json");
        assert_eq!(kept["cells"][0]["samples"].as_array().unwrap().len(), 6);
    }
}

#[test]
fn two_signals_at_once_are_one_interrupt() {
    let twice = "['sh', '-c', 'owner=$(cat pid); kill -INT $owner; kill -INT $owner; kill -INT $owner; sleep 1000']";
    let sandbox = with_commands(&[GOOD, ("interrupts", twice, "")]);
    let mut shell = in_shell(&sandbox, "echo $$ >sub/pid", BENCH);
    Ran::from(shell.output().unwrap()).ends(130);
    assert_eq!(
        cells(&sandbox.read_json("sub/costs.partial.json")),
        [("good", 600)]
    );
}

#[test]
fn unknown_fields_take_little_memory_and_are_kept() {
    let sandbox = Sandbox::new();
    let bulk = format!("[{}0]", "0,".repeat(5_000_000));
    let costs = table(&[cell("ct", 512, 9)]).to_string();
    sandbox.write(
        "costs.json",
        costs
            .replace("\"unit\"", &format!("\"x\":{bulk},\"unit\""))
            .replace("\"samples\"", &format!("\"y\":{bulk},\"samples\"")),
    );
    // As parsed values, these 20 MB would take over 300.
    for command in [
        format!("solve {} --costs costs.json", THREAT.replace("2048", "512")),
        "bench --key-bits 512 --samples 1 --costs costs.json".to_owned(),
    ] {
        let mut shell = in_shell(&sandbox, "ulimit -d 250000", &command);
        Ran::from(shell.output().unwrap()).ends(0);
    }
    assert_eq!(sandbox.read("costs.json").matches(&bulk).count(), 2);
}

#[test]
fn old_cells_keep_the_library_that_measured_them() {
    let mut costs = table(&[cell("gmp-powm", 512, 9)]);
    costs["versions"] = json!({"gmp-powm": "GMP 0.1"});
    let sandbox = Sandbox::new();
    sandbox.write("costs.json", costs.to_string());
    let added =
        sandbox.json("bench --key-bits 512 --samples 1 --backend ct-window --costs costs.json");
    assert_eq!(added["cells"][1]["library"], "GMP 0.1");
}
