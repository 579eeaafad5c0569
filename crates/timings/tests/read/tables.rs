//! The tables and JSON lines of known tools, and the formats that are refused by name.

use ctopt_timings::Class::{A, B};
use ctopt_timings::Remedy;

use crate::requests::kept;
use crate::{assert_noted, classes, fixture, refused, series, try_classes, values};

const JMETER: &str = "\
    timeStamp,elapsed,label,responseCode,responseMessage,threadName,dataType,success,bytes,Latency\n\
    1740000000000,25,other,200,OK,users 1-1,text,true,412,24\n\
    1740000000090,63,known,404,\"Not found, as expected\",users 1-2,text,true,412,61\n\
    1740000000180,65,known,Non HTTP response code: x,Timeout,users 1-1,text,false,412,0\n\
    1740000000270,22,other,200,OK,users 1-2,text,true,412,21\n";

#[test]
fn jmeter_has_its_time_in_elapsed_and_its_classes_in_label() {
    let headerless = JMETER.split_once('\n').unwrap().1;
    for file in [JMETER, headerless, &JMETER.to_uppercase()] {
        let known = series(file, "", "known");
        assert_eq!(
            (known.format, known.samples.values()),
            ("JMeter CSV", &[63_000_000, 65_000_000][..])
        );
        assert_noted(&known.notes, "may take another time: 1 row");
        let read = classes(file, "", "", "");
        let ms = |(class, ms): (_, u64)| (class, ms * 1_000_000);
        assert_eq!(
            read.observations,
            [(B, 25), (A, 63), (A, 65), (B, 22)].map(ms)
        );
        assert_noted(&read.notes, "may take another time: 1 row");
    }
    assert_eq!(
        values(JMETER, "", "Latency,other"),
        [24_000_000, 21_000_000]
    );
    refused(JMETER, "", "", "`label=other`, `label=known`");
    refused(JMETER, "us", "known", "in ms");
    refused(JMETER, "ms", "responseCode", "no duration");
    refused(JMETER.replace("bytes", "SampleCount"), "", "known", "batch");
}

#[test]
fn jmeter_may_be_set_up_in_other_ways() {
    let dated = JMETER.replace("1740000000", "2025/03/02 10:00:00.");
    let with_variable = JMETER.replace("bytes", "count");
    let with_trace = JMETER.replace("Not found", &"\nline 3".repeat(30));
    for file in [
        dated.split_once('\n').unwrap().1,
        &with_variable,
        &with_trace,
    ] {
        assert_eq!(values(file, "", "known"), [63_000_000, 65_000_000]);
    }
    let file = JMETER.replace("known", "\"GET /?a=1,2\"");
    assert_eq!(kept(&file, "", "", &["label=GET /?a=1,2"]), [63, 65]);
    assert_eq!(
        classes(JMETER, "", "label=other,label=known", "").names,
        ["other", "known"]
    );
}

#[test]
fn one_label_of_jmeter_is_not_two_classes() {
    let file = JMETER.replace("other", "known").replace("false", "true");
    let error = try_classes(file, "", "", "").unwrap_err();
    assert!(error.to_string().contains("needs two classes"), "{error}");
}

#[test]
fn hey_and_oha_are_in_seconds() {
    let hey = series(fixture("hey.csv"), "", "");
    assert_eq!(
        (hey.samples.values().len(), hey.samples.values()[0]),
        (10, 41_000_000)
    );
    assert_noted(&hey.notes, "may take another time: 2 rows");
    assert_noted(&hey.notes, "got no reply");
    assert_eq!(
        classes(fixture("hey.csv"), "", "", "").names,
        ["200", "503"]
    );
    refused(fixture("hey.csv"), "s", "offset", "no duration");

    let oha = "request-start,DNS,DNS+dialup,Response-delay,request-duration,bytes,status\n\
               0.0001,0.00002,0.0003,0.0021,0.002345678,2,200\n0.003,0,0,1.1,1.234,2,500\n";
    assert_eq!(values(oha, "", ""), [2_345_678, 1_234_000_000]);
    assert_eq!(values(oha, "", "status=500"), [1_234_000_000]);
    assert_noted(&series(oha, "", "").notes, "1 row, from line 3");
}

#[test]
fn ab_has_its_time_in_ttime() {
    let read = series(fixture("ab.tsv"), "", "");
    assert_eq!(
        (read.format, &read.samples.values()[..2]),
        ("ab gnuplot", &[7_000_000, 8_000_000][..])
    );
    refused(fixture("ab.tsv"), "", "seconds", "no duration");
}

#[test]
fn k6_json_is_read_as_its_csv_is() {
    let file = fixture("k6.json.gz");
    let read = series(&file, "", "");
    assert_eq!(
        (
            read.format,
            read.samples.values().len(),
            read.samples.values()[0]
        ),
        ("k6 JSON", 6, 8_561_002)
    );
    assert_noted(&read.notes, "failed requests");
    assert_noted(&read.notes, "such as those of `signing`");
    assert_eq!(values(&file, "", "data.tags.name=known").len(), 3);
    assert_eq!(values(&file, "ms", "signing").len(), 3);
    refused(&file, "ms", "data_sent", "not a time");
    for metric in ["", "http_req_waiting"] {
        assert_eq!(classes(&file, "", metric, "").names, ["known", "other"]);
    }
    assert_eq!(
        classes(&file, "", "", "data.tags.status").names,
        ["200", "503"]
    );
}

