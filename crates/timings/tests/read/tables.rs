//! The tables and JSON lines of known tools, and the formats that are refused by name.

use ctopt_timings::ErrorKind::{Column, Malformed, NotTimings, Unit};
use ctopt_timings::Remedy;
use ctopt_timings::leak::Class::{A, B};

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
    refused(JMETER, "", "", Column, "`label=other`, `label=known`");
    refused(JMETER, "us", "known", Unit, "in ms");
    refused(JMETER, "ms", "responseCode", NotTimings, "no duration");
    refused(
        JMETER.replace("bytes", "SampleCount"),
        "",
        "known",
        NotTimings,
        "batch",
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
    refused(fixture("hey.csv"), "s", "offset", NotTimings, "no duration");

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
    refused(fixture("ab.tsv"), "", "seconds", NotTimings, "no duration");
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
    refused(&file, "ms", "data_sent", NotTimings, "not a time");
    for metric in ["", "http_req_waiting"] {
        assert_eq!(classes(&file, "", metric, "").names, ["known", "other"]);
    }
    assert_eq!(
        classes(&file, "", "", "data.tags.status").names,
        ["200", "503"]
    );
}

#[test]
fn json_lines_are_picked_by_a_dotted_path() {
    let file = r#"{"level": 30, "msg": "started"}
        {"level": 30, "path": "/a", "res": {"status": 200, "took_ms": 1.234}, "db": {"took_ms": 1}}
        {"path": "\/b", "level": 30, "db": {"took_ms": 2}, "res": {"took_ms": "7e0", "status": 503}}
    "#;
    let read = series(file, "", "res.took_ms");
    assert_eq!(
        (read.format, read.samples.values()),
        ("JSON lines", &[1_234_000, 7_000_000][..])
    );
    assert_noted(&read.notes, "no timing: 1 row, from line 1");
    assert_noted(&read.notes, "may take another time: 1 row, from line 3");
    assert_eq!(values(file, "", "res.took_ms,path=/b"), [7_000_000]);
    assert_eq!(classes(file, "", "res.took_ms", "path").names, ["/a", "/b"]);
    refused(file, "", "", Column, "`res.took_ms`, 6 `db.took_ms`");
    for line in [
        r#"{"path": "/", "res": {"took_ms": null}}"#,
        r#"{"res": {"status": 504}}"#,
        r#"{"path": "/", "res": {"took_ms": 1, "took_ms": 9}}"#,
        r#"{"level": 30, "path": "/a", "res": {"status": 200}, "db": {"took_ms": 1}}"#,
        r#"{"res": {"took_ms": 9"#,
    ] {
        refused(
            format!("{file}{line}"),
            "",
            "res.took_ms",
            Malformed,
            "line 4",
        );
    }
    let unnamed = "{\"level\": 30, \"pid\": 7}\n".repeat(2);
    refused(unnamed, "ms", "", Column, "1 `level` (`30`)");
    refused(
        "{\"p99_ms\": 3, \"time_ms\": 1}\n".repeat(2),
        "",
        "time_ms",
        NotTimings,
        "summary",
    );
}

#[test]
fn a_log_is_picked_by_key_or_by_number() {
    let line = |status, agent, end| {
        format!(
            "192.0.2.1 - - [02/Mar/2025:10:00:00 +0000] \"POST /sign?a=b HTTP/1.1\" {status} 355 \"-\" \"{agent}\" {end}\n"
        )
    };
    let keyed = line(200, "probe (a, b; c)", "rt=1.055 urt=\"0.050\"")
        + &line(502, r#"x \" rt=9"#, "retry=1 rt=2.043 urt=-");
    for column in ["rt", "10"] {
        let read = series(&keyed, "s", column);
        assert_eq!(
            (read.format, read.samples.values()),
            ("access log", &[1_055_000_000, 2_043_000_000][..])
        );
        assert_eq!(
            read.notes,
            [
                "failed requests were kept, though a failure may take another time: 1 row, from line 2"
            ]
        );
    }
    assert_eq!(classes(&keyed, "s", "rt", "status").names, ["200", "502"]);
    refused(&keyed, "s", "urt", Malformed, "line 2");
    refused(&keyed, "s", "", Column, "10 `rt` (`1.055`)");

    let bare = line(200, "a b", "55") + &line(200, "c", "43");
    assert_eq!(values(&bare, "us", "10"), [55_000, 43_000]);
    refused(&bare, "us", "", Column, "7 `column 7` (`355`)");
    refused(
        bare + &line(200, "c", "2, 900"),
        "us",
        "10",
        Malformed,
        "line 3",
    );
    assert_eq!(
        values(
            "level=info took=3.1ms\nlevel=info, took=250µs, user=\"a b\"\n",
            "",
            ""
        ),
        [3_100_000, 250_000]
    );
}

#[test]
fn a_log_that_starts_with_a_bracket_is_no_json() {
    for time in [
        "02/Mar/2025:10:00:00 +0000",
        "2025-03-02 10:00:00,123",
        "1740909600",
        " 0.5",
    ] {
        let file = format!("[{time}] \"GET / HTTP/2\" 200 5\n[{time}] \"GET /a b HTTP/2\" 200 7\n");
        assert_eq!(values(file, "ns", "4"), [5, 7], "{time}");
    }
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
            refused(file, "ms", column, NotTimings, name);
        }
        refused(file, "ms", "", NotTimings, remedy);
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
