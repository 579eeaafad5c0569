use std::borrow::Cow;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::io::Read;
use std::str::FromStr;

use ctopt_timings::*;

use crate::AutoTraits;

const _: f64 = leak::FALSE_ALARM_RATE;
const _: usize = leak::MIN_SAMPLES;
const _: usize = leak::MIN_SAMPLES_FOR_ANY_VERDICT;

implements!(leak::Class: AutoTraits + Copy + Debug + Eq + Hash);
numbered!(leak::Class: A, B);
const _: fn(leak::Class) = |(leak::Class::A | leak::Class::B)| ();

implements!(leak::Verdict: AutoTraits + Copy + Debug + Eq + serde::Serialize + Display);
numbered!(leak::Verdict: Leak, NoLeakFound, Inconclusive);
const _: fn(leak::Verdict) =
    |(leak::Verdict::Leak | leak::Verdict::NoLeakFound | leak::Verdict::Inconclusive)| ();

implements!(leak::Report: AutoTraits + Clone + Debug + PartialEq);
fields!(leak::Report {
    verdict: leak::Verdict,
    t: f64,
    threshold: f64,
    crop: f64,
    crops: usize,
    effect: f64,
    effect_interval: [f64; 2],
    detectable: f64,
    samples: [usize; 2],
    means: [f64; 2]
});
const _: fn(&[(leak::Class, u64)], usize) -> leak::Report = leak::compare;
const _: usize = limits::SAMPLES;
const _: usize = limits::LINE_BYTES;
const _: u64 = limits::LINES;
const _: u64 = limits::TEXT_BYTES;
const _: usize = limits::JSON_BYTES;
const _: usize = limits::COLUMNS;
const _: usize = limits::NAME_BYTES;
const _: usize = limits::GAP_BYTES;
const _: fn(&[u64], &[u64], u64) -> Option<[f64; 2]> = saving_interval;

implements!(Error: AutoTraits + Clone + Eq + std::error::Error + From<std::io::Error>);
const _: fn(&Error) -> ErrorKind = Error::kind;
const _: fn(&Error) -> Option<u64> = Error::line;

implements!(ErrorKind: AutoTraits + Copy + Debug + Eq);
numbered!(ErrorKind: Io, Limit, Unit, Column, Ambiguous, NotTimings, Malformed);

implements!(Column: AutoTraits + Clone + Debug + Eq + FromStr<Err = Error> + Display);

implements!(Options: AutoTraits + Clone + Debug + Default + Eq);
fields!(Options { unit: Option<SourceUnit>, column: Option<Column> });
const _: fn(Option<SourceUnit>, Option<Column>) -> Options = Options::new;

implements!(Cost: AutoTraits + Copy + Debug + Eq);
fields!(Cost { value: u64, unit: Option<ctopt_bucketing::Unit> });
const _: fn(&str) -> Result<Cost, Error> = parse_cost;

implements!(Batched: AutoTraits + Clone + Debug + Eq + Display);

implements!(Interleaving: AutoTraits + Copy + Debug + Eq);
numbered!(Interleaving: Interleaved, Separate, Unknown);

implements!(Series: AutoTraits + Clone + Debug + Eq);
fields!(Series { samples: ctopt_bucketing::Samples, format: &'static str, batched: Option<Batched>, notes: Vec<String> });

implements!(TwoClasses: AutoTraits + Clone + Debug + Eq);
fields!(TwoClasses { unit: ctopt_bucketing::Unit, names: [String; 2], observations: Vec<(leak::Class, u64)>, interleaving: Interleaving, format: &'static str, notes: Vec<String> });
fn read(source: impl Read, options: &Options) -> Result<Series, Error> {
    ctopt_timings::read(source, options)
}
fn read_classes(source: impl Read, options: &Options) -> Result<TwoClasses, Error> {
    ctopt_timings::read_classes(source, options)
}
fn read_lines(source: impl Read, unit: Option<SourceUnit>) -> Result<Series, Error> {
    ctopt_timings::read_lines(source, unit)
}
const _: fn(&[u8]) -> Result<Cow<'_, str>, Error> = decode_text;
const _: fn(&str) -> Cow<'_, str> = printable;

implements!(SourceUnit: AutoTraits + Copy + Debug + Eq + Hash + From<ctopt_bucketing::Unit> + FromStr<Err = Error> + Display);
numbered!(SourceUnit: Nanoseconds, Microseconds, Milliseconds, Seconds, Instructions, Cycles);
const _: fn(SourceUnit) -> ctopt_bucketing::Unit = SourceUnit::unit;
