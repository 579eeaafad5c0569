//! The verdict of `check` in a sentence or two, and what to do next.

use ctopt_formats::check::{Check, Examined, MIN_SAMPLES, Reason, Releases, Verdict};
use ctopt_formats::show::{self, Round, count, counted};
use ctopt_formats::{Code, Unit};

use super::figures::{decision, difference, sensitivity, tests};
use super::next_step;

/// The releases, if a plan held replies back.
pub(super) fn padding(check: &Check) -> Option<&Releases> {
    let releases = check.releases.as_ref();
    releases.filter(|releases| !releases.boundaries.is_empty())
}

pub(super) fn warns(check: &Check, code: &Code) -> bool {
    check.warnings.iter().any(|warning| warning.code == *code)
}

/// What the deciding test compared.
pub fn compared(check: &Check) -> &'static str {
    match padding(check).is_some() || check.deadline.is_some() {
        true => "lateness",
        false => "cost",
    }
}

pub(super) fn label(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Leak => "Leak",
        Verdict::NoLeakFound => "No leak found",
        Verdict::Inconclusive => "Inconclusive",
    }
}

/// The verdict, and why.
pub(crate) fn headline(check: &Check) -> String {
    let (cause, _) = explain(check);
    let headline = match check.reason {
        Reason::UnsafePlan => format!("Unsafe plan: {cause}"),
        Reason::NoDifference => format!("No leak found{cause}"),
        _ => format!("{}: {cause}", label(check.verdict)),
    };
    match &check.detail {
        Some(detail) if !detail_has_the_remedy(check) => format!("{headline} {detail}"),
        _ => headline,
    }
}

/// What to do next, in one line.
pub(crate) fn advice(check: &Check) -> String {
    let (_, advice) = explain(check);
    match &check.detail {
        Some(detail) if detail_has_the_remedy(check) => {
            format!("{detail} {advice}").trim().to_owned()
        }
        _ => advice,
    }
}

/// The exact instruments describe their obstacles with the remedy.
fn detail_has_the_remedy(check: &Check) -> bool {
    obstacle(check.reason).is_some()
}

/// What kept an exact instrument from a verdict.
fn obstacle(reason: Reason) -> Option<&'static str> {
    Some(match reason {
        Reason::TracerUnavailable => {
            "this machine can't trace the program, and the clock alone can't vouch for it."
        }
        Reason::FailsUnderValgrind => "the program fails under Valgrind, so it can't be traced.",
        Reason::NoMarks => {
            "the program has no marks for the tracer, and the clock alone can't vouch for it."
        }
        Reason::MisplacedMarks => "the program's marks are misplaced, so it can't be traced.",
        Reason::SameLines => "the lines are all the same, so they can show no leak.",
        Reason::ControlDiffers => {
            "two traces of the same input differ, so no comparison of traces can be trusted."
        }
        Reason::NothingRan => "nothing ran between the program's marks.",
        Reason::TooShort => "the operation is hardly longer than an empty one.",
        Reason::SecretUnread => "the operation never read the secret.",
        Reason::OtherThread => "the operation hands work to another thread, which is not traced.",
        Reason::OtherProcess => "the operation starts a process, which is not traced.",
        Reason::Device => "the operation talks to a socket or a device, whose work is not traced.",
        Reason::UnknownInstruction => "the program uses an instruction that Valgrind lacks.",
        Reason::NothingMarked => {
            "the program marked nothing as secret, so memcheck had nothing to follow."
        }
        Reason::UninitialisedMemory => {
            "the program uses uninitialised memory, which can hide a use of the secret."
        }
        _ => return None,
    })
}

