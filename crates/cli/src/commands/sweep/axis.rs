//! The input that a sweep varies, and its values.

use anyhow::{Context, Result, anyhow, bail};
use ctopt_game::{Family, Game, Lifetime, Rate};
use schemars::JsonSchema;
use serde::Serialize;

use crate::input::{Bits, Given};
use crate::output::human::{self, Round};
use crate::settings::Settings;

/// The input that varies. Its values are per second, in seconds, or in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Axis {
    #[value(alias = "access_rate")]
    AccessRate,
    #[value(alias = "key_lifetime")]
    KeyLifetime,
    #[value(alias = "reference_bits")]
    ReferenceBits,
}

impl Axis {
    pub fn title(self) -> &'static str {
        match self {
            Self::AccessRate => "access rate",
            Self::KeyLifetime => "key lifetime",
            Self::ReferenceBits => "reference size",
        }
    }

    /// Reads a value that was given with `flag`.
    pub fn parse(self, text: &str, flag: &str) -> Result<f64> {
        match self {
            Self::AccessRate => text.parse().map(|rate: Given<Rate>| rate.value.hertz()),
            Self::KeyLifetime => text
                .parse()
                .map(|lifetime: Given<Lifetime>| lifetime.value.seconds()),
            Self::ReferenceBits => text.parse().map(|bits: Given<Bits>| bits.value.0.into()),
        }
        .map_err(|reason| anyhow!("{flag}: {reason}"))
    }

    /// A value in words.
    pub fn show(self, value: f64, round: Round) -> String {
        match self {
            Self::AccessRate => human::rate(value, round),
            Self::KeyLifetime => human::duration(value, round),
            Self::ReferenceBits => format!("{value} bits"),
        }
    }

    /// The range that is swept unless one is given.
    pub fn default_range(self) -> [f64; 2] {
        match self {
            Self::AccessRate => [0.01, 1e6],
            Self::KeyLifetime => [86_400.0, 10_000.0 * 86_400.0],
            Self::ReferenceBits => [1024.0, 4096.0],
        }
    }

    /// So many values from one end to the other: in equal ratios, or for sizes in equal steps.
    pub fn spread(
        self,
        [from, to]: [f64; 2],
        points: u64,
        settings: &Settings,
    ) -> Result<Vec<f64>> {
        if from > to {
            let [from, to] = [from, to].map(|end| self.show(end, Round::Nearest));
            bail!("--from, {from}, is above --to, {to}; give both, the lower as --from");
        }
        let size_step = if settings.keys()?.family() == Family::Wiener {
            256.0
        } else {
            1.0
        };
        let value = |index: u64| {
            let along = index as f64 / (points - 1) as f64;
            match self {
                _ if index == 0 => from,
                _ if index == points - 1 => to,
                Self::ReferenceBits => {
                    ((from + (to - from) * along) / size_step).round() * size_step
                }
                // Twelve digits keep the decades of a range such as 1 to 1e6 round.
                _ => {
                    let exact = (from.ln() + (to.ln() - from.ln()) * along).exp();
                    format!("{exact:.11e}").parse().unwrap_or(exact)
                }
            }
        };
        Ok((0..points).map(value).collect())
    }

    /// The game of the settings, with this input at `value`.
    pub fn game(self, settings: &Settings, value: f64) -> Result<Game> {
        let place = "the sweep's range (--from, --to or --values)";
        let (mut lifetime, mut rate) = (settings.lifetime(), settings.access_rate());
        match self {
            Self::AccessRate => rate = Some(Rate::per_second(value)?),
            Self::KeyLifetime => lifetime = Some(Lifetime::from_seconds(value)?),
            Self::ReferenceBits => {
                let reference = settings.keys()?.reference(value as u32).context(place)?;
                return Ok(Game::new(settings.threat()?, reference));
            }
        }
        Ok(Game::new(
            settings.threat_at(lifetime, rate, place)?,
            settings.reference()?,
        ))
    }
}
