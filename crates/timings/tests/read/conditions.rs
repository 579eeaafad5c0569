//! Conditions on records, and the values of a field as classes.

use ctopt_timings::Class::{A, B};
use ctopt_timings::{Remedy, read, read_classes};

use crate::requests::{MS, kept, nginx, signed, with};
use crate::{assert_noted, assert_says, classes, refused, series, values};

fn mixed() -> String {
    [
        nginx("POST /sign", 200, "rt=0.050"),
        nginx("GET /health", 200, "rt=0.001"),
        nginx("POST /sign?key=a", 503, "rt=0.060"),
        nginx("POST /login", 200, "rt=0.200"),
        nginx("OPTIONS /sign", 204, "rt=0.002"),
        nginx("POST /signs/7", 200, "rt=0.070"),
    ]
    .concat()
}

#[test]
fn conditions_pick_requests() {
    for (conditions, expected) in [
        (&["path=/sign"][..], &[50, 60, 2][..]),
        (&["path=/sign", "method=POST", "status=2*"], &[50]),
        (&["path=/login", "path=/health"], &[1, 200]),
        (&["path=/sign*", "path!=/sign"], &[70]),
        (&[r"path~^/signs/\d+$"], &[70]),
        (&["status!~^2"], &[60]),
        (&["request=*key=a*"], &[60]),
        (&["6=204"], &[2]),
    ] {
        assert_eq!(
            kept(&mixed(), "s", "rt", conditions),
            expected,
            "{conditions:?}"
        );
    }
    assert_eq!(values(mixed(), "s", "10,5=POST /sign HTTP/1.1"), [50 * MS]);
    for file in [
        "a svc=/a ms=5\na svc=/b ms=7\n",
        "a page_url=http://h/a ms=5\na page_url=http://h/b ms=7\n",
        "path,ms\n/a?x,5\n/b,7\n,9\n",
        "GET /a?x 200 5 ms - 13\nGET /b 200 7 ms - 13\n",
        "req:GET /a?x HTTP/1.1\tms:5\nreq:GET /b HTTP/1.1\tms:7\n",
        "a {\"request\": {\"uri\": \"/a?x\"}, \"ms\": 5}\na {\"request\": {\"uri\": \"/b\"}, \"ms\": 7}\n",
    ] {
        assert_eq!(kept(file, "", "", &["path=/a"]), [5], "{file}");
    }
    for (condition, part) in [
        ("path=/sing", "`path=/sign`, `path=/health`"),
        ("route=/", "no field `route`"),
    ] {
        let error = read(mixed().as_bytes(), &with("s", "rt", &[condition])).unwrap_err();
        assert_eq!(error.remedy(), Some(Remedy::PickRecords));
        assert!(error.to_string().contains(part), "{error}");
    }
    assert_says(read(&b"[5]"[..], &with("s", "", &["a=b"])), "no fields");
    for (text, cause) in [
        ("path", "not a condition"),
        ("=a", "not a condition"),
        ("a~(", "unclosed group"),
    ] {
        assert_says(text.parse::<ctopt_timings::Condition>(), cause);
    }
}

#[test]
fn a_mixture_of_routes_is_a_doubt_until_one_is_picked() {
    let doubts = |conditions: &[&str]| {
        read(mixed().as_bytes(), &with("s", "rt", conditions))
            .unwrap()
            .doubts
    };
    for conditions in [&[][..], &["path!=/health"], &["method=POST"]] {
        let doubt = &doubts(conditions)[0];
        assert_eq!(doubt.remedy(), Some(Remedy::PickRecords));
        assert!(doubt.to_string().contains(": `path=/sign`, "), "{doubt}");
    }
    assert_eq!(doubts(&["path=/sign*"]), []);
    let one = read(mixed().as_bytes(), &with("s", "rt", &["path=/sign"])).unwrap();
    assert_noted(&one.notes, "`method=POST`, `method=OPTIONS`");
}

#[test]
fn a_fields_values_are_classes() {
    let read = |class: &str, conditions: &[&str]| {
        let mut options = with("s", "rt", conditions);
        options.class = class.parse().ok();
        let read = read_classes(mixed().as_bytes(), &options).unwrap();
        let in_ms = read
            .observations
            .iter()
            .map(|&(class, ns)| (class, ns / MS));
        (read.names, Vec::from_iter(in_ms))
    };
    let expected = (
        ["/sign", "/login"].map(String::from),
        vec![(A, 50), (A, 60), (B, 200), (A, 2)],
    );
    assert_eq!(read("path=/sign,/login", &[]), expected);
    assert_eq!(read("path", &["path=/sign", "path=/login"]), expected);
    assert_eq!(read("", &["path=/sign", "path=/login"]), expected);
    assert_eq!(
        read("status=5*,2*", &["path=/sign"]).1,
        [(B, 50), (A, 60), (B, 2)]
    );
    assert_eq!(read("method", &["path=/sign"]).0, ["OPTIONS", "POST"]);
}

#[test]
fn aborted_requests_are_counted_for_each_class() {
    let file = signed(&[
        "u=a urt=0.005",
        "u=b urt=-",
        "u=b urt=0.006",
        "u=b urt=-, -",
        "u=c urt=-",
    ]);
    let read = classes(&file, "s", "urt", "u=a,b");
    assert_eq!((read.observations.len(), read.aborted), (2, [0, 2]));
    assert_noted(&read.notes, "may be the slowest: 2 rows, from line 2");
    for nothing in ["null", "\"\"", "-1", "\"-\""] {
        let file = format!("{{\"ms\": 5}}\n{{\"ms\": {nothing}}}\n");
        assert_noted(&series(file, "", "").notes, "slowest: 1 row, from line 2");
    }
    refused(signed(&["urt=-", "urt=-"]), "s", "urt", "no time in any");
}
