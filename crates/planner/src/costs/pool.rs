//! Collecting cells from tables and files, and checking that they may compete.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ctopt_formats::costs::Table;
use ctopt_formats::names::Named;
use ctopt_formats::plan::{Source, SourceKind};
use ctopt_formats::show::printable;
use ctopt_formats::{Backend, Blinding, Evidence};
use ctopt_formats::{Code, Warning};
use ctopt_game::{Cell, Menu};

use super::priced::{Costs, LeftOut, Provenance};
use super::timings::read_timings;
use crate::Setting;
use crate::advice::Advice;
use crate::error::{Place, Result, refuse};
use crate::files;
use crate::limits;
use crate::request::{Request, TimingFile};
use crate::scheme::Scheme;
use crate::table;
use ctopt_formats::names;
use ctopt_formats::show::{self, shown};

/// Cells as they are collected.
pub struct Pool<'a> {
    request: &'a Request,
    scheme: Scheme,
    cells: Vec<Cell>,
    provenances: BTreeMap<(String, u32), Provenance>,
    /// The names of the backends that the request's list leaves out.
    unwanted: BTreeSet<String>,
    left_out: Vec<LeftOut>,
    sources: Vec<Source>,
    samples: usize,
    pub warnings: Vec<Warning>,
    pub other_cpu: Option<Warning>,
}

impl<'a> Pool<'a> {
    pub fn new(request: &'a Request, scheme: Scheme) -> Self {
        Self {
            request,
            scheme,
            cells: Vec::new(),
            provenances: BTreeMap::new(),
            unwanted: BTreeSet::new(),
            left_out: Vec::new(),
            sources: Vec::new(),
            samples: 0,
            warnings: Vec::new(),
            other_cpu: None,
        }
    }

    /// Whether a backend competes.
    fn admits(&mut self, backend: &String) -> bool {
        let admitted = self
            .request
            .costs
            .backends
            .as_ref()
            .is_none_or(|wanted| wanted.contains(backend));
        if !admitted {
            self.unwanted.insert(backend.clone());
        }
        admitted
    }

    /// Counts the samples of the next cell against the limits, before they are unpacked or copied.
    fn make_room(&mut self, samples: usize) -> Result<()> {
        self.samples += samples;
        limits::check_job(self.cells.len() + 1, self.samples)
    }

    fn add(&mut self, cell: Cell, provenance: Provenance) -> Result<()> {
        let label = show::cell(cell.backend(), cell.key_bits());
        // A workload that no bound covers is never solved, so it needs no family and no blinding.
        if self.scheme.workload.is_covered() {
            self.scheme.keys.check(cell.key_bits())?;
            if !cell.constant_time() && cell.blinding() == Some(Blinding::None) {
                refuse!(
                    "it is leaky and was measured with no blinding, so it has no leak bound; measure it blinded"
                );
            }
        }
        let unit = cell.samples().unit();
        if let Some(first) = self
            .cells
            .first()
            .filter(|first| first.samples().unit() != unit)
        {
            refuse!(
                "its costs are in {unit}, and those of {} are in {}; mixed units cannot compete, \
                 so measure both in one unit",
                show::cell(first.backend(), first.key_bits()),
                first.samples().unit()
            );
        }
        if self
            .provenances
            .insert((cell.backend().to_owned(), cell.key_bits()), provenance)
            .is_some()
        {
            refuse!("{label} is given twice; remove one, or give it another backend name");
        }
        self.cells.push(cell);
        Ok(())
    }

    /// Refuses a table of something else than the request names.
    fn check_scheme(&self, table: &Table) -> Result<()> {
        let (held, named) = (Scheme::of_table(table)?, self.scheme);
        let place = |setting| {
            self.request.origin.of(if self.request.key.group.is_some() {
                Setting::Group
            } else {
                setting
            })
        };
        let problem = if held.workload != named.workload {
            let place = self.request.origin.of(Setting::Workload);
            format!(
                "its workload is {}, not {} ({place})",
                held.workload, named.workload
            )
        } else if held.keys.family() != named.keys.family() {
            format!(
                "its family is {}, not {} ({})",
                held.keys.family(),
                named.keys.family(),
                place(Setting::Family)
            )
        } else if let Some(bits) = held
            .keys
            .modulus_bits()
            .filter(|&bits| Some(bits) != named.keys.modulus_bits())
        {
            format!(
                "its `modulus_bits` is {bits}, unlike that of {}",
                place(Setting::ModulusBits)
            )
        } else {
            return Ok(());
        };
        refuse!("{problem}; name the same, or measure another table")
    }

