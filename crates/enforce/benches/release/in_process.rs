//! The lateness of releases against their drawn times, which only the process itself knows.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use ctopt_enforce::Enforcer;

use crate::summary::Samples;
use crate::{compute_until, enforcer, turns};

const BUCKET: Duration = Duration::from_millis(1);
const ENDS: [(&str, Duration); 3] = [
    ("10% in", Duration::from_micros(100)),
    ("90% in", Duration::from_micros(900)),
    ("5 µs before the end", Duration::from_micros(995)),
];

/// What else the machine does.
#[derive(Clone, Copy, PartialEq)]
pub enum Load {
    None,
    /// A second slot is never free, and its work fills 70% of each bucket.
    Requests,
    /// A thread for each core computes without a pause.
    EveryCore,
}

pub fn lateness(dither: Duration, load: Load, rounds: usize) -> Samples {
    let enforcer = enforcer(BUCKET, dither, 1 + u16::from(load == Load::Requests));
    let runtime = tokio::runtime::Runtime::new().expect("threads start");
    let is_done = Arc::new(AtomicBool::new(false));
    match load {
        Load::None => {}
        Load::Requests => drop(runtime.spawn(keep_a_slot_busy(enforcer.clone()))),
        Load::EveryCore => {
            for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
                let is_done = Arc::clone(&is_done);
                std::thread::spawn(move || while !is_done.load(Relaxed) {});
            }
        }
    }
    // It runs as a task, as a server's connection does.
    let sampling = runtime.spawn(async move {
        let mut samples = Samples::new(ENDS.map(|(name, _)| name));
        for class in turns(rounds) {
            let end = Instant::now() + ENDS[class].1;
            let released = enforcer.run(async move { compute_until(end) }).await;
            let released = released.expect("the queue has room");
            let lateness = released.actual - released.drawn;
            samples.add(class, (released.bucket == 0).then_some(lateness));
        }
        samples
    });
    let samples = runtime.block_on(sampling).expect("sampling doesn't panic");
    is_done.store(true, Relaxed);
    samples
}

async fn keep_a_slot_busy(enforcer: Enforcer) {
    let work = || async { compute_until(Instant::now() + BUCKET.mul_f64(0.7)) };
    while enforcer.run(work()).await.is_ok() {}
}
