//! Files of timings.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::support::{Sandbox, codes, data, has};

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

fn interval(value: &Value) -> [f64; 2] {
    [0, 1].map(|end| value[end].as_f64().unwrap())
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
fn no_difference_is_never_called_constant_time() {
    let input = format!("V1,V2\n{}", rows(4000, 0).concat());
    let ran = Sandbox::new()
        .run_with_stdin("check - --unit ns --verbose", &input)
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
fn classes_that_took_no_turns_never_pass_and_their_leak_is_doubted() {
    let in_order = |shift| {
        let mut rows = rows(4000, shift);
        rows.sort_by_key(|row| row.starts_with("slow"));
        with_rows(&rows).run("check t.csv --unit ns --json")
    };
    assert_eq!(in_order(0).ends(4).json()["reason"], "not-interleaved");
    let leak = in_order(40).ends(1).json();
    assert_eq!(codes(&leak["warnings"]), ["not-interleaved"]);
}

#[test]
fn a_leak_that_an_outlier_hides_from_the_means_is_sized_by_the_test_that_found_it() {
    let mut rows = rows(4000, 40);
    rows.push("fast,9000000\n".to_owned());
    let sandbox = with_rows(&rows);
    let result = sandbox.run("check t.csv --unit ns --json").ends(1).json();
    assert!(interval(&result["effect_interval"])[0] < 0.0);
    let [low, high] = interval(&result["decided_by"]["interval"]);
    assert!(30.0 < low && low < 40.0 && 40.0 < high && high < 50.0);
    let text = sandbox.run("check t.csv --unit ns").stdout;
    has(
        &text,
        &["class `slow` take", "neighbouring samples, which finds"],
    );

    rows.sort_by_key(|row| row.starts_with("slow"));
    let text = with_rows(&rows).run("check t.csv --unit ns").ends(1).stdout;
    has(&text, &["class `slow` take", "caps the slowest"]);
}

#[test]
fn a_shift_under_drift_is_found_in_rows_and_in_columns() {
    let sandbox = Sandbox::new();
    for seed in 0..10 {
        let (mut random, mut level) = (ChaCha8Rng::seed_from_u64(seed), 2_400_000_i64);
        let mut rows = "class,time_ns\n".to_owned();
        for _ in 0..200 {
            level += random.random_range(-50_000..50_000);
            let mut pair = [("good", 0), ("bad", 1800)];
            pair.rotate_left(random.random_range(0..2));
            for (class, shift) in pair {
                rows += &format!("{class},{}\n", level + shift + random.random_range(0..5000));
            }
        }
        sandbox.write("t.csv", rows);
        let long = sandbox.run("check t.csv --json").ends(1).json();
        assert!((1200.0..2400.0).contains(&long["shift"].as_f64().unwrap().abs()));
        assert!(long["t"].as_f64().unwrap().abs() < 1.0);
    }

    let rows = (0..200).map(|row| {
        let level = 2_000_000 + row * 7919 % 200 * 5000;
        format!("{level},{}\n", level + 1000 + row * 31 % 1600)
    });
    sandbox.write(
        "t.csv",
        format!("good_ns,bad_ns\n{}", rows.collect::<String>()),
    );
    let wide = sandbox.run("check t.csv --json").ends(1).json();
    assert!((1700.0..1900.0).contains(&wide["shift"].as_f64().unwrap()));
    assert_eq!(codes(&wide["warnings"]), ["order-unknown"]);
}

#[test]
fn python_rsas_padding_oracle_is_found_where_the_t_tests_see_nothing() {
    let arguments = format!("check {} --json", data("check/python-rsa-4.7.csv.gz"));
    let result = Sandbox::new().run(&arguments).ends(1).json();
    assert!(result["t"].as_f64().unwrap().abs() < result["threshold"].as_f64().unwrap());
    let [low, high] = interval(&result["shift_interval"]);
    assert!(low * high > 0.0);
}

#[test]
fn equal_times_are_inconclusive_and_equal_counts_pass() {
    let sandbox = with_rows(&vec!["match,0\nmismatch,0\n".to_owned(); 200]);
    for unit in ["ns", "cycles", "instructions"] {
        let ran = sandbox.run(&format!("check t.csv --unit {unit}")).ends(4);
        has(&ran.stdout, &["too coarse"]);
        assert!(!ran.stdout.contains("would have shown"));
    }
    let counts = with_rows(&vec!["match,5000\nmismatch,5000\n".to_owned(); 20]);
    let text = counts.run("check t.csv --unit instructions").ends(0).stdout;
    has(&text, &["exactly the same number of instructions"]);
}

#[test]
fn go_results_that_round_alike_are_told_apart() {
    let sandbox = Sandbox::new();
    let lines = "BenchmarkA-8 1000000000 2.41 ns/op\nBenchmarkB-8 1000000000 1.58 ns/op\n";
    sandbox.write("go.txt", format!("goos: linux\n{}PASS\n", lines.repeat(10)));
    let result = sandbox.run("check go.txt --json").ends(1).json();
    assert_eq!(result["effect"], -0.83);
    assert!(codes(&result["warnings"]).contains(&"batch-averages"));
}

#[test]
fn a_pass_needs_the_resolution_and_a_leak_does_not() {
    let sandbox = with_rows(&rows(4000, 0));
    let passed = sandbox.json("check t.csv --unit ns --resolution 0.1us");
    assert_eq!(passed["resolution"], 100.0);
    assert!(passed["detectable"].as_f64().unwrap() <= 100.0);
    let ran = sandbox
        .run("check t.csv --unit ns --resolution 1.5ns")
        .ends(4);
    has(&ran.stdout, &["can't resolve 1.5 ns", "would have shown"]);
    with_rows(&rows(4000, 40))
        .run("check t.csv --unit ns --resolution 1ns")
        .ends(1);
}

#[test]
fn the_column_of_classes_can_be_named() {
    let rows = (0..400).map(|row| {
        format!(
            "{},{},{}\n",
            900 + row % 7 + row % 2 * 50,
            row % 2,
            row / 200
        )
    });
    let sandbox = Sandbox::new();
    sandbox.write(
        "t.csv",
        format!("time_ns,key,host\n{}", rows.collect::<String>()),
    );
    sandbox.run("check t.csv --class key").ends(1);
    let by_host = sandbox
        .run("check t.csv --class host --json")
        .ends(4)
        .json();
    assert_eq!(by_host["reason"], "not-interleaved");
    sandbox.refuses("check t.csv --class nope", &["nope"]);
}

#[test]
fn a_lone_word_after_two_dashes_is_still_a_file() {
    let sandbox = with_rows(&rows(4000, 40));
    sandbox.run("check --unit ns -- t.csv").ends(1);
    sandbox
        .run_with_stdin("check --unit ns -- -", &sandbox.read("t.csv"))
        .ends(1);
    sandbox.refuses("check --inputs bytes -- ./t.csv", &["can't be started"]);
}

#[test]
fn what_the_reader_assumed_is_passed_on() {
    let sandbox = with_rows(&["a,1.900\nb,1.910\na,1.905\nb,1.915\n".to_owned()]);
    let result = sandbox.run("check t.csv --unit us --json").ends(4).json();
    assert_eq!(codes(&result["warnings"]), ["file-note"]);
}

#[test]
fn sorted_times_are_no_pass() {
    let mut rows = rows(4000, 0);
    rows.sort_by_key(|row| row[5..].trim().parse::<u64>().unwrap());
    for _ in ["rising", "falling"] {
        let ran = with_rows(&rows).run("check t.csv --unit ns --json");
        assert_eq!(ran.ends(4).json()["reason"], "sorted-times");
        rows.reverse();
    }
}

#[test]
fn a_leak_near_the_limit_asks_to_be_confirmed() {
    let says_so = |shift| {
        let ran = with_rows(&rows(4000, shift)).run("check t.csv --unit ns");
        (
            ran.status,
            ran.stdout.contains("confirm it with more samples"),
        )
    };
    assert_eq!(
        (0..20).map(says_so).find(|found| found.0 == 1),
        Some((1, true))
    );
    assert_eq!(says_so(40), (1, false));
}

#[test]
fn rounded_times_resolve_no_less_than_their_step() {
    let mut random = ChaCha8Rng::seed_from_u64(7);
    // The second step is that of a clock at 1024 Hz.
    for step in [1e6, 976_562.5] {
        let rows = (0..20_000).map(|row| {
            let time = f64::from(random.random_range(2..5)) * step;
            format!("{},{}\n", ["a", "b"][row % 2], time as u64)
        });
        let sandbox = with_rows(&Vec::from_iter(rows));
        let ran = sandbox.run("check t.csv --unit ns --resolution 100us --json");
        let result = ran.ends(4).json();
        assert_eq!(result["reason"], "resolution-not-reached");
        assert_eq!(result["detectable"], step.floor());
        assert_eq!(result["detectable_mean"], step.floor());
    }
}

#[test]
fn a_run_too_noisy_for_the_default_resolution_names_the_one_that_it_met() {
    let sandbox = with_rows(&rows(4000, 0));
    let ran = sandbox.run("check t.csv --unit us").ends(4);
    has(&ran.stdout, &["can't resolve 100 ns", "in steps of 1 µs"]);
    let (_, rest) = ran.stdout.split_once("`--resolution ").unwrap();
    let (met, _) = rest.split_once('`').unwrap();
    sandbox
        .run(&format!("check t.csv --unit us --resolution {met}"))
        .ends(0);

    let ran = sandbox
        .run("check t.csv --unit ns --resolution 3ns")
        .ends(4);
    has(&ran.stdout, &["Next, take about", "samples of each class"]);
}

#[test]
fn a_rare_delay_is_a_leak_and_a_few_of_them_are_no_pass() {
    // One row in 499 stalls for 40 ms, and `delayed` rows of the slow class wait 50 µs.
    let with_delays = |count: usize, stalls: bool, delayed: usize| {
        let mut rows = rows(count, 0);
        for row in (0..count).step_by(499).filter(|_| stalls) {
            rows[row] = format!("{},40000000\n", &rows[row][..4]);
        }
        for row in (101..count).step_by(500).take(delayed) {
            rows[row] = "slow,51000\n".to_owned();
        }
        with_rows(&rows).run("check t.csv --unit ns --resolution 100ns")
    };
    has(
        &with_delays(20_000, true, 40).ends(1).stdout,
        &["0.4% of operations of class `slow` take about 50 µs more than usual"],
    );
    has(
        &with_delays(4000, false, 8).ends(4).stdout,
        &[
            "the longest delays are all in one class",
            "Next, take about 8,000",
        ],
    );
    let ran = with_delays(20_000, true, 0).ends(0);
    has(&ran.stdout, &["would have shown in as few as 0."]);
    assert_eq!(ran.stderr, "");
}

#[test]
fn a_leak_on_the_clock_has_a_place_in_sarif() {
    let sandbox = with_rows(&rows(4000, 40));
    sandbox
        .run("check ./t.csv --unit ns --sarif out.sarif")
        .ends(1);
    let result = &sandbox.read_json("out.sarif")["runs"][0]["results"][0];
    assert_eq!(result["ruleId"], "timing-leak");
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "t.csv"}, "region": {"startLine": 1}})
    );
}

