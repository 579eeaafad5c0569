//! Proving that a counter counts, before anything is measured with it.

use std::hint::black_box;

use crate::os::{Affinity, Counter};

/// The proof's loop takes about 0.1 ms, which fits in a multiplexed counter's turn.
const STEPS: u64 = 100_000;

/// No processor takes under a cycle for a dependent step, or runs at 20 GHz. So this is below any
/// true count of the loop, whether in instructions, cycles or nanoseconds.
const LEAST_COUNT: u64 = STEPS / 20;

/// Together these outlast several turns of a multiplexed counter.
const ATTEMPTS: usize = 500;

/// Fails, with the reason, unless the counter runs for the whole of a short loop and counts it.
pub(crate) fn prove(counter: &mut Counter) -> Result<(), String> {
    match count_a_loop(counter).map_err(|error| format!("it can't be read ({error})"))? {
        Some(LEAST_COUNT..) => Ok(()),
        Some(count) => Err(format!(
            "it opens, but counted {count} for a loop of {STEPS} steps, as happens in some \
             virtual machines"
        )),
        None => Err(
            "it opens, but never runs. Stop other users of the counters, such as perf or the NMI \
             watchdog"
                .to_owned(),
        ),
    }
}

/// The first whole count. A hybrid processor's counter runs on one kind of core only, so each
/// attempt after the first moves to another core.
fn count_a_loop(counter: &mut Counter) -> std::io::Result<Option<u64>> {
    let work = || (0..STEPS).fold(0, |sum, step| black_box(sum ^ step));
    let affinity = Affinity::current().ok();
    let cores = affinity.as_ref().map_or(Vec::new(), Affinity::cores);
    let mut next_core = cores.iter().cycle().skip(1);
    let mut count = Ok(None);
    for _ in 0..ATTEMPTS.max(cores.len()) {
        count = counter.around(work).map(|(_, count)| count);
        if !matches!(count, Ok(None)) {
            break;
        }
        if let Some((affinity, &core)) = affinity.as_ref().zip(next_core.next()) {
            // A thread that may not move is tried again where it is.
            let _ = affinity.narrow_to(core);
        }
    }
    let _ = affinity.as_ref().map(Affinity::restore);
    count
}

/// These use the kernel's software events, which fail in the same ways as a broken hardware counter.
#[cfg(all(test, target_os = "linux"))]
mod tests {
    use perf_event::Builder;
    use perf_event::events::Software;

    use super::*;

    #[test]
    #[ignore = "needs perf events"]
    fn a_counter_that_reads_zero_is_refused() {
        let mut dummy = Counter::build(Builder::new().kind(Software::DUMMY)).unwrap();
        assert!(prove(&mut dummy).unwrap_err().contains("counted 0 for"));
    }

    #[test]
    #[ignore = "needs perf events and two cores"]
    fn a_counter_of_another_core_passes_only_if_the_thread_may_go_there() {
        let affinity = Affinity::current().unwrap();
        let cores = affinity.cores();
        let clock = Builder::new().kind(Software::TASK_CLOCK).one_cpu(cores[1]);
        let mut clock = Counter::build(clock).unwrap();
        assert_eq!(prove(&mut clock), Ok(()));
        assert_eq!(Affinity::current().unwrap().cores().len(), cores.len());

        affinity.narrow_to(cores[0]).unwrap();
        assert!(prove(&mut clock).unwrap_err().contains("never runs"));
    }
}
