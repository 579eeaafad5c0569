//! Carrying out an [`Order`].

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use ctopt_formats::costs::{Cell, Table};
use ctopt_formats::names::Named;
use ctopt_formats::{Blinding, Evidence, Meter, Unit, show};
use ctopt_planner::request::Protocol;
use ctopt_planner::scheme::Scheme;
use ctopt_planner::{
    Error, Observer, Place, Request, Result, Setting, limits, machine, refuse, table,
};
use ctopt_workloads::{Class, Installed};

use super::order::Order;
use super::turns::{Lineup, Timed};
use super::{claims, command, counting, race};
use crate::sampling::{self, Job, Sampler};

/// The worst key's cost still varies with the input, so the largest of a few is kept.
const WORST_CASE_SAMPLES: usize = 5;

/// An order with its meter open.
pub struct Measurement<'a> {
    pub order: Order<'a>,
    /// Absent where only commands run.
    sampler: Option<Sampler>,
    /// The table that the run will give, with no cells.
    header: Table,
    /// Whether a race chose the kernel for each size.
    raced: bool,
}

impl<'a> Measurement<'a> {
    /// `precedent` is the table that the run adds to.
    pub fn open(
        mut order: Order<'a>,
        precedent: Option<&Table>,
        observer: &mut dyn Observer,
    ) -> Result<Self> {
        let (meter, origin) = (order.request.bench.meter, &order.request.origin);
        let mut needs_meter = !order.built_in.is_empty();
        let mut stated_units = Vec::new();
        for &(program, _) in &order.programs {
            match program.protocol {
                Protocol::Once(unit) => stated_units.extend(unit.map(|own| (program, own.unit()))),
                Protocol::Lines if meter == Meter::Time || meter.unit() == Unit::Instructions => {
                    claims::accepted(program).at(&program.code.place)?;
                    needs_meter = true;
                }
                Protocol::Lines => refuse!(
                    "{}: a program is timed or counted, and the meter is {meter} ({}); use the time \
                     or the valgrind meter, or leave the program out",
                    program.code.place,
                    origin.of(Setting::Meter)
                ),
            }
        }
        let (mut sampler, mut unit, mut raced) = (None, meter.unit(), false);
        if needs_meter {
            let open = sampler.insert(Sampler::open(meter, &mut |text| observer.warn(&text))?);
            raced = race::choose_kernels(&mut order, precedent, open)?;
            race::add_faster_libraries(&mut order, open, observer)?;
        } else if let Some(&(_, stated)) = stated_units.first() {
            unit = stated;
        }
        for (program, stated) in stated_units {
            command::check_unit(program, stated, unit)?;
        }
        order.threads = threads(order.request, precedent, unit)?;
        Ok(Self {
            header: header(&order, sampler.as_ref(), unit)?,
            order,
            sampler,
            raced,
        })
    }

    /// The table that the run will give, with no samples in its cells yet: first those of built-in
    /// backends, then those of programs.
    pub fn outline(&self) -> Table {
        let (order, mut table) = (&self.order, self.header.clone());
        let blank = Cell {
            date: table.date.clone(),
            seed: table.seed,
            threads: table.threads,
            ..Cell::default()
        };
        let built_in = order.built_in.iter().map(|spec| Cell {
            backend: spec.backend.to_string(),
            constant_time: spec.backend.constant_time(),
            key_bits: spec.key_bits,
            blinding: Some(spec.blinding_used().unwrap_or(Blinding::None)),
            kernel: self.raced.then(|| spec.kernel.to_string()),
            library: table.versions.get(spec.backend.label()).cloned(),
            ..blank.clone()
        });
        let programs = order.programs.iter().map(|(program, lengths)| Cell {
            backend: program.code.backend.clone(),
            constant_time: program.code.constant_time,
            key_bits: lengths.key_bits,
            blinding: program.code.blinding,
            evidence: Some(Evidence::Stated),
            ..blank.clone()
        });
        table.cells = built_in.chain(programs).collect();
        table
    }

