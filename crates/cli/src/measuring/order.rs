//! What one run is to measure, checked in full before anything runs.

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow, bail};
use ctopt_ctcore::Kernel;
use ctopt_game::{Family, Game, Keys};
use ctopt_workloads::{Backend, Spec, Workload};

use super::sizes::{self, Growth};
use crate::config::CommandEntry;
use crate::costs::table::{TableCell, check_class};
use crate::input::{BackendName, nearest};
use crate::settings::Settings;

/// How the key sizes are chosen.
#[derive(Clone, Copy)]
pub enum Sizes<'a> {
    /// Every backend at these sizes, which came from this flag or key.
    Listed(&'a [u32], &'a str),
    /// All that the game could pick, and all of these cells, which would otherwise go on competing
    /// with their old costs.
    Thorough(&'a Game, &'a [TableCell]),
    /// A few that cover the game.
    Quick(&'a Game),
}

/// The lengths of one key's parts.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub key_bits: u32,
    pub modulus_bits: u32,
    pub exponent_bits: u32,
}

/// The cells to measure.
pub struct Order<'a> {
    pub settings: &'a Settings,
    pub keys: Keys,
    pub workload: Workload,
    pub samples: usize,
    pub seed: u64,
    pub built_in: Vec<Spec>,
    pub commands: Vec<(&'a CommandEntry, Shape)>,
}

impl<'a> Order<'a> {
    pub fn new(
        settings: &'a Settings,
        workload: Workload,
        sizes: Sizes,
        samples: usize,
        kernel: Kernel,
    ) -> Result<Self> {
        settings.check_family_fits(workload)?;
        let mut order = Self {
            settings,
            keys: settings.keys()?,
            workload,
            samples,
            seed: settings
                .seed()
                .unwrap_or_else(|| rand::random::<u32>().into()),
            built_in: Vec::new(),
            commands: Vec::new(),
        };
        let listed = &settings.config.costs;
        let backends = settings.backends().unwrap_or_else(|| {
            let fastest =
                [Backend::CtWindow, Backend::LeakyWindow].map(|b| BackendName(b.name().to_owned()));
            let mut names =
                Vec::from_iter(listed.commands.iter().map(|entry| entry.backend.clone()));
            names.extend(
                fastest
                    .into_iter()
                    .filter(|name| listed.commands.iter().all(|entry| entry.backend != *name)),
            );
            names
        });
        for name in &backends {
            if let Some(entry) = listed.commands.iter().find(|entry| entry.backend == *name) {
                let constant_time = entry.constant_time.value;
                check_class(name, constant_time)
                    .with_context(|| settings.key_place("costs.commands"))?;
                let shapes = match sizes {
                    // The user's program may have curves and sizes that ours have not.
                    Sizes::Listed(bits, place) => order
                        .shapes(bits.iter().copied().collect())
                        .context(place.to_owned())?,
                    _ => order.shapes(order.key_bits(
                        sizes,
                        &name.0,
                        constant_time,
                        Growth::Unknown,
                    )?)?,
                };
                order
                    .commands
                    .extend(shapes.into_iter().map(|shape| (entry, shape)));
            } else if let Some(backend) = Backend::from_name(&name.0) {
                order.add_built_in(backend, sizes, kernel)?;
            } else if listed.files.iter().all(|entry| entry.backend != *name) {
                return Err(unknown_backend(name, settings))
                    .with_context(|| settings.backends_place());
            }
        }
        if order.built_in.is_empty() && order.commands.is_empty() {
            bail!(
                "{}: there is nothing to measure, as each backend has only files, or no safe key \
                 size; name another backend, or give --key-bits",
                settings.backends_place()
            );
        }
        Ok(order)
    }

