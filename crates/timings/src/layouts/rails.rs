//! Rails's log, which gives the route when a request starts, and the time when it ends.

use std::collections::{BTreeMap, HashMap};

use regex::Regex;

use super::fields::{Fields, Splitter};
use super::pattern::is_found;
use crate::limits;
use crate::lines::Line;
use crate::text::regex;

/// A method, and a path without its query.
type Route = [String; 2];

fn start_or_end() -> &'static Regex {
    regex!(
        r#"Started (?<method>[A-Z]+) "(?<path>[^"?]*)[^"]*" for |Completed (?<status>\d{3}) [^(]*in (?<duration>\S+)"#
    )
}

pub(super) fn is_rails(first: &[Line]) -> bool {
    is_found("Completed ", start_or_end, first)
}

/// The requests that have started and not ended.
#[derive(Default)]
struct Open {
    /// For each route, how many there are, and the line of the first.
    routes: BTreeMap<Route, (u64, u64)>,
    /// How many there are in all, which holds even where an end was put down to the wrong route.
    count: u64,
}

impl Open {
    fn start(&mut self, route: &Route, line: u64) {
        self.routes.entry(route.clone()).or_insert((0, line)).0 += 1;
        self.count += 1;
    }

    fn end(&mut self, route: Option<&Route>) {
        self.count = self.count.saturating_sub(1);
        match route.and_then(|route| self.routes.get_mut(route)) {
            Some((count @ 2.., _)) => *count -= 1,
            _ => drop(route.and_then(|route| self.routes.remove(route))),
        }
    }

    /// Makes a record with no time of one of them, and says whether there was one.
    fn abort_one(&mut self, fields: &mut Fields) -> bool {
        let first = self.routes.first_key_value().filter(|_| self.count > 0);
        let Some((route, line)) = first.map(|(route, &(_, line))| (route.clone(), line)) else {
            return false;
        };
        fields.record.line = line;
        add_route(&route, fields);
        fields.add("duration", "-");
        self.end(Some(&route));
        true
    }
}

fn add_route([method, path]: &Route, fields: &mut Fields) {
    fields.add("method", method);
    fields.add("path", path);
}

/// After the last line, each empty entry gives one of the requests that never ended.
pub(super) fn splitter() -> Splitter {
    // For each set of tags, the last two routes that started, and whether the later has ended.
    let mut started: HashMap<String, ([Option<Route>; 2], bool)> = HashMap::new();
    let mut open = Open::default();
    Box::new(move |line, fields| {
        let Some(found) = start_or_end().captures(line) else {
            return Ok(!line.is_empty() || open.abort_one(fields));
        };
        // What Ruby's logger and Rails's tags put before each line of one request: `#812]`, `[4f1c]`.
        let tags = regex!(r"#\d+\]|\[[\w.-]+\]").find_iter(&line[..found.get_match().start()]);
        if started.len() > limits::COLUMNS {
            // A request that no route took never logs its end, so too many open ones go as well.
            let count = started.values().filter(|(_, has_ended)| !has_ended).count();
            started.retain(|_, (_, has_ended)| !*has_ended && count * 2 < limits::COLUMNS);
        }
        let key = tags.map(|tag| tag.as_str()).collect();
        let (routes, has_ended) = started.entry(key).or_default();
        if let Some(path) = found.name("path").map(|path| path.as_str()) {
            let path = &path[..path.floor_char_boundary(limits::NAME_BYTES)];
            let (route, line) = (
                [&found["method"], path].map(str::to_owned),
                fields.record.line,
            );
            // So many routes are open only if most of them will never end.
            let is_record = open.routes.len() > limits::COLUMNS && open.abort_one(fields);
            open.start(&route, line);
            *routes = [Some(route), routes[0].take().filter(|_| !*has_ended)];
            *has_ended = false;
            return Ok(is_record);
        }
        // A second end after one start shows that two requests overlapped. Either route may then be
        // this one's, so the record gets both, and can't be picked by route unless they agree.
        let count = 1 + usize::from(std::mem::replace(has_ended, true));
        let fitting = routes.iter().take(count).flatten();
        fitting.clone().for_each(|route| add_route(route, fields));
        open.end(fitting.last());
        fields.add("status", &found["status"]);
        fields.add("duration", &found["duration"]);
        Ok(true)
    })
}
