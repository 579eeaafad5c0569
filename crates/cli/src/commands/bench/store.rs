//! The table that `bench` adds to, and the file beside it that keeps an unfinished run.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use ctopt_workloads::Workload;

use crate::costs::table::{Table, TableCell};
use crate::input::file::shown;
use crate::measuring::Measurement;
use crate::output::{self, human};
use crate::settings::Settings;

/// Where an unfinished run is kept if no table was named.
const UNNAMED: &str = "costs.json";

pub struct Store {
    path: Option<PathBuf>,
    replace: bool,
    /// The table as it was, unless it is new or is to be replaced.
    existing: Option<Table>,
    /// The finished cells that were taken over from an unfinished run, and the file of that run.
    resumed: Option<(Table, PathBuf)>,
}

impl Store {
    pub fn open(path: Option<PathBuf>, replace: bool, settings: &Settings) -> Result<Self> {
        if let Some(path) = &path {
            let others = Vec::from_iter(settings.input_paths().into_iter().rev().skip(1));
            output::file::check(path, &others)?;
        }
        let mut store = Self {
            path,
            replace,
            existing: None,
            resumed: None,
        };
        store.reload()?;
        Ok(store)
    }

    fn reload(&mut self) -> Result<()> {
        // An empty file, as `mktemp` makes, has nothing to lose.
        let has_content =
            |path: &&Path| (path.metadata()).is_ok_and(|file| file.is_file() && file.len() > 0);
        let kept = self.path().filter(|_| !self.replace).filter(has_content);
        self.existing = (kept.map(Table::load).transpose())
            .map_err(|error| anyhow!("{error:#}. To write over it, give --replace"))?;
        Ok(())
    }

    /// The cells of the table as it was.
    pub fn cells(&self) -> &[TableCell] {
        self.existing.as_ref().map_or(&[], |table| &table.cells)
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The workload of the table as it was.
    pub fn workload(&self) -> Option<Workload> {
        Some(self.existing.as_ref()?.workload.0)
    }

    /// Refuses a run that can't join the table, with whatever it takes over.
    pub fn check_fit(&self, run: &Table) -> Result<()> {
        if let (Some(path), Some(existing)) = (&self.path, &self.existing)
            && let Some(conflict) = existing.conflict(&self.with_resumed(run.clone()))
        {
            bail!(
                "{} can't take these cells: {conflict}. Name another table with --costs, or start \
                 this one afresh with --replace",
                shown(path)
            );
        }
        Ok(())
    }

    /// The files for unfinished runs: `costs.partial.json`, `costs.2.partial.json` and so on.
    fn partial_paths(&self) -> impl Iterator<Item = PathBuf> {
        let table = self.path().unwrap_or(Path::new(UNNAMED));
        (1..).map(|number| match number {
            1 => table.with_extension("partial.json"),
            _ => table.with_extension(format!("{number}.partial.json")),
        })
    }

    /// Takes off the order whatever the table, or the latest unfinished run, has in full.
    pub fn resume(&mut self, measurement: &mut Measurement) {
        let samples = measurement.order.samples;
        let full = |cell: &TableCell| is_full(cell, samples);
        let superseded = |cell: &TableCell| {
            let held = (self.existing.as_ref())
                .and_then(|table| table.find(&cell.backend.0, cell.key_bits.0));
            held.is_some_and(|held| held.date >= cell.date)
        };
        // With no cells in it, the outline conflicts with any table from another machine.
        let outline = measurement.outline();
        let mut bare = outline.clone();
        bare.cells.clear();
        let fits = |table: &Table| {
            let same_blinding = table
                .blinding()
                .zip(outline.blinding())
                .is_none_or(|(a, b)| a == b);
            table.conflict(&bare).is_none() && same_blinding
        };
        let latest = self.partial_paths().take_while(|path| path.exists()).last();
        self.resumed = latest.and_then(|path| {
            let mut table = Table::load(&path).ok().filter(fits)?;
            table.cells.retain(|cell| full(cell) && !superseded(cell));
            Some((table, path))
        });
        let tables = self.existing.iter().filter(|table| fits(table));
        let tables: Vec<&Table> = tables
            .chain(self.resumed.iter().map(|(table, _)| table))
            .collect();
        measurement.order.skip(|backend, bits| {
            tables
                .iter()
                .any(|table| table.find(backend, bits.into()).is_some_and(full))
        });
    }

    /// `measured`, with the cells that were taken over from an unfinished run.
    fn with_resumed(&self, measured: Table) -> Table {
        let Some((mut table, _)) = self.resumed.clone() else {
            return measured;
        };
        table.absorb(measured);
        table
    }

    /// Adds a finished run to the table, and gives the whole of it.
    pub fn save(&mut self, measured: Table) -> Result<Table> {
        // Another run may have added to the table since this one began.
        let _turn = self.path().and_then(output::file::lock_folder_of);
        self.reload()?;
        self.check_fit(&measured)?;
        let measured = self.with_resumed(measured);
        let table = match self.existing.take() {
            Some(existing) if measured.cells.is_empty() => return Ok(existing),
            Some(mut existing) => {
                existing.absorb(measured);
                existing
            }
            None => measured,
        };
        if let Some(path) = &self.path {
            output::file::write(path, output::to_json(&table)?.as_bytes())?;
            if let Some((_, partial)) = &self.resumed
                && let Err(error) = std::fs::remove_file(partial)
            {
                output::warn(&format!(
                    "{} is now in the table, but can't be removed: {error}",
                    shown(partial)
                ));
            }
        }
        Ok(table)
    }

    /// Keeps an unfinished run, of so many samples a cell, in a new file beside the table, and says
    /// what became of it.
    pub fn keep_partial(&self, measured: Table, samples: usize) -> String {
        let untouched = self.path().map_or(String::new(), |path| {
            format!("{} was not changed. ", shown(path))
        });
        if measured.cells.is_empty() {
            return format!("{untouched}Nothing was measured.");
        }
        let table = self.with_resumed(measured);
        let path = self
            .partial_paths()
            .find(|path| !path.exists())
            .unwrap_or_default();
        let resuming = match table.cells.iter().any(|cell| is_full(cell, samples)) {
            true => "whose finished cells `ctopt bench --resume` takes over",
            false => "with fewer samples in each cell than were asked for",
        };
        match output::to_json(&table).and_then(|json| output::file::write(&path, json.as_bytes())) {
            Ok(()) => format!(
                "{untouched}What was measured, {}, is in {}: a cost table of its own, {resuming}.",
                human::counted(table.cells.len() as u64, "cell"),
                shown(&path)
            ),
            Err(error) => format!("{untouched}What was measured could not be kept: {error:#}"),
        }
    }
}

fn is_full(cell: &TableCell, samples: usize) -> bool {
    let wants_worst_case = !cell.constant_time && cell.blinding.is_some();
    cell.samples.len() >= samples && (cell.worst_case.is_some() || !wants_worst_case)
}
