//! Collecting cells from tables and files, and checking that they may compete.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use ctopt_bucketing::Unit;
use ctopt_game::{Cell, Keys, Menu};
use ctopt_timings::Options;
use ctopt_workloads::{Backend, Workload};

use super::table::{CellBlinding, Run, Table, check_class};
use super::{BenchHint, Costs, Origin, Source, check_bounded, label, read_timings};
use crate::config::FileEntry;
use crate::input::file::{self, shown};
use crate::input::{BackendName, nearest};
use crate::output::Warning;
use crate::settings::Settings;
use crate::{machine, measuring};

/// Cells as they are collected.
pub(super) struct Pool<'a> {
    settings: &'a Settings,
    keys: Keys,
    wanted: Option<Vec<BackendName>>,
    workload: Option<Workload>,
    cells: Vec<Cell>,
    origins: BTreeMap<(String, u32), Origin>,
    /// The names of the backends that were passed over as not wanted.
    others: Vec<String>,
    sources: Vec<Source>,
    pub(super) warnings: Vec<Warning>,
}

impl<'a> Pool<'a> {
    pub(super) fn new(settings: &'a Settings) -> Result<Self> {
        Ok(Self {
            settings,
            keys: settings.keys()?,
            wanted: settings.backends(),
            workload: settings.workload(),
            cells: Vec::new(),
            origins: BTreeMap::new(),
            others: Vec::new(),
            sources: Vec::new(),
            warnings: Vec::new(),
        })
    }

    /// Whether a backend competes.
    fn admits(&mut self, backend: &BackendName) -> bool {
        let admitted = self
            .wanted
            .as_ref()
            .is_none_or(|wanted| wanted.contains(backend));
        if !admitted && !self.others.contains(&backend.0) {
            self.others.push(backend.0.clone());
        }
        admitted
    }

    fn add(&mut self, cell: Cell, origin: Origin) -> Result<()> {
        self.keys.check(cell.key_bits())?;
        let unit = cell.samples().unit();
        if let Some(first) = self
            .cells
            .first()
            .filter(|first| first.samples().unit() != unit)
        {
            bail!(
                "its costs are in {unit}, and those of {} are in {}; mixed units cannot compete, \
                 so measure both in one unit",
                label(first),
                first.samples().unit()
            );
        }
        if !cell.constant_time() && origin.blinding == Some(CellBlinding::None) {
            bail!(
                "it is leaky and was measured with no blinding, so it has no leak bound; measure it blinded"
            );
        }
        if self
            .origins
            .insert((cell.backend().to_owned(), cell.key_bits()), origin)
            .is_some()
        {
            bail!(
                "{} is given twice; remove one, or give it another backend name",
                label(&cell)
            );
        }
        self.cells.push(cell);
        Ok(())
    }

    pub(super) fn add_table(&mut self, table: Table, path: Option<&Path>) -> Result<()> {
        let workload = table.workload.0;
        check_bounded(workload, path)?;
        let remedy = "name the same, or measure another table";
        if let Some(named) = self
            .workload
            .replace(workload)
            .filter(|&named| named != workload)
        {
            bail!(
                "its workload is {workload}, not {named} ({}); {remedy}",
                self.settings.workload_place()
            );
        }
        let family = self.keys.family();
        if table.family.0 != family {
            bail!(
                "its family is {}, not {family} (`key.family` or --family); {remedy}",
                table.family.0
            );
        }
        let modulus_bits = self.keys.modulus_bits().map(u64::from);
        if let Some(bits) = table
            .modulus_bits
            .filter(|bits| Some(bits.0) != modulus_bits)
        {
            bail!(
                "its `modulus_bits` is {}, unlike `key.modulus_bits` or --modulus-bits; {remedy}",
                bits.0
            );
        }
        if let (Unit::Ns, Some(there), Some(here)) = (table.unit.0, &table.run.cpu, machine::cpu())
            && *there != here
        {
            let message = format!(
                "The table was measured on another CPU, {there}; this one is {here}. Its times \
                 hold only there: run `ctopt bench` on the machine that will serve."
            );
            self.warnings.push(Warning::new("other-cpu", message));
        }
        let mut latest = BTreeMap::new();
        for cell in &table.cells {
            let date = latest.entry(&cell.backend.0).or_insert(&cell.date);
            *date = (*date).max(&cell.date);
        }
        let before = self.cells.len();
        for (index, cell) in table.cells.iter().enumerate() {
            if self.admits(&cell.backend) {
                let origin = Origin {
                    blinding: cell.blinding,
                    stale: cell.date.is_some() && cell.date < *latest[&cell.backend.0],
                };
                self.add(cell.to_cell(table.unit.0)?, origin)
                    .with_context(|| format!("`cells[{index}]` ({})", cell.label()))?;
            }
        }
        self.sources.push(Source {
            kind: if path.is_some() {
                "table"
            } else {
                "quick-look"
            },
            path: path.map(|path| path.to_string_lossy().into_owned()),
            cells: self.cells.len() - before,
            run: table.run,
        });
        Ok(())
    }

