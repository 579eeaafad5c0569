//! The tables and JSON lines of known tools.

use crate::SourceUnit::{self, Milliseconds, Nanoseconds, Seconds};
use crate::error::{Result, refuse};
use crate::name::among;
use crate::quantity::size_of_number;
use crate::record::Record;

/// What a table's columns mean. Each list of columns has spaces between the names, which match
/// whatever their case and punctuation. A nested field also goes by the last part of its path.
pub(crate) struct TableFormat {
    pub name: &'static str,
    /// The table has all the columns of one of these. A name with a capital must match exactly.
    pub signatures: &'static [&'static str],
    pub headerless: Option<Headerless>,
    /// The columns of times. The first is the time of the whole operation.
    pub times: &'static str,
    pub unit: Option<SourceUnit>,
    /// The columns that tell kinds of operation apart.
    pub classes: &'static str,
    /// Whether the classes are often one operation, and so are read as one series with a note.
    pub pools_classes: bool,
    /// The columns that mark a failure, in lower case and without punctuation. In each row, the
    /// first that tells decides.
    pub outcome: &'static str,
    /// The column of which just one value is read at a time, and its default, if it has one.
    pub metric: Option<(&'static str, &'static str)>,
    /// The unit of a metric's values, where it depends on the metric.
    pub metric_unit: fn(&str) -> Result<Option<SourceUnit>>,
    /// Whether the tool keeps a list for each class, and writes the two in alternating rows.
    pub alternates: bool,
    /// Whether the tool sorts its rows by their time.
    pub is_sorted: bool,
    pub note: Option<&'static str>,
}

