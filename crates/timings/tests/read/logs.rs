//! JSON lines and access logs.

use crate::{assert_noted, classes, refused, series, values};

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
    refused(file, "", "", "`res.took_ms`, 6 `db.took_ms`");
    for line in [
        r#"{"path": "/", "res": {"took_ms": "soon"}}"#,
        r#"{"path": "/", "res": {"took_ms": 1, "took_ms": 9}}"#,
        r#"{"level": 30, "path": "/a", "res": {"status": 200}, "db": {"took_ms": 1}}"#,
        r#"{"res": {"took_ms": 9"#,
    ] {
        refused(format!("{file}{line}"), "", "res.took_ms", "line 4");
    }
    let failed = series(
        format!(r#"{file}{{"res": {{"status": 504}}}}"#),
        "",
        "res.took_ms",
    );
    assert_noted(&failed.notes, "may be the slowest: 1 row, from line 4");
    let unnamed = "{\"level\": 30, \"pid\": 7}\n".repeat(2);
    refused(unnamed, "ms", "", "1 `level` (`30`)");
    refused(
        "{\"p99_ms\": 3, \"time_ms\": 1}\n".repeat(2),
        "",
        "time_ms",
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
    assert_eq!(values(&keyed, "s", "urt"), [50_000_000]);
    refused(&keyed, "s", "", "10 `rt` (`1.055`)");

    let bare = line(200, "a b", "55") + &line(200, "c", "43");
    assert_eq!(values(&bare, "us", "10"), [55_000, 43_000]);
    refused(&bare, "us", "", "7 `column 7` (`355`)");
    refused(bare + &line(200, "c", "2, 900"), "us", "10", "line 3");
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
fn commas_do_not_make_a_log_a_table() {
    for (line, column) in [
        (
            r#"[10:00] "GET / HTTP/1.1" 200 "probe (a, 1, b; 2; c)" TIME"#,
            "5",
        ),
        (r#"level=INFO msg="done, 1, ok" took=TIME"#, "took"),
        ("op=sign,bits=2048,took=TIME,try=1", "took"),
        ("op=sign; took=TIME; try=1", "took"),
    ] {
        let file = ["5", "7"].map(|time| line.replace("TIME", time)).join("\n");
        assert_eq!(values(file, "ns", column), [5, 7], "{line}");
    }
    for file in [
        "bits=2048,5\nbits=2048,7\n",
        "b2s=\t\t5\nbw==\ta\t7\n",
        "\"rsa bits=2048\",\"5\"\n\"rsa bits=2048\",\"7\"\n",
    ] {
        assert_eq!(values(file, "ns", ""), [5, 7], "{file}");
    }
}

#[test]
fn any_field_of_status_or_error_marks_a_failure() {
    for (good, bad) in [
        (
            r#""DownstreamStatus": 200, "RequestCount": 9"#,
            r#""DownstreamStatus": 502, "RequestCount": 4"#,
        ),
        (
            r#""job": {"status": "done"}, "res": {"status": 200}"#,
            r#""job": {"status": "done"}, "res": {"status": 503}"#,
        ),
        (r#""a": 1"#, r#""a": 1, "error": {"message": "closed"}"#),
    ] {
        let read = series(
            format!("{{{good}, \"took_ns\": 5}}\n{{{bad}, \"took_ns\": 7}}\n"),
            "",
            "",
        );
        assert_noted(&read.notes, "may take another time: 1 row, from line 2");
    }
    refused(
        "{\"requests\": 90, \"total_ms\": 7}\n".repeat(2),
        "",
        "",
        "summary",
    );
}

#[test]
fn escapes_in_json_lines_change_no_value() {
    let file = r#"{"agent": "\ud800 \"took\": 9", "dur\u00e9e" : "5", "é": {"a": "é"}}
        {"agent": "", "": {}, "durée": 7, "\u00e9": {"a": "\\"}}"#;
    assert_eq!(values(file, "ns", "durée"), [5, 7]);
}

#[test]
fn a_bare_number_does_not_outrank_one_with_a_key() {
    for file in [
        "a=x,107,rt=55\na=x,109,rt=43\n",
        "a=x; 107; rt=55\na=x; 109; rt=43\n",
        "sign,107,rt: 55\nsign,109,rt: 43\n",
    ] {
        refused(file, "ns", "", "`rt` (`55`)");
        assert_eq!(values(file, "ns", "rt"), [55, 43], "{file}");
        assert_eq!(values(file, "ns", "2"), [107, 109], "{file}");
    }
    refused("107,spent=55\n109,spent=43\n", "ns", "", "`spent`");
    assert_eq!(values("107;took=55ns\n109;took=43ns\n", "", ""), [55, 43]);
    assert_eq!(values("e=65537,107\ne=65537,109\n", "ns", ""), [107, 109]);
    let other_key = "107,rt=55\n109,rt=43\n108,db=4\n";
    assert_noted(&series(other_key, "ns", "rt").notes, "1 row, from line 3");
}

#[test]
fn a_json_line_is_read_whole_or_refused() {
    let file = |line: &str| format!("{{\"took_ns\": 5}}\n{line}\n");
    for line in [
        r#"{ "a" : [1, {"took_ns": 9}, "]"] , "b" : { } , "took_ns" : 7 }"#,
        r#"{"a": "\\", "b": "\"}", "c": {"d": {"e": null}}, "took_ns": 0.7e+1}"#,
        r#"{"ratio": NaN, "took_ns": 7}"#,
    ] {
        assert_eq!(values(file(line), "", "took_ns"), [5, 7], "{line}");
    }
    for line in [
        r#"{"a": 1{"took_ns": 7}"#,
        r#"{"a": "cut{"took_ns": 7}"#,
        r#"{"took_ns": 7}{"took_ns": 900}"#,
        r#"{"took_ns": 7 900}"#,
        r#"{"took_ns": 1,900}"#,
        r#"{"took_ns": }"#,
        &("{\"a\":".repeat(200) + "7" + &"}".repeat(200)),
    ] {
        refused(file(line), "", "took_ns", "line 2: the JSON breaks");
    }
}
