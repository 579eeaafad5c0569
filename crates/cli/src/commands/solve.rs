//! `ctopt solve`: choose the deployment.

use anyhow::Result;
use ctopt_planner::report::Dossier;

use crate::exit::Status;
use crate::flags::Flags;
use crate::output::{Console, Output};
use crate::plot::{self, PlotFlag};
use crate::{render, report, request};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    flags: Flags,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    plot: PlotFlag,
}

pub fn run(
    Args {
        flags,
        output,
        plot,
    }: Args,
) -> Result<Status> {
    let request = request::with_threat(&flags)?;
    output.check(&request.input_paths())?;
    plot.check(output.path(), &request.input_paths())?;
    let plan = ctopt_planner::solve::run(&request, &mut Console::new("Measuring"))?;
    plot.draw(|| plot::plan::chart(&plan))?;
    let page = || {
        let dossier = Dossier::new(&plan, None, render::check::headline);
        report::page(&dossier, &dossier.findings(), None)
    };
    output.emit_or_page(&plan, page, render::plan::describe(&plan), &plan.warnings)?;
    Ok(Status::answer(plan.choice.is_some()))
}
