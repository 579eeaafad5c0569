//! The JSON of `solve`, and the parts of it that other documents share.

use std::collections::HashMap;

use ctopt_bucketing::Unit;
use ctopt_game::{
    Adversary, Bound, Buckets, Candidate, Ceiling, Family, Game, Headroom, Padding, Plan, Queries,
    Rate, Reference,
};
use ctopt_workloads::Workload;
use schemars::JsonSchema;
use serde::Serialize;

use super::unmeasured::{self, Unmeasured};
use super::{ASSUMPTIONS, warnings};
use crate::costs::table::CellBlinding;
use crate::costs::{Costs, Source};
use crate::input::{Name, json};
use crate::output::Warning;
use crate::settings::Settings;

pub const FORMAT: &str = "ctopt-plan";

/// The cheapest safe deployment, and the others that are safe. Costs are in `unit`.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(title = "ctopt plan")]
pub struct PlanDocument {
    #[schemars(extend("const" = FORMAT))]
    format: &'static str,
    #[schemars(extend("const" = json::VERSION))]
    version: u64,
    pub threat: ThreatPart,
    pub key: KeyPart,
    pub padding: PaddingPart,
    pub workload: Name<Workload>,
    pub unit: Name<Unit>,
    /// Where the costs came from.
    pub sources: Vec<Source>,
    pub requirements: Vec<Requirement>,
    #[serde(flatten)]
    pub verdict: Verdict,
    /// How the choice was blinded when it was measured. Null where its source doesn't say.
    pub blinding: Option<CellBlinding>,
    /// An approximate 95% block-bootstrap interval for `saving`, with the boundaries held fixed.
    pub saving_interval: Option<[f64; 2]>,
    /// All safe candidates, cheapest first.
    pub candidates: Vec<CandidatePart>,
    /// The bucket counts that could not compete, as no long enough key was measured.
    pub unmeasured: Vec<Unmeasured>,
    /// The choice on a slower machine, with its boundaries fixed.
    pub if_slower: Vec<Slower>,
    /// Null without a load, or where costs are not in ns.
    pub capacity: Option<Capacity>,
    /// What a leaky choice relies on. Empty for a constant-time choice.
    pub assumptions: Vec<&'static str>,
    pub warnings: Vec<Warning>,
}

/// The threat, resolved.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ThreatPart {
    pub key_lifetime_s: f64,
    /// Per second.
    pub access_rate: f64,
    /// The queries that the key can face.
    pub queries: u64,
    pub adversary: Name<Adversary>,
    pub bound: Name<Bound>,
    /// The adversary's group operations per second, if given.
    pub offline_rate: Option<f64>,
    /// The group operations in the key's whole lifetime, given an offline rate.
    pub offline_steps: Option<f64>,
}

/// The security to match.
#[derive(Debug, Serialize, JsonSchema)]
pub struct KeyPart {
    pub family: Name<Family>,
    pub reference_bits: u32,
    pub modulus_bits: Option<u32>,
}

/// How leaky samples were prepared.
#[derive(Debug, Serialize, JsonSchema)]
pub struct PaddingPart {
    pub headroom_percent: u16,
    /// `auto`, `observed` or `fixed`.
    pub ceiling: &'static str,
}

/// What one bucket count asks of the key.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Requirement {
    pub buckets: usize,
    /// The bits of security lost against the reference.
    pub loss_bits: f64,
    /// The timing measurements in the adversary's best response.
    pub measurements: u64,
    /// The group operations in the adversary's best response, given an offline rate.
    pub offline_steps: Option<f64>,
    /// The shortest safe key; null where the family ends first.
    pub min_key_bits: Option<u32>,
}

/// The equilibrium, and the best of each kind.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Verdict {
    /// The cheapest safe candidate.
    pub choice: Option<CandidatePart>,
    /// The cheapest safe constant-time candidate.
    pub baseline: Option<CandidatePart>,
    /// The cheapest safe leaky candidate.
    pub best_leaky: Option<CandidatePart>,
    /// 1 − best_leaky / baseline: negative where constant time wins.
    pub saving: Option<f64>,
}

