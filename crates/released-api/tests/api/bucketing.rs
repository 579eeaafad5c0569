use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::time::{Duration, Instant};

use ctopt_bucketing::*;

use crate::AutoTraits;

implements!(Optimum: AutoTraits + Clone + Debug + PartialEq);
fields!(Optimum {
    schedule: Schedule,
    mean: f64
});
const _: fn(Unit, Vec<u64>, usize) -> Result<Vec<Optimum>, ScheduleError> = optimal_schedules;

struct MyClock;
impl Clock for MyClock {
    fn now(&self) -> Instant {
        unreachable!()
    }
    fn sleep(&self, _: Duration) {
        unreachable!()
    }
}
const _: Option<&dyn Clock> = None;
fn clock_now<T: Clock>(this: &T) -> Instant {
    Clock::now(this)
}
fn clock_sleep<T: Clock>(this: &T, duration: Duration) {
    Clock::sleep(this, duration)
}

implements!(Exceeded: AutoTraits + std::error::Error);
fn exceeded_excess<T>(this: &Exceeded<T>) -> Excess {
    Exceeded::excess(this)
}
fn exceeded_into_output<T>(this: Exceeded<T>) -> Option<T> {
    Exceeded::into_output(this)
}

implements!(Excess: AutoTraits + Copy + Debug + Eq);
numbered!(Excess: Overrun, Queries);

implements!(Held<'static, u64>: AutoTraits + Debug);
fn held_boundary<T, C: Clock>(this: &Held<'_, T, C>) -> Duration {
    Held::boundary(this)
}
fn held_deadline<T, C: Clock>(this: &Held<'_, T, C>) -> Instant {
    Held::deadline(this)
}
fn held_wake_at<T, C: Clock>(this: &Held<'_, T, C>) -> Instant {
    Held::wake_at(this)
}
fn held_release<T, C: Clock>(this: Held<'_, T, C>) -> Result<T, Exceeded<T>> {
    Held::release(this)
}

implements!(Padder: AutoTraits + Debug);
const _: fn(Schedule, Option<u64>) -> Result<Padder, PadderError> = Padder::new;
fn padder_from_json(json: impl AsRef<[u8]>) -> Result<Padder, PadderError> {
    Padder::from_json(json)
}
fn padder_with_spin<C: Clock>(this: Padder<C>, spin: Duration) -> Padder<C> {
    Padder::with_spin(this, spin)
}
fn padder_with_query_limit<C: Clock>(this: Padder<C>, limit: u64) -> Padder<C> {
    Padder::with_query_limit(this, limit)
}
fn padder_keep_running_when_exceeded<C: Clock>(this: Padder<C>) -> Padder<C> {
    Padder::keep_running_when_exceeded(this)
}
fn padder_with_clock<C: Clock, D: Clock>(this: Padder<C>, clock: D) -> Padder<D> {
    Padder::with_clock(this, clock)
}
fn padder_run<C: Clock, T>(
    this: &Padder<C>,
    operation: impl FnOnce() -> T,
) -> Result<T, Exceeded<T>> {
    Padder::run(this, operation)
}
fn padder_start<C: Clock>(this: &Padder<C>) -> Result<Query<'_, C>, Exceeded> {
    Padder::start(this)
}
fn padder_exceeded<C: Clock>(this: &Padder<C>) -> Option<Excess> {
    Padder::exceeded(this)
}
fn padder_tally<C: Clock>(this: &Padder<C>) -> Tally {
    Padder::tally(this)
}
fn padder_schedule<C: Clock>(this: &Padder<C>) -> Option<&Schedule> {
    Padder::schedule(this)
}
fn padder_max_queries<C: Clock>(this: &Padder<C>) -> Option<u64> {
    Padder::max_queries(this)
}

implements!(PadderError: AutoTraits + Clone + Eq + std::error::Error);
const _: fn(String) -> PadderError = PadderError::Malformed;
const _: fn(String) -> PadderError = PadderError::Format;
const _: fn(String, u64) -> PadderError = |format, version| PadderError::Newer { format, version };
const _: fn(Unit) -> PadderError = PadderError::NotTime;
const _: fn(ScheduleError) -> PadderError = PadderError::Boundaries;
const _: [PadderError; 1] = [PadderError::NoChoice];

implements!(Query<'static>: AutoTraits + Debug);
fn query_finish<'a, C: Clock, T>(this: Query<'a, C>, output: T) -> Held<'a, T, C> {
    Query::finish(this, output)
}

implements!(SystemClock: AutoTraits + Copy + Debug + Default + Clock);

implements!(Tally: AutoTraits + Clone + Debug + Eq + serde::Serialize);
fields!(Tally { queries: u64, released: Vec<u64>, overruns: u64, late: u64, refused: u64 });

implements!(Samples: AutoTraits + Clone + Debug + Eq);
const _: u64 = Samples::MAX_VALUE;
const _: fn(Unit, Vec<u64>) -> Result<Samples, SamplesError> = Samples::new;
const _: fn(&Samples) -> Unit = Samples::unit;
const _: fn(&Samples) -> &[u64] = Samples::values;
const _: fn(&Samples) -> u64 = Samples::max;
const _: fn(&Samples) -> f64 = Samples::mean;

implements!(SamplesError: AutoTraits + Clone + Eq + std::error::Error);
const _: fn(usize, u64) -> SamplesError =
    |position, value| SamplesError::TooLarge { position, value };
const _: [SamplesError; 2] = [SamplesError::Empty, SamplesError::AllZero];

implements!(Schedule: AutoTraits + Clone + Debug + Eq);
const _: fn(Unit, Vec<u64>) -> Result<Schedule, ScheduleError> = Schedule::new;
const _: fn(&Schedule) -> Unit = Schedule::unit;
const _: fn(&Schedule) -> &[u64] = Schedule::boundaries;
const _: fn(&Schedule) -> u64 = Schedule::last;
const _: fn(&Schedule, u64) -> Option<usize> = Schedule::bucket_of;
const _: fn(&Schedule, u64) -> u64 = Schedule::release;

implements!(ScheduleError: AutoTraits + Clone + Eq + std::error::Error);
const _: fn(usize) -> ScheduleError = |position| ScheduleError::NotRising { position };
const _: [ScheduleError; 2] = [ScheduleError::Empty, ScheduleError::TooManyValues];

implements!(Unit: AutoTraits + Copy + Debug + Eq + Hash + serde::Serialize + serde::de::DeserializeOwned + Display);
numbered!(Unit: Ns, Instructions, Cycles);
const _: &[Unit] = Unit::ALL;
const _: fn(Unit) -> &'static str = Unit::name;
