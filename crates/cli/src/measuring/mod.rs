//! Carrying out an [`Order`]: from backends and commands to the cells of a table.

mod command;
mod order;
mod sizes;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use ctopt_ctcore::Kernel;
use ctopt_game::Game;
use ctopt_workloads::{Class, Workload};

use crate::costs::table::{CellBlinding, Run, Table, TableCell};
use crate::exit::Status;
use crate::input::{BackendName, Name, Whole};
use crate::machine;
use crate::output::{self, Progress, human};
use crate::sampling::{Job, Sampler};
use crate::settings::Settings;
pub use order::{Order, Sizes};

pub const DEFAULT_WORKLOAD: Workload = Workload::Elgamal;

/// The worst key's cost still varies with the input, so the largest of a few is kept.
const WORST_CASE_SAMPLES: usize = 5;

const QUICK_SAMPLES: usize = 300;
/// A quick look at long keys stops after this, once it has [`QUICK_FEWEST`] samples a cell.
const QUICK_TIME: Duration = Duration::from_secs(25);
const QUICK_FEWEST: u64 = 30;

/// An order with its meter open.
pub struct Measurement<'a> {
    pub order: Order<'a>,
    sampler: Option<Sampler>,
    run: Run,
}

impl<'a> Measurement<'a> {
    pub fn open(order: Order<'a>) -> Result<Self> {
        let meter = order.settings.meter();
        let sampler = (!order.built_in.is_empty())
            .then(|| Sampler::open(meter, &mut |message| output::warn(&message)))
            .transpose()?;
        let mut run = Run {
            meter: sampler.as_ref().map(|sampler| sampler.meter().to_string()),
            seed: Some(Whole(order.seed)),
            date: Some(machine::now()),
            cpu: machine::cpu(),
            kernel: order
                .built_in
                .first()
                .map(|spec| spec.kernel.name().to_owned()),
            versions: [("ctopt".to_owned(), env!("CARGO_PKG_VERSION").to_owned())].into(),
        };
        let valgrind = sampler.as_ref().and_then(Sampler::valgrind_version);
        run.versions
            .extend(valgrind.map(|version| ("valgrind".to_owned(), version.to_owned())));
        for spec in &order.built_in {
            let version = spec.backend.library_version()?;
            run.versions
                .extend(version.map(|version| (spec.backend.to_string(), version)));
        }
        Ok(Self {
            order,
            sampler,
            run,
        })
    }

    /// The table that the run will give, with no samples in its cells yet.
    pub fn outline(&self) -> Table {
        let order = &self.order;
        let stated = order
            .commands
            .iter()
            .find_map(|(entry, _)| Some(entry.unit.as_ref()?.value.unit()));
        let unit = stated
            .filter(|_| self.sampler.is_none())
            .unwrap_or(order.settings.meter().unit());
        let cell = |backend: &str, constant_time, key_bits: u32, blinding| TableCell {
            backend: BackendName(backend.to_owned()),
            constant_time,
            key_bits: Whole(key_bits.into()),
            blinding,
            date: self.run.date.clone(),
            seed: self.run.seed,
            worst_case: None,
            samples: Vec::new(),
            unknown: Default::default(),
        };
        let built_in = order.built_in.iter().map(|spec| {
            let blinding = CellBlinding::from(spec.blinding_used());
            cell(
                spec.backend.name(),
                spec.backend.constant_time(),
                spec.key_bits,
                Some(blinding),
            )
        });
        let commands = (order.commands.iter()).map(|(entry, shape)| {
            cell(
                &entry.backend.0,
                entry.constant_time.value,
                shape.key_bits,
                None,
            )
        });
        let mut table = Table::new(unit, order.keys, order.workload, self.run.clone());
        table.cells = built_in.chain(commands).collect();
        table
    }

    /// Refuses a command whose stated unit is not the table's.
    pub fn check_units(&self) -> Result<()> {
        let Name(unit) = self.outline().unit;
        for (entry, _) in &self.order.commands {
            if let Some(stated) = &entry.unit {
                command::check_unit(entry, stated.value.unit(), unit)?;
            }
        }
        Ok(())
    }