/// A safe deployment.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CandidatePart {
    pub backend: String,
    pub constant_time: bool,
    pub key_bits: u32,
    pub exponent_bits: u32,
    pub buckets: usize,
    /// When replies are released. Empty for constant time.
    pub boundaries: Vec<u64>,
    /// The mean, with headroom, padding and the ceiling.
    pub mean_cost: f64,
    /// The mean of the raw samples.
    pub mean_compute: f64,
    /// The median of the raw samples as released.
    pub p50: u64,
    /// The 99th percentile of the raw samples as released.
    pub p99: u64,
    pub loss_bits: f64,
    pub margin_bits: f64,
    /// The most queries at which this is safe, up to 10^18. Null where there is no limit.
    pub max_queries: Option<u64>,
    /// The same as a rate per second, over the threat's key lifetime.
    pub max_access_rate: Option<f64>,
    /// The same as a lifetime, at the threat's access rate.
    pub max_key_lifetime_s: Option<f64>,
}

/// The choice with every sample multiplied by `factor`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Slower {
    pub factor: f64,
    pub mean_cost: f64,
    pub p99: u64,
    /// The samples that would pass the last boundary.
    pub overruns: u64,
}

/// What a load takes.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Capacity {
    pub load_per_s: f64,
    pub utilization: f64,
    /// The request slots in use, waiting included.
    pub workers: u64,
    /// The cores that compute.
    pub cores: u64,
    /// The cores that the constant-time baseline would take.
    pub baseline_cores: Option<u64>,
}

impl ThreatPart {
    pub fn new(game: &Game, settings: &Settings) -> Self {
        let threat = game.threat();
        Self {
            key_lifetime_s: threat.lifetime().seconds(),
            access_rate: threat.access_rate().hertz(),
            queries: threat.queries().get(),
            adversary: Name(threat.adversary()),
            bound: Name(threat.bound()),
            offline_rate: settings.offline_rate().map(Rate::hertz),
            offline_steps: offline_steps(game, settings),
        }
    }
}

fn offline_steps(game: &Game, settings: &Settings) -> Option<f64> {
    Some(settings.offline_rate()?.hertz() * game.threat().lifetime().seconds())
}

impl KeyPart {
    pub fn new(game: &Game) -> Self {
        let keys = game.reference().keys();
        Self {
            family: Name(keys.family()),
            reference_bits: game.reference().bits(),
            modulus_bits: keys.modulus_bits(),
        }
    }
}

impl PaddingPart {
    pub fn new(padding: Padding) -> Self {
        Self {
            headroom_percent: padding.headroom.percent(),
            ceiling: match padding.ceiling {
                Ceiling::Auto => "auto",
                Ceiling::Observed => "observed",
                _ => "fixed",
            },
        }
    }
}

/// A row for each bucket count from 1.
pub fn requirements(game: &Game, settings: &Settings) -> Vec<Requirement> {
    let row = |buckets: Buckets| {
        let response = game.threat().best_response(buckets);
        Requirement {
            buckets: buckets.get(),
            loss_bits: response.loss_bits,
            measurements: response.measurements,
            offline_steps: offline_steps(game, settings).map(|steps| steps * response.search_share),
            min_key_bits: game.min_key_bits(buckets),
        }
    };
    settings.max_buckets().up_to().map(row).collect()
}

/// Turns candidates into their JSON. A candidate's limit on queries takes a nested search, and
/// depends on neither the lifetime nor the rate, so it is remembered across games.
#[derive(Default)]
pub struct Describer {
    max_queries: HashMap<(Reference, u32, Buckets), Option<Queries>>,
}

impl Describer {
    pub fn candidate(&mut self, game: &Game, candidate: &Candidate) -> CandidatePart {
        let (offer, cell) = (candidate.offer, candidate.offer.cell());
        let limit = (!cell.constant_time()).then(|| {
            let found = (self.max_queries)
                .entry((game.reference(), cell.key_bits(), offer.buckets()))
                .or_insert_with(|| game.max_queries(cell.key_bits(), offer.buckets()));
            // The candidate is safe at the threat's queries, whatever rounding did to the search.
            let faced = game.threat().queries();
            found.map_or(faced, |found| found.max(faced))
        });
        CandidatePart {
            backend: cell.backend().to_owned(),
            constant_time: cell.constant_time(),
            key_bits: cell.key_bits(),
            exponent_bits: candidate.exponent_bits,
            buckets: offer.buckets().get(),
            boundaries: offer
                .schedule()
                .map_or(Vec::new(), |schedule| schedule.boundaries().to_vec()),
            mean_cost: offer.mean_cost(),
            mean_compute: cell.mean(),
            p50: offer.release(cell.median()),
            p99: offer.release(cell.p99()),
            loss_bits: candidate.loss_bits,
            margin_bits: candidate.margin_bits,
            max_queries: limit.map(|queries| queries.get()),
            max_access_rate: limit.map(|queries| queries.max_rate(game.threat().lifetime())),
            max_key_lifetime_s: limit
                .map(|queries| queries.max_lifetime(game.threat().access_rate())),
        }
    }