#[test]
fn aborted_requests_that_differ_between_the_classes_are_no_pass() {
    let with_aborted = |fast: usize, slow: usize| {
        let mut rows = rows(4000, 0);
        for (class, count) in [("fast", fast), ("slow", slow)] {
            (0..count).for_each(|row| rows.insert(50 * row + 9, format!("{class},-\n")));
        }
        let log = rows
            .iter()
            .map(|row| format!("user={}", row.replace(',', " took=")));
        let check = "check - --column took --class user --unit ns --json";
        Sandbox::new().run_with_stdin(check, &log.collect::<String>())
    };
    assert_eq!(with_aborted(1, 40).ends(1).json()["test"], "aborted");
    assert_eq!(
        with_aborted(0, 7).ends(4).json()["reason"],
        "requests-aborted"
    );
    with_aborted(6, 7).ends(0);
}

#[test]
fn slow_requests_that_the_pattern_misses_are_no_pass() {
    let check = |slow_lines: usize, more: &str| {
        let mut lines = rows(4000, 0);
        lines.extend(vec!["slow was late, by 2 s\n".to_owned(); slow_lines]);
        let check = format!(
            "check - --class user --unit ns --json --pattern ^(?<user>[a-z]+),(?<time>[0-9]+){more}"
        );
        Sandbox::new().run_with_stdin(&check, &lines.concat())
    };
    assert_eq!(check(40, "").ends(4).json()["reason"], "lines-unread");
    check(1, "").ends(0);
    check(40, "|late").ends(0);
}
