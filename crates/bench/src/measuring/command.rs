//! Running one of the user's commands, which makes its own inputs and prints all its timings.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use ctopt_bucketing::Unit;
use ctopt_formats::costs::PackedSamples;
use ctopt_measure::process::{Failure, Finished, Invocation, Problem};
use ctopt_timings::SourceUnit;

use super::order::{Lengths, Order};
use ctopt_formats::show;
use ctopt_planner::Observer;
use ctopt_planner::request::TimingProgram;
use ctopt_planner::{Error, Result, bad_input, refuse};

/// Refuses a program whose timings are not in the table's unit.
pub fn check_unit(program: &TimingProgram, own: Unit, table: Unit) -> Result<()> {
    if own != table {
        refuse!(
            "the program for {} gives {own}, and the table is in {table}; mixed units cannot \
             compete, so set its `unit` and the meter to match, or measure it into another table",
            show::printable(&program.code.backend)
        );
    }
    Ok(())
}

pub fn invocation(program: &TimingProgram, command: &[String]) -> Invocation {
    Invocation {
        command: command.iter().map(Into::into).collect(),
        environment: Vec::new(),
        folder: program.folder.clone(),
        time_limit: program.time_limit,
    }
}

/// The failure of the program that `command` ran, with its remedy.
pub fn failed(command: &[String], failure: &Failure) -> Error {
    let remedy = match failure.problem {
        Problem::Start(_) => {
            "; `run` is a program and its arguments, with no shell, and a path in it is relative to the config"
        }
        Problem::TimedOut(_) => "; raise its `timeout`, or take fewer samples",
        Problem::Flooded(_) => "; make it print no more timings than are asked for",
        _ => "",
    };
    bad_input!(
        "`{}`: {}{remedy}{}",
        show::for_shell(command),
        failure.problem,
        failure.details()
    )
}

/// Why a program could not be traced or counted.
pub fn tracer_failed(program: &TimingProgram, error: ctopt_trace::Error) -> Error {
    match error {
        ctopt_trace::Error::Unavailable(reason) => Error::MachineLacks(reason),
        ctopt_trace::Error::Program(failure) => failed(&program.command, &failure),
        other => bad_input!("`{}`: {other}", show::for_shell(&program.command)),
    }
}

/// Runs a command once, while copies of it keep all but one of `threads` busy until it ends.
fn run_beside_copies(
    command: &Invocation,
    threads: u32,
    stop: &AtomicBool,
) -> Result<Finished, Failure> {
    let ended = AtomicBool::new(false);
    let repeat = || loop {
        match command.run(&ended) {
            _ if ended.load(Ordering::Relaxed) => break Ok(()),
            Ok(_) => {}
            Err(failure) => break Err(failure),
        }
    };
    thread::scope(|scope| {
        let copies = Vec::from_iter((1..threads).map(|_| scope.spawn(repeat)));
        let finished = command.run(stop);
        ended.store(true, Ordering::Relaxed);
        let finished = finished?;
        for copy in copies {
            copy.join().expect("running a command does not panic")?;
        }
        Ok(finished)
    })
}

/// Runs a command for one key size, and reads its timings, which must be in `unit`.
pub fn run(
    (program, lengths): (&TimingProgram, Lengths),
    stated: Option<SourceUnit>,
    order: &Order,
    unit: Unit,
    stop: &AtomicBool,
    observer: &mut dyn Observer,
) -> Result<PackedSamples> {
    let values = [
        ("{key_bits}", u64::from(lengths.key_bits)),
        ("{exponent_bits}", lengths.exponent_bits.into()),
        ("{modulus_bits}", lengths.modulus_bits.into()),
        ("{samples}", order.samples as u64),
        ("{seed}", order.seed),
    ];
    let fill = |word: &String| {
        values.iter().fold(word.clone(), |word, (name, value)| {
            word.replace(name, &value.to_string())
        })
    };
    let filled: Vec<String> = program.command.iter().map(fill).collect();
    let shown = show::for_shell(&filled);

    let mut finished = run_beside_copies(&invocation(program, &filled), order.threads, stop)
        .map_err(|failure| failed(&filled, &failure))?;
    let series = ctopt_timings::read_lines(&mut finished.stdout, stated).map_err(|error| {
        let remedy = error
            .remedy()
            .map_or("", |_| " Its entry's `unit` gives the unit.");
        bad_input!(
            "`{shown}`: its output: {error}{remedy}{}",
            finished.details()
        )
    })?;
    check_unit(program, series.samples.unit(), unit)?;
    for note in &series.notes {
        observer.warn(&format!("`{shown}`: {note}"));
    }
    let timings = series.samples.values();
    if timings.len() < order.samples {
        observer.warn(&format!(
            "`{shown}` printed {} of the {} asked for. Check that it drops no slow ones.",
            show::counted(timings.len() as u64, "timing"),
            order.samples
        ));
    }
    Ok(timings.iter().copied().collect())
}
