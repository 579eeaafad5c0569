//! Testing the residual of a plan as a client sees it: the real proxy, in front of a stand-in.
//!
//! The stand-in's work ends either at once or just before a boundary, which is as far apart as two
//! keys in one bucket can be. Most of the effect lies in the last few milliseconds. The dither is
//! only noise to this test, so every draw is its mean, and the residual is resolved in a minute or
//! two where the real service would take an hour. One request runs at a time, since other requests'
//! work would dilute the effect of its own.

use std::convert::Infallible;
use std::hint::black_box;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use ctopt_bucketing::quantile;
use ctopt_enforce::http::Rules;
use ctopt_enforce::proxy::{Listener, Proxy};
use ctopt_enforce::{Enforcer, Slots, Timetable};
use ctopt_formats::Unit;
use ctopt_formats::check::{Examined, MIN_SAMPLES, Reason, Releases};
use ctopt_timings::Class;
use http_body_util::Empty;
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use super::lateness::LATE_NS;
use super::{limits, runtime};
use crate::budget::Budget;
use crate::comparison::{Compared, Observations};
use crate::error::{Error, Result};
use crate::results::Results;
use crate::rounds::Rounds;
use crate::run::{LeakTest, Limits, Session};
use crate::statistics::Design;
use crate::targets::reviewed::ReviewedPlan;
use crate::targets::url::client::{Client, Reply};
use crate::targets::url::{HttpRequest, Service};

const LOOPBACK: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);
const PATHS: [&str; 2] = ["/a", "/b"];
const CLASSES: [&str; 2] = ["short work", "long work"];
const SHORT_WORK: Duration = Duration::from_micros(100);
/// The two hops over HTTP take up to this much of a bucket, and add as much to a reply's time.
const HOPS: Duration = Duration::from_micros(750);
/// Work that misses its bucket waits at least this much longer, so that a client can tell.
const GAP: Duration = Duration::from_millis(10);
/// The work keeps writing to this much memory, which is more than a core's first cache holds.
const WORK_BYTES: usize = 256 << 10;
/// Once the null control has twice the samples that a verdict needs, it runs in one of so many rounds.
const ROUNDS_PER_CONTROL: usize = 4;
const TIME_LIMIT: Duration = Duration::from_secs(20);

struct StandInTest<'a> {
    plan: &'a ReviewedPlan,
    time: Duration,
    /// The index of the plan's bucket that is tested.
    bucket: usize,
    timetable: Timetable,
    work: [Duration; 2],
    seed: u64,
    client: Client,
    rounds: Rounds,
    /// Those of the test, and of the null control, in which both classes get the short work.
    replies: [Vec<(Class, Reply)>; 2],
}

/// `time` is how long it may take, unless the user says otherwise.
pub fn check(plan: &ReviewedPlan, time: Duration, session: &mut Session<'_>) -> Result<Results> {
    plan.enforce.ok_or(Error::PlanNotEnforced)?;
    let (bucket, timetable) = usual_bucket(plan)?;
    let boundary = timetable.boundaries()[0];
    let work = [SHORT_WORK, boundary - HOPS];
    // Each has threads of its own, as the stand-in's work never yields.
    let (upstream, proxy) = (runtime()?, runtime()?);
    let address = start_proxy(&proxy, &timetable, start_stand_in(&upstream, work)?)?;
    let service = Service {
        requests: PATHS.map(|path| HttpRequest {
            name: String::new(),
            url: format!("http://{address}{path}"),
            headers: Vec::new(),
            body: None,
        }),
        method: None,
        expected_statuses: Vec::new(),
        time_limit: TIME_LIMIT + timetable.deadline() + timetable.longest_dither(),
        interval: Duration::ZERO,
    };
    let seed = session.effort.seed;
    let results = session.run(&mut StandInTest {
        plan,
        time,
        bucket,
        timetable,
        work,
        seed,
        client: Client::new(&service)?,
        rounds: Rounds::new(2, seed),
        replies: Default::default(),
    });
    // After an interruption, the stand-in may be in the middle of long work.
    upstream.shutdown_background();
    results
}

/// The bucket that the plan's usual operation falls in, and a timetable that starts with it.
///
/// The plan's other boundaries are left out. They may be closer together than a client can tell
/// apart, and lateness would then be counted from the wrong one.
fn usual_bucket(plan: &ReviewedPlan) -> Result<(usize, Timetable)> {
    let (planned, usual) = (plan.timetable()?, plan.choice.mean_compute as u64);
    let earlier = plan.choice.boundaries.partition_point(|&own| own < usual);
    let bucket = earlier.min(plan.choice.boundaries.len() - 1);
    let boundary = planned.boundaries()[bucket].max(2 * HOPS);
    let boundaries = [boundary, 2 * boundary + GAP].map(|own| own.as_nanos() as u64);
    let timetable = Timetable::new(&boundaries, planned.dither().as_nanos() as u64);
    Ok((bucket, timetable.map_err(Error::plan)?.without_randomness()))
}

