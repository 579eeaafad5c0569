//! One comparison of two classes.

use ctopt_formats::Unit;
use ctopt_formats::check::{self, ClassSummary, Decision, Method, Role, Statistics, Verdict};
use ctopt_timings::leak::{self, Analysis, Class, Design, Evidence, Pairing};

/// Something that never happens in one class shows nine times in ten, if it happens this often in
/// the other: 14 times clear the threshold.
const TELLING_EVENTS: f64 = 20.0;

/// So many more steps in the direction of the first come by chance under once in a million times.
const TELLING_STEPS: usize = 10;

/// Values with their classes, in the order taken.
pub type Observations = Vec<(Class, u64)>;

/// The design of one of `comparisons` whose classes took turns.
pub fn in_turns(unit: Unit, comparisons: usize) -> Design {
    let mut design = Design::new(unit, Pairing::Neighbours);
    design.comparisons = comparisons;
    design
}

/// One comparison of two classes.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub name: String,
    pub role: Role,
    /// The names of [`Class::A`] and [`Class::B`].
    pub classes: [String; 2],
    pub observations: Observations,
    /// How many of the observations' units make one of the document's.
    pub divisor: f64,
    /// Whether each observation is 1 if something happened, and otherwise 0.
    pub of_shares: bool,
    pub analysis: Analysis,
}

impl Comparison {
    /// Compares the classes' costs.
    pub fn new(
        name: impl Into<String>,
        role: Role,
        classes: [&str; 2],
        observations: Observations,
        design: &Design,
    ) -> Self {
        Self {
            name: name.into(),
            role,
            classes: classes.map(str::to_owned),
            analysis: leak::analyse(&observations, design),
            observations,
            divisor: 1.0,
            of_shares: false,
        }
    }

    /// The null control, in which one class takes turns with itself.
    pub fn null_control(class: &str, observations: Observations, mut design: Design) -> Self {
        // A failure voids the whole run, so it has half a test's rate of false alarms.
        design.comparisons = 2;
        let classes = [class, "the same"];
        Self::new(
            "null control",
            Role::NullControl,
            classes,
            observations,
            &design,
        )
    }

    /// Tests whether something happens more often in one class, as one of `comparisons`.
    pub fn of_shares(
        name: String,
        classes: [&str; 2],
        happened: impl Iterator<Item = (Class, bool)>,
        comparisons: usize,
    ) -> Self {
        let mut design = in_turns(Unit::Ns, comparisons);
        (design.exact, design.pairing) = (true, Pairing::Unpaired);
        let observations = happened.map(|(class, yes)| (class, yes.into())).collect();
        let mut this = Self::new(name, Role::Test, classes, observations, &design);
        let Analysis {
            means, detectable, ..
        } = &this.analysis;
        let floor = TELLING_EVENTS / means.samples[0].min(means.samples[1]) as f64;
        let varies = means.effect_interval[0] < means.effect_interval[1];
        let least = detectable.map(|own| if varies { own.max(floor) } else { floor }.min(1.0));
        (this.analysis.detectable, this.analysis.detectable_mean) = (least, least);
        (this.analysis.ruled_out, this.analysis.ruled_out_mean) = (least, least);
        this.of_shares = true;
        this
    }

    pub fn verdict(&self) -> Verdict {
        match self.analysis.verdict {
            leak::Verdict::Leak => Verdict::Leak,
            leak::Verdict::NoLeakFound => Verdict::NoLeakFound,
            leak::Verdict::Inconclusive => Verdict::Inconclusive,
        }
    }

    /// Whether a shift of this size would have shown.
    pub fn resolves(&self, size: f64) -> bool {
        let least = self.analysis.ruled_out;
        self.of_shares || least.is_some_and(|least| least / self.divisor <= size)
    }

    /// Whether each class's values are in order of size, with too many steps for chance. Neighbours
    /// are then alike whatever their class, and the rank tests' sensitivity is false.
    pub fn is_sorted(&self) -> bool {
        [Class::A, Class::B].into_iter().all(|class| {
            let own = self.observations.iter().filter(|seen| seen.0 == class);
            let steps = own.clone().zip(own.skip(1)).map(|(a, b)| a.1.cmp(&b.1));
            let mut steps = steps.filter(|step| step.is_ne());
            let first = steps.next();
            steps.clone().all(|step| Some(step) == first) && steps.count() >= TELLING_STEPS
        })
    }

    /// How far the comparison went towards an alarm.
    pub fn strength(&self) -> f64 {
        let Analysis { means, ranks, .. } = &self.analysis;
        let of_ranks = ranks.map_or(0.0, |test| test.statistic.abs() / test.threshold);
        of_ranks.max(means.t.abs() / means.threshold.max(1.0))
    }

    /// The values of each class, in the order taken, in whole units of the document.
    pub fn values(&self) -> [Vec<u64>; 2] {
        [Class::A, Class::B].map(|class| {
            let own = self.observations.iter().filter(|seen| seen.0 == class);
            own.map(|seen| (seen.1 as f64 / self.divisor).round() as u64)
                .collect()
        })
    }

    pub fn document(&self) -> check::Comparison {
        let Analysis { means, ranks, .. } = &self.analysis;
        let cost = |value: f64| value / self.divisor;
        let decision = |test: Evidence| {
            let (method, crop) = match test.method {
                leak::Method::Mean => (Method::Mean, None),
                leak::Method::Crop { kept } => (Method::CroppedMean, Some(kept)),
                leak::Method::Sign => (Method::Sign, None),
                leak::Method::SignedRank => (Method::SignedRank, None),
            };
            Decision {
                method,
                crop,
                statistic: test.statistic,
                threshold: test.threshold,
                estimate: cost(test.estimate),
                interval: test.interval.map(cost),
                detectable: test.detectable.map(cost),
            }
        };
        let statistics = Statistics {
            test: self.name.clone(),
            of_shares: self.of_shares,
            t: means.t,
            threshold: means.threshold,
            effect: cost(means.effect),
            effect_interval: means.effect_interval.map(cost),
            shift: ranks.map(|test| cost(test.estimate)),
            shift_interval: ranks.map(|test| test.interval.map(cost)),
            detectable: self.analysis.detectable.map(cost),
            detectable_mean: self.analysis.detectable_mean.map(cost),
            ruled_out: self.analysis.ruled_out.map(cost),
            ruled_out_mean: self.analysis.ruled_out_mean.map(cost),
            decided_by: self.analysis.deciding.map(decision),
            classes: [0, 1].map(|class| ClassSummary {
                name: self.classes[class].clone(),
                samples: means.samples[class] as u64,
                mean: (means.samples[class] > 0).then_some(cost(means.means[class])),
            }),
        };
        check::Comparison {
            role: self.role,
            verdict: self.verdict(),
            statistics,
        }
    }
}
