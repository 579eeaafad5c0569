//! The result of `check` in words.

use ctopt_bucketing::Unit;
use ctopt_timings::leak::MIN_SAMPLES;

use super::finding::{Conclusion, Finding, Releases, Role, Subject, Test, Verdict};
use crate::output::Text;
use ctopt_planner::words::{self, Round, count, counted, percent};

const MEASURE_MORE: &str = "a longer --time-budget or more --samples";

pub fn of(finding: &Finding) -> Text {
    let mut text = Text::default();
    text.say(headline(finding));
    text.say(advice(finding));
    text.gap();
    match &finding.subject {
        Subject::File { name, format } => text.field("File", format!("{name} ({format})")),
        Subject::Backend { spec, meter, seed } => {
            let blinding = (spec.blinding_used()).map_or("no blinding".to_owned(), |blinding| {
                format!("{blinding} blinding")
            });
            let (backend, workload, bits) = (spec.backend, spec.workload, spec.key_bits);
            text.field(
                "Backend",
                format!("{backend}, {workload} at {bits} bits, {blinding}"),
            );
            text.field("Meter", format!("{meter}, with --seed {seed}"));
        }
    }
    if let Some(releases) = &finding.releases {
        describe_releases(releases, &mut text);
    }
    text.gap();
    text.table(
        [
            "<test",
            "<A",
            "<B",
            "samples",
            "B - A",
            "95% interval",
            "t",
            "limit",
            "<result",
        ],
        finding.tests.iter().map(|test| row(test, finding.unit)),
    );
    text
}

/// The subject, the deciding test and the verdict, in a few words.
pub fn title(finding: &Finding) -> String {
    let verdict = match finding.conclusion().verdict() {
        Verdict::Leak => "Leak",
        Verdict::NoLeakFound => "No leak found",
        Verdict::Inconclusive => "Inconclusive",
    };
    match &finding.subject {
        Subject::File { name, .. } => format!("{verdict}: {name}"),
        Subject::Backend { spec, .. } => {
            let (backend, bits, test) = (spec.backend, spec.key_bits, &finding.deciding().name);
            format!("{verdict}: {backend} at {bits} bits, {test}")
        }
    }
}

/// Whether every sample of a test is the same.
fn exact(test: &Test) -> bool {
    test.report.effect_interval == [0.0; 2]
}

fn headline(finding: &Finding) -> String {
    let test = finding.deciding();
    let few = finding.short_of_samples().unwrap_or(test).report.samples;
    match finding.conclusion() {
        Conclusion::Overrun => format!(
            "Leak: {} ended after the last boundary, at times that the plan has not paid for.",
            counted(
                finding.releases.as_ref().map_or(0, Releases::all_overruns),
                "operation"
            )
        ),
        Conclusion::ClassesDiffer => format!("Leak: {}.", difference(finding, test)),
        Conclusion::NoDifference
            if finding.unit != Unit::Ns && finding.with_role(Role::Test).all(exact) =>
        {
            format!(
                "No leak found: the classes take exactly the same number of {}.",
                finding.unit
            )
        }
        Conclusion::NoDifference => {
            let tests = finding.with_role(Role::Test);
            let detectable = tests.map(|test| test.report.detectable).fold(0.0, f64::max);
            format!(
                "No leak found{}. A difference of {} would have shown nine times in ten.",
                if finding.padded() {
                    " beyond the bucket, which the plan has paid for"
                } else {
                    ""
                },
                rounded(detectable, finding.unit, Round::Up)
            )
        }
        Conclusion::TooFewSamples => format!(
            "Inconclusive: too few samples{}, {} and {}, where each class needs {MIN_SAMPLES}.",
            if finding.padded() {
                " in any one bucket"
            } else {
                ""
            },
            count(few[0] as u64),
            count(few[1] as u64),
        ),
        Conclusion::MayFollowLoad => format!(
            "Inconclusive: {}. Over all buckets they don't differ, so the cause may be a load that \
             slows both the work and the release.",
            difference(finding, test)
        ),
        Conclusion::NullControlFailed => {
            "Inconclusive: the null control found a difference between two runs of the same \
             class, so no other difference can be trusted."
                .to_owned()
        }
        Conclusion::KnownLeakMissed => {
            "Inconclusive: this run did not even flag leaky-square-multiply, which ran beside it \
             as a known leak."
                .to_owned()
        }
    }
}

/// How the classes of a test that found a difference, and so has samples of both, differ.
fn difference(finding: &Finding, test: &Test) -> String {
    let report = &test.report;
    let [first, second] = match finding.subject {
        Subject::File { .. } => test
            .classes
            .clone()
            .map(|name| format!("operations of class `{name}`")),
        Subject::Backend { .. } => test
            .classes
            .clone()
            .map(|name| format!("operations on {name}")),
    };
    let [low, high] = report.effect_interval;
    if low <= 0.0 && 0.0 <= high {
        let [a, b] = test.values().map(|mut values| {
            let middle = values.len() / 2;
            *values.select_nth_unstable(middle).1
        });
        let medians = match a.abs_diff(b) {
            0 => "too close for this meter to tell apart".to_owned(),
            gap => rounded(gap as f64, finding.unit, Round::Nearest) + " apart",
        };
        return format!(
            "{first} differ{} from {second} once the slowest samples are cropped. Their medians are \
             {medians}, and noise hides it in the means",
            if finding.padded() { " in lateness" } else { "" },
        );
    }
    let (more, less) = if report.effect > 0.0 {
        (second, first)
    } else {
        (first, second)
    };
    let amount = rounded(report.effect.abs(), finding.unit, Round::Nearest);
    if finding.padded() {
        return format!("within one bucket, {more} are released {amount} later than {less}");
    }
    format!("{more} take {amount} more than {less}")
}

