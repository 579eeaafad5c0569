//! Checking a service over HTTP: bare, or behind a proxy that enforces a plan.

mod client;
mod replies;
mod service;
mod socket;
mod statuses;
mod timetable;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use ctopt_formats::plan::Plan;

use crate::effort::{POLL, Watch};
use crate::error::{Error, Result};
use crate::results::Results;
use crate::rounds::Rounds;
use crate::stored::Stored;
use crate::subject::Subject;
use client::Client;
use replies::{NULL_CONTROL, Replies};
pub use service::{Header, Service};
use timetable::LONGEST_DITHER;

/// The wait after a refusal that names none.
const BACK_OFF: Duration = Duration::from_millis(100);

struct UrlSubject {
    client: Client,
    rounds: Rounds,
    replies: Replies,
    /// The least time between two requests, which keeps within a plan's access rate.
    spacing: Duration,
    /// When the last request was sent or refused, and how long after that the next may go.
    pause: (Instant, Duration),
    /// The longest pause that the service may ask for.
    longest_wait: Duration,
}

pub fn open(
    mut service: Service,
    plan: Option<&Plan>,
    seed: u64,
    interrupted: &AtomicBool,
) -> Result<Box<dyn Subject>> {
    let replies = Replies::new(&service, plan.map(Stored::read).transpose()?, seed);
    let (mut spacing, longest_wait) = (Duration::ZERO, service.time_limit);
    if let Some((plan, stored)) = plan.zip(replies.plan.as_ref()) {
        if !stored.flaws.is_empty() {
            return Ok(stored.refuted(replies.source()));
        }
        if let Some(&deadline) = stored.choice.boundaries.last() {
            let dither_ns = stored.enforce.ok_or(Error::PlanNotEnforced)?.dither_ns;
            let latest = deadline.saturating_add(dither_ns.saturating_mul(LONGEST_DITHER));
            service.time_limit = service
                .time_limit
                .saturating_add(Duration::from_nanos(latest));
            spacing =
                Duration::try_from_secs_f64(1.0 / plan.threat.access_rate).unwrap_or_default();
        }
    }
    let mut client = Client::new(&service)?;
    // This one warms the service up, and shows a hang as an error before any time budget can end.
    client.send(0, interrupted)?;
    Ok(Box::new(UrlSubject {
        client,
        rounds: Rounds::new(2, seed),
        replies,
        spacing,
        pause: (Instant::now(), spacing),
        longest_wait,
    }))
}

impl UrlSubject {
    /// Waits until the next request may go. Returns whether to go on.
    fn wait(&self, stop: &AtomicBool) -> bool {
        let (since, pause) = self.pause;
        while !stop.load(Ordering::Relaxed) {
            match pause.checked_sub(since.elapsed()) {
                Some(left) => std::thread::sleep(left.min(POLL)),
                None => return true,
            }
        }
        false
    }
}

impl Subject for UrlSubject {
    fn sample(&mut self, samples: usize, watch: &mut Watch<'_>) -> Result<()> {
        for round in 0..samples {
            for (comparison, order) in self.rounds.next() {
                for side in order {
                    if !self.wait(watch.stop) {
                        return Ok(());
                    }
                    let which = if comparison == NULL_CONTROL {
                        0
                    } else {
                        side as usize
                    };
                    self.pause = (Instant::now(), self.spacing);
                    // The time budget doesn't cut a request short, or a hang would count for nothing.
                    let Some(reply) = self.client.send(which, watch.interrupted)? else {
                        return Ok(());
                    };
                    if self.replies.is_refusal(&reply) {
                        if let Some(wait) =
                            reply.retry_after.filter(|&wait| wait > self.longest_wait)
                        {
                            return Err(Error::LongWait(
                                self.replies.url.clone(),
                                wait,
                                self.longest_wait,
                            ));
                        }
                        let pause = reply.retry_after.unwrap_or(BACK_OFF).max(self.spacing);
                        self.pause = (Instant::now(), pause);
                    }
                    self.replies.taken[comparison].push((side, reply));
                }
            }
            watch.progress(round as u64 + 1, samples as u64);
        }
        Ok(())
    }

    fn results(&self) -> Results {
        self.replies.judge(self.client.round_trip)
    }
}
