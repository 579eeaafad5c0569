//! Files of requests with known times, in which clients chose the other fields. Whatever those
//! hold, a file is read with exactly those times, or refused.

#![no_main]

use ctopt_fuzz::check_error;
use ctopt_timings::{Options, SourceUnit, read};

/// A format's header, its column of times, and its line for a time in ms and a client's text.
type Format = (&'static str, &'static str, fn(u64, &str) -> String);

const FORMATS: [Format; 10] = [
    ("", "urt", |ms, text| {
        format!("{} urt=0.001, {}.999 : -\n", request(text), ms - 1)
    }),
    ("", "took", |ms, text| {
        format!("app[8]: {{\"agent\": {}, \"took\": {ms}}}\n", json(text))
    }),
    ("", "reqtime", |ms, text| {
        format!(
            "agent:{}\treqtime:{ms}\n",
            text.replace(char::is_control, " ")
        )
    }),
    ("", "", |ms, text| {
        let path = text.replace(|c: char| c.is_control() || c == '"', "#22");
        format!(
            "::1:4 [03/Mar/2025:10:00:00.9] f b/s 0/0/0/1/{ms} 200 4 - - ---- 1/1/0/0/0 0/0 \"GET {path}\"\n"
        )
    }),
    (
        "timeStamp,elapsed,label,responseMessage,success\n",
        "",
        |ms, text| {
            format!(
                "1740000000000,{ms},sign,\"{}\",true\n",
                text.replace('"', "\"\"")
            )
        },
    ),
    ("", "res.took", |ms, text| {
        format!("{{\"agent\":{},\"res\":{{\"took\":{ms}}}}}\n", json(text))
    }),
    ("", "", |ms, text| {
        let data = format!(
            r#"{{"time":"","value":{ms},"tags":{{"name":{}}}}}"#,
            json(text)
        );
        format!("{{\"metric\":\"http_req_duration\",\"type\":\"Point\",\"data\":{data}}}\n")
    }),
    ("", "rt", |ms, text| {
        format!("level=info agent={} rt={ms}\n", json(text))
    }),
    ("", "rt", |ms, text| format!("{} rt={ms}\n", request(text))),
    ("", "5", |ms, text| format!("{} {ms}\n", request(text))),
];

fn json(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The start of a line of an access log. Apache escapes a header much as JSON does.
fn request(agent: &str) -> String {
    format!(
        "[02/Mar/2025:10:00:00 +0000] \"GET / HTTP/1.1\" 200 {}",
        json(agent)
    )
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, rest)) = input.split_first() else {
        return;
    };
    let (header, column, line) = FORMATS[usize::from(choice) % FORMATS.len()];
    let (mut file, mut times) = (header.to_owned(), Vec::new());
    for (row, text) in (0..).zip(String::from_utf8_lossy(rest).split('~')) {
        let ms = 7001 + row * 37 % 101;
        file += &line(ms, text);
        times.push(ms * 1_000_000);
    }
    let options = Options {
        unit: Some(SourceUnit::Milliseconds),
        column: column.parse().ok(),
        ..Options::default()
    };
    match read(file.as_bytes(), &options) {
        Ok(series) => assert_eq!(series.samples.values(), times, "{file}"),
        Err(error) => check_error(&error),
    }
});
