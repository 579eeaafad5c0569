//! Running one of the user's timing programs: with no shell, under a time limit.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use ctopt_bucketing::Unit;

use super::order::{Order, Shape};
use crate::config::CommandEntry;
use crate::costs::shell_words;
use crate::output::{self, human};

const DEFAULT_TIMEOUT_S: f64 = 600.0;
/// Per stream: over 250 bytes for each of the most samples that can be asked for.
const MAX_OUTPUT_MIB: u64 = 256;
/// How much of the end of standard error a failure shows.
const SHOWN_STDERR_BYTES: u64 = 4096;
const POLL: Duration = Duration::from_millis(20);

pub fn check_unit(entry: &CommandEntry, own: Unit, table: Unit) -> Result<()> {
    if own != table {
        bail!(
            "the command for {} gives {own}, and the table is in {table}; mixed units cannot \
             compete, so set its `unit` and the meter to match, or measure it into another table",
            entry.backend
        );
    }
    Ok(())
}

/// Runs the command for one key size, and reads its timings, which must be in `unit`.
pub fn run(
    entry: &CommandEntry,
    shape: Shape,
    order: &Order,
    unit: Unit,
    stop: &AtomicBool,
) -> Result<Vec<u64>> {
    let values = [
        ("{key_bits}", u64::from(shape.key_bits)),
        ("{exponent_bits}", shape.exponent_bits.into()),
        ("{modulus_bits}", shape.modulus_bits.into()),
        ("{samples}", order.samples as u64),
        ("{seed}", order.seed),
    ];
    let fill = |word: &String| {
        values.iter().fold(word.clone(), |word, (name, value)| {
            word.replace(name, &value.to_string())
        })
    };
    let words: Vec<String> = entry.run.iter().map(fill).collect();
    let folder = std::path::absolute(order.settings.beside_config(Path::new(".")))?;
    let timeout = entry
        .timeout
        .as_ref()
        .map_or(DEFAULT_TIMEOUT_S, |limit| limit.value.seconds());

    // Files, not pipes: a process that the command leaves behind can't then hold us up.
    let (mut stdout, mut stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    let outcome = (|| {
        let mut running = Running::start(&words, &folder, &stdout, &stderr)?;
        running.wait(timeout, [&stdout, &stderr], stop)?;
        drop(running);
        stdout.rewind()?;
        let stated = entry.unit.as_ref().map(|unit| unit.value);
        let series = ctopt_timings::read_lines(&mut stdout, stated).context("its output")?;
        check_unit(entry, series.samples.unit(), unit)?;
        anyhow::Ok(series)
    })();
    let command = shell_words(&words);
    let series =
        outcome.map_err(|error| anyhow!("`{command}`: {error:#}{}", ending(&mut stderr)))?;
    series
        .notes
        .iter()
        .for_each(|note| output::warn(&format!("`{command}`: {note}")));
    let timings = series.samples.values();
    if timings.len() < order.samples {
        output::warn(&format!(
            "`{command}` printed {} of the {} asked for. Check that it drops no slow ones.",
            human::counted(timings.len() as u64, "timing"),
            order.samples
        ));
    }
    Ok(timings.to_vec())
}

/// The end of what a command wrote to standard error, to follow a message.
fn ending(stderr: &mut File) -> String {
    let mut bytes = Vec::new();
    let read = stderr.seek(SeekFrom::End(0)).and_then(|length| {
        stderr.seek(SeekFrom::Start(length.saturating_sub(SHOWN_STDERR_BYTES)))?;
        stderr.take(SHOWN_STDERR_BYTES).read_to_end(&mut bytes)
    });
    match read {
        Ok(0) => String::new(),
        Ok(_) => {
            let lines: String = String::from_utf8_lossy(&bytes)
                .lines()
                .flat_map(|line| ["\n  | ", line])
                .collect();
            format!("\n  Its standard error ends:{lines}")
        }
        Err(error) => format!("\n  Its standard error can't be read: {error}"),
    }
}

/// A command that is ended, with all that it started, when this is dropped.
struct Running(Child);

impl Running {
    fn start(words: &[String], folder: &Path, stdout: &File, stderr: &File) -> Result<Self> {
        // Whether a relative program is found from the old folder or the new differs by system.
        let program = PathBuf::from(&words[0]);
        let program = if program.components().count() > 1 {
            folder.join(program)
        } else {
            program
        };
        let mut command = Command::new(program);
        command
            .args(&words[1..])
            .current_dir(folder)
            .stdin(Stdio::null());
        command
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.spawn().map(Self).map_err(|error| {
            anyhow!(
                "it can't be started: {error}; `run` is a program and its arguments, with no \
                 shell, and a path in it is relative to the config"
            )
        })
    }

    fn wait(&mut self, timeout: f64, outputs: [&File; 2], stop: &AtomicBool) -> Result<()> {
        let start = Instant::now();
        loop {
            let status = self.0.try_wait()?;
            for file in outputs {
                if file.metadata()?.len() > MAX_OUTPUT_MIB << 20 {
                    bail!(
                        "it printed more than the limit of {MAX_OUTPUT_MIB} MiB; make it stop after {{samples}} timings"
                    );
                }
            }
            match status {
                Some(status) if status.success() => return Ok(()),
                Some(status) => bail!("it failed ({status})"),
                None if stop.load(Ordering::Relaxed) => bail!("it was interrupted"),
                None if start.elapsed().as_secs_f64() > timeout => bail!(
                    "it passed its time limit of {}; raise its `timeout`, or take fewer samples",
                    human::duration(timeout, human::Round::Nearest)
                ),
                None => std::thread::sleep(POLL),
            }
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Each of these fails only where there is nothing left to end.
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        }
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