    pub fn verdict(&mut self, plan: &Plan) -> Verdict {
        let mut part =
            |candidate: Option<&Candidate>| Some(self.candidate(plan.game(), candidate?));
        Verdict {
            choice: part(plan.choice()),
            baseline: part(plan.baseline()),
            best_leaky: part(plan.best_leaky()),
            saving: plan.saving(),
        }
    }
}

impl Capacity {
    /// What the choice takes at `load`, where costs are times.
    pub fn new(verdict: &Verdict, unit: Unit, load: f64, utilization: f64) -> Option<Self> {
        let choice = verdict.choice.as_ref().filter(|_| unit == Unit::Ns)?;
        // The slack keeps a quotient such as 7 / 0.7 from rounding up to 11.
        let needed = |ns: f64| (load * ns / 1e9 / utilization * (1.0 - 1e-12)).ceil() as u64;
        Some(Self {
            load_per_s: load,
            utilization,
            workers: needed(choice.mean_cost),
            cores: needed(choice.mean_compute),
            baseline_cores: verdict
                .baseline
                .as_ref()
                .map(|baseline| needed(baseline.mean_compute)),
        })
    }
}

impl PlanDocument {
    pub fn new(plan: &Plan, costs: &Costs, settings: &Settings) -> Self {
        let game = plan.game();
        let mut describer = Describer::default();
        let verdict = describer.verdict(plan);
        let leaky = verdict
            .choice
            .as_ref()
            .is_some_and(|choice| !choice.constant_time);
        let mut document = Self {
            format: FORMAT,
            version: json::VERSION,
            threat: ThreatPart::new(game, settings),
            key: KeyPart::new(game),
            padding: PaddingPart::new(costs.menu.padding()),
            workload: Name(costs.workload),
            unit: Name(costs.unit),
            sources: costs.sources.clone(),
            requirements: requirements(game, settings),
            blinding: (plan.choice()).and_then(|choice| costs.blinding(choice.offer.cell())),
            saving_interval: saving_interval(plan, settings.seed().unwrap_or(1)),
            candidates: plan
                .candidates()
                .iter()
                .map(|candidate| describer.candidate(game, candidate))
                .collect(),
            unmeasured: unmeasured::by_backend(plan.gaps(), costs),
            if_slower: plan.choice().map_or(Vec::new(), if_slower),
            capacity: (settings.load()).and_then(|load| {
                Capacity::new(&verdict, costs.unit, load.hertz(), settings.utilization())
            }),
            assumptions: if leaky {
                ASSUMPTIONS.to_vec()
            } else {
                Vec::new()
            },
            warnings: Vec::new(),
            verdict,
        };
        document.warnings = warnings::for_plan(plan, costs, settings, &document);
        document
    }
}

fn saving_interval(plan: &Plan, seed: u64) -> Option<[f64; 2]> {
    let (baseline, leaky) = (plan.baseline()?.offer, plan.best_leaky()?.offer);
    ctopt_timings::saving_interval(&baseline.priced_values(), &leaky.priced_values(), seed)
}

fn if_slower(choice: &Candidate) -> Vec<Slower> {
    let slower = |by: Headroom| {
        let released = choice.offer.if_slower(by);
        Slower {
            factor: f64::from(100 + by.percent()) / 100.0,
            mean_cost: released.mean,
            p99: released.p99,
            overruns: released.overruns,
        }
    };
    [10, 20]
        .into_iter()
        .flat_map(Headroom::from_percent)
        .map(slower)
        .collect()
}
