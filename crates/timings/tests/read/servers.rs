//! The logs of servers and frameworks, each in the form that its maker documents.

use ctopt_timings::read;

use crate::requests::{kept, ms, signed, with};
use crate::{assert_noted, assert_says, classes, refused, series, values};

#[test]
fn the_times_of_several_upstreams_add_up() {
    let lists = ["0.005", "0.083 : 0.539", "0.001, 0.002 : 0.004", "-, 0.009"];
    let json = |list: &str| format!("{{\"urt\": \"{list}\", \"status\": \"200\"}}\n");
    let each = |end: &dyn Fn(&str) -> String| lists.map(|list| signed(&[&end(list)])).concat();
    for (file, column) in [
        (each(&|list| format!("urt={list} uct=0.001")), "urt"),
        (each(&|list| format!("urt=\"{list}\"")), "urt"),
        (each(&|list| format!("urt={list}, cache=MISS")), "urt"),
        (each(&|list| format!("0.700 {list} .")), "11"),
        (each(&|list| format!("\"-\"urt={list}")), "urt"),
        (lists.map(json).concat(), "urt"),
        (
            lists
                .map(|list| format!("_id:7\t2fa:no\turt:{list}\n"))
                .concat(),
            "urt",
        ),
    ] {
        assert_eq!(ms(&series(&file, "s", column)), [5, 622, 7, 9], "{file}");
    }
    // The ingress controller of Kubernetes lists addresses, lengths and statuses too.
    let ingress = signed(&[
        "0.031 [a-b-80] [] 10.0.0.1:80 12 0.030 200 4f1c",
        "0.071 [a-b-80] [] 10.0.0.1:80, 10.0.0.2:80 0, 12 0.050, 0.020 502, 200 4f1d",
    ]);
    assert_eq!(ms(&series(&ingress, "s", "10")), [31, 71]);
    assert_eq!(ms(&series(&ingress, "s", "15")), [30, 70]);
    refused(signed(&["urt=0.005", "urt=2, 900"]), "s", "urt", "line 2");
}

#[test]
fn a_duration_is_read_whole_wherever_it_stands() {
    for (text, expected) in [
        ("1.5 s", 1500),
        ("1s 200ms", 1200),
        ("1 s 200 ms", 1200),
        ("1m2.5s", 62_500),
        ("1min 2s", 62_000),
        ("237  s", 237_000),
        ("5 seconds and 200 ms", 5200),
        ("1 604 ms", 1604),
        ("2 minutes", 120_000),
        ("00:00:01.2500000", 1250),
        ("1,5 s", 1500),
    ] {
        for line in [
            "10:00:00 op=sign took=TIME",
            "10:00:00 took=TIME, ok",
            "10:00:00 done (took=TIME).",
            "10:00:00 Stats{op=sign, took=TIME}",
            "10:00:00 took=TIME 3 retries",
            "10:00:00 took=\"TIME\" op=sign",
            "INFO sign took: TIME; status: 200",
            "INFO \x1B[3mtook\x1B[0m=TIME",
            "Mar  3 host app[8]: {\"op\": \"a b\", \"took\": \"TIME\"}",
        ] {
            let [usual, odd] = ["7 ms", text].map(|time| line.replace("TIME", time) + "\n");
            let file = format!("starting\n{usual}{odd}{usual}");
            for column in ["took", ""] {
                let read = series(&file, "", column);
                assert_eq!(ms(&read), [7, expected, 7], "{file}");
                assert_noted(&read.notes, "no timing: 1 row, from line 1");
            }
        }
    }
    assert_eq!(
        ms(&series("a took=7\tms\nb took=2\ts\n", "", "")),
        [7, 2000]
    );
    assert_eq!(
        ms(&series("code=200 604 ms\ncode=200 7 ms\n", "", "")),
        [604, 7]
    );
    refused("a took=7ms\nb took=1s, 604ms\n", "", "", "line 2");
    for text in ["2 days", "3 m", "5ms 2s 1", "1.5 s"] {
        let file = format!("a took=7\nb took={text}\n").replace("5ms 2s 1", "\"5ms 2s\"");
        refused(file, "ms", "took", "line 2");
    }
}

#[test]
fn a_lone_comma_in_seconds_is_never_twenty_minutes() {
    for file in [
        "time_total=1,232\n",
        "time_total: 1,232\n",
        "code=200 time=1,232\n",
        "time_total=0.5\ntime_total=1,232\n",
        "time\n0.5\n1,232\n",
    ] {
        refused(file, "s", "", "`1232` or as `1.2320`");
    }
    let settled = "time_total: 1,232\ntime_total: 0,871\n";
    assert_eq!(ms(&series(settled, "s", "")), [1232, 871]);
}

