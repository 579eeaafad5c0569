//! A config under its flags and over the defaults: the one place that decides which holds.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use ctopt_bucketing::Unit;
use ctopt_game::{
    Buckets, Ceiling, Family, Game, Headroom, Keys, Lifetime, Padding, Rate, Reference, Threat,
};
use ctopt_measure::Meter;
use ctopt_workloads::{Blinding, Workload};

use crate::args::Flags;
use crate::config::Config;
use crate::input::file::{is_dash, shown};
use crate::input::{BackendName, CeilingText, Given};
use crate::output;

/// The file that `init` writes.
pub const DEFAULT_CONFIG: &str = "ctopt.toml";

/// Everything that the user asked for.
#[derive(Debug)]
pub struct Settings {
    pub flags: Flags,
    pub config: Config,
}

/// The flag's value, or else the config's.
fn either<T: Clone>(flag: &Option<Given<T>>, key: &Option<Given<T>>) -> Option<T> {
    flag.as_ref()
        .or(key.as_ref())
        .map(|given| given.value.clone())
}

impl Settings {
    /// Reads the config that the flags name, if any.
    pub fn new(flags: Flags) -> Result<Self> {
        let config = flags
            .config
            .as_deref()
            .map(Config::load)
            .transpose()?
            .unwrap_or_default();
        Ok(Self { flags, config })
    }

    /// The same, for a command that needs a threat. Where the flags say nothing of one, so that
    /// the command could only fail, it falls back on the config in the working folder.
    pub fn with_threat(mut flags: Flags) -> Result<Self> {
        let silent = flags.threat.key_lifetime.is_none()
            && flags.threat.access_rate.is_none()
            && flags.key.reference_bits.is_none();
        if flags.config.is_none() && silent && Path::new(DEFAULT_CONFIG).is_file() {
            output::note(&format!("Using {DEFAULT_CONFIG}."));
            flags.config = Some(DEFAULT_CONFIG.into());
        }
        Self::new(flags)
    }

    /// Where a setting came from, for an error: its flag, or its key in the config.
    pub fn place(&self, flagged: bool, flag: &str, key: &str) -> String {
        if flagged {
            flag.to_owned()
        } else {
            self.key_place(key)
        }
    }

    /// A key of the config, for an error.
    pub fn key_place(&self, key: &str) -> String {
        match &self.flags.config {
            Some(path) => format!("{}: `{key}`", shown(path)),
            None => format!("`{key}`"),
        }
    }

    fn missing(&self, table: &str, key: &str, example: &str) -> anyhow::Error {
        let flag = key.replace('_', "-");
        match &self.flags.config {
            Some(path) => anyhow!(
                "{}: `{table}.{key}` is missing; add `{key} = {example}` under [{table}], or give --{flag}",
                shown(path)
            ),
            None if Path::new(DEFAULT_CONFIG).is_file() => anyhow!(
                "--{flag} is missing; give it, as in `--{flag} {example}`, or take what the flags \
                 leave out from the config here, with `--config {DEFAULT_CONFIG}`"
            ),
            None => anyhow!(
                "--{flag} is missing; give it, as in `--{flag} {example}`, or give --config with \
                 `{key}` under [{table}] (`ctopt init` writes one)"
            ),
        }
    }

    /// A path from the config, which is relative to the config's folder.
    pub fn beside_config(&self, path: &Path) -> PathBuf {
        match self.flags.config.as_deref().and_then(Path::parent) {
            Some(folder) if !is_dash(path) => folder.join(path),
            _ => path.to_owned(),
        }
    }

    pub fn lifetime(&self) -> Option<Lifetime> {
        either(
            &self.flags.threat.key_lifetime,
            &self.config.threat.key_lifetime,
        )
    }

    pub fn access_rate(&self) -> Option<Rate> {
        either(
            &self.flags.threat.access_rate,
            &self.config.threat.access_rate,
        )
    }

    pub fn offline_rate(&self) -> Option<Rate> {
        either(&None, &self.config.threat.offline_rate)
    }

    pub fn threat(&self) -> Result<Threat> {
        let rate_flagged = self.flags.threat.access_rate.is_some();
        let place = self.place(rate_flagged, "--access-rate", "threat.access_rate");
        self.threat_at(self.lifetime(), self.access_rate(), &place)
    }

    /// The threat with another lifetime or rate. `place` is blamed if they make too many queries.
    pub fn threat_at(
        &self,
        lifetime: Option<Lifetime>,
        rate: Option<Rate>,
        place: &str,
    ) -> Result<Threat> {
        let (flags, config) = (&self.flags.threat, &self.config.threat);
        Threat::new(
            lifetime.ok_or_else(|| self.missing("threat", "key_lifetime", "\"365 days\""))?,
            rate.ok_or_else(|| self.missing("threat", "access_rate", "\"100/s\""))?,
            either(&flags.adversary, &config.adversary)
                .map(|name| name.0)
                .unwrap_or_default(),
            either(&flags.bound, &config.bound)
                .map(|name| name.0)
                .unwrap_or_default(),
        )
        .context(place.to_owned())
    }

