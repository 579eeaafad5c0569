//! `ctopt solve`: choose the deployment.

use anyhow::Result;

use crate::exit::Status;
use crate::flags::Flags;
use crate::output::{Console, Output};
use crate::plot::{self, PlotFlag};
use crate::report::Dossier;
use crate::{render, request};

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
    let page = || Dossier::new(&plan, None).page(None);
    output.emit_or_page(&plan, page, render::plan::describe(&plan), &plan.warnings)?;
    Ok(Status::answer(plan.choice.is_some()))
}
