//! Lines that a regular expression divides into fields: the user's own, or that of a known server.

use std::sync::OnceLock;

use regex::Regex;

use super::fields::{Splitter, without_colours};
use crate::error::refuse;
use crate::lines::Line;
use crate::name::names_time;

/// For each server, a text that is in all of its lines, which spares compiling the expression for
/// other files, and the expression. What the groups mean is in `formats::tables`. They keep the
/// places that the fields have in the line.
const SERVERS: [(&str, &str); 5] = [
    // HAProxy's `option httplog` and `option httpslog`.
    (
        "] ",
        r#"\] (?<frontend>\S+) (?<backend>[^ /]+)/(?<server>\S+) (?<TR>-?\d+)/(?<Tw>-?\d+)/(?<Tc>-?\d+)/(?<Tr>-?\d+)/\+?(?<Ta>-?\d+) (?<status>-?\d+) (?:\S+ \S+ \S+ (?<termination_state>\S{4}) )?(?:[^"]*"(?<request>[^"]*))?"#,
    ),
    // HAProxy's `option tcplog`.
    (
        "] ",
        r"\] (?<frontend>\S+) (?<backend>[^ /]+)/(?<server>\S+) (?<Tw>-?\d+)/(?<Tc>-?\d+)/\+?(?<Tt>-?\d+) \+?\d+ (?<termination_state>\S{2}) \d+/",
    ),
    // AWS's Application Load Balancer, and then its Classic one, whose lines have no type.
    (
        "Z app/",
        r#"^(?<type>\w+) (?<timestamp>\S+Z) (?<elb>\S+) (?<client>\S+) (?<target>\S+) (?<request_processing_time>\S+) (?<target_processing_time>\S+) (?<response_processing_time>\S+) (?<elb_status_code>\S+) (?<target_status_code>\S+) (?<received_bytes>\d+) (?<sent_bytes>\d+) "(?<request>[^"]*)"#,
    ),
    (
        "Z ",
        r#"^(?<timestamp>\S+Z) (?<elb>\S+) (?<client>\S+:\d+) (?<backend>\S+) (?<request_processing_time>[-\d.]+) (?<backend_processing_time>[-\d.]+) (?<response_processing_time>[-\d.]+) (?<elb_status_code>\S+) (?<backend_status_code>\S+) (?<received_bytes>\d+) (?<sent_bytes>\d+) "(?<request>[^"]*)"#,
    ),
    (
        "[GIN] ",
        r#"\[GIN\] (?<timestamp>[^|]+)\| *(?<status>\d+) *\|(?<latency>[^|]+)\|(?<client>[^|]*)\| *(?<method>\S+) +"?(?<path>[^ "]*)"#,
    ),
];

/// The expression of the server that wrote some of the first lines, if any did.
pub(super) fn of_server(first: &[Line]) -> Option<&'static Regex> {
    static COMPILED: [OnceLock<Regex>; SERVERS.len()] = [const { OnceLock::new() }; _];
    let mut servers = SERVERS.iter().zip(&COMPILED);
    servers.find_map(|((marker, expression), cell)| {
        let regex = || cell.get_or_init(|| Regex::new(expression).expect("it is valid"));
        is_found(marker, regex, first).then(regex)
    })
}

/// Whether some of the first lines fit. A few among another server's requests don't count, as a
/// client may have sent their text in a header.
pub(super) fn is_found(marker: &str, regex: impl Fn() -> &'static Regex, first: &[Line]) -> bool {
    let with = |text| first.iter().filter(move |(_, line)| line.contains(text));
    let fitting = with(marker).filter(|(_, line)| regex().is_match(&without_colours(line)));
    fitting.count() * 2 >= with(" HTTP/").count().max(1)
}

/// The name of the group that holds the time, if it shows that or is the only one.
pub(super) fn time_group(regex: &Regex) -> Option<&str> {
    let names = || regex.capture_names().flatten();
    names().find(|name| names().count() == 1 || names_time(name))
}

/// Divides lines by an expression. If the group of the `time` is given, a line is refused whose time
/// it misses. Such a time is in another form than the usual ones, and so is likely slow.
pub(super) fn splitter(regex: &Regex, time: Option<&str>) -> Splitter {
    // What leads up to the time, if that is a pattern of its own, and then any number.
    let source = regex.as_str().replace("(?P<", "(?<");
    let end = time.and_then(|name| source.find(&format!("(?<{name}>")).filter(|&end| end > 2));
    let lead = end.and_then(|end| Regex::new(&format!(r"{}\d", &source[..end])).ok());
    let (regex, mut groups) = (regex.clone(), regex.capture_locations());
    Box::new(move |line, fields| {
        if regex.captures_read(&mut groups, line).is_none() {
            if lead.as_ref().is_some_and(|lead| lead.is_match(line)) {
                refuse!(
                    "the pattern misses this line's time; let the group take the whole time with \
                     its unit, and pick lines by conditions on other groups"
                );
            }
            return Ok(true);
        }
        for (index, name) in regex.capture_names().enumerate() {
            if let Some((name, (start, end))) = name.zip(groups.get(index)) {
                fields.add(name, &line[start..end]);
            }
        }
        Ok(true)
    })
}