/// What was seen, and what to do about it.
fn explain(check: &Check) -> (String, String) {
    let releases = check.releases.clone().unwrap_or_default();
    let overruns = releases
        .overruns
        .saturating_add(releases.overruns_on_test_keys);
    let (cause, advice): (&str, &str) = match check.reason {
        Reason::NoDifference => (&no_difference(check), next_step::after_pass(check)),
        Reason::EqualTraces => (&equal_traces(check), &next_step::after_equal_traces(check)),
        Reason::NoDependence => (
            &format!(
                "over {}, no branch or address depended on the secret{}.",
                counted(check.samples, "line"),
                reservations(check)
            ),
            "Memcheck doesn't see a division, or a path that these lines didn't take. Leave --taint out to use every instrument.",
        ),

        Reason::ClassesDiffer => (&difference(check), &next_step::after_difference(check)),
        Reason::DependsOnSecret => (
            &format!(
                "what the program does depends on the secret in {}.",
                counted(check.leaks().count() as u64, "place")
            ),
            "Mend the first, and check again. If a place reveals only what is public, list it with your reason in a file for --accept.",
        ),
        Reason::NotConstantTime => (
            "this backend's branches or addresses are known to depend on the key, though this run saw no difference.",
            "Use a constant-time backend, or deploy this one under a plan from `ctopt solve`.",
        ),
        Reason::UnsafePlan => (
            &format!("{}.", check.flaws.join(". Also, ")),
            "Don't deploy it. Nothing was measured, since no measurement could make it safe.",
        ),
        Reason::Overrun => (
            &format!(
                "{} ended after the last boundary, at times that the plan has not paid for.",
                counted(overruns, "operation")
            ),
            "Solve again without --ideal, for a plan that pays for late replies.",
        ),
        Reason::EarlyReply if check.deadline.is_some() => (
            "replies came, in whole or in part, before the deadline.",
            "Check that the URL leads through the proxy, and that the proxy has this deadline.",
        ),
        Reason::EarlyReply => (
            "replies came, in whole or in part, before the plan's first boundary.",
            "Check that the URL is the proxy's and not the upstream's, and that the proxy runs this plan.",
        ),
        Reason::RepliesDiffer => (
            "the replies themselves tell the two requests apart, and no deadline can hide that.",
            "Answer both with the same status, headers and text. If the reply repeats a name, send two names of equal length.",
        ),
        Reason::LateRepliesDiffer => (
            "one request misses the deadline, and the other does not.",
            next_step::LONGER_DEADLINE,
        ),

        Reason::ResolutionNotReached => (
            &format!(
                "nothing showed, but this run can't resolve {}. {}",
                show::cost(check.resolution.unwrap_or(0.0), check.unit),
                sensitivity(check)
            ),
            &next_step::to_reach_resolution(check),
        ),
        Reason::TooFewSamples => (&too_few(check), &next_step::to_have_enough(check)),
        Reason::RareDelays => (
            "the longest delays are all in one class, but they are too few to tell a leak from chance.",
            &next_step::measure_more(check, 4.0),
        ),
        Reason::KnownLeakMissed => (
            "this run did not even flag leaky-square-multiply, which ran beside it as a known leak.",
            &next_step::measure_more(check, 4.0),
        ),
        Reason::CoarseClock => (
            "the readings are nearly all equal, or mostly zero, so the clock is too coarse to show a difference.",
            "Use a clock that counts nanoseconds and keep all its digits, or repeat the operation inside the timed region.",
        ),
        Reason::SortedTimes => (
            "the times are in order of size, so they were sorted, or are readings of a clock.",
            "Give the duration of each operation, in the order measured.",
        ),
        Reason::NotInterleaved => (
            "nothing showed, but the classes were not interleaved, so a drift of the machine could have hidden a leak.",
            "Measure again, picking the class at random for each sample, or let `ctopt check -- PROGRAM` do that.",
        ),
        Reason::NullControlFailed => (
            "the null control found a difference between two runs of the same class, so no other difference can be trusted.",
            "That happens by chance less than once in 200 runs. Run again, on an idle machine.",
        ),
        Reason::RequestsAborted => (
            "the times look alike, but aborted requests are missing from them, and could hide a leak.",
            "Log the time of aborted requests too, or test the service itself with `ctopt check --url`.",
        ),
        Reason::LinesUnread => (
            "the times look alike, but lines that may be slow requests were not read, and could hide a leak.",
            "Give a --pattern that reads them. If they are other messages, leave them out with --where, or end the pattern with `|WORD` for a word of theirs.",
        ),
        Reason::UnprovedPlan => (
            "the plan is not proved, so its margin may not hold, and no measurement can show that it does.",
            "Measure with fresh blinding, run `ctopt solve` without --ideal, and check that plan.",
        ),
        Reason::NotServed => (
            "the replies were mostly errors, refusals or redirects, so the requests may never have reached the operation.",
            &next_step::to_be_served(check),
        ),
        Reason::SameRequests => (
            "the two requests are the same, so they can show no leak.",
            "Give two that the secret treats differently, such as a known and an unknown account.",
        ),
        Reason::NotOnSchedule if check.deadline.is_some() => (
            "the replies don't come at the deadline and its dither, so nothing shows that a proxy holds them.",
            "Check that the URL leads through the proxy, that the proxy has this deadline, and that no other traffic is queued in front of these requests.",
        ),
        Reason::NotOnSchedule => (
            "the replies don't come at the plan's release times, with its dither, so nothing shows that the plan is enforced.",
            "Check that the URL is the proxy's, that the proxy runs this plan, and that no other traffic is queued in front of these requests.",
        ),
        Reason::DeadlineMissed => (
            "replies miss the deadline too often for it to hide the difference.",
            next_step::LONGER_DEADLINE,
        ),
        Reason::LockedOut => (
            "the service began to lock the account or to limit the rate, which spoils the test.",
            "Switch the lock-out and the rate limit off for the test account, or stay under the rate with --interval, and run again.",
        ),
        Reason::TooQuick => (
            "the operation is too quick for a clock to show that it ran at all.",
            "Check that the program prints nanoseconds, and that the call is not optimised away. If it really is that quick, trace it: start from `ctopt adapter`, and leave --time out.",
        ),
        Reason::InputIgnored => (
            "the program printed the same result for every secret, so its operation may not use the secret.",
            "Pass the line's secret to the timed call. If its result really is constant, print none.",
        ),
        Reason::ResultsMissing => (
            "the program printed only some of the results, so it may not have run the operation on the other lines.",
            "Find out why the operation fails, and print its result for every line that has one.",
        ),
        Reason::MayFollowLoad => (
            "the lateness of releases differed within a bucket, which the machine's load may explain.",
            "Check the plan again with this version of ctopt.",
        ),
        Reason::SafetyUnknown => (
            "the releases keep to the plan, but it has no `threat`, so the leak of its buckets can't be priced.",
            "Check the whole plan, as `ctopt solve` wrote it.",
        ),
        other => (
            obstacle(other).unwrap_or_default(),
            &next_step::without_a_trace(check),
        ),
    };
    (cause.to_owned(), advice.to_owned())
}

