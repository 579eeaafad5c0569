//! The table that `bench` adds to.

use std::path::{Path, PathBuf};

use ctopt_formats::Blinding;
use ctopt_formats::costs::{Cell, Table, Unfinished};

use crate::measuring::Measurement;
use crate::merging;
use crate::partial::{self, Partial, PartialFile};
use ctopt_formats::show::{self, shown};
use ctopt_planner::Observer;
use ctopt_planner::Request;
use ctopt_planner::request::DEFAULT_TABLE;
use ctopt_planner::save::{self, Kind};
use ctopt_planner::table;
use ctopt_planner::{Claim, Error, Refutation, Remedy, Result, refuse};

/// What a run does about the cells that its table already has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// It measures all that it is asked to, and keeps the others.
    Add,
    /// It keeps none.
    Replace,
    /// It finishes an unfinished run, and skips the cells that are already whole.
    Resume,
}

pub struct Store {
    path: Option<PathBuf>,
    mode: Mode,
    replace: bool,
    /// The table as it was, unless it is new or is to be replaced.
    existing: Option<Table>,
    /// The run to finish. From [`Self::begin`] on it is this run, with the cells that it took over
    /// and those that it owes.
    partial: Option<Partial>,
    /// The cells of the run to finish that have too few samples. They are kept until better ones
    /// are measured.
    short: Vec<Cell>,
}

impl Store {
    pub fn open(request: &Request, mode: Mode) -> Result<Self> {
        let path = request.table_file().map(Path::to_owned);
        if let Some(path) = &path {
            save::check(path, &request.own_files())?;
            save::check_kind(path, &Kind::of_document::<Table>())?;
        }
        let mut store = Self {
            path,
            mode,
            replace: mode == Mode::Replace,
            existing: None,
            partial: None,
            short: Vec::new(),
        };
        if mode == Mode::Resume {
            let _lock = save::lock_folder_of(store.beside());
            store.partial = Partial::to_resume(store.beside(), request)?;
            store.replace = store.partial.as_ref().is_some_and(Partial::replaces);
        }
        store.reload()?;
        Ok(store)
    }

    /// The table whose neighbours the unfinished runs are.
    fn beside(&self) -> &Path {
        self.path.as_deref().unwrap_or(Path::new(DEFAULT_TABLE))
    }

    fn reload(&mut self) -> Result<()> {
        let kept = self
            .path
            .as_deref()
            .filter(|_| !self.replace)
            .filter(has_content);
        // Two large tables are not to be held at once.
        self.existing = None;
        self.existing = kept
            .map(table::load_whole)
            .transpose()
            .map_err(|error| Error::NeedsFlag(error.to_string(), Remedy::ReplaceTable))?;
        Ok(())
    }

    /// The table that decides whatever the request leaves open.
    pub fn precedent(&self) -> Option<&Table> {
        self.existing
            .as_ref()
            .or(self.partial.as_ref().map(|partial| &partial.table))
    }

    /// The cells of the table as it was.
    pub fn cells(&self) -> &[Cell] {
        self.existing.as_ref().map_or(&[], |table| &table.cells)
    }