    fn add_built_in(&mut self, backend: Backend, sizes: Sizes, kernel: Kernel) -> Result<()> {
        let subgroup = self.keys.family() == Family::PrimeOrder && self.workload != Workload::Ecdh;
        if subgroup && self.workload.bounded() && self.keys.modulus_bits().is_none() {
            bail!(
                "{} with prime-order keys needs a modulus size; give --modulus-bits, or \
                 `modulus_bits` under [key], or use the ecdh workload",
                self.workload
            );
        }
        // A backend that can't run the workload is bad input even where its library is missing.
        let growth = match backend.library_version() {
            Ok(None) => Growth::Smooth,
            _ => Growth::Unknown,
        };
        let key_bits = self.key_bits(sizes, backend.name(), backend.constant_time(), growth)?;
        for shape in self.shapes(key_bits)? {
            let mut spec = Spec::new(backend, self.workload, shape.key_bits);
            spec.modulus_bits = shape.modulus_bits;
            spec.exponent_bits = shape.exponent_bits;
            spec.blinding = self.settings.blinding();
            spec.kernel = kernel;
            spec.check()?;
            self.built_in.push(spec);
        }
        Ok(())
    }

    /// The sizes to measure one backend at.
    fn key_bits(
        &self,
        sizes: Sizes,
        backend: &str,
        constant_time: bool,
        growth: Growth,
    ) -> Result<BTreeSet<u32>> {
        let max_buckets = self.settings.max_buckets();
        let mut wanted = match sizes {
            Sizes::Listed(bits, place) => {
                let rounded = bits.iter().map(|&bits| self.runnable(bits));
                rounded
                    .collect::<Result<BTreeSet<_>>>()
                    .context(place.to_owned())?
            }
            Sizes::Thorough(game, _) | Sizes::Quick(game) if constant_time => {
                BTreeSet::from([self
                    .runnable(game.reference().bits())
                    .context("the reference size")?])
            }
            Sizes::Thorough(game, _) => sizes::thorough(game, max_buckets, growth),
            Sizes::Quick(game) => sizes::quick(game, max_buckets),
        };
        let round = |bits| self.workload.round_key_bits(bits);
        wanted = wanted.into_iter().filter_map(round).collect();
        if let Sizes::Thorough(_, held) = sizes {
            let own = held.iter().filter(|cell| cell.backend.0 == backend);
            let held = own.filter_map(|cell| u32::try_from(cell.key_bits.0).ok());
            wanted.extend(held.filter(|&bits| self.keys.check(bits).is_ok()));
        }
        Ok(wanted)
    }

    fn shapes(&self, key_bits: BTreeSet<u32>) -> Result<Vec<Shape>> {
        let shape = |key_bits| {
            self.keys.check(key_bits)?;
            Ok(Shape {
                key_bits,
                modulus_bits: self.keys.modulus_bits().unwrap_or(key_bits),
                exponent_bits: self.keys.exponent_bits(key_bits)?,
            })
        };
        key_bits.into_iter().map(shape).collect()
    }

    /// The size that is measured for `bits`: for `ecdh`, the next curve's.
    fn runnable(&self, bits: u32) -> Result<u32> {
        self.keys.check(bits)?;
        let (workload, range) = (self.workload, self.workload.key_bits());
        workload.round_key_bits(bits).ok_or_else(|| {
            anyhow!(
                "{bits} bits is out of range for {workload}; use {} to {}",
                range.start(),
                range.end()
            )
        })
    }

    /// Drops the cells for which `done` holds, given a backend's name and a key size.
    pub fn skip(&mut self, done: impl Fn(&str, u32) -> bool) {
        self.built_in
            .retain(|spec| !done(spec.backend.name(), spec.key_bits));
        self.commands
            .retain(|(entry, shape)| !done(&entry.backend.0, shape.key_bits));
    }
}

fn unknown_backend(name: &BackendName, settings: &Settings) -> anyhow::Error {
    let commands = settings
        .config
        .costs
        .commands
        .iter()
        .map(|entry| entry.backend.0.as_str());
    let known: Vec<&str> = Backend::ALL
        .iter()
        .map(|backend| backend.name())
        .chain(commands)
        .collect();
    let hint = nearest(&name.0, known.iter().copied())
        .map_or(String::new(), |near| format!(" (did you mean `{near}`?)"));
    anyhow!(
        "`{name}` is not a backend that can be measured{hint}; use one of {}, or give it a \
         [[costs.commands]] entry",
        known.join(", ")
    )
}