#[test]
fn formats_without_single_timings_are_refused_by_name() {
    for (file, name, remedy) in [
        (
            "<?xml version=\"1.0\"?>\n<testResults version=\"1.2\">\n",
            "JMeter's XML",
            "output_format=csv",
        ),
        (
            "RUN\tSim\tsim\t1740909600000\t \t3.9.5\nREQUEST\t\tsign\t1740909600010\t1740909600065\tOK\t\n",
            "Gatling",
            "awk",
        ),
        ("\0\0\0\0\x063.13.1\0\0\0\0\x03Sim", "Gatling", "hey"),
        (
            "| Method | Mean | Error | StdDev |\n|---|--:|--:|--:|\n| Sign | 9 us | 1 us | 1 us |\n",
            "BenchmarkDotNet",
            "Stopwatch",
        ),
        (
            "{\"Title\":\"a\",\"HostEnvironmentInfo\":{},\"Benchmarks\":[]}",
            "BenchmarkDotNet",
            "Stopwatch",
        ),
        (
            "|  ns/op |  op/s |  err% |  total | benchmark\n|--:|--:|--:|--:|:--\n| 7.5 | 133.0 | 1.1% | 0.01 | `a`\n",
            "nanobench",
            "epochIterations(1)",
        ),
        (
            "\"title\";\"name\";\"unit\";\"batch\";\"elapsed\";\"error %\"\n\"b\";\"a\";\"op\";1;4e-05;0.003\n",
            "nanobench",
            "{{elapsed}}",
        ),
        (
            "Type,Name,Request Count,Failure Count,50%\nGET,/,9,0,41\n",
            "Locust",
            "add_listener",
        ),
        (
            "Running 1s test\n  Thread Stats   Avg      Stdev     Max\n    Latency  7ms 1ms 9ms\n",
            "wrk",
            "hey -o csv",
        ),
        (
            "Benchmark,Mode,Threads,Samples,Score,Unit\na,avgt,1,5,2.5,ms/op\n",
            "JMH",
            "-rf json",
        ),
        (
            "Benchmark  Mode  Cnt  Score   Error  Units\na  avgt  5  2.5 ± 0.1  ms/op\n",
            "JMH",
            "-rf json",
        ),
        (
            "a_seconds_bucket{path=\"/\",le=\"0.1\"} 40\n",
            "Prometheus",
            "each operation",
        ),
        (
            "a_seconds_sum 4\na_seconds_count 9\n",
            "Prometheus",
            "each operation",
        ),
        ("@us:\n[4, 8)   12 |@@@@  |\n", "bpftrace", "each operation"),
        (
            "Benchmark   Time   CPU   Iterations\nA   5 ns   5 ns   1\n",
            "Google Benchmark",
            "--benchmark_format=json",
        ),
        (
            "Benchmark 1: a\n  Time (mean ± σ):  5.1 ms ±  0.2 ms\n",
            "hyperfine",
            "--export-json",
        ),
        (
            "# TYPE a_seconds summary\na_seconds_sum 4\n",
            "Prometheus",
            "each operation",
        ),
        (
            "  Value  Percentile TotalCount 1/(1-Percentile)\n\n 0.5 0.0 1 1.00\n",
            "HdrHistogram",
            "each operation",
        ),
        (
            "0.1,1.000,48.7,HISTFAAA\n",
            "HdrHistogram",
            "each operation",
        ),
        (
            "Summary:\n  Total:\t1 secs\n  Slowest:\t0.1 secs\n",
            "hey or oha",
            "--output-format csv",
        ),
        (
            "Percentage served,Time in ms\n0,7.1\n1,7.2\n",
            "ab's summary",
            "ab -g",
        ),
        (
            "{\"Action\":\"pass\",\"Package\":\"a\",\"Elapsed\":1}\n{\"Action\":\"pass\",\"Package\":\"b\",\"Elapsed\":2}\n",
            "go test -json",
            "without",
        ),
    ] {
        for column in ["", "2"] {
            refused(file, "ms", column, name);
        }
        refused(file, "ms", "", remedy);
    }
    // A pasted summary in a comment is no signature.
    assert_eq!(
        values("# Thread Stats Avg Stdev\ntime_ns\n5\n", "", ""),
        [5]
    );
}

#[test]
fn an_error_says_which_option_would_settle_it() {
    let remedy = |file: &str, unit| crate::try_read(file, unit, "").unwrap_err().remedy();
    assert_eq!(remedy("5\n", ""), Some(Remedy::GiveUnit));
    assert_eq!(remedy("time_ms\n5\n", "s"), Some(Remedy::DropUnit));
    assert_eq!(remedy("a_ms,b_ms\n5,6\n", ""), Some(Remedy::PickSeries));
    assert_eq!(remedy("time_ms\nNaN\n5\n", ""), None);
    let remedy = |file: &str, class| try_classes(file, "", "", class).unwrap_err().remedy();
    assert_eq!(
        remedy("a_ms,b_ms,c_ms\n5,6,7\n", ""),
        Some(Remedy::PickTwoSeries)
    );
    assert_eq!(
        remedy("key,time_ms\na,5\n", "kye"),
        Some(Remedy::PickClassColumn)
    );
}

#[test]
fn a_label_may_hold_a_comma() {
    let file = "label,time_ns\n\"a,2\",5\nc,9\n\"a,2\",6\nc,8\n";
    for column in ["a,2", "label=a,2"] {
        assert_eq!(values(file, "", column), [5, 6], "{column}");
    }
}