    /// The family of keys. Curves have only one, so `ecdh` needs none named.
    pub fn keys(&self) -> Result<Keys> {
        let (flags, config) = (&self.flags.key, &self.config.key);
        let family = match either(&flags.family, &config.family) {
            Some(name) => name.0,
            None if self.workload() == Some(Workload::Ecdh) => Family::PrimeOrder,
            None => Family::default(),
        };
        let modulus_bits = either(&flags.modulus_bits, &config.modulus_bits).map(|bits| bits.0);
        Keys::new(family, modulus_bits).with_context(|| {
            self.place(
                flags.modulus_bits.is_some(),
                "--modulus-bits",
                "key.modulus_bits",
            )
        })
    }

    /// Refuses a family that `workload` has no keys in.
    pub fn check_family_fits(&self, workload: Workload) -> Result<()> {
        let keys = self.keys()?;
        if workload == Workload::Ecdh && keys != Keys::new(Family::PrimeOrder, None)? {
            let place = self.place(self.flags.key.family.is_some(), "--family", "key.family");
            bail!("{place}: ecdh runs on curves; use the prime-order family, with no modulus size");
        }
        Ok(())
    }

    pub fn reference(&self) -> Result<Reference> {
        let flag = &self.flags.key.reference_bits;
        let bits = either(flag, &self.config.key.reference_bits)
            .ok_or_else(|| self.missing("key", "reference_bits", "2048"))?;
        (self.keys()?.reference(bits.0))
            .with_context(|| self.place(flag.is_some(), "--reference-bits", "key.reference_bits"))
    }

    pub fn game(&self) -> Result<Game> {
        Ok(Game::new(self.threat()?, self.reference()?))
    }

    /// The most buckets, where the user gave a number.
    pub fn bucket_limit(&self) -> Option<Buckets> {
        either(&self.flags.threat.max_buckets, &self.config.buckets.max)
    }

    pub fn max_buckets(&self) -> Buckets {
        self.bucket_limit().unwrap_or(Buckets::DEFAULT_MAX)
    }

    /// The headroom and the ceiling, for costs in `unit`.
    pub fn padding(&self, unit: Unit) -> Result<Padding> {
        let (flags, config) = (&self.flags.padding, &self.config.buckets);
        let ceiling = match either(&flags.ceiling, &config.ceiling) {
            None => Ceiling::Auto,
            Some(CeilingText::Rule(rule)) => rule,
            Some(CeilingText::Cost(cost)) => Ceiling::Value(
                cost.in_unit(unit)
                    .map_err(|reason| anyhow!("{}: {reason}", self.ceiling_place()))?,
            ),
        };
        let headroom = either(&flags.headroom, &config.headroom);
        Ok(Padding::new(
            headroom.unwrap_or(Headroom::default_for(unit)),
            ceiling,
        ))
    }

    pub fn ceiling_place(&self) -> String {
        self.place(
            self.flags.padding.ceiling.is_some(),
            "--ceiling",
            "buckets.ceiling",
        )
    }

    pub fn table_path(&self) -> Option<PathBuf> {
        let named = self
            .config
            .costs
            .table
            .as_deref()
            .map(|path| self.beside_config(path));
        self.flags.costs.costs.clone().or(named)
    }

    /// Every file that a result is computed from, and so must not be written over.
    pub fn input_paths(&self) -> Vec<PathBuf> {
        let files = self
            .config
            .costs
            .files
            .iter()
            .map(|entry| self.beside_config(&entry.file));
        files
            .chain(self.flags.config.clone())
            .chain(self.table_path())
            .collect()
    }

    /// The backends that were named, without repeats.
    pub fn backends(&self) -> Option<Vec<BackendName>> {
        let named = self
            .flags
            .costs
            .backend
            .as_ref()
            .or(self.config.costs.backends.as_ref())?;
        let mut backends = Vec::new();
        for given in named {
            if !backends.contains(&given.value) {
                backends.push(given.value.clone());
            }
        }
        Some(backends)
    }

    pub fn backends_place(&self) -> String {
        self.place(
            self.flags.costs.backend.is_some(),
            "--backend",
            "costs.backends",
        )
    }

    /// The workload that was named. Where none was, a table's holds.
    pub fn workload(&self) -> Option<Workload> {
        either(&self.flags.costs.workload, &self.config.costs.workload).map(|name| name.0)
    }

    pub fn workload_place(&self) -> String {
        self.place(
            self.flags.costs.workload.is_some(),
            "--workload",
            "costs.workload",
        )
    }

    pub fn meter(&self) -> Meter {
        either(&self.flags.bench.meter, &self.config.bench.meter)
            .map(|name| name.0)
            .unwrap_or_default()
    }

    pub fn blinding(&self) -> Blinding {
        either(&self.flags.bench.blinding, &self.config.bench.blinding)
            .map(|name| name.0)
            .unwrap_or_default()
    }

    pub fn samples(&self) -> Option<usize> {
        either(&self.flags.bench.samples, &self.config.bench.samples).map(|count| count.0)
    }

    pub fn seed(&self) -> Option<u64> {
        either(&self.flags.bench.seed, &self.config.bench.seed).map(|seed| seed.0)
    }

    pub fn load(&self) -> Option<Rate> {
        either(&self.flags.capacity.load, &self.config.capacity.load)
    }

    pub fn utilization(&self) -> f64 {
        either(
            &self.flags.capacity.utilization,
            &self.config.capacity.utilization,
        )
        .map_or(0.7, |share| share.0)
    }
}
