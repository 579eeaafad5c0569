//! The flags that override a config, in groups that commands pick from.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use ctopt_game::{
    Adversary, Attack, Bound, Buckets, Family, Group, Headroom, Lifetime, MaxLoss, Rate,
};
use ctopt_measure::Meter;
use ctopt_planner::Setting;
use ctopt_planner::request::CeilingRequest;
use ctopt_workloads::{Blinding, Workload};

use crate::config::Config;
use crate::input::{
    BackendName, Bits, Given, MachineKinds, Name, Nanoseconds, SampleCount, Utilization, Whole,
};

/// The flags that were given, as they were typed.
#[derive(Default)]
pub struct Typed(pub BTreeMap<Setting, String>);

impl Typed {
    /// Puts a flag, if it was given, in place of its config key.
    pub fn over<T: Clone>(
        &mut self,
        setting: Setting,
        flag: &Option<Given<T>>,
        key: &mut Option<Given<T>>,
    ) {
        if let Some(given) = flag {
            self.0.insert(setting, given.text.clone());
            *key = Some(given.clone());
        }
    }

    /// The same for a list.
    pub fn over_list<T: Clone>(
        &mut self,
        setting: Setting,
        flag: &Option<Vec<Given<T>>>,
        key: &mut Option<Vec<Given<T>>>,
    ) {
        if let Some(list) = flag {
            self.0.insert(
                setting,
                Vec::from_iter(list.iter().map(|given| given.text.as_str())).join(","),
            );
            *key = Some(list.clone());
        }
    }

    /// The same for the cost table.
    pub fn over_table(&mut self, flag: &Option<PathBuf>, config: &mut Config) {
        if let Some(path) = flag {
            self.0
                .insert(Setting::Table, path.to_string_lossy().into_owned());
            config.costs.table = Some(path.clone());
        }
    }
}

/// Flags that take the place of a config's keys.
pub trait Overrides {
    fn apply(&self, config: &mut Config, typed: &mut Typed);
}

/// Everything that `solve`, `bench`, `sweep` and `audit` take.
#[derive(Clone, Debug, Args)]
pub struct Flags {
    /// A config in TOML or JSON; flags override it
    #[arg(short, long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    #[command(flatten)]
    pub threat: ThreatFlags,
    #[command(flatten)]
    pub key: KeyFlags,
    #[command(flatten)]
    enforce: EnforceFlags,
    #[command(flatten)]
    padding: PaddingFlags,
    #[command(flatten)]
    pub costs: CostFlags,
    #[command(flatten)]
    bench: BenchFlags,
    #[command(flatten)]
    capacity: CapacityFlags,
}