#[test]
fn a_summary_at_the_end_of_a_log_is_no_timing() {
    let ping = "PING a (192.0.2.9) 56(84) bytes of data.\n\
        64 bytes from 192.0.2.9: icmp_seq=1 ttl=64 time=15.0 ms\n\
        64 bytes from 192.0.2.9: icmp_seq=2 ttl=64 time=7.0 ms\n\
        --- a ping statistics ---\n\
        2 packets transmitted, 2 received, 0% packet loss, time 1001ms\n\
        rtt min/avg/max/mdev = 7.0/11.0/15.0/4.0 ms\n";
    assert_eq!(ms(&series(ping, "", "")), [15, 7]);
    refused(ping, "s", "time", "the unit given is s");
    let timed = "time: 0.24\ntime: 0.31\ntime: 0.20\ntime: 0.22\nTotal time: 0.97\n";
    assert_eq!(ms(&series(timed, "s", "")), [240, 310, 200, 220]);
}

fn haproxy(timers: &str, request: &str) -> String {
    format!(
        "Mar  3 10:00:00 lb haproxy[812]: 192.0.2.1:4000 [03/Mar/2025:10:00:00.904] fe~ be/srv1 {timers} 400 - - ---- 2/2/0/0/0 0/0 {{a b}} \"{request} HTTP/1.1\"\n"
    )
}

#[test]
fn haproxy_has_five_timers() {
    let file = "Mar  3 09:59:59 lb haproxy[812]: Proxy fe started.\n".to_owned()
        + &haproxy("4/1/3/31/45 200", "POST /sign?a=1")
        + &haproxy("2/0/0/-1/5003 504", "POST /sign")
        + &haproxy("1/0/0/2/+3 200", "GET /health");
    assert_eq!(kept(&file, "", "", &["path=/sign"]), [45, 5003]);
    assert_eq!(kept(&file, "ms", "TR", &["status=200"]), [4, 1]);
    let response = series(&file, "", "Tr");
    assert_eq!(
        (response.format, ms(&response)),
        ("HAProxy log", vec![31, 2])
    );
    assert_noted(&response.notes, "may be the slowest: 1 row, from line 3");
    refused(&file, "s", "Ta", "in ms");
    let tcp = "lb haproxy[8]: 192.0.2.1:4000 [03/Mar/2025:10:00:00.904] fe be/s 0/1/57 212 -- 0/0/0/0/3 0/0\n";
    assert_eq!(ms(&series(tcp, "", "")), [57]);
}

#[test]
fn the_load_balancers_of_aws_write_minus_one_for_no_reply() {
    for (start, column) in [
        ("h2 2025-03-03T10:00:00.1Z app/a/4f", "7"),
        ("2025-03-03T10:00:00.1Z a", "6"),
    ] {
        let line = |times: &str, path: &str| {
            format!(
                "{start} 192.0.2.1:2817 {times} 34 366 \"GET https://example.com:443{path} HTTP/2.0\" \"a b\" - -\n"
            )
        };
        let file = line("10.0.0.1:80 0.000 0.048 0.000 200 200", "/sign?a")
            + &line("- -1 -1 -1 502 -", "/sign")
            + &line("10.0.0.1:80 0.000 0.002 0.000 200 200", "/");
        assert_eq!(kept(&file, "", "", &["path=/sign"]), [48]);
        assert_eq!(kept(&file, "s", column, &["status=200"]), [48, 2]);
        assert_noted(&series(&file, "", "").notes, "slowest: 1 row, from line 2");
    }
}

#[test]
fn a_w3c_log_may_change_its_fields() {
    let iis = "#Software: Microsoft Internet Information Services 10.0\n\
        #Fields: date time cs-method cs-uri-stem sc-status sc-win32-status time-taken\n\
        2025-03-03 00:00:00 POST /sign 200 0 46\n\
        2025-03-03 00:00:01 GET /health 500 0 2\n\
        #Date: 2025-03-03 11:00:00\n\
        #Fields: date time time-taken cs-method cs-uri-stem sc-status sc-win32-status\n\
        2025-03-03 00:00:02 51 POST /sign 200 64\n";
    assert_eq!(
        kept(iis, "", "", &["path=/sign", "method=post", "status=200"]),
        [46, 51]
    );
    refused(format!("{iis}2025-03-03 00:00:03 9\n"), "", "", "line 8");
    let cloudfront = "#Version: 1.0\n#Fields: date time x-edge-location cs(User-Agent) time-taken\n\
        2025-03-03\t10:00:00\tLAX1\ta b\t0.046\n";
    assert_eq!(ms(&series(cloudfront, "", "")), [46]);
    refused("#Fields: \nup\n", "", "a", "no series `a`");
    // Any other server may write seconds, as the format says, or milliseconds.
    let other = "#Fields: time cs(User-Agent) time-taken\n00:00:01 \"a b\" 46\n00:00:02 - 7\n";
    refused(other, "", "", "no unit");
    assert_eq!(ms(&series(other, "ms", "")), [46, 7]);
}

