//! Tables that a known tool wrote, whose columns and unit are therefore known.

use std::ops::Range;

use super::head::Layout;
use super::records::Delimiter;
use crate::SourceUnit;
use crate::error::{Result, refusal};
use crate::options::folded;
use crate::quantity::Quantity;
use crate::text::quoted;

const VEGETA_COLUMNS: [&str; 12] = [
    "timestamp",
    "code",
    "latency",
    "bytes_out",
    "bytes_in",
    "error",
    "body",
    "attack",
    "seq",
    "method",
    "url",
    "headers",
];
pub(crate) const K6_DEFAULT_METRIC: &str = "http_req_duration";

/// Who wrote a table, with the places of the columns that matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Plain,
    Csv,
    K6 {
        metric: usize,
        value: usize,
    },
    Vegeta,
    Dudect {
        bench: usize,
        class: usize,
        value: usize,
    },
}

impl Dialect {
    /// Recognises the tool, and names the columns where it writes no header.
    pub(crate) fn recognise(layout: &mut Layout) -> Self {
        let names: Vec<String> = layout.names.iter().map(|name| folded(name)).collect();
        let place = |wanted: &str| names.iter().position(|name| name == wanted);
        if let (Some(metric), Some(value)) = (place("metricname"), place("metricvalue")) {
            return Self::K6 { metric, value };
        }
        if let (Some(bench), Some(class), Some(value)) =
            (place("benchname"), place("class"), place("runtime"))
        {
            return Self::Dudect {
                bench,
                class,
                value,
            };
        }
        // Nanoseconds since 1970, in any notation, then an HTTP status.
        let mostly = |column: usize, range: Range<f64>| {
            let numbers = layout
                .column(column)
                .filter_map(|cell| Quantity::parse(cell)?.either());
            numbers
                .filter(|number| range.contains(&number.approximate(0)))
                .count()
                * 2
                > layout.rows.len()
        };
        if layout.header.is_none()
            && names.len() >= VEGETA_COLUMNS.len()
            && mostly(0, 1e18..1e19)
            && mostly(1, 0.0..600.0)
        {
            layout
                .names
                .splice(..VEGETA_COLUMNS.len(), VEGETA_COLUMNS.map(str::to_owned));
            return Self::Vegeta;
        }
        match layout.delimiter {
            Delimiter::None => Self::Plain,
            _ => Self::Csv,
        }
    }

    pub(crate) fn format(self) -> &'static str {
        match self {
            Self::Plain => "plain text",
            Self::Csv => "CSV",
            Self::K6 { .. } => "k6 CSV",
            Self::Vegeta => "vegeta CSV",
            Self::Dudect { .. } => "dudect-bencher CSV",
        }
    }

    /// The column in which the tool writes its timings.
    pub(crate) fn timings(self) -> Option<usize> {
        match self {
            Self::Plain | Self::Csv => None,
            Self::K6 { value, .. } | Self::Dudect { value, .. } => Some(value),
            Self::Vegeta => Some(2),
        }
    }

    /// The unit of that column. In k6 it depends on the metric: see [`k6_unit`].
    pub(crate) fn unit(self) -> Option<SourceUnit> {
        matches!(self, Self::Vegeta | Self::Dudect { .. }).then_some(SourceUnit::Nanoseconds)
    }
}

/// The unit of a metric of k6, or `None` for one that the user's script defined.
pub(crate) fn k6_unit(metric: &str) -> Result<Option<SourceUnit>> {
    const COUNTS: [&str; 13] = [
        "http_reqs",
        "http_req_failed",
        "vus",
        "vus_max",
        "data_sent",
        "data_received",
        "iterations",
        "dropped_iterations",
        "checks",
        "ws_sessions",
        "ws_msgs_sent",
        "ws_msgs_received",
        "grpc_streams",
    ];
    const TIMES: [&str; 6] = [
        "iteration_duration",
        "group_duration",
        "grpc_req_duration",
        "ws_connecting",
        "ws_session_duration",
        "ws_ping",
    ];
    let name = metric.to_ascii_lowercase();
    if COUNTS.contains(&name.as_str()) {
        return Err(refusal!(
            NotTimings,
            "k6's {} is a count or a rate, not a time; pick a duration, such as \
             `{K6_DEFAULT_METRIC}`",
            quoted(metric)
        ));
    }
    let timed = name.starts_with("http_req_") || TIMES.contains(&name.as_str());
    Ok(timed.then_some(SourceUnit::Milliseconds))
}

/// A column that tells whether a request failed, and the test for its cells.
pub(crate) type Outcome = (usize, fn(&str) -> bool);

/// Finds the column that tells of failures. `names` are folded.
pub(crate) fn outcome(dialect: Dialect, names: &[String]) -> Option<Outcome> {
    if dialect == Dialect::Vegeta {
        return Some((5, |error| !error.is_empty()));
    }
    let flag = |name: &String| matches!(name.as_str(), "expectedresponse" | "success" | "ok");
    let column = names.iter().position(flag)?;
    Some((column, |cell| cell.eq_ignore_ascii_case("false")))
}
