//! From the flags of `check` to what it tests, and how hard.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use ctopt_bench::measuring;
use ctopt_formats::plan::Plan;
use ctopt_formats::show::shown;
use ctopt_game::Lifetime;
use ctopt_leaktest::{Effort, Protection, Target};
use ctopt_planner::files;
use ctopt_planner::request::KeyRequest;
use ctopt_planner::scheme::Scheme;
use ctopt_timings::read_classes;
use ctopt_workloads::{Blinding, Kernel};

use super::args::Args;
use super::mode::Mode;
use super::{program, service};
use crate::input::{Bits, Given, Name, value};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(20);
/// A traced program gets the same lines on each run, so that a gate gives the same answer.
const TRACE_SEED: u64 = 1;

pub fn named<T: Clone>(given: &Option<Given<Name<T>>>) -> Option<T> {
    value(given).map(|name| name.0)
}

pub fn bits(given: &Option<Given<Bits>>) -> Option<u32> {
    value(given).map(|bits| bits.0)
}

fn duration(given: &Option<Given<Lifetime>>) -> Option<Duration> {
    value(given).map(|time| Duration::try_from_secs_f64(time.seconds()).unwrap_or(Duration::MAX))
}

pub fn time_limit(args: &Args) -> Duration {
    duration(&args.timeout).unwrap_or(DEFAULT_TIMEOUT)
}

pub fn effort(args: &Args) -> Effort {
    let default_seed = match args.program.is_empty() || args.time {
        // Short enough to type, and to survive a JSON reader that knows only floats.
        true => rand::random::<u32>().into(),
        false => TRACE_SEED,
    };
    Effort {
        time: duration(&args.time_budget),
        samples: value(&args.samples).map(|count| count.0),
        resolution: value(&args.resolution),
        seed: value(&args.seed).map_or(default_seed, |seed| seed.0),
    }
}

pub fn target(args: &Args, mode: Mode, plan: Option<Box<Plan>>) -> Result<Target> {
    let deadline = value(&args.deadline).map(|time| Duration::from_nanos(time.0));
    Ok(match (mode, &args.file, plan) {
        (_, Some(path), _) => file(args, path)?,
        (Mode::Url, _, plan) => {
            let protection = plan
                .map(Protection::Plan)
                .or(deadline.map(Protection::Deadline));
            let service = service::service(args)?;
            Target::Url(service.into(), protection.unwrap_or(Protection::Bare))
        }
        (Mode::Program(kind), _, plan) => {
            Target::Program(program::program(args, kind, plan.as_deref())?.into(), plan)
        }
        (_, _, Some(plan)) => Target::Plan(plan),
        _ => backend(args)?,
    })
}

fn file(args: &Args, path: &Path) -> Result<Target> {
    let mut options = args.read.options();
    options.class = value(&args.class);
    let timings = read_classes(files::open(path)?, &options).context(shown(path))?;
    Ok(Target::File(shown(path), Box::new(timings)))
}

/// It has the sizes, and the refusals, of `bench --key-bits`.
fn backend(args: &Args) -> Result<Target> {
    let (backend, key_bits) = named(&args.backend)
        .zip(bits(&args.key_bits))
        .context("give --backend with --key-bits")?;
    let key = KeyRequest {
        family: named(&args.family),
        modulus_bits: bits(&args.modulus_bits),
        ..KeyRequest::default()
    };
    let scheme = Scheme::new(
        named(&args.workload),
        key,
        None,
        &crate::settings::Flags::default(),
    )?;
    let blinding = named(&args.blinding).unwrap_or(Blinding::Fresh);
    let spec = measuring::spec(
        backend,
        scheme,
        key_bits,
        blinding,
        Kernel::detect(),
        "--key-bits",
    )?;
    Ok(Target::Backend(
        spec,
        named(&args.meter).unwrap_or_default(),
    ))
}
