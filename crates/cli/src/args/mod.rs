//! The command line. Help, completions and the man pages all come from these definitions.

mod flags;

use clap::{Parser, Subcommand};

use crate::commands::{audit, bench, bucket, check, generate, init, keysize, solve, sweep};
pub use flags::{Flags, KeyFlags, PaddingFlags, ThreatFlags};

const AFTER_HELP: &str = "\
Start with:
  ctopt solve --reference-bits 2048 --key-lifetime \"90 days\" --access-rate 100/s

Exit status:
  0 done; 1 the answer is no; 2 bad input; 3 this machine lacks a meter or library; 4 inconclusive";

/// Is it cheaper to run constant-time code, or faster leaky code with a longer key, blinding, and
/// replies padded to a few time buckets, at the same security?
#[derive(Debug, Parser)]
#[command(name = "ctopt", version, max_term_width = 100, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Choose the deployment: backend, key length and bucket boundaries
    Solve(solve::Args),
    /// Measure backends, and add them to a cost table
    Bench(bench::Args),
    /// List the safe key length for each bucket count; needs no measurements
    Keysize(keysize::Args),
    /// Find the best boundaries for one timing file, and what they leak
    Bucket(bucket::Args),
    /// Show how the choice changes with the access rate, the key lifetime or the reference size
    Sweep(sweep::Args),
    /// Check that a deployed plan is still safe, and still near the best
    Audit(audit::Args),
    /// Test a backend, a timing file or a running plan for leaks
    Check(check::Args),
    /// Write a commented ctopt.toml to start from
    Init(init::Args),
    /// Print a shell's completion script
    Completions(generate::CompletionsArgs),
    /// Print the man page, or write one for each command
    Man(generate::ManArgs),
    /// Print the JSON Schema of a config, a cost table or a result
    Schema(generate::SchemaArgs),
    /// What Valgrind runs
    #[command(hide = true)]
    CountCases {
        /// What to run, in JSON
        spec: String,
    },
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_definitions_are_consistent() {
        super::Cli::command().debug_assert();
    }
}
