//! Users' programs, played by shell scripts that make their times up.

use crate::support::{Sandbox, codes, has};

/// Answers about 1000 ns, and `$1` more for a secret that is all zeros, or `$2` where given.
const MADE_UP: &str = r#"x=1
while read secret rest; do
    x=$(( (x * 1103515245 + 12345) % 2147483648 ))
    case $secret in ${2:-*[!0]*}) extra=0 ;; *) extra=$1 ;; esac
    echo $(( 1000 + x / 65536 % 100 + extra ))
done"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("made-up.sh", MADE_UP);
    sandbox
}

#[test]
fn a_secret_that_takes_longer_is_a_leak_beside_a_null_control() {
    let run = |flags: &str| sandbox().run(&format!("check --samples 300 --seed 1 {flags}"));
    let result = run("--json -- sh made-up.sh 30").ends(1).json();
    assert!((-40.0..-20.0).contains(&result["shift"].as_f64().unwrap()));
    assert_eq!(result["tests"][1]["role"], "null-control");
    assert_eq!(result["tests"][1]["verdict"], "no-leak-found");
    has(&run("-- sh made-up.sh 30").stdout, &["a fixed secret take"]);
    has(
        &run("-- sh made-up.sh 0").ends(0).stdout,
        &["would have shown"],
    );
    run("--fixed 0xC0FFEE -- sh made-up.sh 30").ends(0);
    run("--fixed 0xC0FFEE -- sh made-up.sh 30 c0ffee").ends(1);
}

#[test]
fn sampling_stops_at_the_resolution() {
    let run = |size| {
        sandbox().run(&format!(
            "check --samples 2000 --seed 1 --resolution {size} --json -- sh made-up.sh 0"
        ))
    };
    assert_eq!(run("50ns").ends(0).json()["samples"], 400);
    let missed = run("1ns").ends(4).json();
    assert_eq!(missed["reason"], "resolution-not-reached");
    assert_eq!(missed["samples"], 4000);
}

#[test]
fn a_timer_that_always_reads_zero_is_inconclusive() {
    let arguments = "check --samples 200 --json -- sh -c 'while read line; do echo 0; done'";
    assert_eq!(
        sandbox().run(arguments).ends(4).json()["reason"],
        "coarse-clock"
    );
}

#[test]
fn each_kind_of_input_has_its_tests_and_wants_results() {
    for (flags, bits, tests) in [
        ("exp --key-bits 256", 256, &["keys", "inputs"][..]),
        ("exp --group modp2048", 2048, &["keys", "inputs"]),
        ("rsa --key-bits 512", 512, &["padding", "length", "zeros"]),
    ] {
        let arguments = format!("check --inputs {flags} --samples 3 --json -- sh made-up.sh 0");
        let result = sandbox().run(&arguments).ends(4).json();
        let names = result["tests"]
            .as_array()
            .unwrap()
            .iter()
            .map(|test| &test["test"]);
        assert_eq!(Vec::from_iter(names), [tests, &["null control"]].concat());
        assert_eq!(result["input_bits"], bits);
        assert_eq!(codes(&result["warnings"]), ["unverified"]);
    }
}

#[test]
fn a_program_that_misbehaves_gets_an_error_with_its_line_and_standard_error() {
    for (flags, script, words) in [
        ("", "read line; exit 3", "exit status: 3"),
        ("", "read line; echo ready; cat", "answered `ready`"),
        ("", "yes 5", "more than one line"),
        ("", "cat /dev/zero", "more than the limit"),
        (
            "--inputs exp --key-bits 128",
            "while read line; do echo 5 ff; done",
            "the right result is",
        ),
        (
            "--inputs rsa --key-bits 512",
            "while read line; do echo 5 00; done",
            "the right result is",
        ),
    ] {
        let arguments = format!("check {flags} -- sh -c 'echo last words >&2; {script}'");
        sandbox().refuses(
            &arguments,
            &[words, "The line that it was given: ", "| last words"],
        );
    }
    let hang = "check --timeout 0.2s --time-budget 0.01s -- sleep 600";
    sandbox().refuses(hang, &["no answer in", "--timeout", "The line that"]);
    sandbox().refuses("check -- absent-program", &["can't be started", "`./`"]);
}

#[test]
fn a_signal_leaves_no_verdict() {
    let script = "read line; kill -INT $PPID; sleep 600";
    let ran = sandbox()
        .run(&format!("check -- sh -c '{script}'"))
        .ends(130);
    assert_eq!(ran.stdout, "");
}

#[test]
fn a_program_that_times_nothing_or_ignores_its_secret_is_no_clean_pass() {
    let run = |answer: &str| {
        let sandbox = Sandbox::new();
        let script = MADE_UP.replace("$(( 1000 + x / 65536 % 100 + extra ))", answer);
        sandbox.write("made-up.sh", script);
        sandbox
            .run("check --samples 200 --seed 1 --json -- sh made-up.sh 0")
            .json()
    };
    for (answer, reason) in [
        ("5000", "coarse-clock"),
        (
            "$(( x / 65536 % 50 / 49 * 1000000 + 1000000 ))",
            "coarse-clock",
        ),
        ("$(( clock += 1000 + x / 65536 % 100 ))", "sorted-times"),
        (
            "$(( 1000 + x / 65536 % 100 )) 0123456789abcdef",
            "input-ignored",
        ),
        ("$(( 1000 + x / 65536 % 100 )) 00", "no-difference"),
        ("$(( 1000 + x / 65536 % 100 )) $secret", "no-difference"),
    ] {
        assert_eq!(run(answer)["reason"], reason, "{answer}");
    }
    assert_eq!(
        codes(&run("$(( 20 + x / 65536 % 20 ))")["warnings"]),
        ["too-quick"]
    );
}

#[test]
fn a_pass_with_no_results_says_so() {
    let arguments = "check --inputs exp --key-bits 128 --samples 100 --seed 1 -- sh made-up.sh 0";
    let text = sandbox().run(arguments).ends(0).stdout;
    has(
        &text,
        &["No leak found, but no result of the program was verified"],
    );
}

#[test]
#[ignore = "needs Python"]
fn a_program_that_gives_only_some_results_is_no_pass() {
    let sandbox = Sandbox::new();
    let script = "import random, sys
random.seed(1)
for count, line in enumerate(sys.stdin):
    power = pow(*(int(field, 16) for field in line.split()))
    print(random.randrange(9000, 9900), f'{power:x}' if eval(sys.argv[1]) else '', flush=True)
";
    sandbox.write("some.py", script);
    let check =
        "check --inputs exp --key-bits 128 --samples 100 --seed 1 --json -- python3 some.py";
    sandbox.run(&format!("{check} True")).ends(0);
    for lines in ["count < 8", "count > 8", "count != 300"] {
        let result = sandbox.run(&format!("{check} '{lines}'")).ends(4).json();
        assert_eq!(result["reason"], "results-missing");
        assert_eq!(codes(&result["warnings"]), ["unverified"]);
    }
}