    /// Takes off the order what a resumed run already has, and refuses a run that can't join the
    /// table. Where old cells are to be measured again, that is written down first, so that not
    /// even a killed run leaves them looking finished.
    pub fn begin(
        &mut self,
        measurement: &mut Measurement,
        observer: &mut dyn Observer,
    ) -> Result<()> {
        let resumed = self.resumable(&measurement.outline(), observer)?;
        let samples = measurement.order.samples;
        let mut run = Table {
            cells: Vec::new(),
            ..measurement.outline()
        };
        let (mut owed, mut short) = (Vec::new(), Vec::new());
        if let Some(resumed) = &resumed {
            let held = |cell: &Cell| self.existing.as_ref()?.find(&cell.backend, cell.key_bits);
            let newest = |cell: &&Cell| held(cell).is_none_or(|held| held.date <= cell.date);
            let current = resumed.table.cells.iter().filter(newest).cloned();
            (run.cells, short) = current.partition(|cell| cell.samples.len() >= samples);
            let listed = self
                .cells()
                .iter()
                .filter(|_| resumed.table.unfinished.is_some());
            owed.extend(
                listed
                    .filter(|held| resumed.outdates(held))
                    .map(partial::name),
            );
        }
        if self.mode == Mode::Resume {
            let outline = measurement.outline();
            let alike = self
                .existing
                .as_ref()
                .filter(|table| merging::difference(table, &outline).is_none());
            measurement.order.skip(|backend, bits, needs_worst_case| {
                let current = |held: &&Cell| {
                    resumed
                        .as_ref()
                        .is_none_or(|resumed| !resumed.outdates(held))
                };
                let cell = run
                    .find(backend, bits)
                    .or_else(|| alike?.find(backend, bits).filter(current));
                cell.is_some_and(|cell| {
                    // The config may state something else of a program by now.
                    let claims = |cell: &Cell| (cell.constant_time, cell.blinding);
                    let stated = outline
                        .find(backend, bits)
                        .filter(|own| own.is_users_code());
                    cell.samples.len() >= samples
                        && stated.is_none_or(|own| claims(own) == claims(cell))
                        && (cell.worst_case.is_some() || !needs_worst_case)
                })
            });
        }
        let outline = measurement.outline();
        owed.retain(|name| {
            run.find(&name.backend, name.key_bits).is_none()
                && outline.find(&name.backend, name.key_bits).is_none()
        });
        owed.extend(outline.cells.iter().map(partial::name));
        let repeats = self.replace
            || self
                .cells()
                .iter()
                .any(|held| owed.contains(&partial::name(held)));
        run.unfinished = Some(Unfinished {
            cells: owed,
            replace: self.replace,
        });
        if let Some(resumed) = &resumed {
            run.versions = resumed.table.versions.clone();
        }
        let file = resumed.and_then(|resumed| resumed.file);
        self.short = short;
        self.partial = Some(Partial { table: run, file });
        self.check_fit(&self.with_taken_over(outline))?;
        if let (Some(partial), Some(path)) = (&mut self.partial, &self.path)
            && repeats
            && partial.file.is_none()
        {
            let _lock = save::lock_folder_of(path);
            partial.save(path)?;
        }
        Ok(())
    }

    /// The unfinished run, if it was measured as this one will be.
    fn resumable(
        &mut self,
        outline: &Table,
        observer: &mut dyn Observer,
    ) -> Result<Option<Partial>> {
        let Some(partial) = self.partial.take() else {
            return Ok(None);
        };
        let Some(difference) = merging::difference(&partial.table, outline) else {
            return Ok(Some(partial));
        };
        let name = partial.file.as_ref().map(|file| shown(&file.path));
        let problem = format!(
            "{} can't be resumed: {difference}",
            name.unwrap_or_default()
        );
        if partial.replaces() {
            refuse!("{problem}; give the settings of that run, or remove the file");
        }
        observer.warn(&format!("{problem}. It is left as it is."));
        Ok(None)
    }

    fn check_fit(&self, run: &Table) -> Result<()> {
        match self
            .existing
            .as_ref()
            .and_then(|existing| merging::conflict(existing, run))
        {
            Some(conflict) => {
                let problem = format!(
                    "{} can't take these measurements: {conflict}",
                    shown(self.beside())
                );
                Err(Error::NeedsFlag(problem, Remedy::ReplaceTable))
            }
            None => Ok(()),
        }
    }

    /// `measured`, with the cells that were taken over from an unfinished run.
    fn with_taken_over(&self, measured: Table) -> Table {
        let Some(Partial { table, .. }) = self
            .partial
            .as_ref()
            .filter(|partial| !partial.table.cells.is_empty())
        else {
            return measured;
        };
        let mut table = Table {
            unfinished: None,
            ..table.clone()
        };
        merging::absorb(&mut table, measured);
        table
    }

    /// Adds a finished run to the table, and gives the whole of it.
    pub fn save(&mut self, measured: Table, observer: &mut dyn Observer) -> Result<Table> {
        // Another run may have added to the table since this one began.
        let _lock = self.path.as_deref().and_then(save::lock_folder_of);
        self.reload()?;
        let run = self.with_taken_over(measured);
        self.check_fit(&run)?;
        let table = match self.existing.take() {
            Some(existing) if run.cells.is_empty() => existing,
            Some(mut existing) => {
                merging::absorb(&mut existing, run.clone());
                existing
            }
            None => run.clone(),
        };
        if let Some(path) = &self.path.clone() {
            if !run.cells.is_empty() {
                table::write(path, &table)?;
            }
            if let Err(error) = self.settle(&run, observer) {
                observer.warn(&error.to_string());
            }
            let others = partial::paths(path);
            if self.mode == Mode::Resume && !others.is_empty() {
                let others = show::list(others.iter().map(|path| shown(path)));
                observer.note(&format!("There is more unfinished work in {others}."));
            }
        }
        Ok(table)
    }

