//! A field that the user can name: a column, or the method or the path of the request in one.

use super::Columns;
use crate::Remedy;
use crate::error::{Result, refusal};
use crate::record::Record;
use crate::text::quoted;

/// The names under which logs hold a request, or its URL or path, from the surest.
const PATHS: &str = "path cs-uri-stem route uri request_uri request_path request_url request url target req endpoint";
const METHODS: &str = "method cs-method request_method http_method";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Column(usize),
    Method(usize),
    /// The path without its query.
    Path(usize),
}

impl Field {
    pub(super) fn column(self) -> usize {
        let (Self::Column(column) | Self::Method(column) | Self::Path(column)) = self;
        column
    }

    pub(super) fn of(self, record: &Record) -> &str {
        let cell = record.cell(self.column());
        match self {
            Self::Column(_) => cell,
            Self::Method(_) => split_request(cell).0,
            Self::Path(_) => split_request(cell).1,
        }
    }
}

/// The method and the path in `GET /a?b HTTP/1.1`, `https://host/a?b` or `/a?b`. Any other text is
/// given back as the path.
fn split_request(cell: &str) -> (&str, &str) {
    let length = cell.bytes().take_while(u8::is_ascii_uppercase).count();
    let (method, target) = match cell[length..].strip_prefix(' ') {
        Some(target) => (&cell[..length], target),
        None => ("", cell),
    };
    let end = target.bytes().position(|byte| matches!(byte, b' ' | b'?'));
    let target = &target[..end.unwrap_or(target.len())];
    if target.starts_with('/') {
        return (method, target);
    }
    match target.split_once("://") {
        Some((_, rest)) => (method, rest.find('/').map_or("/", |at| &rest[at..])),
        None => ("", cell),
    }
}

impl Columns {
    /// The field that gives each request's path, if one does.
    pub(super) fn path(&self) -> Option<Field> {
        let is_path = |cell: &str| split_request(cell).1.starts_with('/');
        let has_paths = |&column: &usize| self.cells(column).any(is_path);
        // Under any other name, a URL may as well be the referrer, and a table's path a file's.
        let is_all_paths = |&column: &usize| {
            let (key, mut cells) = (&self.keys[column], self.cells(column));
            let is_named = ["url", "uri", "path"].iter().any(|end| key.ends_with(end));
            let may_be_path = (key.is_empty() || self.is_log) && !key.contains("refer");
            may_be_path
                && has_paths(&column)
                && (is_named || cells.all(|cell| cell.starts_with('/')))
        };
        let named = self.places(PATHS).into_iter().find(has_paths);
        let found = named.or_else(|| self.all().find(is_all_paths));
        found.map(Field::Path)
    }

    /// The field that gives each request's method, if one does.
    pub(super) fn method(&self) -> Option<Field> {
        let has_methods =
            |&at: &usize| self.cells(at).any(|cell| !split_request(cell).0.is_empty());
        let named = self.places(METHODS).first().copied().map(Field::Column);
        let request = self.places(PATHS).into_iter().find(has_methods);
        named.or(request.map(Field::Method))
    }

    /// The field that the user names. `remedy` is the option that names it.
    pub(super) fn field(&self, name: &str, remedy: Remedy) -> Result<Field> {
        let column = self.choices().find(name).map_err(|e| e.asking(remedy));
        let is_status = |key: &str| key.contains("status") || key.ends_with("code");
        let mut outcomes = self.outcomes().into_iter().map(|(column, _)| column);
        let status = outcomes.find(|&column| is_status(&self.keys[column]));
        let found = match (&*name.to_ascii_lowercase(), self.path()) {
            ("path", Some(path)) => Some(path),
            ("method", _) => self.method(),
            ("status", _) => column?.or(status).map(Field::Column),
            _ => column?.map(Field::Column),
        };
        let (name, list) = (quoted(name), self.choices().list(self.all()));
        let error =
            refusal!("there is no field {name}; name one of these, or give its number: {list}");
        found.ok_or(error.asking(remedy))
    }
}