fn advice(finding: &Finding) -> String {
    let file = matches!(finding.subject, Subject::File { .. });
    match finding.conclusion() {
        Conclusion::Overrun => "A server would have to rotate its key. Run `ctopt bench` on this \
                                machine and solve again, or raise the ceiling."
            .to_owned(),
        Conclusion::ClassesDiffer if finding.padded() => {
            "The plan's bound doesn't count this. Check again on an idle machine; if it stays, \
             deploy constant-time code here."
                .to_owned()
        }
        Conclusion::ClassesDiffer => {
            "Don't use this code on secrets as it is. Use constant-time code, or blind it and pad \
             it under a plan from `ctopt solve`."
                .to_owned()
        }
        Conclusion::NoDifference => {
            "A smaller leak, or one through caches, may still be there.".to_owned()
        }
        Conclusion::MayFollowLoad => {
            "The plan's bound doesn't cover an adversary who can observe the load. Give the server \
             cores of its own, and check again there."
                .to_owned()
        }
        Conclusion::TooFewSamples if file => "Take more samples of each class.".to_owned(),
        Conclusion::TooFewSamples => {
            format!("Run again with {MEASURE_MORE}. Making keys uses the budget too.")
        }
        Conclusion::NullControlFailed => {
            "That happens by chance about once in 200 runs. Run again, on an idle machine."
                .to_owned()
        }
        Conclusion::KnownLeakMissed => {
            format!("Run again on an idle machine, or with {MEASURE_MORE}.")
        }
    }
}

fn describe_releases(releases: &Releases, text: &mut Text) {
    let time = |cost| words::cost(cost, Unit::Ns);
    let against = |label, measured: Option<f64>, planned: Option<f64>, text: &mut Text| {
        let Some((measured, planned)) = measured.zip(planned) else {
            return;
        };
        let change = (measured / planned - 1.0) * 100.0;
        text.field(
            label,
            format!(
                "{} measured, {} planned ({change:+.1}%)",
                time(measured),
                time(planned)
            ),
        );
    };
    against(
        "Mean cost",
        releases.mean_cost,
        Some(releases.planned_mean_cost),
        text,
    );
    if releases.boundaries.is_empty() {
        return text.field("Padding", "none, as the plan chose constant-time code");
    }
    against(
        "Mean work",
        releases.mean_compute,
        releases.planned_mean_compute,
        text,
    );
    if let Some(lateness) = releases.median_lateness {
        text.field(
            "Lateness",
            format!(
                "{} after the boundary, at the median",
                time(lateness as f64)
            ),
        );
    }
    let (fresh, other) = (
        count(releases.overruns),
        count(releases.overruns_on_test_keys),
    );
    text.field(
        "Overruns",
        format!("{fresh} on fresh keys, {other} on light and heavy keys"),
    );
    text.gap();
    let buckets = releases
        .boundaries
        .iter()
        .zip(&releases.released)
        .zip(1_u64..);
    text.table(
        ["bucket", "boundary", "fresh keys", "share"],
        buckets.map(|((&boundary, &released), number)| {
            let share = released as f64 / releases.operations.max(1) as f64;
            [
                count(number),
                words::boundary(boundary, Unit::Ns),
                count(released),
                percent(share),
            ]
        }),
    );
}

/// A positive cost to three digits, which is more than noise leaves of an effect.
fn rounded(cost: f64, unit: Unit, round: Round) -> String {
    let (factor, name) = words::scale(cost, unit);
    let figure = words::figure(cost / factor, 3, round);
    format!("{figure} {name}")
}

fn row(test: &Test, unit: Unit) -> [String; 9] {
    let report = &test.report;
    let [low, high] = report.effect_interval;
    let (factor, name) = words::scale(low.abs().max(high.abs()), unit);
    let figure = |cost: f64| {
        let sign = if cost < 0.0 { "-" } else { "" };
        format!(
            "{sign}{}",
            words::figure(cost.abs() / factor, 3, Round::Nearest)
        )
    };
    let fewest = report.samples[0].min(report.samples[1]);
    let estimate = |text: String| if fewest < 2 { "-".to_owned() } else { text };
    let result = match (test.role, test.verdict()) {
        (Role::Test, Verdict::Leak) => "leak",
        (Role::Test, Verdict::NoLeakFound) => "no-leak-found",
        (Role::NullControl, Verdict::Leak) => "failed",
        (Role::KnownLeak, Verdict::Leak) => "seen",
        (Role::NullControl, Verdict::NoLeakFound) => "held",
        (Role::KnownLeak, _) => "missed",
        (Role::Confounded, _) => "may follow the load",
        (_, Verdict::Inconclusive) => "too few",
    };
    let [first, second] = test.classes.clone();
    [
        test.name.clone(),
        first,
        second,
        report
            .samples
            .map(|samples| count(samples as u64))
            .join(" + "),
        estimate(format!("{} {name}", figure(report.effect))),
        estimate(format!("{} to {}", figure(low), figure(high))),
        estimate(if report.t.abs() < 1e4 {
            format!("{:.1}", report.t)
        } else {
            format!("{:.0e}", report.t)
        }),
        estimate(format!("{:.1}", report.threshold)),
        result.to_owned(),
    ]
}
