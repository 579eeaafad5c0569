//! The flags of `check`, and the one thing to test that they name.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::ArgGroup;
use ctopt_game::{Family, Lifetime};
use ctopt_measure::Meter;
use ctopt_timings::{Column, Options, SourceUnit};
use ctopt_workloads::{Backend, Blinding, Kernel, Spec, Workload};

use super::budget::Effort;
use crate::input::{Bits, Given, Name, SampleCount, Whole, value};
use crate::output::Output;
use crate::plot::PlotFlag;
use ctopt_planner::request::KeyRequest;
use ctopt_planner::subject::Subject;

const DEFAULT_TIME: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, clap::Args)]
#[command(group(ArgGroup::new("target").required(true).args(["file", "backend", "plan"])))]
#[command(group(
    ArgGroup::new("of_backend")
        .multiple(true)
        .args(["key_bits", "workload", "blinding", "family", "modulus_bits", "meter"])
        .conflicts_with_all(["file", "plan"])
))]
pub struct Args {
    /// Test timings of two classes; - is standard input
    #[arg(value_name = "FILE", conflicts_with_all = ["time_budget", "samples", "seed"])]
    pub file: Option<PathBuf>,
    /// Test a backend with light against heavy keys, and fixed against random inputs
    #[arg(long, value_name = "NAME", requires = "key_bits")]
    backend: Option<Given<Name<Backend>>>,
    /// Run the backend that a plan from `solve --json` chose, under the padder
    #[arg(long, value_name = "FILE")]
    pub plan: Option<PathBuf>,

    /// The key's length
    #[arg(
        long,
        value_name = "BITS",
        allow_negative_numbers = true,
        help_heading = "Backend"
    )]
    key_bits: Option<Given<Bits>>,
    /// Any workload of bench [default: elgamal]
    #[arg(long, value_name = "NAME", help_heading = "Backend")]
    workload: Option<Given<Name<Workload>>>,
    /// squared or fresh, for a leaky backend [default: squared]
    #[arg(long, value_name = "NAME", help_heading = "Backend")]
    blinding: Option<Given<Name<Blinding>>>,
    /// safe-prime, wiener or prime-order [default: safe-prime]
    #[arg(long, value_name = "NAME", help_heading = "Backend")]
    family: Option<Given<Name<Family>>>,
    /// The fixed modulus size of a prime-order subgroup
    #[arg(
        long,
        value_name = "BITS",
        allow_negative_numbers = true,
        help_heading = "Backend"
    )]
    modulus_bits: Option<Given<Bits>>,
    /// time, cpu-time, cycles, instructions or valgrind [default: time]
    #[arg(long, value_name = "NAME", help_heading = "Backend")]
    meter: Option<Given<Name<Meter>>>,

    /// Stop measuring after this long, making keys included [default: "20 s"; no limit with --samples]
    #[arg(
        long,
        value_name = "DURATION",
        allow_hyphen_values = true,
        help_heading = "Measuring"
    )]
    time_budget: Option<Given<Lifetime>>,
    /// Stop at this many samples a class [default: as many as fit; 30 under valgrind]
    #[arg(
        long,
        value_name = "N",
        allow_negative_numbers = true,
        help_heading = "Measuring"
    )]
    samples: Option<Given<SampleCount>>,
    /// Fixes the keys, the inputs and their order
    #[arg(
        long,
        value_name = "N",
        allow_negative_numbers = true,
        help_heading = "Measuring"
    )]
    seed: Option<Given<Whole>>,

    /// ns, us, ms, s, instructions or cycles, where the file doesn't say
    #[arg(long, value_name = "UNIT", conflicts_with_all = ["backend", "plan"], help_heading = "File")]
    unit: Option<Given<SourceUnit>>,
    /// The two classes, by name or number, where the file has more
    #[arg(long, value_name = "A,B", conflicts_with_all = ["backend", "plan"], help_heading = "File")]
    column: Option<Given<Column>>,

    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub plot: PlotFlag,
}

/// What to test.
pub enum Target<'a> {
    File(&'a Path, Options),
    Backend(Spec, Meter),
    Plan(&'a Path),
}

impl Args {
    pub(super) fn target(&self) -> Result<Target<'_>> {
        if let Some(path) = &self.file {
            let options = Options::new(value(&self.unit), value(&self.column));
            return Ok(Target::File(path, options));
        }
        if let Some(path) = &self.plan {
            return Ok(Target::Plan(path));
        }
        let (backend, Bits(key_bits)) = (self.backend.as_ref().zip(value(&self.key_bits)))
            .context("give a FILE, --plan, or --backend with --key-bits")?;

        let key = KeyRequest {
            family: value(&self.family).map(|name| name.0),
            modulus_bits: value(&self.modulus_bits).map(|bits| bits.0),
            ..KeyRequest::default()
        };
        let subject = Subject::new(
            value(&self.workload).map(|name| name.0),
            key,
            None,
            &Default::default(),
        )?;
        let blinding = value(&self.blinding).map(|name| name.0).unwrap_or_default();
        let spec = ctopt_planner::measuring::spec(
            backend.value.0,
            subject,
            key_bits,
            blinding,
            Kernel::detect(),
            "--key-bits",
        )?;
        Ok(Target::Backend(
            spec,
            value(&self.meter).map(|name| name.0).unwrap_or_default(),
        ))
    }

    pub(super) fn effort(&self) -> Effort {
        let samples = value(&self.samples).map(|count| count.0);
        let time = value(&self.time_budget)
            .map(|time| Duration::try_from_secs_f64(time.seconds()).unwrap_or(Duration::MAX));
        Effort {
            time: time.or(samples.is_none().then_some(DEFAULT_TIME)),
            samples,
            // Short enough to type, and to survive a JSON reader that knows only floats.
            seed: value(&self.seed).map_or_else(|| rand::random::<u32>().into(), |seed| seed.0),
        }
    }
}