#[test]
fn gin_may_print_more_banner_than_requests() {
    let file = "[GIN-debug] POST /sign --> main.sign (3 handlers)\n".repeat(5)
        + "[GIN] 2025/03/03 - 10:00:00 | 200 |         1m2s |  ::1 | POST     \"/sign?a=|\"\n\
           Error #01: closed\n\
           [GIN] 2025/03/03 - 10:00:01 |\x1B[97;42m 200 \x1B[0m|  3ms | ::1 |\x1B[97;44m GET \x1B[0m /\n";
    assert_eq!(ms(&series(&file, "", "3")), [62_000, 3]);
    assert_eq!(kept(&file, "", "", &["path=/sign"]), [62_000]);
}

#[test]
fn a_client_cannot_choose_the_layout() {
    for agent in ["[GIN] a | 200 | 9s | b | GET /", "Completed 200 OK in 9ms"] {
        let file = signed(&["5ms", "6ms"]) + &signed(&["7ms"]).replace("probe", agent);
        assert_eq!(ms(&series(file, "", "")), [5, 6, 7]);
    }
    // Under a semicolon, the first line would be a header and the others rows.
    let file = haproxy("0/0/0/1/45 200", "GET /;a;b") + &haproxy("0/0/0/1/46 200", "GET /;9;b");
    assert_eq!(ms(&series(file, "ms", "")), [45, 46]);
    let agents = ["5ms", "6ms"].map(|time| signed(&[time]));
    let file = agents[0].replace("probe", "a;b;c") + &agents[1].replace("probe", "a;9ms;c");
    assert_eq!(ms(&series(file, "", "")), [5, 6]);
}

#[test]
fn rails_gives_the_route_on_an_earlier_line() {
    let tagged = "I, [2025-03-03T10:00:00.1 #8]  INFO -- : [a1] Started POST \"/sign?x\" for ::1 at 2025\n\
        I, [2025-03-03T10:00:00.2 #8]  INFO -- : [b2] Started GET \"/up\" for ::1 at 2025\n\
        I, [2025-03-03T10:00:00.3 #8]  INFO -- : [a1]   Key Load (0.4ms)  SELECT 1\n\
        I, [2025-03-03T10:00:00.4 #8]  INFO -- : [a1] Completed 500 Internal Server Error in 45ms (Views: 1.2ms)\n\
        I, [2025-03-03T10:00:00.5 #8]  INFO -- : [b2] Completed 200 OK in 2ms (Views: 0.2ms)\n";
    assert_eq!(kept(tagged, "", "", &["path=/sign"]), [45]);
    // Without tags, nothing tells which of two requests has ended.
    let untagged = tagged.replace("[a1]", "").replace("[b2]", "");
    assert_eq!(ms(&series(&untagged, "", "")), [45, 2]);
    assert_says(
        read(untagged.as_bytes(), &with("", "", &["path=/up"])),
        "tag each",
    );
}