    pub(super) fn add_file(&mut self, entry: &FileEntry) -> Result<()> {
        if !self.admits(&entry.backend) {
            return Ok(());
        }
        check_class(&entry.backend, entry.constant_time.value)?;
        self.keys.check(entry.key_bits.value.0)?;
        let path = self.settings.beside_config(&entry.file);
        let options = Options::new(
            entry.unit.as_ref().map(|unit| unit.value),
            entry.column.as_ref().map(|column| column.value.clone()),
        );
        let constant_time = entry.constant_time.value;
        let samples = read_timings(
            file::open(&path)?,
            &path,
            &options,
            constant_time,
            &mut self.warnings,
        )?;
        let worst_case = (entry
            .worst_case
            .as_ref()
            .map(|cost| cost.in_unit(samples.unit())))
        .transpose()
        .map_err(|reason| anyhow!("`worst_case`: {reason}"))?;
        let (backend, key_bits) = (entry.backend.0.clone(), entry.key_bits.value.0);
        self.add(
            Cell::new(backend, constant_time, key_bits, samples, worst_case)?,
            Origin::default(),
        )
        .with_context(|| shown(&path))?;
        self.sources.push(Source {
            kind: "file",
            path: Some(path.to_string_lossy().into_owned()),
            cells: 1,
            run: Run::default(),
        });
        Ok(())
    }

    /// Warns of each wanted backend that has no cell, and refuses one that is nobody's name.
    fn check_wanted(&mut self, hint: &BenchHint) -> Result<()> {
        let has_cell = |name: &BackendName| self.cells.iter().any(|cell| cell.backend() == name.0);
        for name in self.wanted.iter().flatten().filter(|name| !has_cell(name)) {
            if !hint.can_measure(&name.0) {
                let known = self.others.iter().map(String::as_str);
                let known = known.chain(Backend::ALL.iter().map(|backend| backend.name()));
                let remedy = nearest(&name.0, known)
                    .map_or("remove it, or add its timings".to_owned(), |near| {
                        format!("did you mean `{near}`?")
                    });
                bail!(
                    "{}: no cell has the backend `{name}`; {remedy}",
                    self.settings.backends_place()
                );
            }
            let message = format!(
                "{name} has no cell, so it did not compete; run `{}`.",
                hint.backend(&name.0)
            );
            self.warnings
                .push(Warning::new("backend-unmeasured", message));
        }
        Ok(())
    }

    pub(super) fn finish(mut self, hint: BenchHint) -> Result<Costs> {
        self.check_wanted(&hint)?;
        let Some(unit) = self.cells.first().map(|cell| cell.samples().unit()) else {
            let table = self
                .settings
                .table_path()
                .map_or("the costs".to_owned(), |path| shown(&path));
            bail!(
                "there are no samples of the backends to weigh in {table}; run `{}`",
                hint.everything()
            );
        };
        let workload = self.workload.unwrap_or(measuring::DEFAULT_WORKLOAD);
        self.settings.check_family_fits(workload)?;
        Ok(Costs {
            menu: Menu::new(
                self.cells,
                self.settings.padding(unit)?,
                self.settings.max_buckets(),
            )?,
            unit,
            workload,
            sources: self.sources,
            warnings: self.warnings,
            hint,
            origins: self.origins,
        })
    }
}
