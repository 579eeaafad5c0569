//! The results of benchmark tools.

use ctopt_timings::Series;

use crate::{assert_noted, fixture, refused, series, values};

#[track_caller]
fn assert_batched(series: &Series, remedy: &str) {
    let message = series.batched.as_ref().expect("batched").to_string();
    assert!(message.contains(remedy), "{message}");
}

fn hyperfine(fields: &str) -> String {
    format!("{{\"results\": [\n{{\"command\": \"x\", \"mean\": 9,\n{fields}}}]}}")
}

#[test]
fn hyperfine_keeps_failed_runs_and_says_so() {
    let file = hyperfine(r#""times": [0.5, 1.0000000005, "2e-3"], "exit_codes": [0, 1, null]"#);
    let read = series(&file, "", "");
    assert_eq!(
        read.samples.values(),
        [500_000_000, 1_000_000_001, 2_000_000]
    );
    assert_noted(&read.notes, "2 of the 3 runs failed");
    assert_noted(&read.notes, "whole process");
    refused(&file, "ms", "", "in s, but");
    let short = hyperfine(r#""times": [1], "exit_codes": [0, 0]"#);
    assert_noted(&series(short, "", "").notes, "lost");
}

#[test]
fn broken_json_is_refused_with_its_line() {
    for (fields, part) in [
        (r#""max": 1"#, "line 2: there is only a summary"),
        (r#""times": []"#, "no samples"),
        (r#""times": [1, null]"#, "line 3: `null`"),
        (r#""times": [1, -1]"#, "line 3: `-1` is negative"),
        (r#""times": [1, NaN]"#, "line 3: the JSON breaks"),
        (r#""times": ["1,234"]"#, "line 3"),
        (r#""times": [1e999]"#, "line 3"),
        (r#""times": 1"#, "expected a sequence"),
        (r#""times": [9], "times": [1]"#, "`times` is given twice"),
    ] {
        refused(hyperfine(fields), "", "", part);
    }
    refused("{\"speed\": 1}", "ms", "", "none of those that are read");
    refused("[".repeat(100_000), "ms", "", "JSON");
}

#[test]
fn pasted_files_keep_their_values_and_line_numbers() {
    let pasted = |times| format!("```json\n// mine\n{}\n```\n", hyperfine(times));
    assert_eq!(values(pasted(r#""times": [1e-9]"#), "", ""), [1]);
    refused(pasted(r#""times": [true]"#), "", "", "line 5");
    refused(pasted(r#""times": [1,]"#), "", "", "line 5");
    assert_eq!(values("```csv\ntime_ns\n4\n5\n```\n", "", ""), [4, 5]);
}

#[test]
fn a_json_array_needs_a_unit() {
    assert_eq!(values("[3.25, 4]", "us", ""), [3250, 4000]);
    refused("[3.25, 4]", "", "", "no unit");
}

#[test]
fn jmh_histograms_give_the_statistics_that_jmh_reports() {
    let file = fixture("jmh-sample.json");
    refused(&file, "", "", "2 `bench.Power.modPow sample bits=2048`");
    for (column, count, mean, max) in [
        ("1", 43, 1_272_296.2, 8_601_600),
        ("modPow bits=2048", 15, 3_629_056.0, 3_817_472),
    ] {
        let read = series(&file, "", column);
        assert_eq!(
            (read.samples.values().len(), read.samples.max()),
            (count, max)
        );
        assert!((read.samples.mean() - mean).abs() < 0.1 && read.batched.is_none());
    }
}

#[test]
fn jmh_averages_and_batches_are_marked() {
    for column in ["1", "2"] {
        assert_batched(
            &series(fixture("jmh-averages.json"), "", column),
            "-bm sample",
        );
    }
    assert_eq!(
        values(fixture("jmh-averages.json"), "", "1"),
        [74_643_427, 129_770_372]
    );
    // JMH's score is for a batch of three.
    let batch = series(fixture("jmh-batch.json"), "", "");
    assert!((batch.samples.mean() - 385_089_536.0 / 3.0).abs() < 1.0);
    assert_batched(&batch, "-bs 1");
}

#[test]
fn jmh_traps() {
    let jmh = |unit: &str, bins: &str| {
        format!(
            r#"[{{"primaryMetric": {{"scoreUnit": "{unit}", "rawDataHistogram": [[{bins}]]}}}}]"#
        )
    };
    assert_eq!(
        values(jmh("ns/op", "[[7, 2], [9, 0]], [[5, 1]]"), "", ""),
        [7, 7, 5]
    );
    refused(jmh("ns/op", "[[7, 1e15]]"), "", "", "samples");
    refused(jmh("ns/op", "[[7, 6e7]], [[8, 6e7]]"), "", "", "samples");
    for bins in [
        "[[7, 1.5]]",
        "[[7, -1]]",
        "[[7]]",
        "[[7, 1, 1]]",
        "[[7, 1e30]]",
    ] {
        refused(jmh("ns/op", bins), "", "", "line 1");
    }
    refused(jmh("ops/ms", "[[7, 1]]"), "ms", "", "throughput");
    refused(jmh("min/op", "[[7, 1]]"), "", "", "-tu ns");
}

#[test]
fn pytest_is_single_only_with_one_iteration() {
    let pytest =
        |stats: &str| format!(r#"{{"benchmarks": [{{"name": "t", "stats": {{{stats}}}}}]}}"#);
    let single = series(pytest(r#""data": [2e-6, 3e-6], "iterations": 1"#), "", "t");
    assert_eq!(
        (single.samples.values(), &single.batched),
        (&[2000, 3000][..], &None)
    );
    let many = series(pytest(r#""data": [2e-6, 3e-6], "iterations": 40"#), "", "");
    assert_eq!(many.samples.values(), [2000, 3000]);
    assert_batched(&many, "pedantic");
    refused(
        pytest(r#""mean": 1, "iterations": 1"#),
        "",
        "",
        "--benchmark-save-data",
    );
}

#[test]
fn unequal_batches_count_every_operation_once() {
    // One operation of 1000 ns and 99 of 100 ns. The plain mean of the two averages is 550.
    let criterion = series(
        r#"{"iters": [1.0, 99.0], "times": [1000.0, 9900.0]}"#,
        "",
        "",
    );
    assert_eq!(criterion.samples.mean(), 109.0);
    assert_batched(&criterion, "1 to 99 operations");
    let go = series("BenchmarkA 1 1000 ns/op\nBenchmarkA 99 100 ns/op\n", "", "");
    assert_eq!(go.samples.mean(), 109.0);
    assert_batched(&go, "-benchtime 1x");
}

#[test]
fn criterion_files() {
    let single = r#"{"iters": [1.0, 1.0], "times": [7.0, 9.0]}"#;
    assert_eq!(series(single, "", "").batched, None);
    assert_eq!(
        series(single, "cycles", "").samples.unit(),
        ctopt_bucketing::Unit::Cycles
    );
    refused(single, "ms", "", "in ns");
    refused(
        r#"{"iters": [1], "times": [7, 9]}"#,
        "",
        "",
        "differ in length",
    );
    refused(
        r#"{"iters": [1, 1], "times": [7]}"#,
        "",
        "",
        "differ in length",
    );
    refused(r#"{"iters": [0], "times": [7]}"#, "", "", "whole number");
    refused(
        r#"{"mean": {}, "median_abs_dev": {}}"#,
        "",
        "",
        "sample.json",
    );
}

#[test]
fn google_benchmark_leaves_out_its_statistics() {
    let run = |name: &str, more: &str| {
        format!(
            r#"{{"name": "{name}", "iterations": 1, "real_time": 2.5, "time_unit": "us"{more}}}"#
        )
    };
    let file =
        |runs: &[String]| format!(r#"{{"context": {{}}, "benchmarks": [{}]}}"#, runs.join(","));
    let mean = run("a_mean", r#", "run_name": "a", "run_type": "aggregate""#);
    let read = series(
        file(&[
            run("a", ""),
            run("a", ""),
            mean.clone(),
            run("a_stddev", ""),
        ]),
        "",
        "",
    );
    assert_eq!(
        (read.samples.values(), &read.batched),
        (&[2500, 2500][..], &None)
    );
    refused(file(&[mean]), "", "", "summary");
    let failed = file(&[
        run("a/iterations:1", ""),
        run("b", r#", "error_occurred": true"#),
    ]);
    assert_eq!(values(&failed, "", "a"), [2500]);
    refused(&failed, "", "b", "failed");
}

#[test]
fn go_reads_times_and_not_sizes() {
    let read = series(fixture("go-single.txt"), "", "BenchmarkExp/bits=1024");
    assert_eq!(
        read.samples.values(),
        [748_902, 772_116, 821_958, 809_125, 769_019]
    );
    assert_eq!((read.batched, read.notes), (None, vec![]));
    assert_eq!(
        values("BenchmarkA\nBenchmarkA-2 1 9 MB/s 5 ns/op\n", "", ""),
        [5]
    );
    refused("BenchmarkA 1 9 MB/s 64 B/op\n", "ns", "", "no `ns/op`");
    refused(
        "BenchmarkA 1 5 ns/op\nBenchmarkA hello\n 1 900 ns/op\n",
        "",
        "",
        "line 3",
    );
    refused(
        "BenchmarkA 1 5 ns/op\nBenchmarkA 1 NaN ns/op\n",
        "",
        "",
        "line 2",
    );
    refused("BenchmarkA 1 5 ns/op\nBenchmarkA 1 900\n", "", "", "line 2");
    assert_noted(
        &series("BenchmarkA 1 5 ns/op\n--- FAIL: BenchmarkA\n", "", "").notes,
        "line 2",
    );
    let twins = "pkg: x\nBenchmarkA 1 5 ns/op\npkg: y\nBenchmarkA 1 7 ns/op\n";
    refused(twins, "", "", "1 `x.BenchmarkA`, 2 `y.BenchmarkA`");
}

#[test]
fn k6_reads_one_metric() {
    let file = "metric_name,timestamp,metric_value,expected_response\n\
                http_req_duration,1,2.500000,true\nhttp_req_waiting,1,2.000000,true\n\
                data_sent,1,600.000000,\nsigning,1,1.500000,\nhttp_req_duration,2,0.100000,false\n";
    let read = series(file, "", "");
    assert_eq!(read.samples.values(), [2_500_000, 100_000]);
    assert_noted(&read.notes, "failed requests");
    assert_noted(&read.notes, "3 other rows, such as those of `signing`");
    assert_eq!(values(file, "", "expected_response=true"), [2_500_000]);
    assert_eq!(values(file, "", "http_req_waiting"), [2_000_000]);
    assert_eq!(values(file, "us", "signing"), [1500]);
    refused(file, "", "signing", "no unit");
    refused(file, "ms", "data_sent", "not a time");
    refused(file, "ms", "timestamp", "timestamp");
    refused(file, "s", "", "in ms");
    refused(file.replace("signing", ""), "", "", "line 5");
}

#[test]
fn dudect_benchmarks_are_series() {
    let file = fixture("dudect-bencher.csv");
    refused(&file, "", "", "1 `early_exit`, 2 `fixed_loop`");
    let read = values(&file, "", "1");
    assert_eq!((read.len(), &read[..3]), (290, &[2135, 2565, 1253][..]));
}

#[test]
fn the_tools_other_exports_are_not_taken_for_single_timings() {
    let google = "name,iterations,real_time,cpu_time,time_unit\na,900,5,5,ns\nb,700,6,6,ns\n";
    refused(google, "", "real_time", "in a batch");
    let criterion = "group,sample_measured_value,unit,iteration_count\na,500,ns,10\na,990,ns,20\n";
    refused(criterion, "", "", "in a batch");
    refused(
        "test a ... bench: 1234 ns/iter (+/- 5)\n",
        "ns",
        "",
        "ns/iter",
    );
    refused("a,5,MB/s\nb,6,MB/s\n", "ns", "", "MB/s");
    refused("15 days\n12 days\n", "s", "", "`days`");
}

#[test]
fn vegeta_gives_the_statistics_that_it_reports() {
    let file = String::from_utf8(fixture("vegeta.csv")).unwrap();
    let resaved = file
        .replace(',', ";")
        .replace(";200;", ";200,0;")
        .replace('\n', ";\r\n");
    for file in [
        file.clone(),
        resaved,
        file.replacen("1798192774262964705", "1.79819E+18", 1),
    ] {
        let read = series(&file, "", "");
        let total: u64 = read.samples.values().iter().sum();
        assert_eq!(
            (read.format, total, read.samples.max()),
            ("vegeta CSV", 261_283_259, 17_938_236)
        );
        assert_noted(&read.notes, "1 row, from line 8");
    }
    refused(&file, "ns", "5", "`bytes_in` is a size");
}

#[test]
fn a_json_syntax_error_names_its_cause() {
    refused(
        "[1,\n 2,\n]",
        "ns",
        "",
        "line 3: the JSON breaks at column 1",
    );

    refused("[1, NaN, 2]", "ns", "", "column 5");
    refused("[1, 2", "ns", "", "cut short");
}

#[test]
fn hyperfine_2_has_measurements_and_names() {
    let file = fixture("hyperfine-2.json");
    refused(&file, "", "", "1 `passing`, 2 `false`");
    assert_eq!(values(&file, "", "passing"), values(&file, "", "true"));
    assert_eq!(values(&file, "", "passing"), [3_401_219, 15_418_774]);
    assert_noted(&series(&file, "", "false").notes, "2 of the 2 runs failed");
}

#[test]
fn google_benchmark_may_write_a_bare_nan() {
    let file = String::from_utf8(fixture("google-1.7.json")).unwrap();
    assert!(file.contains(": NaN"));
    let read = series(&file, "", "");
    assert_eq!((read.samples.values().len(), read.batched), (3, None));
    let run =
        r#"{"benchmarks": [{"name": "a", "iterations": 1, "real_time": NaN, "time_unit": "ns"}]}"#;
    refused(run, "", "", "`NaN` is not a number");
}

#[test]
fn pyperf_is_single_only_with_one_loop() {
    let file = |suite: &str, run: &str| {
        format!(
            r#"{{"benchmarks": [{{"metadata": {{"name": "sign"}}, "runs": [
                {{"metadata": {{"loops": 8}}, "warmups": [[8, 0.9]]}},
                {{"metadata": {{{run}}}, "values": [2e-6, 3e-6], "warmups": [[1, 0.9]]}}]}}],
                "metadata": {{{suite}}}, "version": "1.0"}}"#
        )
    };
    let single = series(file(r#""loops": 1, "unit": "second""#, ""), "", "sign");
    assert_eq!(
        (single.samples.values(), single.batched),
        (&[2000, 3000][..], None)
    );
    for (suite, run) in [
        (r#""loops": 64"#, ""),
        ("", r#""loops": 64"#),
        (r#""loops": 1"#, r#""inner_loops": 10"#),
    ] {
        assert_batched(&series(file(suite, run), "", ""), "--loops 1");
    }
    refused(file(r#""unit": "byte""#, ""), "", "", "--track-memory");
}

#[test]
fn go_says_which_configurations_were_pooled() {
    let file = "Unit ns/op assume=nothing\ngoos: linux\ncommit: old\nBenchmarkA 1 5 ns/op\nBenchmarkB 1 6 ns/op\n\
                goos: linux\ncommit: new\nBenchmarkA 1 9 ns/op\n";
    let pooled = series(file, "", "BenchmarkA");
    assert_eq!(pooled.samples.values(), [5, 9]);
    assert_noted(&pooled.notes, "differ in `commit`;");
    assert_eq!(series(file, "", "BenchmarkB").notes, [""; 0]);
}

#[test]
fn go_may_report_seconds() {
    assert_eq!(values("BenchmarkA 1 0.055 sec/op\n", "", ""), [55_000_000]);
}
