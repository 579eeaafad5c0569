//! The smallest server that keeps within the limits.

use ctopt_formats::capacity::LoadPoint;

use super::latency::{Latency, Run};
use super::queue::Server;
use super::service::Service;

/// The most requests in service at once that are simulated in good time.
pub(super) const MOST_BUSY_WORKERS: f64 = 100_000.0;

/// The shares of full load at which a curve is drawn.
const CURVE_UTILIZATIONS: [f64; 8] = [0.05, 0.2, 0.35, 0.5, 0.6, 0.7, 0.8, 0.9];

/// What a server must bear, and within which limits.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    /// The operations to serve.
    pub load_per_s: f64,
    /// The largest share of the workers, or of the cores, that may be in use.
    pub utilization: f64,
    /// The latency in ns within which 99% of requests must be answered.
    pub p99: Option<u64>,
}

/// A server that meets a demand.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sizing {
    pub workers: u64,
    pub cores: u64,
    /// With a core for each worker.
    pub latency: Latency,
}

impl Demand {
    /// How many workers or cores are in use on average, if a request holds one for `mean_ns`.
    pub(super) fn busy(&self, mean_ns: f64) -> f64 {
        self.load_per_s * mean_ns / 1e9
    }

    /// The fewest workers or cores that keep within the utilization.
    pub fn by_utilization(&self, mean_ns: f64) -> u64 {
        // The slack keeps a quotient such as 7 / 0.7 from rounding up to 11.
        (self.busy(mean_ns) / self.utilization * (1.0 - 1e-12)).ceil() as u64
    }

    /// The same, but never so few that the queue would grow without end.
    fn fewest(&self, mean_ns: f64) -> u64 {
        self.by_utilization(mean_ns)
            .max(self.busy(mean_ns) as u64 + 1)
    }

    /// The smallest server for `service`, or `None` where none would meet the limit on p99.
    pub(super) fn size(&self, service: &Service) -> Option<Sizing> {
        // Those in use are Poisson, so all of this many are taken less than once in 10^12.
        let busy = self.busy(service.mean_hold());
        let plenty = (busy + 8.0 * busy.sqrt() + 12.0) as u64;
        let fewest = self.fewest(service.mean_hold());
        let run = |workers: u64, cores| {
            // More than plenty change no latency, and a tiny utilization may ask for billions.
            let mut run = Run::new(
                service,
                self.load_per_s,
                Server {
                    workers: workers.min(plenty),
                    cores,
                },
            );
            self.p99.is_none_or(|limit| run.meets(limit)).then_some(run)
        };
        let (workers, latency) = first_some(fewest, plenty, |workers| {
            let latency = run(workers, None)?.finish();
            self.p99
                .is_none_or(|limit| latency.p99 <= limit)
                .then_some(latency)
        })?;

        let fewest_cores = self.fewest(service.mean_compute()).min(workers);
        let enough = |cores| cores >= workers.min(plenty) || run(workers, Some(cores)).is_some();
        let cores = match self.p99 {
            _ if !service.is_padded() => workers,
            None => fewest_cores,
            Some(_) => first_some(fewest_cores, workers, |cores| enough(cores).then_some(()))?.0,
        };
        Some(Sizing {
            workers,
            cores,
            latency,
        })
    }

    /// The 99th percentile of `sizing` at this load and others, rising.
    pub(super) fn curve(&self, service: &Service, sizing: Sizing) -> Vec<LoadPoint> {
        let workers = sizing.workers.min(2 * MOST_BUSY_WORKERS as u64);
        let at = |utilization: f64| {
            let load_per_s = utilization * workers as f64 * 1e9 / service.mean_hold();
            let latency = Run::new(
                service,
                load_per_s,
                Server {
                    workers,
                    cores: None,
                },
            )
            .finish();
            LoadPoint {
                load_per_s,
                p99: latency.p99,
            }
        };
        let mut points: Vec<LoadPoint> = CURVE_UTILIZATIONS.map(at).into();
        points.push(LoadPoint {
            load_per_s: self.load_per_s,
            p99: sizing.latency.p99,
        });
        points.sort_by(|a, b| a.load_per_s.total_cmp(&b.load_per_s));
        points
    }
}

/// The 99th percentile of a request that meets no other.
pub(super) fn unqueued_p99(service: &Service) -> u64 {
    Run::new(
        service,
        0.0,
        Server {
            workers: 1,
            cores: None,
        },
    )
    .finish()
    .p99
}

/// The first size from `low` for which `attempt` succeeds, if it does at `low` or at `high`.
fn first_some<T>(low: u64, high: u64, attempt: impl Fn(u64) -> Option<T>) -> Option<(u64, T)> {
    if let Some(found) = attempt(low) {
        return Some((low, found));
    }
    let (mut failed, mut best) = (
        low,
        (high > low)
            .then(|| attempt(high))
            .flatten()
            .map(|found| (high, found))?,
    );
    while best.0 - failed > 1 {
        let middle = failed.midpoint(best.0);
        match attempt(middle) {
            Some(found) => best = (middle, found),
            None => failed = middle,
        }
    }
    Some(best)
}