    /// Takes a false claim off the cells that the table has of that program, so that no plan rests
    /// on it. Their samples stay.
    pub fn withdraw(&mut self, refuted: &Refutation, observer: &mut dyn Observer) -> Result<()> {
        let is_other = |cell: &Cell| cell.backend != refuted.backend;
        self.short.retain(is_other);
        if let Some(partial) = &mut self.partial {
            partial.table.cells.retain(is_other);
        }
        // A run with a false claim adds nothing to the table, so it has no more use for this copy.
        self.existing = None;
        let Some(path) = self.path.as_deref().filter(has_content) else {
            return Ok(());
        };
        let _lock = save::lock_folder_of(path);
        let (mut table, mut changed) = (table::load_whole(path)?, false);
        for cell in table.cells.iter_mut().filter(|cell| !is_other(cell)) {
            // Both kinds of refutation show a leak.
            let is_unblinded = refuted.claim == Claim::FreshBlinding;
            if cell.constant_time || (is_unblinded && cell.blinding == Some(Blinding::Fresh)) {
                (cell.constant_time, cell.evidence, changed) = (false, None, true);
                cell.blinding = is_unblinded.then_some(Blinding::None);
            }
        }
        if changed {
            table::write(path, &table)?;
            observer.warn(&format!(
                "The old costs of {} in {} are no longer marked as {}.",
                show::printable(&refuted.backend),
                shown(path),
                refuted.claim
            ));
        }
        Ok(())
    }

    /// Removes the file of a run that is now in the table, unless it has cells left to finish.
    fn settle(&mut self, run: &Table, observer: &mut dyn Observer) -> Result<()> {
        let Some(mut partial) = self.partial.take().filter(|partial| partial.file.is_some()) else {
            return Ok(());
        };
        let unfinished = partial.table.unfinished.take();
        let mut owed = unfinished.map_or(Vec::new(), |unfinished| unfinished.cells);
        owed.retain(|name| run.find(&name.backend, name.key_bits).is_none());
        partial.table.cells = std::mem::take(&mut self.short);
        let left = &mut partial.table.cells;
        left.retain(|cell| run.find(&cell.backend, cell.key_bits).is_none());
        if owed.is_empty() && left.is_empty() {
            return partial.file.map_or(Ok(()), PartialFile::remove);
        }
        if !owed.is_empty() {
            observer.warn(&format!(
                "The unfinished run was also to measure {} again, and the table still has the old cost. \
                 Resume with that run's settings to finish it.",
                show::list(owed.iter().map(|name| show::cell(&name.backend, name.key_bits)))
            ));
        }
        partial.table.unfinished = Some(Unfinished {
            cells: owed,
            replace: false,
        });
        partial.save(self.beside()).map(drop)
    }

    /// Keeps an unfinished run beside the table, and says what became of it. A finished cell has
    /// so many `samples`.
    pub fn keep_unfinished(mut self, measured: Table, samples: usize) -> String {
        let untouched = self.path.as_deref().map_or(String::new(), |path| {
            format!("This run added nothing to {}. ", shown(path))
        });
        let anything = !measured.cells.is_empty();
        let mut table = self.with_taken_over(measured);
        let Some(mut partial) = self.partial.take().filter(|_| anything) else {
            return format!("{untouched}Nothing was measured.");
        };
        for old in std::mem::take(&mut self.short) {
            let same = |cell: &&mut Cell| partial::name(cell) == partial::name(&old);
            match table.cells.iter_mut().find(same) {
                Some(new) if new.samples.len() < old.samples.len() => *new = old,
                Some(_) => {}
                None => table.cells.push(old),
            }
        }
        let state = match table.cells.iter().any(|cell| cell.samples.len() >= samples) {
            true => "A resumed run takes over the finished ones",
            false => "Each has fewer samples than were asked for",
        };
        let count = show::counted(table.cells.len() as u64, "measurement");
        table.unfinished = partial.table.unfinished.take();
        partial.table = table;
        let _lock = save::lock_folder_of(self.beside());
        match partial.save(self.beside()) {
            Ok(path) => format!(
                "{untouched}It kept {count} in {}, which is a cost table too. {state}.",
                shown(path)
            ),
            Err(error) => format!("{untouched}What it measured could not be kept: {error}"),
        }
    }
}

/// An empty file, as `mktemp` makes, has nothing to lose.
fn has_content(path: &&Path) -> bool {
    path.metadata()
        .is_ok_and(|file| file.is_file() && file.len() > 0)
}
