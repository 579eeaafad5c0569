//! All the statistical tests together, under one rate of false alarms.

use ctopt_formats::Unit;
use ctopt_formats::check::{
    ClassSummary, Decision, MIN_SAMPLES, Method, RareDelay, Statistics, Verdict,
};
use ctopt_timings::Class;

use super::clock::Grain;
use super::means;
use super::pairs::Pairing;
use super::ranks::Differences;
use super::tails::Tails;
use super::welch::Difference;

/// How often each kind of test may report a leak where there is none. A check promises 1% in all.
/// These add up to less, as their thresholds are only approximate under heavy tails.
const MEANS_RATE: f64 = 0.003;
const RANKS_RATE: f64 = 0.003;
const TAILS_RATE: f64 = 0.002;
/// How often chance may put so many of the longest delays in one class that a pass is withheld.
const ONE_SIDED_RATE: f64 = 0.016;
/// With fewer samples in a class, even a plain difference or exactly equal counts are inconclusive.
const MIN_SAMPLES_FOR_ANY_VERDICT: usize = 10;

/// How some observations were taken, and what is asked of them.
#[derive(Clone, Copy, Debug)]
pub struct Design {
    /// Whether the values are exact counts, so that equal ones show equal costs. Equal readings of
    /// a clock show only that it is coarse.
    pub exact: bool,
    /// Which samples were taken together.
    pub pairing: Pairing,
    /// How many comparisons the caller runs, any of which would raise the alarm.
    pub comparisons: usize,
    /// A difference is a leak only if it is shown to be larger than this.
    pub tolerance: u64,
    /// A difference is no leak if it is estimated to be smaller than this.
    pub negligible: f64,
    /// How many of the observations' units make one unit of the result.
    pub divisor: f64,
}

impl Design {
    /// One of so many comparisons whose classes took turns, in which any difference is a leak.
    pub fn in_turns(unit: Unit, comparisons: usize) -> Self {
        Self {
            exact: unit == Unit::Instructions,
            pairing: Pairing::Neighbours,
            comparisons,
            tolerance: 0,
            negligible: 0.0,
            divisor: 1.0,
        }
    }

    /// This comparison's share of a rate of false alarms.
    fn share_of(&self, rate: f64) -> f64 {
        rate / self.comparisons.max(1) as f64
    }
}

/// The result of [`analyse`].
#[derive(Clone, Debug)]
pub struct Analysis {
    /// The conclusion of all the tests.
    pub verdict: Verdict,
    /// Whether there were samples enough to see that the clock is too coarse for a pass.
    pub coarse: bool,
    /// The step of the clock, if that limits what the samples resolve.
    pub step: Option<f64>,
    /// How far the tests went towards an alarm, which is raised above 1.
    pub strength: f64,
    /// Where the longest delays are suspiciously all in one class, what they add to its mean.
    pub one_sided_delays: Option<f64>,
    /// The figures, with the names left empty.
    pub statistics: Statistics,
}

/// Compares two classes. The observations are in the order taken.
pub fn analyse(observations: &[(Class, u64)], design: &Design) -> Analysis {
    let uncropped = Difference::of(observations, u64::MAX);
    let fewest = uncropped.counts[0].min(uncropped.counts[1]);
    let grain = match design.exact {
        true => Grain::Fine,
        false => Grain::of(observations),
    };
    let constant = uncropped.standard_error == 0.0;
    let mut tests = shift_tests(observations, &uncropped, design);
    let is_leak = |test: &Decision| test.differs() && test.estimate.abs() >= design.negligible;
    let shifted = match design.tolerance {
        0 => {
            let gap = uncropped.effect.abs();
            tests.iter().any(is_leak) || (constant && gap > 0.0 && gap >= design.negligible)
        }
        _ => shifted_beyond_tolerance(observations, design),
    };
    let allowed = design.tolerance.max(design.negligible as u64);
    let tails = design
        .pairing
        .in_turns(observations)
        .filter(|_| fewest >= MIN_SAMPLES_FOR_ANY_VERDICT)
        .map(|observations| Tails::new(&observations, allowed));
    let (tail, rare_delay) = tails
        .as_ref()
        .map_or((None, None), |own| own.test(design.share_of(TAILS_RATE)));
    tests.extend(tail);

    let verdict = if fewest < MIN_SAMPLES_FOR_ANY_VERDICT {
        Verdict::Inconclusive
    } else if shifted || tail.is_some_and(|tail| tail.differs()) {
        Verdict::Leak
    } else if grain != Grain::Coarse && (fewest >= MIN_SAMPLES || (design.exact && constant)) {
        Verdict::NoLeakFound
    } else {
        Verdict::Inconclusive
    };
    // A test's sensitivity holds only as far as the clock and the number of samples allow.
    let finest = match grain {
        _ if verdict == Verdict::Inconclusive => None,
        Grain::Coarse => None,
        Grain::Ticks(tick) => Some(tick as f64),
        Grain::Fine => Some(0.0),
    };
    let resolved = |size: f64| finest.map(|finest| size.max(finest) / design.divisor);
    let in_units = |test: &Decision| Decision {
        estimate: test.estimate / design.divisor,
        interval: test.interval.map(|end| end / design.divisor),
        detectable: test.detectable.and_then(resolved),
        ..*test
    };
    let tests: Vec<_> = tests.iter().map(in_units).collect();
    let rare_delay = rare_delay.and_then(|rarest| {
        let delay = resolved(rarest.delay)?;
        Some(RareDelay { delay, ..rarest })
    });
    let mut statistics = summarise(&uncropped, &tests, verdict, design);
    statistics.rare_delay = rare_delay;
    // Ranks understate a delay in a minority of the operations, which could then pass for one within
    // the tolerance. With no tolerance, any test that finds that delay reports a leak.
    if let (1.., Some(ruled_out)) = (design.tolerance, &mut statistics.ruled_out)
        && let Some(differences) = differences(observations, design)
    {
        *ruled_out = ruled_out.max(differences.largest_capped_mean() / design.divisor);
    }
    Analysis {
        verdict,
        coarse: grain == Grain::Coarse && observations.len() >= MIN_SAMPLES_FOR_ANY_VERDICT,
        step: finest
            .filter(|&step| step > 0.0)
            .map(|step| step / design.divisor),
        strength: tests.iter().map(Decision::strength).fold(0.0, f64::max),
        one_sided_delays: tails
            .and_then(|own| own.one_sided_delays(design.share_of(ONE_SIDED_RATE)))
            .map(|added| added / design.divisor),
        statistics,
    }
}