    /// Measures until all is done or `stop` is set. One failure costs no other cell: the table has
    /// every cell that got a sample, and the errors come beside it.
    pub fn run(
        mut self,
        stop: &AtomicBool,
        mut tick: impl FnMut(u64, u64),
    ) -> (Table, Vec<anyhow::Error>) {
        let mut table = self.outline();
        let Name(unit) = table.unit;
        let order = &self.order;
        let (built_in, commands) = table.cells.split_at_mut(order.built_in.len());
        let mut errors = Vec::new();

        // Commands go first: they are the likelier to fail, and the user need not wait to see it.
        for (cell, &(entry, shape)) in commands.iter_mut().zip(&order.commands) {
            if stop.load(Ordering::Relaxed) {
                break;
            }
            output::note(&format!("Running the command for {}.", cell.label()));
            match command::run(entry, shape, order, unit, stop) {
                Ok(samples) => cell.samples = samples.into_iter().map(Whole).collect(),
                Err(error) => errors.push(error.context(cell.label())),
            }
        }

        if let Some(sampler) = &mut self.sampler {
            // Each job, with the cell that it is for.
            let mut owners = Vec::new();
            let mut jobs = Vec::new();
            for (index, &spec) in order.built_in.iter().enumerate() {
                let worst = (!spec.backend.constant_time())
                    .then_some((Class::WorstCase, WORST_CASE_SAMPLES));
                for (class, samples) in [(Class::Random, order.samples)].into_iter().chain(worst) {
                    owners.push((index, class));
                    jobs.push(Job {
                        spec,
                        class,
                        samples,
                    });
                }
            }
            let progress = Progress::new("Measuring");
            let mut report = |done, total| {
                progress.set(done, total);
                tick(done, total);
            };
            let outcome = sampler.run(&jobs, order.seed, stop, &mut report, &mut |message| {
                progress.warn(&message)
            });
            for ((index, class), values) in owners.into_iter().zip(outcome.values) {
                match class {
                    Class::WorstCase => {
                        built_in[index].worst_case = values.into_iter().max().map(Whole)
                    }
                    _ => built_in[index].samples = values.into_iter().map(Whole).collect(),
                }
            }
            errors.extend(outcome.error.map(anyhow::Error::from));
        }
        table.cells.retain(|cell| !cell.samples.is_empty());
        (table, errors)
    }

    /// Says on standard error what is about to be measured.
    pub fn announce(&self) {
        let order = &self.order;
        output::note(&format!(
            "Measuring {} of {} in {}, with {} each.",
            human::counted((order.built_in.len() + order.commands.len()) as u64, "cell"),
            order.workload,
            self.outline().unit.0,
            human::counted(order.samples as u64, "sample"),
        ));
    }
}

/// Measures a few cells that cover `game`, in about half a minute at most.
pub fn quick_look(settings: &Settings, game: &Game) -> Result<Table> {
    settings.padding(settings.meter().unit())?;
    let workload = settings.workload().unwrap_or(DEFAULT_WORKLOAD);
    let samples = settings.samples().unwrap_or(QUICK_SAMPLES);
    let order = Order::new(
        settings,
        workload,
        Sizes::Quick(game),
        samples,
        Kernel::detect(),
    )?;
    let measurement = Measurement::open(order)?;
    output::note("No costs were given, so this is a quick look at this machine.");
    measurement.announce();
    let (start, stop) = (Instant::now(), AtomicBool::new(false));
    let (table, errors) = measurement.run(&stop, |done, total| {
        let enough = done * QUICK_SAMPLES as u64 >= total * QUICK_FEWEST;
        if settings.samples().is_none() && enough && start.elapsed() > QUICK_TIME {
            stop.store(true, Ordering::Relaxed);
        }
    });
    errors.into_iter().next().map_or(Ok(table), Err)
}

/// The errors of a run as one, with the status of the first.
pub fn combined(errors: &[anyhow::Error], postscript: &str) -> anyhow::Error {
    let lines: Vec<String> = errors.iter().map(|error| format!("{error:#}")).collect();
    match errors.first() {
        Some(first) => Status::of(first).error(format!("{}\n{postscript}", lines.join("\n"))),
        None => anyhow!("{postscript}"),
    }
}