fn start_stand_in(runtime: &Runtime, work: [Duration; 2]) -> io::Result<SocketAddr> {
    let listener = runtime.block_on(TcpListener::bind(LOOPBACK))?;
    let address = listener.local_addr()?;
    let answer = move |request: Request<Incoming>| async move {
        keep_busy(work[usize::from(request.uri().path() == PATHS[1])]);
        Ok::<_, Infallible>(Response::new(Empty::<Bytes>::new()))
    };
    runtime.spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let server = http1::Builder::new();
            tokio::spawn(server.serve_connection(TokioIo::new(stream), service_fn(answer)));
        }
    });
    Ok(address)
}

fn keep_busy(time: Duration) {
    let (start, mut memory) = (Instant::now(), vec![0_u8; WORK_BYTES]);
    while start.elapsed() < time {
        black_box(&mut memory).fill(1);
    }
}

fn start_proxy(
    runtime: &Runtime,
    timetable: &Timetable,
    upstream: SocketAddr,
) -> io::Result<SocketAddr> {
    let _entered = runtime.enter();
    let enforcer = Enforcer::without_ledger(timetable.clone(), Slots::default())?;
    let upstream = format!("http://{upstream}")
        .parse()
        .map_err(io::Error::other)?;
    let proxy = Proxy::new(
        enforcer,
        Rules::default(),
        Listener::bind(LOOPBACK)?,
        upstream,
    );
    let address = proxy.address();
    runtime.spawn(proxy.serve(std::future::pending()));
    Ok(address)
}

impl StandInTest<'_> {
    /// The time from when the release was due to the reply's first byte, in ns. The reply is written
    /// in one piece, so its last byte would add only the client's own parsing. A reply from a later
    /// bucket has none, since the cores were idle for as long before it as after short work.
    fn lateness(&self, reply: &Reply) -> Option<u64> {
        let boundaries = self.timetable.boundaries();
        let since_dither = reply.first.saturating_sub(self.timetable.mean_dither());
        let lateness = since_dither.saturating_sub(boundaries[0]).as_nanos() as u64;
        (reply.status == 200 && since_dither < boundaries[1]).then_some(lateness)
    }
}

impl LeakTest for StandInTest<'_> {
    fn limits(&self) -> Limits {
        limits(self.plan, self.time)
    }

    fn sample(&mut self, samples: usize, budget: &mut Budget<'_>) -> Result<()> {
        for round in 0..samples {
            let has_control = self.replies[1].len() >= 4 * MIN_SAMPLES;
            for (comparison, order) in self.rounds.next() {
                if comparison == 1 && has_control && round % ROUNDS_PER_CONTROL != 0 {
                    continue;
                }
                for class in order {
                    let request = usize::from(comparison == 0 && class == Class::B);
                    match self.client.send(request, budget.stop)? {
                        Some(reply) if !budget.is_spent() => {
                            self.replies[comparison].push((class, reply))
                        }
                        _ => return Ok(()),
                    }
                }
            }
            budget.progress(round as u64 + 1, samples as u64);
        }
        Ok(())
    }

    fn results(&self) -> Results {
        let mut design = Design::in_turns(Unit::Ns, 1);
        design.tolerance = self.plan.residual_ns();
        let [test, twins]: [Observations; 2] = self.replies.each_ref().map(|replies| {
            let lateness = |(class, reply): &(Class, Reply)| Some((*class, self.lateness(reply)?));
            replies.iter().filter_map(lateness).collect()
        });
        let mut lateness = Vec::from_iter(test.iter().chain(&twins).map(|seen| seen.1));
        let long_in_time = test.iter().filter(|seen| seen.0 == Class::B).count();
        let comparisons = vec![
            Compared::costs("first byte's lateness", CLASSES, test, &design),
            Compared::null_control(CLASSES[0], twins, design),
        ];
        let source = Examined::StandIn {
            stand_in_work: self.work.map(|time| time.as_nanos() as u64),
            seed: self.seed,
        };
        let mut results = Results::new(source, Unit::Ns, comparisons);
        results.check.resolution = Some(design.tolerance as f64);

        let mut released = vec![0; self.plan.choice.boundaries.len()];
        released[self.bucket] = lateness.len() as u64;
        let long_sent = self.replies[0].len() / 2;
        if long_sent >= MIN_SAMPLES && 2 * long_in_time < long_sent {
            let detail =
                "On this machine, the stand-in mostly missed the bucket that it aimed for.";
            results.note(Reason::NotServed, Some(detail.to_owned()));
        }
        let median = (!lateness.is_empty()).then(|| quantile(&mut lateness, 0.5));
        let is_late = |&&own: &&u64| Some(own) > median.map(|median| median + LATE_NS);
        let releases = Releases {
            released,
            median_lateness: median,
            late: lateness.iter().filter(is_late).count() as u64,
            ..self.plan.planned()
        };
        self.plan.complete(results, releases)
    }
}
