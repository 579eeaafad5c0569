//! Patterns, and the lines of a log that are not read.

use ctopt_timings::{Error, Options, Remedy, Series, read, read_classes};

use crate::requests::{ms, signed, with};
use crate::{assert_noted, assert_says, refused, series, try_read};

#[test]
fn other_messages_are_passed_over_but_a_request_with_no_time_is_not() {
    let timed = "{\"msg\": \"request\", \"took_ms\": 5}\n".repeat(2);
    let read = series(
        format!("v1.2 starting\n{{\"msg\": \"listening\"}}\n{timed}"),
        "",
        "",
    );
    assert_noted(&read.notes, "no timing: 2 rows, from line 1");
    refused(
        timed + "{\"msg\": \"request\"}",
        "",
        "",
        "The line is: {\"msg\": \"request\"}",
    );

    let placed = signed(&["0.005", "0.007"]);
    let read = series(
        format!("2025/03/03 [notice] 1#1: start worker 29\n{placed}"),
        "s",
        "10",
    );
    assert_eq!(ms(&read), [5, 7]);
    refused(placed + &signed(&["a 0.900"]), "s", "10", "line 3");
    let rare =
        "10:00:00 INFO cache is warm\n".repeat(9) + &"10:00:01 INFO signed took=5ms\n".repeat(2);
    assert_eq!(ms(&series(rare, "", "")), [5, 5]);
}

#[test]
fn a_pattern_reads_what_nothing_else_does() {
    let file = "server is up\nsigned for bob after <5ms>\nchecked for al smith after <1s 7ms>\n";
    let error = try_read(file, "", "").unwrap_err();
    assert_eq!(error.remedy(), Some(Remedy::GivePattern));
    assert!(
        error.to_string().ends_with("signed for bob after <5ms>"),
        "{error}"
    );
    let by = |pattern: &str, conditions: &[&str]| {
        let pattern = Some(pattern.parse()?);
        read(
            file.as_bytes(),
            &Options {
                pattern,
                ..with("", "", conditions)
            },
        )
    };
    let both = by("^(?<op>\\w+) .*<(?<time>.*)>", &[]).unwrap();
    assert_eq!(ms(&both), [5, 1007]);
    assert_noted(&both.notes, "finds no time: 1 row, from line 1");
    assert_eq!(
        ms(&by(r"^(?P<op>\w+) .*<(?P<x>\d+)(?P<unit>ms)>", &["op=signed"]).unwrap()),
        [5]
    );
    assert_says(
        by(r"after <(?<time>\d+ms)", &[]),
        "line 3: the pattern misses",
    );
    let cut = Options {
        pattern: r"(?<time>\d+ms)".parse().ok(),
        ..Options::default()
    };
    assert_says(
        read(&b"a 5ms\na 1.5ms\n"[..], &cut),
        "line 2: the pattern takes only `5ms` of `1.5ms`",
    );
    assert_says(by(r"took (?<time>\d+)", &[]), "fits none");
    assert_says(by(r"<(\d+)", &[]), "no named group");
}

#[test]
fn lines_that_may_be_slow_requests_are_counted_for_a_check() {
    let unread = |other: &str, pattern: &str, class: &str, conditions: &[&str]| {
        let timed = "op=sign user=al took=5ms\nop=sign user=bo took=6ms\n".repeat(2);
        let options = Options {
            pattern: pattern.parse().ok(),
            class: class.parse().ok(),
            ..with("", "took", conditions)
        };
        let read = read_classes(format!("{timed}{other}\n").as_bytes(), &options).unwrap();
        assert_eq!(read.observations.len(), 4, "{other}");
        read.unread
    };
    let pattern = r"op=(?<op>\w+) user=(?<user>\w+) took=(?<took>\d+ms)";
    for (other, expected) in [
        ("WARN a request needed 1.2 s", 1),
        ("slow request of bo: 1200", 1),
        ("op=login took=soon", 0),
        ("listening on port 8080, as 2 servers boot", 0),
    ] {
        for (class, conditions) in [("user", &[][..]), ("user=al,bo", &["op=sign"])] {
            assert_eq!(
                unread(other, pattern, class, conditions),
                expected,
                "{other}"
            );
            if !other.starts_with("op=") {
                assert_eq!(unread(other, "", class, conditions), expected, "{other}");
            }
        }
    }
    // The user accounts for a line by a condition or by the pattern.
    let query = "op=query user=bo db=3ms";
    assert_eq!(unread(query, "", "user", &[]), 1);
    assert_eq!(unread(query, "", "user", &["op=sign"]), 0);
    assert_eq!(unread(query, &format!("{pattern}|db="), "user", &[]), 0);
}