    pub fn add_table(&mut self, table: Table, path: Option<&Path>) -> Result<()> {
        self.check_scheme(&table)?;
        let mut latest = BTreeMap::new();
        for cell in &table.cells {
            let date = latest.entry(&cell.backend).or_insert(&cell.date);
            *date = (*date).max(&cell.date);
        }
        let before = self.cells.len();
        for (index, cell) in table.cells.iter().enumerate() {
            if !self.admits(&cell.backend) {
                self.left_out.extend(cell.constant_time.then(|| LeftOut {
                    backend: cell.backend.clone(),
                    key_bits: cell.key_bits,
                    mean: cell.samples.mean(),
                }));
                continue;
            }
            self.make_room(cell.samples.len())?;
            let priced = table::priced(cell, table.unit)?;
            let own_code = cell.is_users_code() || self.request.program(&cell.backend).is_some();
            let provenance = Provenance {
                evidence: cell.evidence.or(own_code.then_some(Evidence::Stated)),
                threads: Some(cell.threads.unwrap_or(1)),
                on_trust: cell.blinding.is_none() || own_code,
                stale: cell.date.is_some() && cell.date < *latest[&cell.backend],
                from_counter: table.meter_of(cell).is_some_and(|meter| !meter.is_exact()),
            };
            self.add(priced, provenance).at(table::place(index, cell))?;
        }
        self.sources.push(Source {
            kind: path.map_or(SourceKind::QuickLook, |_| SourceKind::Table),
            path: path.map(|path| path.to_string_lossy().into_owned()),
            cells: self.cells.len() - before,
            meter: table.meter,
            seed: table.seed,
            date: table.date,
            cpu: table.cpu,
            kernel: table.kernel,
            versions: table.versions,
        });
        Ok(())
    }

    pub fn add_file(&mut self, file: &TimingFile) -> Result<()> {
        let TimingFile {
            code,
            key_bits,
            path,
            options,
            worst_case,
        } = file;
        if !self.admits(&code.backend) {
            return Ok(());
        }
        table::check_class(&code.backend, code.constant_time, None)?;
        let samples = read_timings(
            files::open(path)?,
            path,
            options,
            code.constant_time,
            &mut self.warnings,
        )?;
        self.make_room(samples.values().len()).at(shown(path))?;
        let worst_case = worst_case
            .as_ref()
            .map(|cost| cost.in_unit(samples.unit()))
            .transpose()
            .at("`worst_case`")?;
        let cell = Cell::new(
            code.backend.clone(),
            code.constant_time,
            *key_bits,
            samples,
            worst_case,
        )?;
        self.add(
            cell.with_blinding(code.blinding),
            Provenance {
                evidence: Some(Evidence::Stated),
                on_trust: true,
                ..Provenance::default()
            },
        )
        .at(shown(path))?;
        self.sources.push(Source {
            kind: SourceKind::File,
            path: Some(path.to_string_lossy().into_owned()),
            cells: 1,
            ..Source::default()
        });
        Ok(())
    }

    /// Warns of each wanted backend that has no cell, and refuses one that is nobody's name.
    fn check_wanted(&mut self, advice: &Advice) -> Result<()> {
        let measured: BTreeSet<&str> = self.cells.iter().map(Cell::backend).collect();
        let wanted = self.request.costs.backends.iter().flatten();
        for name in wanted.filter(|name| !measured.contains(name.as_str())) {
            let shown = printable(name);
            if !advice.can_measure(name) {
                let known = self
                    .unwanted
                    .iter()
                    .map(String::as_str)
                    .chain(Backend::CHOICES.iter().map(|backend| backend.label()));
                let remedy = names::nearest(name, known)
                    .map_or("remove it, or add its timings".to_owned(), |near| {
                        format!("did you mean `{near}`?")
                    });
                refuse!(
                    "{}: no measurement has the backend `{shown}`; {remedy}",
                    self.request.origin.of(Setting::Backends)
                );
            }
            let (bench, then) = (advice.bench_backend(name, &[]), advice.then_solve(None));
            let message =
                format!("{shown} was never measured, so it did not compete; run `{bench}`{then}.");
            self.warnings
                .push(Warning::new(Code::BackendUnmeasured, message));
        }
        Ok(())
    }

    pub fn finish(mut self, advice: Advice<'a>) -> Result<Costs<'a>> {
        self.check_wanted(&advice)?;
        let Some(unit) = self.cells.first().map(|cell| cell.samples().unit()) else {
            let table = self
                .request
                .costs
                .table
                .as_deref()
                .map_or("the costs".to_owned(), shown);
            refuse!(
                "there are no samples of the backends to weigh in {table}; run `{}`",
                advice.bench_all()
            );
        };
        let from_counter = self
            .provenances
            .values()
            .any(|provenance| provenance.from_counter);
        let padding = self.request.padding(unit, from_counter)?;
        Ok(Costs {
            menu: Menu::new(self.cells, padding, self.request.max_buckets())?,
            unit,
            scheme: self.scheme,
            sources: self.sources,
            warnings: self.warnings,
            other_cpu: self.other_cpu,
            advice,
            left_out: self.left_out,
            provenances: self.provenances,
        })
    }
}
