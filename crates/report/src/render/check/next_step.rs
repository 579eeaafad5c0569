//! What to run after a check, where that depends on its figures.

use ctopt_formats::check::{Check, Examined, MIN_SAMPLES, Reason, Verdict};
use ctopt_formats::show::{self, Round};
use ctopt_formats::{Meter, Unit};

use super::figures::decision;
use super::verdict::padding;

/// A score under so many times its limit is one that false alarms reach.
const NARROW: f64 = 1.3;
/// An estimate of the time or the samples needed has this much to spare.
const SPARE: f64 = 1.5;
/// Nobody waits for longer than this many seconds, or takes more samples of a class.
const LONGEST_BUDGET: f64 = 86_400.0;
const MOST_SAMPLES: f64 = 1e6;

pub(super) const LONGER_DEADLINE: &str = "Run this check on the service itself, without --deadline, to get a longer one. Then restart the proxy with it.";

/// A figure as a flag takes it, rounded up to two digits.
fn for_flag(value: f64) -> String {
    show::figure(value, 2, Round::Up).replace(',', "")
}

fn cost_for_flag(cost: f64, unit: Unit) -> String {
    match unit {
        Unit::Ns => {
            let (factor, name) = show::scale(cost, unit);
            format!("{}{}", for_flag(cost / factor), name.replace('µ', "u"))
        }
        _ => format!("{}{unit}", for_flag(cost)),
    }
}

fn seconds_for_flag(seconds: f64) -> String {
    match seconds < 120.0 {
        true => format!("{}s", for_flag(seconds.ceil())),
        false => format!("{}min", for_flag((seconds / 60.0).ceil())),
    }
}

/// The samples of the two classes, in the comparison that had too few or else the deciding one.
pub(super) fn fewest_samples(check: &Check) -> [u64; 2] {
    let few = check
        .tests
        .iter()
        .find(|test| test.verdict == Verdict::Inconclusive);
    let test = few.map(|test| &test.statistics).or(check.deciding.as_ref());
    [0, 1].map(|side| test.map_or(0, |test| test.classes[side].samples))
}

/// How to get so many times the samples, unless that is out of reach.
fn more_samples(check: &Check, times: f64) -> Option<String> {
    let [a, b] = fewest_samples(check);
    let samples = times * a.min(b).max(1) as f64;
    match (&check.source, check.seconds) {
        _ if samples > MOST_SAMPLES => None,
        (Examined::File { .. }, _) | (_, None) => {
            let samples = show::figure(samples.ceil(), 2, Round::Up);
            Some(format!(
                "take about {samples} samples of each class, in random turns"
            ))
        }
        (_, Some(seconds)) => (times * seconds <= LONGEST_BUDGET).then(|| {
            let budget = seconds_for_flag(times * seconds);
            format!("run with `--time-budget {budget}` and no --samples, which should be enough")
        }),
    }
}

/// The ways on, as one sentence.
fn sentence(ways: impl IntoIterator<Item = Option<String>>) -> String {
    let ways: Vec<_> = ways.into_iter().flatten().collect();
    match ways.is_empty() {
        true => "Run again on an idle machine.".to_owned(),
        false => format!("Next, {}.", ways.join("; or ")),
    }
}

/// A test of the same thing that needs no quiet clock.
fn exact_test(check: &Check) -> Option<String> {
    let way = match &check.source {
        Examined::Program { .. } => {
            "trace the program, which needs no clock: start from `ctopt adapter`, and leave --time out"
        }
        Examined::Backend { meter, .. }
            if *meter != Meter::Valgrind && check.releases.is_none() =>
        {
            "count instructions exactly with `--meter valgrind`"
        }
        Examined::Url { .. } if padding(check).is_some() => {
            "test the residual in a minute or two with `ctopt check --plan` and no --url"
        }
        _ => return None,
    };
    Some(way.to_owned())
}

pub(super) fn measure_more(check: &Check, times: f64) -> String {
    sentence([exact_test(check), more_samples(check, times)])
}

pub(super) fn to_have_enough(check: &Check) -> String {
    let [a, b] = fewest_samples(check);
    measure_more(check, SPARE * MIN_SAMPLES as f64 / a.min(b).max(1) as f64)
}

pub(super) fn to_reach_resolution(check: &Check) -> String {
    let sizes = check.resolution_met.zip(check.resolution);
    // The detail says that the clock's step is what limits it, which no samples can mend.
    let longer = sizes
        .filter(|_| check.detail.is_none())
        .and_then(|(met, wanted)| more_samples(check, SPARE * (met / wanted).powi(2)));
    let settle = check.resolution_met.map(|met| {
        let met = cost_for_flag(met, check.unit);
        format!("if that is fine enough for you, give `--resolution {met}`, which this run met")
    });
    sentence([exact_test(check), longer, settle])
}

/// What is left where the tracer can't follow a program.
pub(super) fn without_a_trace(check: &Check) -> String {
    use Reason::*;
    match (check.reason, check.resolution_met) {
        (
            SameLines | NothingRan | TooShort | SecretUnread | NothingMarked | UninitialisedMemory,
            _,
        ) => String::new(),
        (_, Some(met)) => {
            let met = cost_for_flag(met, check.unit);
            format!("Or let the clock decide, with `--resolution {met}`, which this run met.")
        }
        (_, None) => "Or let the clock decide, with --time.".to_owned(),
    }
}

