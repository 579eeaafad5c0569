//! Counting the instructions of a user's program, between its marks.

use std::sync::atomic::{AtomicBool, Ordering};

use ctopt_formats::costs::Cell;
use ctopt_formats::{Meter, show};
use ctopt_planner::request::TimingProgram;
use ctopt_planner::{Observer, Result, bad_input, table};
use ctopt_trace::Counter;
use ctopt_workloads::lines::{LineClass, Lines};

use super::command::{invocation, tracer_failed};
use super::order::{Lengths, Order};
use crate::sampling;

/// Fills a program's cells with exact counts, until they are full or `stop` is set. Counts don't
/// drift, so the cells take no turns. A program that fails keeps no count of the cell that it was at.
pub fn count(
    program: &TimingProgram,
    cells: Vec<(Lengths, &mut Cell)>,
    order: &Order,
    stop: &AtomicBool,
    observer: &mut dyn Observer,
) -> Result<()> {
    let stopped = || stop.load(Ordering::Relaxed);
    for (lengths, cell) in cells.into_iter().take_while(|_| !stopped()) {
        // The table's own meter may be the hardware's counter.
        cell.meter = Some(Meter::Valgrind.to_string());
        observer.note(&format!("Counting {}.", table::label(cell)));
        let mut counts = Vec::new();
        match fill(program, lengths, &mut counts, order, stop, observer) {
            Err(error) if !stopped() => return Err(error),
            _ => cell.samples = counts.into_iter().collect(),
        }
    }
    Ok(())
}

fn fill(
    program: &TimingProgram,
    lengths: Lengths,
    counts: &mut Vec<u64>,
    order: &Order,
    stop: &AtomicBool,
    observer: &mut dyn Observer,
) -> Result<()> {
    let lines = Lines::new(&lengths.inputs(order.scheme.workload), order.seed);
    let mut lines = lines.map_err(sampling::Error::from)?;
    let failed = |error| tracer_failed(program, error);
    let warm_up = lines.line(LineClass::Random).text;
    let launch = invocation(program, &program.command);
    let mut counter = Counter::start(&launch, &warm_up, stop).map_err(failed)?;
    while counts.len() < order.samples && !stop.load(Ordering::Relaxed) {
        observer.progress(counts.len() as u64, order.samples as u64);
        let line = lines.line(LineClass::Random);
        let (count, answer) = counter.count(&line.text, stop).map_err(failed)?;
        line.verify(answer.result.as_deref()).map_err(|wrong| {
            let command = show::for_shell(&program.command);
            bad_input!("`{command}`: it gave a wrong result; {wrong}")
        })?;
        counts.push(count);
    }
    Ok(())
}
