//! `ctopt bench`: measure cells, and add them to a cost table.

mod store;
mod summary;

use anyhow::{Result, anyhow};
use ctopt_ctcore::Kernel;

use crate::args::Flags;
use crate::exit::Status;
use crate::input::file::is_dash;
use crate::input::{Bits, Given};
use crate::interrupt::Interrupt;
use crate::measuring::{self, DEFAULT_WORKLOAD, Measurement, Order, Sizes};
use crate::output::Output;
use crate::plot::{self, PlotFlag};
use crate::settings::Settings;
use store::Store;

const DEFAULT_SAMPLES: usize = 1000;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    flags: Flags,
    /// Measure every backend at these sizes; then no threat or reference is needed
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        help_heading = "Measuring"
    )]
    key_bits: Option<Vec<Given<Bits>>>,
    /// Use the portable arithmetic kernel, even where a faster one runs
    #[arg(long, help_heading = "Measuring")]
    portable: bool,
    /// Start the table afresh, in place of adding to it
    #[arg(long, help_heading = "Measuring")]
    replace: bool,
    /// Skip the cells that the table, or a run that was cut short, already has in full
    #[arg(long, conflicts_with = "replace", help_heading = "Measuring")]
    resume: bool,
    /// Print the table as JSON in place of a summary
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// The cost table to write, in place of the config's
    #[arg(
        short,
        long,
        value_name = "FILE",
        conflicts_with = "costs",
        help_heading = "Output"
    )]
    out: Option<std::path::PathBuf>,
    #[command(flatten)]
    plot: PlotFlag,
}

pub fn run(mut args: Args) -> Result<Status> {
    args.flags.costs.costs = args.out.or(args.flags.costs.costs);
    // With both its sizes and its table, a run needs nothing from a config that it didn't name.
    let settings = match args.key_bits.is_some() && args.flags.costs.costs.is_some() {
        true => Settings::new(args.flags)?,
        false => Settings::with_threat(args.flags)?,
    };
    let path = settings.table_path();
    let output = Output {
        json: args.json || path.as_deref().is_some_and(is_dash),
        out: None,
    };
    let mut store = Store::open(path.filter(|path| !is_dash(path)), args.replace, &settings)?;
    args.plot.check(&Output {
        out: settings.table_path(),
        ..Output::default()
    })?;

    let place = settings.place(args.key_bits.is_some(), "--key-bits", "bench.key_bits");
    let listed = args
        .key_bits
        .as_ref()
        .or(settings.config.bench.key_bits.as_ref());
    let listed: Option<Vec<u32>> =
        listed.map(|sizes| sizes.iter().map(|bits| bits.value.0).collect());
    let game;
    let sizes = match &listed {
        Some(bits) => Sizes::Listed(bits, &place),
        None => {
            game = settings
                .game()
                .map_err(|error| anyhow!("{error:#}; or list the sizes with --key-bits"))?;
            Sizes::Thorough(&game, store.cells())
        }
    };
    let workload = settings
        .workload()
        .or(store.workload())
        .unwrap_or(DEFAULT_WORKLOAD);
    let kernel = if args.portable {
        Kernel::PORTABLE
    } else {
        Kernel::detect()
    };
    let samples = settings.samples().unwrap_or(DEFAULT_SAMPLES);
    let mut measurement =
        Measurement::open(Order::new(&settings, workload, sizes, samples, kernel)?)?;
    measurement.check_units()?;
    if args.resume {
        store.resume(&mut measurement);
    }
    store.check_fit(&measurement.outline())?;

    let interrupt = Interrupt::listen()?;
    measurement.announce();
    let (measured, mut errors) = measurement.run(&interrupt.stop, |_, _| {});
    if interrupt.happened() {
        errors = vec![Status::Interrupted.error("interrupted")];
    }
    let saved = match errors.is_empty() {
        true => store.save(measured.clone()).map_err(|error| vec![error]),
        false => Err(errors),
    };
    let table = saved
        .map_err(|errors| measuring::combined(&errors, &store.keep_partial(measured, samples)))?;
    output.emit(&table, summary::describe(&table, store.path()), &[])?;
    args.plot.draw(|| plot::costs::chart(&table))?;
    Ok(Status::Done)
}
