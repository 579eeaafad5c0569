//! The JSON of `check`.

use ctopt_bucketing::Unit;
use schemars::JsonSchema;
use serde::Serialize;

use super::finding::{Conclusion, Finding, Releases, Role, Subject, Test, Verdict};
use ctopt_formats::Warning;

const FORMAT: &str = "ctopt-check";

/// The result of `ctopt check`. Costs are in `unit`.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(title = "ctopt check")]
pub struct CheckDocument {
    #[schemars(extend("const" = FORMAT))]
    format: &'static str,
    #[schemars(extend("const" = 1))]
    version: u64,
    verdict: Verdict,
    reason: Conclusion,
    unit: Unit,
    /// The statistics of the test that decided.
    #[serde(flatten)]
    deciding: Statistics,
    /// The samples of that test, in both classes; for a plan, the operations on fresh keys.
    samples: u64,
    #[serde(flatten)]
    source: Source,
    /// Present for a plan.
    #[serde(flatten)]
    releases: Option<Releases>,
    /// Every comparison, the controls included.
    tests: Vec<Comparison>,
    warnings: Vec<Warning>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
enum Source {
    File {
        file: String,
    },
    Backend {
        backend: &'static str,
        workload: &'static str,
        key_bits: u32,
        /// Null where the operation ran unblinded.
        blinding: Option<&'static str>,
        meter: &'static str,
        seed: u64,
    },
}

#[derive(Debug, Serialize, JsonSchema)]
struct Statistics {
    /// The comparison's name.
    test: String,
    /// Welch's t, on the crop where it is largest. Positive where the second class costs more.
    t: f64,
    /// The `|t|` above which the classes differ, allowing for the number of crops and tests.
    threshold: f64,
    /// The second class's mean less the first's, uncropped.
    effect: f64,
    /// A 95% interval of the effect.
    effect_interval: [f64; 2],
    /// The smallest effect that would be found nine times in ten. Null with too few samples.
    detectable: Option<f64>,
    classes: [ClassSummary; 2],
}

#[derive(Debug, Serialize, JsonSchema)]
struct ClassSummary {
    name: String,
    samples: usize,
    /// Null with no samples.
    mean: Option<f64>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Comparison {
    role: Role,
    verdict: Verdict,
    #[serde(flatten)]
    statistics: Statistics,
}

impl Statistics {
    fn of(test: &Test) -> Self {
        let report = &test.report;
        Self {
            test: test.name.clone(),
            t: report.t,
            threshold: report.threshold,
            effect: report.effect,
            effect_interval: report.effect_interval,
            detectable: (test.verdict() != Verdict::Inconclusive).then_some(report.detectable),
            classes: [0, 1].map(|class| ClassSummary {
                name: test.classes[class].clone(),
                samples: report.samples[class],
                mean: (report.samples[class] > 0).then_some(report.means[class]),
            }),
        }
    }
}

impl CheckDocument {
    pub(super) fn new(finding: &Finding) -> Self {
        let deciding = finding.deciding();
        let comparison = |test: &Test| Comparison {
            role: test.role,
            verdict: test.verdict(),
            statistics: Statistics::of(test),
        };
        Self {
            format: FORMAT,
            version: 1,
            verdict: finding.conclusion().verdict(),
            reason: finding.conclusion(),
            unit: finding.unit,
            deciding: Statistics::of(deciding),
            samples: match &finding.releases {
                Some(releases) => releases.operations,
                None => deciding.observations.len() as u64,
            },
            source: match &finding.subject {
                Subject::File { name, .. } => Source::File { file: name.clone() },
                &Subject::Backend { spec, meter, seed } => Source::Backend {
                    backend: spec.backend.name(),
                    workload: spec.workload.name(),
                    key_bits: spec.key_bits,
                    blinding: spec.blinding_used().map(|blinding| blinding.name()),
                    meter: meter.name(),
                    seed,
                },
            },
            releases: finding.releases.clone(),
            tests: finding.tests.iter().map(comparison).collect(),
            warnings: finding.warnings.clone(),
        }
    }
}