    /// Measures until all is done or `stop` is set. A program's failure costs no other cell: the
    /// table has every cell that got valid samples, and the errors come beside it.
    ///
    /// `after_sample` gets the samples done and their total, as the observer does.
    pub fn run(
        mut self,
        stop: &AtomicBool,
        observer: &mut dyn Observer,
        after_sample: &dyn Fn(u64, u64),
    ) -> (Table, Vec<Error>) {
        let (mut table, mut errors) = (self.outline(), Vec::new());
        let (order, unit) = (&self.order, table.unit);
        let load = match order.threads {
            1 => String::new(),
            threads => format!(", on {threads} threads at once"),
        };
        observer.note(&format!(
            "Taking {} of {} in {unit}, with {} each{load}.",
            show::counted(table.cells.len() as u64, "measurement"),
            order.scheme.workload,
            show::counted(order.samples as u64, "sample"),
        ));
        let count = table.cells.len();
        let (built_in, own) = table.cells.split_at_mut(order.built_in.len());

        // The user's code goes first: it is the likelier to fail, and they need not wait to see it.
        let (mut programs, mut program_cells) = (Vec::new(), Vec::new());
        let (mut own, stopped) = (own.iter_mut(), || stop.load(Ordering::Relaxed));
        let mut surplus = 0;
        for sizes in order.programs.chunk_by(|a, b| std::ptr::eq(a.0, b.0)) {
            let program = sizes[0].0;
            let mut cells = Vec::from_iter(sizes.iter().map(|size| size.1).zip(&mut own));
            if let Protocol::Once(stated) = program.protocol {
                for (lengths, cell) in cells.into_iter().take_while(|_| !stopped()) {
                    observer.note(&format!("Running the command for {}.", table::label(cell)));
                    let ran = command::run((program, lengths), stated, order, unit, stop, observer);
                    // A command may print more timings than were asked for.
                    let ran = ran.and_then(|samples| {
                        let more = samples.len().saturating_sub(order.samples);
                        if more > 0 {
                            limits::check_job(count, count * order.samples + surplus + more)?;
                        }
                        surplus += more;
                        Ok(samples)
                    });
                    match ran.at(table::label(cell)) {
                        Ok(samples) => cell.samples = samples,
                        Err(error) => errors.push(error),
                    }
                }
                continue;
            }
            let tested = claims::test(program, &mut cells, order.scheme.workload, stop, observer);
            let ended = tested.and_then(|()| match unit {
                Unit::Instructions => counting::count(program, cells, order, stop, observer),
                _ => {
                    programs.extend(sizes);
                    program_cells.extend(cells.into_iter().map(|(_, cell)| cell));
                    Ok(())
                }
            });
            errors.extend(ended.at(&program.code.place).err());
        }

        let (owners, jobs) = jobs(order);
        let progress = |observer: &mut dyn Observer, done, total| {
            observer.progress(done, total);
            after_sample(done, total);
        };
        let timed = match &mut self.sampler {
            Some(Sampler::Native(probe)) => {
                let lineup = Lineup {
                    order,
                    jobs: &jobs,
                    programs: &programs,
                    stop,
                };
                lineup.measure(probe, order.threads, observer, &progress)
            }
            Some(valgrind) => {
                let progress = &mut |done, total| progress(observer, done, total);
                let counted = valgrind.run(&jobs, order.seed, stop, progress, &mut drop);
                Timed {
                    jobs: counted.values,
                    programs: Vec::new(),
                    errors: Vec::from_iter(counted.error.map(Error::from)),
                }
            }
            None => Timed::default(),
        };
        for ((owner, job), values) in owners.into_iter().zip(&jobs).zip(timed.jobs) {
            match job.class {
                Class::WorstCase => built_in[owner].worst_case = values.into_iter().max(),
                _ => built_in[owner].samples = values.into_iter().collect(),
            }
        }
        for (cell, times) in program_cells.into_iter().zip(timed.programs) {
            cell.samples = times.into_iter().collect();
        }
        errors.extend(timed.errors);

        // No table may get a cell that its reader would refuse.
        table.cells.retain(|cell| {
            let valid = || table::check(cell).at(table::label(cell));
            !cell.samples.is_empty() && valid().map_err(|error| errors.push(error)).is_ok()
        });
        (table, errors)
    }
}

/// The index of each job's cell, and the jobs of the built-in backends.
fn jobs(order: &Order) -> (Vec<usize>, Vec<Job>) {
    let mut jobs = Vec::new();
    for (index, &spec) in order.built_in.iter().enumerate() {
        let job = |class, samples| Job {
            spec,
            class,
            samples,
        };
        jobs.push((index, job(Class::Random, order.samples)));
        if !spec.backend.constant_time() {
            jobs.push((index, job(Class::WorstCase, WORST_CASE_SAMPLES)));
        }
    }
    jobs.into_iter().unzip()
}

/// The threads that were asked for, or else as many as the table that the run adds to had.
fn threads(request: &Request, precedent: Option<&Table>, unit: Unit) -> Result<u32> {
    let of_table = precedent
        .filter(|table| table.unit == unit)
        .and_then(|table| table.threads);
    let threads = request.bench.threads.or(of_table).unwrap_or(1);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let place = request.origin.of(Setting::Threads);
    if threads > 1 && unit == Unit::Instructions {
        refuse!(
            "{place}: a count of instructions is the same under any load; give 1, or measure times"
        );
    }
    if threads as usize > cores {
        refuse!(
            "{place}: {threads} threads would wait for the {} that this process may use, and their \
             waits would count as work; give at most {cores}",
            show::counted(cores as u64, "core")
        );
    }
    Ok(threads)
}

fn header(order: &Order, sampler: Option<&Sampler>, unit: Unit) -> Result<Table> {
    let mut versions = BTreeMap::from([("ctopt".to_owned(), env!("CARGO_PKG_VERSION").to_owned())]);
    if let Some(Sampler::Valgrind(callgrind)) = sampler {
        versions.insert("valgrind".to_owned(), callgrind.version().to_owned());
    }
    for spec in &order.built_in {
        let version = spec.backend.library_version();
        let version = version.map_err(sampling::Error::from)?;
        versions.extend(version.map(|version| (spec.backend.to_string(), version)));
    }
    let Scheme { workload, keys } = order.scheme;
    Ok(Table {
        format: Default::default(),
        version: 1,
        unit,
        family: keys.family(),
        modulus_bits: keys.modulus_bits(),
        workload,
        meter: sampler.map(|sampler| sampler.meter().to_string()),
        seed: Some(order.seed),
        date: Some(machine::now()),
        cpu: machine::cpu(),
        threads: Some(order.threads),
        kernel: order.built_in.first().map(|spec| spec.kernel.to_string()),
        versions,
        unfinished: None,
        cells: Vec::new(),
        unknown: Default::default(),
    })
}
