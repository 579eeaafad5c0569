//! The costs at hand: from a table, the user's files, or a quick look at this machine.

mod files;
mod hint;
mod merge;
mod pool;
pub mod table;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use ctopt_bucketing::Unit;
use ctopt_game::{Cell, Game, Menu};
use ctopt_workloads::Workload;
use schemars::JsonSchema;
use serde::Serialize;

use crate::input::file::{is_dash, shown};
use crate::measuring;
use crate::output::{Warning, human};
use crate::settings::Settings;
pub use files::read_timings;
pub use hint::{BenchHint, shell_words};
use pool::Pool;
use table::{CellBlinding, Run, Table};

/// Where some of the costs came from.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Source {
    /// `table`, `file` or `quick-look`.
    pub kind: &'static str,
    /// The file, if there is one.
    pub path: Option<String>,
    /// How many cells it gave.
    pub cells: usize,
    #[serde(flatten)]
    pub run: Run,
}

/// The cells that compete, priced, and what is known about them.
pub struct Costs {
    pub menu: Menu,
    pub unit: Unit,
    pub workload: Workload,
    pub sources: Vec<Source>,
    pub warnings: Vec<Warning>,
    pub hint: BenchHint,
    origins: BTreeMap<(String, u32), Origin>,
}

/// What a table says about how one of its cells was measured.
#[derive(Clone, Copy, Debug, Default)]
struct Origin {
    blinding: Option<CellBlinding>,
    stale: bool,
}

impl Costs {
    /// Reads the table and the files that the settings name.
    pub fn load(settings: &Settings) -> Result<Self> {
        Self::gather(settings, None)
    }

    /// The same; with neither a table nor files, measures what `game` needs on this machine.
    pub fn load_or_measure(settings: &Settings, game: &Game) -> Result<Self> {
        Self::gather(settings, Some(game))
    }

    fn gather(settings: &Settings, quick_look: Option<&Game>) -> Result<Self> {
        if let Some(workload) = settings.workload() {
            check_bounded(workload, None).with_context(|| settings.workload_place())?;
        }
        let mut pool = Pool::new(settings)?;
        let listed = &settings.config.costs;
        let mut hint = BenchHint::new(settings);
        match (settings.table_path(), quick_look) {
            (Some(path), _) => {
                if !is_dash(&path) && !path.exists() {
                    bail!(
                        "the cost table {} does not exist; write it with `{}`",
                        shown(&path),
                        hint.everything()
                    );
                }
                let table = Table::load(&path)?;
                hint.follow(&table);
                pool.warnings.extend(not_as_asked(&table, settings, &hint));
                pool.add_table(table, Some(&path))
                    .with_context(|| shown(&path))?;
            }
            _ if !listed.commands.is_empty() => bail!(
                "{}: only `bench` runs commands, and no table holds their timings; add \
                 `table = \"costs.json\"` under [costs], and run `{}`",
                settings.key_place("costs.commands"),
                hint.everything()
            ),
            _ if !listed.files.is_empty() => {}
            (None, Some(game)) => {
                let table = measuring::quick_look(settings, game)?;
                pool.warnings.push(quick_look_warning(&table, &hint));
                pool.add_table(table, None)?;
            }
            (None, None) => bail!(
                "there are no costs; measure them with `{}`, and name that table with --costs",
                hint.everything()
            ),
        }
        for (index, entry) in listed.files.iter().enumerate() {
            pool.add_file(entry)
                .with_context(|| settings.key_place(&format!("costs.files[{index}]")))?;
        }
        pool.finish(hint)
    }

    /// How a cell was blinded, if `bench` measured it. `None` means that it is taken on trust.
    pub fn blinding(&self, cell: &Cell) -> Option<CellBlinding> {
        self.origin(cell).blinding
    }

    /// Whether a later run measured a cell's backend and left this cell out.
    pub fn is_stale(&self, cell: &Cell) -> bool {
        self.origin(cell).stale
    }

    fn origin(&self, cell: &Cell) -> Origin {
        let key = (cell.backend().to_owned(), cell.key_bits());
        self.origins.get(&key).copied().unwrap_or_default()
    }
}

/// Refuses a workload that the game's bound doesn't cover.
fn check_bounded(workload: Workload, table: Option<&Path>) -> Result<()> {
    let Some(reason) = workload.why_unbounded() else {
        return Ok(());
    };
    let remedy = if workload.blinded() {
        let file = table.map_or("FILE".to_owned(), |path| {
            shell_words([path.to_string_lossy()])
        });
        format!(
            "`ctopt bucket {file} --buckets 4 --key-lifetime \"1 year\" --access-rate 100/s` gives \
             boundaries and the bits leaked, for a timing file or, with --backend and --key-bits, \
             a cell of a cost table"
        )
    } else {
        "Use constant-time code; `ctopt bench` shows what that costs".to_owned()
    };
    bail!(
        "the game's bound doesn't cover {workload}, so there is no plan for it. {reason} {remedy}"
    )
}

/// Warns where a flag for measuring was given, and the table was measured otherwise.
fn not_as_asked(table: &Table, settings: &Settings, hint: &BenchHint) -> Vec<Warning> {
    let (meter, blinding) = (settings.meter(), settings.blinding());
    let asked = settings.flags.bench.meter.is_some();
    let other_meter = (asked && meter.unit() != table.unit.0)
        .then(|| ("--meter", meter.name(), format!("is in {}", table.unit.0)));
    let asked = settings.flags.bench.blinding.is_some() || blinding != Default::default();
    let other_blinding = (table.blinding())
        .filter(|&used| asked && used != blinding.name())
        .map(|used| {
            (
                "--blinding",
                blinding.name(),
                format!("has {used} blinding"),
            )
        });
    let warn = |(flag, value, instead)| {
        let remedy = hint.anew(table.workload.0, flag, value);
        let message = format!(
            "The table {instead}, and only measuring again can change that. For `{flag} {value}`, {remedy}."
        );
        Warning::new("measured-otherwise", message)
    };
    other_meter
        .into_iter()
        .chain(other_blinding)
        .map(warn)
        .collect()
}

fn quick_look_warning(table: &Table, hint: &BenchHint) -> Warning {
    let samples = table
        .cells
        .iter()
        .map(|cell| cell.samples.len())
        .min()
        .unwrap_or(0);
    let message = format!(
        "This is a quick look: no costs were given, so {} were measured on this machine, with \
         {} each. Before you deploy, run `{}` on the machine that will serve, and solve with \
         that table.",
        human::counted(table.cells.len() as u64, "cell"),
        human::counted(samples as u64, "sample"),
        hint.everything()
    );
    Warning::new("quick-look", message)
}

/// A cell as messages name it.
pub fn label(cell: &Cell) -> String {
    format!(
        "{} at {} bits",
        ctopt_timings::printable(cell.backend()),
        cell.key_bits()
    )
}
