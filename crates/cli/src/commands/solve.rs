//! `ctopt solve`: choose the deployment.

use anyhow::Result;

use crate::args::Flags;
use crate::costs::Costs;
use crate::exit::Status;
use crate::output::Output;
use crate::plan::{self, document::PlanDocument};
use crate::plot::{self, PlotFlag};
use crate::settings::Settings;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    plot: PlotFlag,
}

pub fn run(args: Args) -> Result<Status> {
    let settings = Settings::with_threat(args.flags)?;
    let game = settings.game()?;
    args.output.check(&settings.input_paths())?;
    args.plot.check(&args.output)?;
    let costs = Costs::load_or_measure(&settings, &game)?;
    let document = PlanDocument::new(&game.solve(&costs.menu)?, &costs, &settings);
    args.plot.draw(|| plot::plan::chart(&document))?;
    args.output.emit(
        &document,
        plan::describe(&document, &costs, &settings),
        &document.warnings,
    )?;
    Ok(Status::answer(document.verdict.choice.is_some()))
}
