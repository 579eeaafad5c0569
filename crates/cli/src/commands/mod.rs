//! The commands, each with its own flags, document and text.

pub mod audit;
pub mod bench;
pub mod bucket;
pub mod check;
pub mod generate;
pub mod init;
pub mod keysize;
pub mod solve;
pub mod sweep;

use anyhow::Result;

use crate::args::Command;
use crate::exit::Status;

pub fn run(command: Command) -> Result<Status> {
    match command {
        Command::Solve(args) => solve::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Keysize(args) => keysize::run(args),
        Command::Bucket(args) => bucket::run(args),
        Command::Sweep(args) => sweep::run(args),
        Command::Audit(args) => audit::run(args),
        Command::Check(args) => check::run(args),
        Command::Init(args) => init::run(args),
        Command::Completions(args) => generate::completions(args),
        Command::Man(args) => generate::man(args),
        Command::Schema(args) => generate::schema(args),
        Command::CountCases { spec } => {
            let mut input = Vec::new();
            std::io::Read::read_to_end(&mut std::io::stdin(), &mut input)?;
            ctopt_planner::sampling::count_cases(&spec, &input)?;
            Ok(Status::Done)
        }
    }
}
