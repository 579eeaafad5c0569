//! From the flags of `check` to a service and its two requests.

use std::time::Duration;

use anyhow::{Result, bail};
use ctopt_formats::show::{quoted, shown};
use ctopt_leaktest::{HttpRequest, Service};
use ctopt_planner::Place;
use ctopt_planner::files;
use ctopt_planner::limits::Mebibytes;

use super::args::Args;
use super::target::time_limit;
use crate::input::value;

const LONGEST_REQUEST: Mebibytes = Mebibytes(64);

pub fn service(args: &Args) -> Result<Service> {
    let mut bodies = Vec::new();
    for path in &args.request {
        let bytes = files::read_all(files::open(path)?, LONGEST_REQUEST).at(shown(path))?;
        bodies.push((shown(path), bytes));
    }
    bodies.extend(
        args.data
            .iter()
            .map(|text| (quoted(text), text.clone().into())),
    );
    let own_headers = [&args.header_a, &args.header_b];
    let any_differs =
        bodies.len() == 2 || args.url.len() == 2 || own_headers.iter().any(|own| !own.is_empty());
    if !any_differs || bodies.len() > 2 || args.url.len() > 2 {
        bail!(
            "--url needs two requests to compare; give --request, --data or --url twice, or \
             --header-a and --header-b"
        );
    }
    let requests = [0, 1].map(|side| {
        // What is given once serves both requests.
        let url = args.url.get(side).unwrap_or(&args.url[0]);
        let body = bodies.get(side).or(bodies.first());
        HttpRequest {
            name: bodies.get(1).and(body).map_or(url, |body| &body.0).clone(),
            url: url.clone(),
            headers: [&args.header[..], own_headers[side]].concat(),
            body: body.map(|body| body.1.clone()),
        }
    });
    Ok(Service {
        requests,
        method: args.method.clone(),
        expected_statuses: args.expect_status.clone(),
        time_limit: time_limit(args),
        interval: Duration::from_nanos(value(&args.interval).map_or(0, |time| time.0)),
    })
}