/// The first columns of a table that has no header, and whether a row is the tool's.
type Headerless = (&'static str, fn(&Record) -> bool);

/// A table from no known tool, whose columns mean what their names say.
pub(crate) const UNKNOWN: TableFormat = TableFormat {
    name: "",
    signatures: &[],
    headerless: None,
    times: "",
    unit: None,
    classes: "",
    pools_classes: false,
    outcome: "success ok error err failed exitcode returncode status statuscode responsecode code",
    metric: None,
    metric_unit: |_| Ok(None),
    alternates: false,
    is_sorted: false,
    note: None,
};

const K6_CSV: TableFormat = TableFormat {
    name: "k6 CSV",
    signatures: &["metric_name metric_value"],
    times: "metric_value",
    classes: "name url group scenario method extra_tags",
    pools_classes: true,
    outcome: "expectedresponse error status",
    metric: Some(("metric_name", "http_req_duration")),
    metric_unit: k6_unit,
    ..UNKNOWN
};

const HEY: TableFormat = TableFormat {
    name: "hey CSV",
    signatures: &["response-time dns+dialup"],
    times: "response-time dns+dialup dns request-write response-delay response-read",
    unit: Some(Seconds),
    outcome: "statuscode status",
    note: Some("the tool leaves out the requests that got no reply, such as those that timed out"),
    ..UNKNOWN
};

pub(crate) const KNOWN: &[TableFormat] = &[
    K6_CSV,
    TableFormat {
        name: "k6 JSON",
        signatures: &["metric type data.value data.time"],
        times: "data.value",
        classes: "data.tags.name url group scenario method",
        metric: Some(("metric", "http_req_duration")),
        ..K6_CSV
    },
    HEY,
    TableFormat {
        name: "oha CSV",
        signatures: &["request-duration dns+dialup"],
        times: "request-duration dns+dialup dns response-delay",
        ..HEY
    },
    TableFormat {
        name: "ab gnuplot",
        signatures: &["ctime dtime ttime"],
        times: "ttime ctime dtime wait",
        unit: Some(Milliseconds),
        is_sorted: true,
        note: Some("ab sorts its rows by time, and doesn't mark the requests that failed"),
        ..UNKNOWN
    },
    TableFormat {
        name: "JMeter CSV",
        signatures: &[
            "timeStamp elapsed",
            "elapsed label responsecode",
            "elapsed threadname",
            "label elapsed Latency",
            "timestamp elapsed label latency",
        ],
        headerless: Some((
            "timeStamp elapsed label responseCode responseMessage threadName dataType success",
            is_jmeter_row,
        )),
        times: "elapsed latency connect idletime",
        unit: Some(Milliseconds),
        classes: "label",
        outcome: "success responsecode",
        ..UNKNOWN
    },
    TableFormat {
        name: "vegeta CSV",
        signatures: &["attack seq code latency bytes_in"],
        headerless: Some((
            "timestamp code latency bytes_out bytes_in error body attack seq method url headers",
            is_vegeta_row,
        )),
        times: "latency",
        unit: Some(Nanoseconds),
        classes: "attack method url",
        pools_classes: true,
        outcome: "error code",
        ..UNKNOWN
    },
    TableFormat {
        name: "HAProxy log",
        signatures: &["Tw Tc Ta", "Tw Tc Tt"],
        times: "Ta Tt Tr TR Tw Tc",
        unit: Some(Milliseconds),
        ..UNKNOWN
    },
    TableFormat {
        name: "AWS load balancer log",
        signatures: &["request_processing_time response_processing_time elb_status_code"],
        times: "target_processing_time backend_processing_time request_processing_time \
                response_processing_time",
        unit: Some(Seconds),
        outcome: "elbstatuscode",
        ..UNKNOWN
    },
    // The W3C's format has `time-taken` in seconds, but IIS writes milliseconds.
    TableFormat {
        name: "IIS log",
        signatures: &["time-taken sc-win32-status", "time-taken sc-substatus"],
        times: "time-taken",
        unit: Some(Milliseconds),
        outcome: "scstatus",
        ..UNKNOWN
    },
    TableFormat {
        name: "CloudFront log",
        signatures: &["time-taken x-edge-location"],
        times: "time-taken time-to-first-byte",
        unit: Some(Seconds),
        outcome: "scstatus",
        ..UNKNOWN
    },
    TableFormat {
        name: "OTLP spans",
        signatures: &["span.duration"],
        times: "span.duration",
        unit: Some(Nanoseconds),
        classes: "name kind",
        outcome: "error statuscode",
        ..UNKNOWN
    },
    TableFormat {
        name: "dudect-bencher CSV",
        signatures: &["benchname class runtime"],
        times: "runtime",
        unit: Some(Nanoseconds),
        classes: "class",
        pools_classes: true,
        metric: Some(("benchname", "")),
        alternates: true,
        ..UNKNOWN
    },
];

fn is_jmeter_row(row: &Record) -> bool {
    // The timestamp may be formatted, and a thread's name ends as `users 1-2` does.
    (is_clock(row.cell(0), 1e3) || (row.cell(0).contains(':') && row.cell(5).contains('-')))
        && among("true false", &row.cell(7).to_lowercase())
}

fn is_vegeta_row(row: &Record) -> bool {
    is_clock(row.cell(0), 1e9) && size_of_number(row.cell(1)).is_some_and(|code| code < 600.0)
}

/// Whether a cell is a time since 1970, counted in steps of which a second has `per_second`.
fn is_clock(cell: &str, per_second: f64) -> bool {
    size_of_number(cell).is_some_and(|steps| (1e9..1e10).contains(&(steps / per_second)))
}

/// The unit of a metric of k6, or `None` for one that the user's script defined.
fn k6_unit(metric: &str) -> Result<Option<SourceUnit>> {
    const COUNTS: &str = "http_reqs http_req_failed vus vus_max data_sent data_received iterations \
        dropped_iterations checks ws_sessions ws_msgs_sent ws_msgs_received grpc_streams";
    const TIMES: &str = "iteration_duration group_duration grpc_req_duration ws_connecting \
        ws_session_duration ws_ping";
    let name = metric.to_ascii_lowercase();
    if among(COUNTS, &name) {
        refuse!(PickSeries =>
            "k6's `{name}` is a count or a rate, not a time; pick one such as `http_req_duration`"
        );
    }
    Ok((name.starts_with("http_req_") || among(TIMES, &name)).then_some(Milliseconds))
}

/// Whether a cell marks a failure, in the column of outcomes with this `name`; `None` if it doesn't
/// tell.
pub(crate) fn has_failed(name: &str, cell: &str) -> Option<bool> {
    // CloudFront writes the status `000` where the client gave up.
    const BAD: [&str; 7] = ["000", "ko", "fail", "failed", "failure", "error", "timeout"];
    let is_in = |list: &[&str]| list.iter().any(|word| word.eq_ignore_ascii_case(cell));
    let is_no = || is_in(&["false", "0", "no"]);
    let is_nothing = || is_no() || is_in(&["0.0", "none", "null", "nil", "<nil>", "-"]);
    match name {
        _ if cell.is_empty() => None,
        "success" | "ok" | "expectedresponse" => Some(is_no()),
        "error" | "err" | "failed" | "exitcode" | "returncode" => (!is_nothing()).then_some(true),
        _ => (matches!(cell.parse(), Ok(400..600)) || is_in(&BAD)).then_some(true),
    }
}