impl Overrides for Flags {
    fn apply(&self, config: &mut Config, typed: &mut Typed) {
        let groups: [&dyn Overrides; _] = [
            &self.threat,
            &self.key,
            &self.enforce,
            &self.padding,
            &self.costs,
            &self.bench,
            &self.capacity,
        ];
        groups.iter().for_each(|group| group.apply(config, typed));
    }
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Threat")]
pub struct ThreatFlags {
    /// How long one key is in use, such as "90 days"
    #[arg(long, value_name = "DURATION", allow_hyphen_values = true)]
    pub key_lifetime: Option<Given<Lifetime>>,
    /// The most operations under one key, on all servers, such as 100/s or 1e6/day
    #[arg(long, value_name = "RATE", allow_hyphen_values = true)]
    pub access_rate: Option<Given<Rate>>,
    /// Whether the adversary searches while it measures [default: concurrent]
    #[arg(long, value_name = "NAME")]
    adversary: Option<Given<Name<Adversary>>>,
    /// The bound on the leak [default: tight]
    #[arg(long, value_name = "NAME")]
    bound: Option<Given<Name<Bound>>>,
    /// The most buckets to weigh, from 1 to 64 [default: 8]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    max_buckets: Option<Given<Buckets>>,
}

impl Overrides for ThreatFlags {
    fn apply(
        &self,
        Config {
            threat, buckets, ..
        }: &mut Config,
        typed: &mut Typed,
    ) {
        typed.over(
            Setting::KeyLifetime,
            &self.key_lifetime,
            &mut threat.key_lifetime,
        );
        typed.over(
            Setting::AccessRate,
            &self.access_rate,
            &mut threat.access_rate,
        );
        typed.over(Setting::Adversary, &self.adversary, &mut threat.adversary);
        typed.over(Setting::Bound, &self.bound, &mut threat.bound);
        typed.over(Setting::MaxBuckets, &self.max_buckets, &mut buckets.max);
    }
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Key")]
pub struct KeyFlags {
    /// The key size that would do with no side channel
    #[arg(long, value_name = "BITS", allow_negative_numbers = true)]
    pub reference_bits: Option<Given<Bits>>,
    /// A standard Diffie-Hellman group, which sets the family, the modulus and the reference
    #[arg(long, value_name = "NAME")]
    pub group: Option<Given<Name<Group>>>,
    /// What key sizes are sizes of [default: the table's, or safe-prime]
    #[arg(long, value_name = "NAME")]
    family: Option<Given<Name<Family>>>,
    /// The fixed modulus size of a prime-order subgroup
    #[arg(long, value_name = "BITS", allow_negative_numbers = true)]
    modulus_bits: Option<Given<Bits>>,
    /// The attack that a longer key must make up for [default: generic]
    #[arg(long, value_name = "NAME")]
    attack: Option<Given<Name<Attack>>>,
    /// Accept that leaky code loses so many bits of security, say to keep a key [default: 0]
    #[arg(long, value_name = "BITS", allow_negative_numbers = true)]
    max_loss_bits: Option<Given<MaxLoss>>,
}

impl Overrides for KeyFlags {
    fn apply(&self, Config { key, threat, .. }: &mut Config, typed: &mut Typed) {
        typed.over(
            Setting::ReferenceBits,
            &self.reference_bits,
            &mut key.reference_bits,
        );
        typed.over(Setting::Group, &self.group, &mut key.group);
        typed.over(Setting::Family, &self.family, &mut key.family);
        typed.over(
            Setting::ModulusBits,
            &self.modulus_bits,
            &mut key.modulus_bits,
        );
        typed.over(Setting::Attack, &self.attack, &mut threat.attack);
        typed.over(
            Setting::MaxLossBits,
            &self.max_loss_bits,
            &mut key.max_loss_bits,
        );
    }
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Enforcing")]
pub struct EnforceFlags {
    /// Plan for a real server, with a deadline and a dither; each flag below implies it
    #[arg(long)]
    enforce: bool,
    /// The most by which a release may still depend on the work [default: "10 us"]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    residual: Option<Given<Nanoseconds>>,
    /// The deviation of the random delay that hides the residual [default: 20 times the residual]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    dither: Option<Given<Nanoseconds>>,
    /// The kinds of hardware or build that serve the key in its whole life [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    machine_kinds: Option<Given<MachineKinds>>,
}

impl Overrides for EnforceFlags {
    fn apply(&self, config: &mut Config, typed: &mut Typed) {
        if self.enforce
            || self.residual.is_some()
            || self.dither.is_some()
            || self.machine_kinds.is_some()
        {
            let section = config.enforce.get_or_insert_default();
            typed.0.insert(Setting::Enforce, String::new());
            typed.over(Setting::Residual, &self.residual, &mut section.residual);
            typed.over(Setting::Dither, &self.dither, &mut section.dither);
            typed.over(
                Setting::MachineKinds,
                &self.machine_kinds,
                &mut section.machine_kinds,
            );
        }
    }
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Padding")]
pub struct PaddingFlags {
    /// Raise each leaky cost by this before bucketing [default: 5%; 25% if enforced; 0% or 1% for
    /// instructions]
    #[arg(long, value_name = "PERCENT", allow_hyphen_values = true)]
    headroom: Option<Given<Headroom>>,
    /// The last boundary: auto, observed, a time such as "50 ms", or a count [default: auto]
    #[arg(long, value_name = "CEILING", allow_hyphen_values = true)]
    ceiling: Option<Given<CeilingRequest>>,
}

impl Overrides for PaddingFlags {
    fn apply(&self, Config { buckets, .. }: &mut Config, typed: &mut Typed) {
        typed.over(Setting::Headroom, &self.headroom, &mut buckets.headroom);
        typed.over(Setting::Ceiling, &self.ceiling, &mut buckets.ceiling);
    }
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Costs")]
pub struct CostFlags {
    /// The cost table
    #[arg(long, value_name = "FILE")]
    pub costs: Option<PathBuf>,
    /// The backends to measure and to weigh: ours, or your own
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    backend: Option<Vec<Given<BackendName>>>,
    /// The operation to measure and to price [default: the table's, or elgamal]
    #[arg(long, value_name = "NAME")]
    workload: Option<Given<Name<Workload>>>,
}

impl Overrides for CostFlags {
    fn apply(&self, config: &mut Config, typed: &mut Typed) {
        typed.over_table(&self.costs, config);
        typed.over_list(Setting::Backends, &self.backend, &mut config.costs.backends);
        typed.over(
            Setting::Workload,
            &self.workload,
            &mut config.costs.workload,
        );
    }
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Measuring")]
pub struct BenchFlags {
    /// What is read around each operation [default: time]
    #[arg(long, value_name = "NAME")]
    meter: Option<Given<Name<Meter>>>,
    /// How leaky backends are blinded [default: the table's, or fresh]
    #[arg(long, value_name = "NAME")]
    blinding: Option<Given<Name<Blinding>>>,
    /// Samples for each backend and key size [default: 1000; 300 for a quick look]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    samples: Option<Given<SampleCount>>,
    /// Fixes the keys, the inputs and their order, and the bootstrap
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<Given<Whole>>,
}

impl Overrides for BenchFlags {
    fn apply(&self, Config { bench, .. }: &mut Config, typed: &mut Typed) {
        typed.over(Setting::Meter, &self.meter, &mut bench.meter);
        typed.over(Setting::Blinding, &self.blinding, &mut bench.blinding);
        // Advice never repeats these two, so they need no record.
        bench.samples = self.samples.clone().or(bench.samples.take());
        bench.seed = self.seed.clone().or(bench.seed.take());
    }
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Capacity")]
pub struct CapacityFlags {
    /// The expected operations to size servers for, such as 80/s
    #[arg(long, value_name = "RATE", allow_hyphen_values = true)]
    load: Option<Given<Rate>>,
    /// The share of a core or a request slot that may be in use [default: 0.7]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    utilization: Option<Given<Utilization>>,
    /// The latency within which 99% of requests must be answered, queueing included, such as 20ms
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    p99: Option<Given<Nanoseconds>>,
}

impl Overrides for CapacityFlags {
    fn apply(&self, Config { capacity, .. }: &mut Config, typed: &mut Typed) {
        typed.over(Setting::Load, &self.load, &mut capacity.load);
        typed.over(Setting::P99, &self.p99, &mut capacity.p99);
        typed.over(
            Setting::Utilization,
            &self.utilization,
            &mut capacity.utilization,
        );
    }
}