/// What a pass leaves open, as a clause that follows it.
fn reservations(check: &Check) -> String {
    let any_accepted = check.findings.iter().flatten().any(|one| one.accepted);
    let all = [
        (Code::Unverified, "no result of the program was verified"),
        (Code::NotTraced, "only the clock examined the program"),
        (Code::AcceptedLoss, "the plan accepts a loss of security"),
    ];
    let own = all.iter().filter(|(code, _)| warns(check, code));
    let own: Vec<_> = own.map(|(_, clause)| *clause).collect();
    let accepted = if any_accepted {
        ", apart from the accepted findings"
    } else {
        ""
    };
    match own.is_empty() {
        true => accepted.to_owned(),
        false => format!("{accepted}, but {}", own.join(", and ")),
    }
}

/// What follows the words "No leak found".
fn no_difference(check: &Check) -> String {
    if check.unit != Unit::Ns && tests(check).all(|test| test.effect_interval == [0.0; 2]) {
        let unit = check.unit;
        return format!(": the classes take exactly the same number of {unit}.");
    }
    let scope = match (&check.source, padding(check), check.deadline) {
        (Examined::StandIn { .. }, ..) => " in the proxy's releases, beyond what the plan allows",
        (_, Some(_), _) => " beyond what the plan allows",
        (_, _, Some(_)) => " behind the deadline",
        _ => "",
    };
    format!("{scope}{}. {}", reservations(check), sensitivity(check))
}

fn equal_traces(check: &Check) -> String {
    let inputs = counted(check.trace.as_ref().map_or(0, |own| own.inputs), "input");
    let traces = format!(
        "{inputs} took the same branches, and used the same addresses, divisions and system calls{}.",
        reservations(check)
    );
    let Some(test) = &check.deciding else {
        return traces;
    };
    let cost = |cost: f64, round| super::figures::Figures::of(test, check.unit).amount(cost, round);
    let clock = match (
        decision(test).filter(|by| by.differs()),
        check.resolution_met,
    ) {
        (Some(by), _) => format!(
            "The clock saw a difference of {}, which is under the resolution of {}.",
            cost(by.estimate.abs(), Round::Nearest),
            cost(check.resolution.unwrap_or(0.0), Round::Nearest)
        ),
        (None, Some(met)) => format!(
            "The clock saw no difference, down to {}.",
            cost(met, Round::Up)
        ),
        (None, None) => "The clock's samples were too few or too coarse to add to that.".to_owned(),
    };
    format!("{traces} {clock}")
}

fn too_few(check: &Check) -> String {
    let [first, second] = next_step::fewest_samples(check).map(count);
    format!("too few samples, {first} and {second}, where each class needs {MIN_SAMPLES}.")
}
