//! The file beside a table that keeps an unfinished run: its cells so far, and those it still owes.
//!
//! Several runs may share a table. A run therefore writes or removes a file only if it is still as
//! that run left it, and otherwise takes a new name. Callers hold the lock on the table's folder.

use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use ctopt_formats::costs::{Cell, CellName, Table};
use ctopt_formats::show::shown;
use ctopt_planner::{Request, Result, refuse, save, table};

/// An unfinished run.
pub struct Partial {
    pub table: Table,
    /// Its file, if it has one yet.
    pub file: Option<PartialFile>,
}

/// A file, with a hash of what it held when this run last read or wrote it.
pub struct PartialFile {
    pub path: PathBuf,
    hash: Option<u64>,
}

/// The hash of a file's content, if it can be read.
fn hash(path: &Path) -> Option<u64> {
    let (mut file, mut hasher) = (BufReader::new(File::open(path).ok()?), DefaultHasher::new());
    while !file.fill_buf().ok()?.is_empty() {
        hasher.write(file.buffer());
        file.consume(file.buffer().len());
    }
    Some(hasher.finish())
}

impl PartialFile {
    fn as_it_is(path: PathBuf) -> Self {
        let hash = hash(&path);
        Self { path, hash }
    }

    fn is_unchanged(&self) -> bool {
        self.hash.is_some() && hash(&self.path) == self.hash
    }

    /// Removes the file, unless another run has taken it over.
    pub fn remove(self) -> Result<()> {
        match self
            .is_unchanged()
            .then(|| std::fs::remove_file(&self.path))
        {
            Some(Err(error)) => refuse!(
                "{} is now in the table, but can't be removed: {error}",
                shown(&self.path)
            ),
            _ => Ok(()),
        }
    }
}

/// `costs.partial.json`, `costs.partial.2.json` and so on. The tables `costs.2.json` and `costs.old`
/// get other names, or a run on one would resume the work of another.
fn path(table: &Path, number: usize) -> PathBuf {
    let ending = match number {
        1 => "partial.json".to_owned(),
        _ => format!("partial.{number}.json"),
    };
    match table.extension().is_some_and(|own| own == "json") {
        true => table.with_extension(ending),
        false => table.with_added_extension(ending),
    }
}

/// The files of the unfinished runs beside `table`.
pub fn paths(table: &Path) -> Vec<PathBuf> {
    // Finished runs leave gaps among the numbers, so the search goes on well past the last file.
    const LONGEST_GAP: usize = 100;
    let (mut found, mut number, mut last) = (Vec::new(), 0, 0);
    while number < last + LONGEST_GAP {
        number += 1;
        if path(table, number).exists() {
            found.push(path(table, number));
            last = number;
        }
    }
    found
}

pub fn name(cell: &Cell) -> CellName {
    CellName {
        backend: cell.backend.clone(),
        key_bits: cell.key_bits,
    }
}

impl Partial {
    /// The run beside `table` that `request` is to finish: the latest of those that it matches, or
    /// else the latest of all.
    pub fn to_resume(table: &Path, request: &Request) -> Result<Option<Self>> {
        let rank = |run: &Self| (run.matches(request), run.table.date.clone());
        let mut best = None;
        for path in paths(table) {
            let table = table::load_whole(&path)?;
            let file = Some(PartialFile::as_it_is(path));
            let run = Self { table, file };
            best = best.into_iter().chain([run]).max_by_key(rank);
        }
        Ok(best)
    }

    /// Whether the request could be the one that started this run.
    fn matches(&self, request: &Request) -> bool {
        let (costs, sizes) = (&request.costs, request.bench.key_bits.as_ref());
        let owed = self
            .table
            .unfinished
            .iter()
            .flat_map(|run| run.cells.clone());
        let mut names = owed.chain(self.table.cells.iter().map(name));
        let backends = costs.backends.as_ref();
        costs.workload.is_none_or(|own| own == self.table.workload)
            && names.all(|cell| {
                backends.is_none_or(|all| all.contains(&cell.backend))
                    && sizes.is_none_or(|all| all.contains(&cell.key_bits))
            })
    }

    /// Whether the run was to start its table afresh.
    pub fn replaces(&self) -> bool {
        self.table
            .unfinished
            .as_ref()
            .is_some_and(|unfinished| unfinished.replace)
    }

    /// Whether a cell of the table is one that this run was to measure again. A released file has
    /// no list, and then any cell from before the run may be one.
    pub fn outdates(&self, held: &Cell) -> bool {
        let Some(unfinished) = &self.table.unfinished else {
            return held.date < self.table.date;
        };
        let ordered = unfinished.cells.contains(&name(held))
            || self.table.find(&held.backend, held.key_bits).is_some();
        // Dates are in whole seconds, and measuring a cell again does no harm.
        ordered && held.date <= self.table.date
    }

    /// Writes the run beside `table`, and gives the name of its file.
    pub fn save(&mut self, table: &Path) -> Result<&Path> {
        let path = match self.file.take().filter(PartialFile::is_unchanged) {
            Some(own) => own.path,
            None => {
                let mut names = (1..).map(|number| path(table, number));
                let free = names.find(|path| path.symlink_metadata().is_err());
                free.expect("a folder has finitely many files")
            }
        };
        save::write_document(&path, &self.table, None)?;
        Ok(&self.file.insert(PartialFile::as_it_is(path)).path)
    }
}
