//! The flags that override a config, in groups that commands pick from.

use std::path::PathBuf;

use clap::Args;
use ctopt_game::{Adversary, Bound, Buckets, Family, Headroom, Lifetime, Rate};
use ctopt_measure::Meter;
use ctopt_workloads::{Blinding, Workload};

use crate::input::{BackendName, Bits, CeilingText, Given, Name, SampleCount, Utilization, Whole};

/// A config and everything that overrides it.
#[derive(Clone, Debug, Default, Args)]
pub struct Flags {
    /// A config in TOML or JSON; flags override it
    #[arg(short, long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    #[command(flatten)]
    pub threat: ThreatFlags,
    #[command(flatten)]
    pub key: KeyFlags,
    #[command(flatten)]
    pub padding: PaddingFlags,
    #[command(flatten)]
    pub costs: CostFlags,
    #[command(flatten)]
    pub bench: BenchFlags,
    #[command(flatten)]
    pub capacity: CapacityFlags,
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Threat")]
pub struct ThreatFlags {
    /// How long one key is in use, such as "90 days"
    #[arg(long, value_name = "DURATION", allow_hyphen_values = true)]
    pub key_lifetime: Option<Given<Lifetime>>,
    /// The most operations under one key, on all servers, such as 100/s or 1e6/day
    #[arg(long, value_name = "RATE", allow_hyphen_values = true)]
    pub access_rate: Option<Given<Rate>>,
    /// concurrent or sequential [default: concurrent]
    #[arg(long, value_name = "NAME")]
    pub adversary: Option<Given<Name<Adversary>>>,
    /// tight, types or polynomial [default: tight]
    #[arg(long, value_name = "NAME")]
    pub bound: Option<Given<Name<Bound>>>,
    /// The most buckets to weigh, from 1 to 64 [default: 8]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub max_buckets: Option<Given<Buckets>>,
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Key")]
pub struct KeyFlags {
    /// The key size that would do with no side channel
    #[arg(long, value_name = "BITS", allow_negative_numbers = true)]
    pub reference_bits: Option<Given<Bits>>,
    /// safe-prime, wiener or prime-order [default: safe-prime]
    #[arg(long, value_name = "NAME")]
    pub family: Option<Given<Name<Family>>>,
    /// The fixed modulus size of a prime-order subgroup
    #[arg(long, value_name = "BITS", allow_negative_numbers = true)]
    pub modulus_bits: Option<Given<Bits>>,
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Padding")]
pub struct PaddingFlags {
    /// Raise each leaky cost by this before bucketing [default: 5%; 0% for instructions]
    #[arg(long, value_name = "PERCENT", allow_hyphen_values = true)]
    pub headroom: Option<Given<Headroom>>,
    /// The last boundary: auto, observed, a time such as "50 ms", or a count [default: auto]
    #[arg(long, value_name = "CEILING", allow_hyphen_values = true)]
    pub ceiling: Option<Given<CeilingText>>,
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Costs")]
pub struct CostFlags {
    /// The cost table
    #[arg(long, value_name = "FILE")]
    pub costs: Option<PathBuf>,
    /// The backends to measure and to weigh: ct-window, leaky-window, ct-always-multiply,
    /// leaky-square-multiply, scatter-gather, permute-scatter-gather, openssl-consttime,
    /// openssl-mont, gmp-sec, gmp-powm, libgcrypt, or your own
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub backend: Option<Vec<Given<BackendName>>>,
    /// exp, elgamal, elgamal-fermat or ecdh; for bench also rsa, rsa3, paillier, paillier-encrypt,
    /// pedersen, srp or srp-proof [default: the table's, or elgamal]
    #[arg(long, value_name = "NAME")]
    pub workload: Option<Given<Name<Workload>>>,
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Measuring")]
pub struct BenchFlags {
    /// time, cpu-time, cycles, instructions or valgrind [default: time]
    #[arg(long, value_name = "NAME")]
    pub meter: Option<Given<Name<Meter>>>,
    /// squared or fresh [default: squared]
    #[arg(long, value_name = "NAME")]
    pub blinding: Option<Given<Name<Blinding>>>,
    /// Samples for each cell [default: 1000; 300 for a quick look]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub samples: Option<Given<SampleCount>>,
    /// Fixes the keys, the inputs and their order, and the bootstrap
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub seed: Option<Given<Whole>>,
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Capacity")]
pub struct CapacityFlags {
    /// The expected operations to size servers for, such as 80/s
    #[arg(long, value_name = "RATE", allow_hyphen_values = true)]
    pub load: Option<Given<Rate>>,
    /// The share of a core or a request slot that may be in use [default: 0.7]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    pub utilization: Option<Given<Utilization>>,
}

impl Flags {
    /// The flags given that decide which key sizes `bench` measures, as they were typed.
    pub fn sizing_words(&self) -> Vec<(&'static str, String)> {
        let threat = &self.threat;
        let given = [
            ("--reference-bits", text(&self.key.reference_bits)),
            ("--key-lifetime", text(&threat.key_lifetime)),
            ("--access-rate", text(&threat.access_rate)),
            ("--adversary", text(&threat.adversary)),
            ("--bound", text(&threat.bound)),
            ("--max-buckets", text(&threat.max_buckets)),
        ];
        given
            .into_iter()
            .filter_map(|(flag, text)| Some((flag, text?)))
            .collect()
    }
}

fn text<T>(given: &Option<Given<T>>) -> Option<String> {
    given.as_ref().map(|given| given.text.clone())
}
