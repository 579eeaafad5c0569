//! Records that are JSON objects: one a line, in the arrays of a document, or the spans of an
//! OpenTelemetry export. A nested field is named by its dotted path.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::fields::{self, Fields, Splitter};
use crate::error::Result;
use crate::json::{self, Node};
use crate::lines::{HEAD_ROWS, Line};
use crate::source::Contents;
use crate::text::trim;

/// Values that lie side by side, after a JSON object of the fields that they all share.
type Group<'a> = (String, Vec<Node<'a>>);
/// Gives the JSON object of a value's own fields.
type ToObject = fn(Node) -> Result<Cow<str>>;

/// Whether there are several lines, and the first or most of them are each a JSON object.
pub(crate) fn is_json_lines(lines: &[Line]) -> bool {
    let is_object = |line: &str| {
        trim(line).starts_with('{') && serde_json::from_str::<IgnoredAny>(trim(line)).is_ok()
    };
    lines.len() >= 2 && (is_object(&lines[0].1) || super::most(lines, is_object))
}

pub(super) fn line_splitter() -> Splitter {
    let mut path = String::new();
    // Any other line, such as a banner, is a record with no fields.
    Box::new(move |line, fields| Ok(!line.starts_with('{') || split(line, &mut path, fields)?))
}

/// Adds the fields of an object. `path` is scratch space.
pub(super) fn split(object: &str, path: &mut String, fields: &mut Fields) -> Result<bool> {
    let mut add = |path: &str, value| fields.add(path, &json::string(value));
    json::leaves(object, path, &mut add).map_err(json::broken)?;
    Ok(true)
}

/// Whether a JSON text is an export of traces in OTLP, of which a file may hold one a line.
pub(crate) fn is_otlp(text: &str) -> bool {
    text.split('"').nth(1) == Some("resourceSpans")
}

/// Opens arrays of objects, each given with its path.
pub(crate) fn open_arrays(arrays: Vec<(String, Node)>) -> Result<Contents> {
    let mut groups = Vec::new();
    for (path, array) in arrays {
        let shared = Value::from_iter((!path.is_empty()).then_some(("series", path)));
        groups.push((shared.to_string(), array.items()?.collect()));
    }
    open(groups, |object| Ok(object.json.into()))
}

/// Opens the values at a document's top level, which are records or exports of spans.
pub(crate) fn open_roots(roots: Vec<Node>) -> Result<Contents> {
    if !roots.first().is_some_and(|root| is_otlp(root.json)) {
        return open(vec![("{}".into(), roots)], |object| Ok(object.json.into()));
    }
    let mut groups = Vec::new();
    for root in roots {
        for resource in root.member("resourceSpans")?.items()? {
            let [shared, scopes] = resource.members(["resource.attributes", "scopeSpans"])?;
            let mut spans = Vec::new();
            for scope in scopes.items()? {
                spans.extend(scope.member("spans")?.items()?);
            }
            groups.push((attributes(shared)?.to_string(), spans));
        }
    }
    open(groups, span)
}

fn open(groups: Vec<Group>, to_object: ToObject) -> Result<Contents> {
    let first = entries(&groups, to_object).take(HEAD_ROWS);
    let first = first.collect::<Result<Vec<_>>>()?;
    Ok(fields::open(
        "JSON records",
        &group_splitter,
        &first,
        move |take| {
            for entry in entries(&groups, to_object) {
                entry.and_then(|(line, text)| take(line, &text))?;
            }
            Ok(())
        },
    ))
}

/// For each value, its object and then, after a tab, its group's.
fn entries(groups: &[Group], to_object: ToObject) -> impl Iterator<Item = Result<Line>> {
    let (mut line, mut last) = (1, None);
    let values = groups
        .iter()
        .flat_map(|(shared, own)| own.iter().zip(std::iter::repeat(shared)));
    values.map(move |(&value, shared)| {
        line += value.lines_after(last.replace(value));
        Ok((line, format!("{}\t{shared}", to_object(value)?)))
    })
}

fn group_splitter() -> Splitter {
    let mut path = String::new();
    Box::new(move |entry, fields| {
        let (own, shared) = entry.rsplit_once('\t').unwrap_or((entry, "{}"));
        split(own, &mut path, fields)?;
        split(shared, &mut path, fields)
    })
}

/// A list of attributes as one object. Each value is named after its type, as in `stringValue`.
fn attributes(list: Node) -> Result<Value> {
    let mut object = json!({});
    for pair in list.items()? {
        let [key, text, whole] = pair.members(["key", "value.stringValue", "value.intValue"])?;
        let [real, flag] = pair.members(["value.doubleValue", "value.boolValue"])?;
        object[&*key.text()] = text.or(whole).or(real).or(flag).text().into();
    }
    Ok(object)
}

fn span(span: Node) -> Result<Cow<str>> {
    let [name, kind, status, own] = span.members(["name", "kind", "status.code", "attributes"])?;
    let mut object = attributes(own)?;
    (object["name"], object["kind"]) = (name.text().into(), kind.text().into());
    if status.text() == "2" || status.text().ends_with("ERROR") {
        object["error"] = true.into();
    }
    // The clock's readings have 19 digits, so a float would lose the last hundreds of nanoseconds.
    let clocks = span.members(["startTimeUnixNano", "endTimeUnixNano"])?;
    object["span.duration"] = match clocks.map(|at| at.text().parse::<i64>().unwrap_or(0)) {
        [start, end] if start > 0 && end > 0 => (end - start).into(),
        _ => Value::Null,
    };
    Ok(object.to_string().into())
}