fn by_pattern(file: &str, pattern: &str, unit: &str) -> Result<Series, Error> {
    let mut options = with(unit, "", &[]);
    options.pattern = Some(pattern.parse()?);
    read(file.as_bytes(), &options)
}

#[test]
fn a_pattern_that_takes_a_part_of_a_time_is_refused() {
    for (usual, slow, pattern, unit) in [
        ("5ms", "2s", r"took (?<time_ms>[\d.]+)", ""),
        ("5 ms", "1.38 s", r"took (?<time>\S+)", "ms"),
        ("5 ms", "2 days", r"took (?<time>\S+)", "ms"),
        ("5ms", "2s", r"took (?<time>\d+)(?<u>m?s)", "ms"),
        ("5ms", "2s 5ms", r"(?<time>[\d.]+ms)", ""),
        ("5ms", "1s 381ms", r"took (?<time>\S+)", ""),
        ("5 ms", "1 s and 381 ms", r"took (?<time>\S+)", ""),
        ("5ms", "1m2.5s", r"took (?<time>[\d.]+)", "ms"),
        ("5 ms", "7,662 ms", r"(?<time_ms>[\d.]+) ms", ""),
        ("5 ms", "1,005.5 ms", r"(?<time>[\d.]+ ms)", ""),
        ("5 ms", "1 604 ms", r"(?<time>\d+ ms)", ""),
        ("5 ms", "1 604 ms", r"took (?<time_ms>\d+)", ""),
        ("5", "1.5e3", r"took (?<time>[\d.]+)", "ms"),
        ("5", "0:01:02.5", r"(?<time>[\d.]+)$", "s"),
        ("0.005", "0.005 : 2.539", r"took (?<time>\S+)", "s"),
        ("0.005", "2.539, 0.005", r"(?<time>\S+)$", "s"),
    ] {
        let outcome = by_pattern(&format!("a took {usual}\na took {slow}\n"), pattern, unit);
        assert_eq!(outcome.expect_err(slow).line(), Some(2), "{slow}");
    }
}

#[test]
fn what_stands_beside_a_time_is_no_part_of_it() {
    for (line, pattern, unit) in [
        ("a took 604 ms.", r"took (?<time>\d+)", ""),
        ("10:00:00,123 200 355 604", r"(?<time>\d+)$", "ms"),
        ("a 604 200 bytes", r"a (?<time>\d+)", "ms"),
        ("a 604 us-east", r"a (?<time>\d+)", "ms"),
        ("a 604ms 700ms", r"a (?<time>\S+)", ""),
        (
            "200,604,355",
            r"(?<code>\d+),(?<time>\d+),(?<bytes>\d+)",
            "ms",
        ),
    ] {
        assert_eq!(
            ms(&by_pattern(line, pattern, unit).unwrap()),
            [604],
            "{line}"
        );
    }
}

#[test]
fn a_timed_line_that_only_lacks_a_field_is_counted_for_a_check() {
    let unread = |other: &str, pattern: &str, class: &str, conditions: &[&str]| {
        let file = format!("op=sign user=al took=5\nop=sign user=bo took=6\n{other}\n");
        let mut options = with("ms", "took", conditions);
        (options.pattern, options.class) = (pattern.parse().ok(), class.parse().ok());
        read_classes(file.as_bytes(), &options).unwrap().unread
    };
    assert_eq!(unread("user=bo took=900", "", "user", &["op=sign"]), 1);
    assert_eq!(unread("slow request took=900", "", "user=al,bo", &[]), 1);
    assert_eq!(unread("took=900", "", "user=al,bo", &["user!="]), 0);
    assert_eq!(
        unread("op=ping took=900", "", "user=al,bo", &["op=sign"]),
        0
    );
    // Groups that are not read don't dismiss a line.
    let pattern = r"user=(?<user>\w+) took=(?<took>\S+)|(?<who>\w+) slow: (?<late>\S+)";
    assert_eq!(unread("bo slow: 30s", pattern, "user", &[]), 1);
}