pub(super) fn to_be_served(check: &Check) -> String {
    let Examined::Url { statuses, .. } = &check.source else {
        return "Run again on an idle machine.".to_owned();
    };
    let usual = statuses
        .iter()
        .filter_map(|own| own.iter().max_by_key(|(_, times)| **times));
    let mut usual: Vec<_> = usual.map(|(status, _)| status.as_str()).collect();
    usual.retain(|status| !status.starts_with('2'));
    usual.dedup();
    match usual[..] {
        ["423" | "429", ..] | [_, "423" | "429"] => "The service limits the rate or has locked the account. Switch that off for the test, or slow down with --interval.".to_owned(),
        [] => "Stop other traffic, look at the service's log, and run again.".to_owned(),
        _ if usual.iter().any(|status| status.starts_with('5')) => "The service is failing or busy. Look at its log, and run again once it answers.".to_owned(),
        _ => format!(
            "Check the URL, --method and --header. If the operation itself gives that answer, add `--expect-status {}`.",
            usual.join(",")
        ),
    }
}

pub(super) fn after_pass(check: &Check) -> &'static str {
    match &check.source {
        _ if check.unit != Unit::Ns => {
            "A leak that changes no count, as through caches, may still be there."
        }
        _ if check.deadline.is_some() => {
            "Replies that come late under load still differ, so watch the proxy's debt."
        }
        Examined::StandIn { .. } => {
            "A stand-in did the work, so this tests the proxy and this machine, and not your service's code."
        }
        Examined::Program {
            inputs,
            input_bits: 1025..,
            ..
        } if inputs == "rsa" => {
            "A smaller leak may still be there. One in the padding doesn't grow with the key, and the noise does: check again with the least --key-bits that the library takes."
        }
        _ => "A smaller leak, or one through caches, may still be there.",
    }
}

pub(super) fn after_equal_traces(check: &Check) -> String {
    let hidden = check.trace.iter().flat_map(|own| &own.hidden_features);
    let mut text =
        "That says nothing of a path that these inputs didn't take, or of another build."
            .to_owned();
    if hidden.clone().next().is_some() {
        let hidden = show::list(hidden);
        text += &format!(
            " Valgrind hid this processor's {hidden}, so a library may take another path in production."
        );
    }
    text
}

pub(super) fn after_difference(check: &Check) -> String {
    let test = check.deciding.as_ref();
    let advice = match (&check.source, padding(check)) {
        _ if test.is_some_and(|test| ["resent", "refused", "aborted"].contains(&&*test.test)) => {
            "A client sees that without any timing. If the requests differ in a secret, treat both alike."
        }
        _ if check.suggested_deadline.is_some() => &hide_behind_deadline(check),
        _ if check.deadline.is_some() && test.is_some_and(|test| test.of_shares) => LONGER_DEADLINE,
        _ if check.deadline.is_some() => {
            "The work still shows in when a reply leaves. Give the proxy a core of its own, make sure that the service does nothing more after it has answered, and check again."
        }
        (Examined::Url { .. }, Some(_)) => {
            "The bound needs times that don't depend on the request. Blind the input, make errors take as long as successes, and check again on an idle machine."
        }
        (Examined::Url { .. }, None) => {
            "If the two requests differ in a way that only a secret should know, a client can learn it. Use constant-time code, or blind it and put it behind `ctopt proxy`."
        }
        (_, Some(_)) => {
            "That is more than the plan's residual. Check again on an idle machine; if it stays, solve again with a larger --residual."
        }
        _ if check.trace.is_some() => {
            "The tracer did not see the cause. It may be in code for a feature that Valgrind hides, in another thread, or in an instruction whose time depends on its operands."
        }
        (_, None) => {
            "Don't use this code on secrets as it is. Use constant-time code, or blind it and pad it under a plan from `ctopt solve`."
        }
    };
    match test
        .and_then(decision)
        .is_some_and(|by| by.strength() < NARROW)
    {
        true => format!(
            "The evidence is near the limit, which chance passes once in 100 runs, so confirm it with more samples. {advice}"
        ),
        false => advice.to_owned(),
    }
}

fn hide_behind_deadline(check: &Check) -> String {
    let deadline = check.suggested_deadline.unwrap_or_default() / 1_000_000;
    let p99 = show::cost(check.slower_p99.unwrap_or_default() as f64, Unit::Ns);
    format!(
        "If the secret is whether an account or a token exists, hide it with `ctopt proxy --deadline {deadline}ms`. That is the slower request's 99th percentile, {p99}, with as much again to spare, and at least 10 ms. For a private key, use constant-time code or a plan."
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_rounded_up_and_written_as_flags_take_them() {
        assert_eq!(cost_for_flag(559_100.0, Unit::Ns), "560us");
        assert_eq!(cost_for_flag(999.0, Unit::Ns), "1000ns");
        assert_eq!(cost_for_flag(12_345.0, Unit::Cycles), "13000cycles");
        assert_eq!(seconds_for_flag(0.2), "1s");
        assert_eq!(seconds_for_flag(3500.0), "59min");
    }
}