/// The differences within pairs, if there are enough for any verdict.
fn differences(observations: &[(Class, u64)], design: &Design) -> Option<Differences> {
    let differences = design.pairing.differences(observations);
    (differences.len() >= MIN_SAMPLES_FOR_ANY_VERDICT).then(|| Differences::new(differences))
}

/// The tests of the means, starting with the uncropped one, and the rank tests where there are pairs.
fn shift_tests(
    observations: &[(Class, u64)],
    uncropped: &Difference,
    design: &Design,
) -> Vec<Decision> {
    let (of_means, of_ranks) = (design.share_of(MEANS_RATE), design.share_of(RANKS_RATE));
    let Some(differences) = differences(observations, design) else {
        return means::tests(observations, uncropped, of_means + of_ranks);
    };
    let mut tests = means::tests(observations, uncropped, of_means);
    tests.extend([Method::Sign, Method::SignedRank].map(|by| differences.test(by, of_ranks / 2.0)));
    tests
}

/// Whether a class is still the slower once the tolerance is added to the other.
fn shifted_beyond_tolerance(observations: &[(Class, u64)], design: &Design) -> bool {
    let mut sides = [(Class::A, 1.0), (Class::B, -1.0)].into_iter();
    sides.any(|(other, direction)| {
        let delay = |&(class, value): &(Class, u64)| match class == other {
            true => (class, value.saturating_add(design.tolerance)),
            false => (class, value),
        };
        let delayed: Vec<_> = observations.iter().map(delay).collect();
        shift_tests(&delayed, &Difference::of(&delayed, u64::MAX), design)
            .iter()
            .any(|test| test.statistic * direction > test.threshold)
    })
}

fn summarise(
    uncropped: &Difference,
    tests: &[Decision],
    verdict: Verdict,
    design: &Design,
) -> Statistics {
    // The first test wins a tie.
    let strongest = |pick: &dyn Fn(&Decision) -> bool| {
        let picked = tests.iter().copied().filter(pick);
        picked.min_by(|a, b| b.strength().total_cmp(&a.strength()))
    };
    let is_ranks = |test: &Decision| matches!(test.method, Method::Sign | Method::SignedRank);
    // A crop shrinks a shift by an unknown factor, so it decides only where nothing else can.
    let is_whole = |test: &Decision| test.method == Method::Mean || is_ranks(test);
    let sensitivity = |test: &Decision| test.detectable.unwrap_or(f64::INFINITY);
    let keenest = tests.iter().copied().filter(is_whole);
    let keenest = keenest.min_by(|a, b| sensitivity(a).total_cmp(&sensitivity(b)));
    let (mean, ranks) = (tests.first().copied(), strongest(&is_ranks));
    let welch = strongest(&|test| matches!(test.method, Method::Mean | Method::CroppedMean));

    let tolerance = design.tolerance as f64 / design.divisor;
    // Beside a leak, a difference that is allowed explains nothing.
    let allowed = match verdict {
        Verdict::Leak => tolerance.max(design.negligible),
        _ => 0.0,
    };
    let explains = |test: &Decision| test.differs() && test.estimate.abs() >= allowed;
    // Rare delays move the mean too, but their size and share describe them better.
    let rare = |test: &Decision| test.shares.is_some_and(|[a, b]| a.max(b) < 0.1);
    let detectable = |test: Decision| Some(test.detectable? + tolerance);
    let ruled_out = |test: Decision| Some(test.detectable? + test.estimate.abs().min(tolerance));
    Statistics {
        test: String::new(),
        of_shares: false,
        t: welch.map_or(0.0, |test| test.statistic),
        threshold: welch.map_or(0.0, |test| test.threshold),
        effect: mean.map_or(0.0, |test| test.estimate),
        effect_interval: mean.map_or([0.0; 2], |test| test.interval),
        shift: ranks.map(|test| test.estimate),
        shift_interval: ranks.map(|test| test.interval),
        detectable: keenest.and_then(detectable),
        detectable_mean: mean.and_then(detectable),
        ruled_out: keenest.and_then(ruled_out),
        ruled_out_mean: mean.and_then(ruled_out),
        rare_delay: None,
        decided_by: strongest(&|test| explains(test) && (is_whole(test) || rare(test)))
            .or(strongest(&explains))
            .or(strongest(&Decision::differs))
            .or(keenest),
        classes: [0, 1].map(|class| ClassSummary {
            name: String::new(),
            samples: uncropped.counts[class] as u64,
            mean: (uncropped.counts[class] > 0).then_some(uncropped.means[class] / design.divisor),
        }),
    }
}
