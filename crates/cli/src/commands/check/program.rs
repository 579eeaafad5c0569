//! From the flags of `check` to a program and the lines that it gets.

use std::path::Path;

use anyhow::{Context, Result, bail};
use ctopt_formats::Workload;
use ctopt_formats::finding::Instrument;
use ctopt_formats::plan::Plan;
use ctopt_formats::show::{self, shown};
use ctopt_game::{Family, Group};
use ctopt_leaktest::{LineFile, ProgramInputs, UserProgram};
use ctopt_measure::process::Invocation;
use ctopt_planner::files;
use ctopt_planner::limits::Mebibytes;
use ctopt_trace::AcceptList;
use ctopt_workloads::lines::{Inputs, MAX_SECRET_BYTES, Prime};

use super::args::Args;
use super::target::{bits, named, time_limit};
use crate::input::{LineKind, value};

const DEFAULT_SECRET_BYTES: u64 = 32;
const DEFAULT_SCALAR_BITS: u32 = 256;
const DEFAULT_KEY_BITS: u32 = 2048;
const LONGEST_LINE_FILE: Mebibytes = Mebibytes(64);
/// A check takes no more samples than this, and each line is held on its own.
const MOST_LINES: usize = 1_000_000;

/// The kind of line that was asked for or that suits the plan, unless the lines are the user's own.
pub fn line_kind(args: &Args, plan: Option<&Plan>) -> Option<LineKind> {
    let default = plan.map_or(LineKind::Bytes, kind_of_plan);
    args.lines
        .is_empty()
        .then(|| named(&args.inputs).unwrap_or(default))
}

fn kind_of_plan(plan: &Plan) -> LineKind {
    match (plan.key.family, plan.key.modulus_bits) {
        _ if matches!(plan.workload, Workload::Ecdh | Workload::EcBase) => LineKind::Scalar,
        (Family::PrimeOrder, None) => LineKind::Scalar,
        (Family::Rsa, _) => LineKind::Rsa,
        _ => LineKind::Exp,
    }
}

pub fn program(args: &Args, kind: Option<LineKind>, plan: Option<&Plan>) -> Result<UserProgram> {
    // A pass counts as evidence for the plan, so it must be of the plan's operation.
    if let Some(planned) = plan.map(kind_of_plan).filter(|&own| kind != Some(own)) {
        bail!(
            "the plan's operation takes `--inputs {planned}`, and a check on other lines says \
             nothing of it; leave out --inputs and --lines, or --plan"
        );
    }
    let inputs = match (kind, &args.lines[..]) {
        (Some(kind), _) => ProgramInputs::Made(inputs(args, kind, plan)?),
        (None, [one]) => ProgramInputs::OneFile(line_file(one)?),
        (None, [a, b]) => ProgramInputs::TwoFiles([line_file(a)?, line_file(b)?]),
        (None, _) => bail!("give --lines once, or twice for two classes"),
    };
    let instruments = [
        (args.trace, Instrument::Trace),
        (args.taint, Instrument::Taint),
        (args.time, Instrument::Time),
    ];
    let accept = args.accept.as_deref().map(AcceptList::read).transpose()?;
    Ok(UserProgram {
        invocation: Invocation {
            command: args.program.clone(),
            environment: Vec::new(),
            folder: Default::default(),
            time_limit: time_limit(args),
        },
        inputs,
        instrument: instruments.iter().find(|own| own.0).map(|own| own.1),
        accept: accept.unwrap_or_default(),
    })
}

fn line_file(path: &Path) -> Result<LineFile> {
    let lines: Vec<_> = files::load(path, LONGEST_LINE_FILE, |text| {
        let lines = text
            .split(['\n', '\r'])
            .filter(|line| !line.trim().is_empty());
        Ok(lines.take(MOST_LINES + 1).map(str::to_owned).collect())
    })?;
    let name = shown(path);
    if lines.is_empty() {
        bail!("{name} has no lines; give one input of the program on each");
    }
    if lines.len() > MOST_LINES {
        let limit = show::count(MOST_LINES as u64);
        bail!("{name} has more than {limit} lines, which is the limit; keep a part of it");
    }
    Ok(LineFile { name, lines })
}

fn inputs(args: &Args, kind: LineKind, plan: Option<&Plan>) -> Result<Inputs> {
    let choice = plan.map(|plan| {
        plan.choice
            .as_ref()
            .context("the plan chose nothing; solve again")
    });
    let choice = choice.transpose()?;
    let key_bits = choice.map(|own| own.key_bits).or(bits(&args.key_bits));
    Ok(match kind {
        LineKind::Bytes => Inputs::Bytes {
            fixed: fixed_secret(args)?,
        },
        LineKind::Compare => Inputs::Compare {
            bytes: secret_bytes(args)?,
        },
        LineKind::Scalar => Inputs::Scalar {
            bits: key_bits.unwrap_or(DEFAULT_SCALAR_BITS),
        },
        LineKind::Rsa => Inputs::Rsa {
            key_bits: key_bits.unwrap_or(DEFAULT_KEY_BITS),
        },
        LineKind::Exp => match plan.zip(choice) {
            Some((plan, choice)) => Inputs::Exp {
                prime: plan.key.group.map_or(Prime::Random, prime),
                modulus_bits: plan.key.modulus_bits.unwrap_or(choice.key_bits),
                exponent_bits: choice.exponent_bits,
            },
            None => powers(named(&args.group), bits(&args.modulus_bits), key_bits),
        },
    })
}

fn powers(group: Option<Group>, modulus_bits: Option<u32>, key_bits: Option<u32>) -> Inputs {
    let (modulus_bits, exponent_bits) = match (group, modulus_bits) {
        (Some(group), _) => (
            group.modulus_bits(),
            key_bits.unwrap_or(group.reference_bits()),
        ),
        (None, Some(modulus)) => (modulus, key_bits.unwrap_or(modulus.saturating_sub(1))),
        (None, None) => {
            let modulus = key_bits.unwrap_or(DEFAULT_KEY_BITS);
            (modulus, modulus.saturating_sub(1))
        }
    };
    Inputs::Exp {
        prime: group.map_or(Prime::Random, prime),
        modulus_bits,
        exponent_bits,
    }
}

fn prime(group: Group) -> Prime {
    match group.is_ffdhe() {
        true => Prime::Ffdhe,
        false => Prime::Modp,
    }
}

fn secret_bytes(args: &Args) -> Result<usize> {
    let length = value(&args.input_bytes).map_or(DEFAULT_SECRET_BYTES, |length| length.0);
    match usize::try_from(length) {
        Ok(length @ 1..=MAX_SECRET_BYTES) => Ok(length),
        _ => bail!("--input-bytes: choose 1 to {MAX_SECRET_BYTES}"),
    }
}

fn fixed_secret(args: &Args) -> Result<Vec<u8>> {
    let length = secret_bytes(args)?;
    match value(&args.fixed) {
        None => Ok(vec![0; length]),
        Some(fixed) if args.input_bytes.is_none() || fixed.0.len() == length => Ok(fixed.0),
        Some(fixed) => bail!(
            "--fixed has {} bytes, and --input-bytes says {length}; leave the latter out",
            fixed.0.len()
        ),
    }
}
