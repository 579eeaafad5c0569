//! Whether the time of a release tells when the work ended.
//!
//!     cargo bench -p ctopt-enforce --bench release -- [SCENE]… [ROUNDS]
//!
//! Each round runs work that ends at three points of one bucket, in a random order. Criterion
//! times whole calls, and here the differences between those three are what counts, so this keeps
//! its own samples. It fails if an idle machine is shown to miss a target.

mod in_process;
mod summary;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use ctopt_enforce::{DITHER_FLOOR, Enforcer, Slots, Timetable};
use in_process::Load;
use rand::seq::SliceRandom;
use summary::Samples;

const DEFAULT_DITHER: Duration = Duration::from_micros(200);
const TARGET_SHIFT_US: f64 = 2.0;
const TARGET_P99_US: f64 = 100.0;

const SCENES: [&str; 5] = ["idle", "floor", "narrow", "loaded", "overloaded"];

/// One bucket, and a deadline that catches work which a stall has pushed out of it.
fn enforcer(bucket: Duration, dither: Duration, slots: u16) -> Enforcer {
    let bucket = bucket.as_nanos() as u64;
    let timetable = Timetable::new(&[bucket, 2 * bucket], dither.as_nanos() as u64);
    let count = slots.try_into().expect("there is a slot");
    let slots = Slots::unchecked(count);
    Enforcer::without_ledger(timetable.expect("they rise"), slots).expect("threads start")
}

fn compute_until(end: Instant) {
    while Instant::now() < end {}
}

/// The classes of so many rounds, each round in a random order.
fn turns(rounds: usize) -> impl Iterator<Item = usize> {
    (0..rounds).flat_map(|_| {
        let mut round = [0, 1, 2];
        round.shuffle(&mut rand::rng());
        round
    })
}

fn measure(scene: &str, rounds: usize) -> Samples {
    match scene {
        "idle" => in_process::lateness(DEFAULT_DITHER, Load::None, rounds),
        "floor" => in_process::lateness(DITHER_FLOOR, Load::None, rounds),
        "narrow" => in_process::lateness(DITHER_FLOOR / 10, Load::None, rounds),
        "loaded" => in_process::lateness(DEFAULT_DITHER, Load::Requests, rounds),
        _ => in_process::lateness(DEFAULT_DITHER, Load::EveryCore, rounds),
    }
}

fn main() -> ExitCode {
    let (mut scenes, mut rounds) = (Vec::new(), 3000);
    for argument in std::env::args().skip(1).filter(|it| it != "--bench") {
        match (SCENES.iter().find(|&&it| it == argument), argument.parse()) {
            (Some(&scene), _) => scenes.push(scene),
            (_, Ok(count @ 100..)) => rounds = count,
            _ => {
                eprintln!("give 100 or more rounds, and any of {SCENES:?}");
                return ExitCode::FAILURE;
            }
        }
    }
    if scenes.is_empty() {
        scenes.extend(SCENES);
    }
    let mut status = ExitCode::SUCCESS;
    for scene in scenes {
        println!("\n{scene}, in µs, with 95% intervals:");
        let summary = measure(scene, rounds).print();
        if scene == "idle"
            && (summary.proved_shift > TARGET_SHIFT_US || summary.p99 > TARGET_P99_US)
        {
            println!(
                "MISSED: a shift under {TARGET_SHIFT_US} µs, and a p99 under {TARGET_P99_US} µs"
            );
            status = ExitCode::FAILURE;
        }
    }
    status
}
