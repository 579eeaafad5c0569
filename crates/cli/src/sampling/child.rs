//! The hidden subcommand that Valgrind runs, and the messages that it is sent.
//!
//! Its argument is a spec in JSON, which names the kernel: Valgrind hides processor features, so
//! the child must not detect one itself. Its stdin holds the cases, each after its length.

use std::io::Read;
use std::process::Command;

use anyhow::Context;
use ctopt_measure::valgrind::counted;
use ctopt_workloads::{Case, Runner, Spec};

use super::Error;

/// The name that the command line gives this subcommand.
const NAME: &str = "count-cases";

#[derive(Clone, Debug, clap::Args)]
pub struct ChildArgs {
    /// What to run, in JSON
    spec: String,
}

/// The command that runs cases of `spec` as they would run here, outside Valgrind.
pub(super) fn command(spec: &Spec) -> Result<Command, Error> {
    let mut command = Command::new(std::env::current_exe().map_err(Error::NoBinary)?);
    command.arg(NAME).arg(serde_json::json!(spec).to_string());
    command.envs(spec.backend.valgrind_environment()?);
    Ok(command)
}

/// Adds a case to the child's input.
pub(super) fn encode(case: &Case, input: &mut Vec<u8>) {
    let bytes = case.to_bytes();
    input.extend((bytes.len() as u32).to_le_bytes());
    input.extend(bytes);
}

fn decode(mut input: &[u8]) -> anyhow::Result<Vec<Case>> {
    const CUT: &str = "the cases on standard input end too soon";
    let mut cases = Vec::new();
    while !input.is_empty() {
        let (length, rest) = input.split_first_chunk().context(CUT)?;
        input = rest;
        let bytes = input.split_off(..u32::from_le_bytes(*length) as usize);
        cases.push(Case::from_bytes(bytes.context(CUT)?)?);
    }
    Ok(cases)
}

/// Runs and verifies each case on stdin, counting only the operation.
pub fn count_cases(args: &ChildArgs) -> anyhow::Result<()> {
    let spec: Spec = serde_json::from_str(&args.spec)
        .context("this subcommand is for ctopt's own use; run `ctopt bench --meter valgrind`")?;
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input)?;
    let cases = decode(&input)?;

    let mut runner = Runner::new(&spec)?;
    if let Some(first) = cases.first() {
        // The first run alone pays for binding symbols and for a library's scratch space.
        runner.prepare(first)?.run();
    }
    for case in &cases {
        let mut operation = runner.prepare(case)?;
        counted(|| operation.run());
        operation.verify()?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use ctopt_workloads::{Backend, Class, Generator, Workload};

    use super::*;

    #[test]
    fn cases_arrive_whole_or_not_at_all() {
        let spec = Spec::new(Backend::CtWindow, Workload::Exp, 128);
        let mut generator = Generator::new(&spec, 1).unwrap();
        let cases = [(); 2].map(|()| generator.case(Class::Random));
        let mut input = Vec::new();
        cases.iter().for_each(|case| encode(case, &mut input));
        assert_eq!(decode(&input).unwrap(), cases);
        let whole = (1..input.len()).filter(|&cut| decode(&input[..cut]).is_ok());
        assert_eq!(whole.count(), 1, "only the cut between the two cases reads");
    }
}
