//! Checking a file of timings in two classes.

use ctopt_formats::check::{Examined, Reason};
use ctopt_formats::{Code, show};
use ctopt_timings::{Class, Interleaving, TwoClasses};

use crate::comparison::Compared;
use crate::results::Results;
use crate::statistics::{Design, Pairing, binomial_score};

/// Five aborted requests in one class and none in the other score this much. Chance does that once
/// in 16 times, which is too often for a leak and too seldom for a pass.
const SUSPICIOUS_SCORE: f64 = 1.9;
/// For the same reason, this many lines that were not read, if all are of one class, forbid a pass.
const SUSPICIOUS_LINES: u64 = 5;

pub fn compare(name: String, timings: TwoClasses) -> Results {
    let any_aborted = timings.aborted != [0; 2];
    let mut design = Design::in_turns(timings.unit, 1 + usize::from(any_aborted));
    design.pairing = match timings.interleaving {
        _ if timings.paired => Pairing::Rows,
        Interleaving::Interleaved => Pairing::Neighbours,
        _ => Pairing::Unpaired,
    };
    if timings.thousandths.is_some() {
        design.divisor = 1000.0;
    }
    let observations = timings.thousandths.unwrap_or(timings.observations);
    // A counter that reads nothing but zero is broken.
    design.exact &= observations.iter().any(|&(_, value)| value > 0);
    let classes = timings.names.each_ref().map(String::as_str);
    let test = Compared::costs("file", classes, observations, &design);
    let timed = test.statistics().classes.each_ref().map(|own| own.samples);
    // Counts that never vary don't drift either.
    let may_drift = !(design.exact && test.statistics().effect_interval == [0.0; 2]);
    let times_differ = test.differs();

    let source = Examined::File {
        file: name.clone(),
        file_format: Some(timings.format.to_owned()),
    };
    let mut results = Results::new(source, timings.unit, vec![test]);
    if any_aborted {
        add_aborted(&mut results, classes, timed, timings.aborted);
    }
    if timings.unread >= SUSPICIOUS_LINES {
        let lines = show::count(timings.unread);
        let detail = format!("{lines} of them hold a duration or name a class.");
        results.note(Reason::LinesUnread, Some(detail));
    }
    for note in &timings.notes {
        results.warn(Code::FileNote, format!("{name}: {note}"));
    }
    if let Some(batched) = &timings.batched {
        results.warn(Code::BatchAverages, format!("{name}: {batched}."));
    }
    match timings.interleaving {
        Interleaving::Interleaved => {}
        _ if !may_drift => {}
        Interleaving::Separate if times_differ => results.warn(
            Code::NotInterleaved,
            "The classes were not interleaved, so a drift of the machine looks like a leak. To \
             confirm it, measure again and pick the class at random for each sample.",
        ),
        Interleaving::Unknown if timings.paired || times_differ => results.warn(
            Code::OrderUnknown,
            "The file doesn't show whether the classes were interleaved. If they were not, a \
             drift of the machine can look like a leak, or hide one.",
        ),
        _ => results.note(Reason::NotInterleaved, None),
    }
    results
}

/// An aborted request has no time, and is likely to be a slow one. So leaving more of them out of
/// one class could hide a leak, and a client sees the difference without any clock.
fn add_aborted(results: &mut Results, classes: [&str; 2], timed: [u64; 2], aborted: [u64; 2]) {
    let all = [0, 1].map(|side| timed[side] + aborted[side]);
    // Their order is not known, so they are spread evenly.
    let spread = |class: Class| {
        let (all, aborted) = (all[class as usize], aborted[class as usize]);
        (0..all).map(move |index| (class, (index + 1) * aborted / all > index * aborted / all))
    };
    let happened = spread(Class::A).chain(spread(Class::B)).collect();
    let test = Compared::shares("aborted", classes, happened, 2);
    results.comparisons.push(test);

    let total = (aborted[0] + aborted[1]) as f64;
    let is_suspicious = |side: usize| {
        let expected = total * all[side] as f64 / (all[0] + all[1]) as f64;
        aborted[side] > timed[side]
            || binomial_score(aborted[side] as f64, expected, total) > SUSPICIOUS_SCORE
    };
    if is_suspicious(0) || is_suspicious(1) {
        let [a, b] = [0, 1].map(|side| {
            let (aborted, all) = (show::count(aborted[side]), show::count(all[side]));
            format!("{aborted} of {all} in class `{}`", classes[side])
        });
        let detail = format!("The requests with no time are {a}, and {b}.");
        results.note(Reason::RequestsAborted, Some(detail));
    }
}