#[test]
fn a_json_document_may_hold_records_or_arrays() {
    let records = r#"[{"url": "http://a/sign?b", "ms": 5},
        {"url": "http://a/up", "ms": 7}]"#;
    for file in [
        records.to_owned(),
        format!(r#"{{"n": [1], "log": {{"entries": {records}}}}}"#),
    ] {
        assert_eq!(kept(&file, "", "", &["path=/up"]), [7]);
        refused(file.replace('7', "true"), "", "ms", "line 2");
    }
    assert_eq!(
        values("{\n\"took_ns\": 5}\n{\n\"took_ns\": 7}", "", ""),
        [5, 7]
    );
    let two = r#"{"known": [{"ns": 5}, {"ns": 6}], "other": [{"ns": 7}, {"ns": 8}]}"#;
    refused(two, "", "", "`series=known`");
    assert_eq!(classes(two, "", "", "").names, ["known", "other"]);

    let arrays = r#"{"a": {"sign_us": [5, 6]}, "open_ns": [7], "p99_ms": [9], "tags": ["x"]}"#;
    refused(arrays, "", "", "1 `a.sign_us`, 2 `open_ns`, 3 `p99_ms`");
    assert_eq!(values(arrays, "", "sign_us"), [5000, 6000]);
    refused(arrays, "", "p99_ms", "summary");
    refused(r#"{"times_ms": [null, 5]}"#, "", "", "line 1: `null`");
    refused(r#"{"unit": "us", "times": [5]}"#, "ms", "", "in us");
    refused(
        r#"{"format": "ctopt-plan", "boundaries": [5]}"#,
        "ns",
        "",
        "own documents",
    );
}

#[test]
fn a_span_lasts_the_exact_difference_of_its_clocks() {
    let export = |name: &str, end: &str| {
        format!(
            r#"{{"resourceSpans":[{{"resource":{{"attributes":[{{"key":"service.name","value":{{"stringValue":"signer"}}}}]}},"scopeSpans":[{{"spans":[{{"name":"{name}","startTimeUnixNano":"1741000000123456789","endTimeUnixNano":{end},"attributes":[{{"key":"http.response.status_code","value":{{"intValue":"200"}}}}]}}]}}]}}]}}"#
        ) + "\n"
    };
    let sign = export("sign", "\"1741000000123456796\"") + &export("sign", "1741000000123456798");
    assert_eq!(values(&sign, "", ""), [7, 9]);
    let file = sign + &export("db", "1741000000123456790").repeat(2);
    refused(&file, "", "", "`name=db`");
    let picked = with("", "", &["name=sign", "service.name=signer", "status=200"]);
    assert_eq!(
        read(file.as_bytes(), &picked).unwrap().samples.values(),
        [7, 9]
    );
    refused(export("sign", "5"), "", "", "is negative");
}

#[test]
fn a_clock_beside_the_timings_is_not_asked_about() {
    for file in [
        "recv_time_ms,latency_ms\n1741000000033,5\n1740999999997,7\n",
        "time,latency_ms\n00:00:01,5\n00:00:02,7\n",
        "{\"time\": 1741000000.5, \"took_ms\": 5}\n{\"time\": 1741000000.1, \"took_ms\": 7}\n",
    ] {
        assert_eq!(ms(&series(file, "", "")), [5, 7], "{file}");
    }
    refused(
        "a_ns,b_ns\n2000000000,5\n2000000001,7\n",
        "",
        "",
        "pick one",
    );
}

#[test]
fn a_log_needs_no_keys() {
    for line in [
        "GET /sign 200 TIME ms - 13",
        "2025-03-03T10:00:00Z sign TIMEms",
        "info: Hosting[2]\n  Request finished HTTP/1.1 GET http://a/ - 200 - text/plain TIMEms",
        "[2025-03-03] [rt=TIMEms] done",
    ] {
        let [first, second] = ["5", "7"].map(|ms| line.replace("TIME", ms));
        let file = format!("Listening on port 3000\n{first}\n{second}\n{first}\nbye\n");
        assert_eq!(ms(&series(&file, "", "")), [5, 7, 5], "{file}");
    }
    assert_eq!(
        ms(&series("sign: 5ms\nopen: 9ms\nsign: 7ms\n", "", "sign")),
        [5, 7]
    );
    refused(
        "Average time: 5 ms\nMax time: 9 ms\nMin time: 2 ms\n",
        "",
        "",
        "summary",
    );
    refused(r#"{"percentiles": [3, 9]}"#, "ms", "", "summary");
}

#[test]
fn punctuation_never_hides_a_unit() {
    for mark in ["|", "]x", "\"", "/op", ": done", "?"] {
        let file = format!("a took=5\na took=2 s{mark}\n");
        refused(file, "ms", "took", "line 2");
    }
    for word in ["ms=3", "us-east", "m.example.com", "s: 3"] {
        let file = format!("a took=5 {word}\na took=7 {word}\n");
        assert_eq!(ms(&series(file, "ms", "took")), [5, 7], "{word}");
    }
    let error = crate::try_read("a b took=7 ms\na b took=1,381 ms\n", "", "").unwrap_err();
    assert_eq!((error.line(), error.remedy()), (Some(2), None));
}

#[test]
fn a_request_that_rails_never_completes_is_aborted() {
    for tag in ["", "[ID] "] {
        let request = |(id, (path, ends)): (usize, (&str, bool))| {
            let tag = tag.replace("ID", &id.to_string());
            let end = format!("{tag}Completed 200 OK in 5ms\n").repeat(ends.into());
            format!("{tag}Started POST \"{path}?a\" for ::1 at 2025\n{end}")
        };
        let requests = [
            ("/a", true),
            ("/b", false),
            ("/b", true),
            ("/b", false),
            ("/a", true),
        ];
        let file: String = requests.into_iter().enumerate().map(request).collect();
        let read = classes(&file, "", "", "path");
        assert_eq!((read.observations.len(), read.aborted), (3, [0, 2]));
        assert_noted(&read.notes, "may be the slowest: 2 rows, from line 3");
    }
}
