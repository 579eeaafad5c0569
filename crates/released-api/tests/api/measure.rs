use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::process::{Command, ExitStatus};
use std::str::FromStr;
use std::sync::atomic::AtomicBool;

use ctopt_measure::*;

use crate::AutoTraits;

implements!(valgrind::Callgrind: AutoTraits + Clone + Debug);
const _: fn() -> Result<valgrind::Callgrind, Error> = valgrind::Callgrind::find;
const _: fn(&valgrind::Callgrind) -> &str = valgrind::Callgrind::version;
const _: fn(&valgrind::Callgrind, &Command, &[u8], usize) -> Result<valgrind::Run, Error> =
    valgrind::Callgrind::start;

implements!(valgrind::Run: AutoTraits + Debug);
const _: fn(&mut valgrind::Run) -> bool = valgrind::Run::has_ended;
const _: fn(valgrind::Run) -> Result<Vec<u64>, Error> = valgrind::Run::finish;
fn valgrind_counted<T>(operation: impl FnOnce() -> T) -> T {
    valgrind::counted(operation)
}

implements!(Error: Send + Sync + Unpin + std::error::Error);
const _: fn(Meter, String) -> Error = |meter, reason| Error::Unavailable { meter, reason };
const _: fn(Meter, usize) -> Error = |meter, attempts| Error::Multiplexed { meter, attempts };
const _: fn(&'static str, std::io::Error) -> Error = |action, cause| Error::Io { action, cause };
const _: fn(ExitStatus, String) -> Error = |status, stderr| Error::Child { status, stderr };
const _: fn(String, String) -> Error = |version, problem| Error::Dump { version, problem };
const _: fn(&Error) -> bool = Error::is_unavailable;

implements!(Meter: AutoTraits + Copy + Debug + Default + Eq + Hash + serde::Serialize + serde::de::DeserializeOwned + Display + FromStr<Err = UnknownMeter>);
numbered!(Meter: Instructions, Valgrind, Cycles, CpuTime, Time);
const _: &[Meter] = Meter::ALL;
const _: fn(Meter) -> &'static str = Meter::name;
const _: fn(&str) -> Option<Meter> = Meter::from_name;
const _: fn(Meter) -> ctopt_bucketing::Unit = Meter::unit;

implements!(UnknownMeter: AutoTraits + Clone + Eq + std::error::Error);

implements!(Interleaving: AutoTraits + Clone + Debug + Iterator<Item = usize>);
const _: fn(&[usize], u64) -> Interleaving = Interleaving::new;

implements!(Pinned: Unpin + UnwindSafe + RefUnwindSafe + Debug);

implements!(Probe: Unpin + UnwindSafe + RefUnwindSafe + Debug);
const _: fn(Meter) -> Result<Probe, Error> = Probe::open;
const _: fn(&Probe) -> Meter = Probe::meter;
fn probe_measure<T>(
    this: &mut Probe,
    operation: impl FnOnce() -> T,
) -> Result<(T, Option<u64>), Error> {
    Probe::measure(this, operation)
}
const _: fn(&mut Probe) -> Result<Pinned, Error> = Probe::pin;

struct MyExperiment;
impl Experiment for MyExperiment {
    type Case = u64;
    type Ready = u64;
    type Error = Error;
    fn draw(&mut self, _: usize) -> Result<Self::Case, Self::Error> {
        unreachable!()
    }
    fn set_up(&mut self, _: usize, _: &Self::Case) -> Result<Self::Ready, Self::Error> {
        unreachable!()
    }
    fn run(&mut self, _: &mut Self::Ready) {
        unreachable!()
    }
    fn verify(&mut self, _: usize, _: &Self::Case, _: Self::Ready) -> Result<(), Self::Error> {
        unreachable!()
    }
}
const _: Option<&dyn Experiment<Case = u64, Ready = u64, Error = Error>> = None;
fn experiment_draw<T: Experiment>(this: &mut T, job: usize) -> Result<T::Case, T::Error> {
    Experiment::draw(this, job)
}
fn experiment_set_up<T: Experiment>(
    this: &mut T,
    job: usize,
    case: &T::Case,
) -> Result<T::Ready, T::Error> {
    Experiment::set_up(this, job, case)
}
fn experiment_run<T: Experiment>(this: &mut T, ready: &mut T::Ready) {
    Experiment::run(this, ready)
}
fn experiment_verify<T: Experiment>(
    this: &mut T,
    job: usize,
    case: &T::Case,
    ready: T::Ready,
) -> Result<(), T::Error> {
    Experiment::verify(this, job, case, ready)
}

implements!(Outcome<u64>: AutoTraits + Debug);
const _: fn(Vec<Vec<u64>>, Option<u64>) -> Outcome<u64> = |values, error| Outcome { values, error };
fn sample<X: Experiment>(
    probe: &mut Probe,
    experiment: &mut X,
    counts: &[usize],
    seed: u64,
    stop: &AtomicBool,
    progress: &mut dyn FnMut(u64, u64),
) -> Outcome<X::Error> {
    ctopt_measure::sample(probe, experiment, counts, seed, stop, progress)
}
