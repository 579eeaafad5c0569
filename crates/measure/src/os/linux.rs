//! Counters and processor affinity on Linux.

use std::io::{self, ErrorKind};

use perf_event::events::{Event, Hardware, Software};
use perf_event::{Builder, CountAndTime};
use rustix::io::Errno;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

use crate::Meter;

/// A `perf_event` counter of the thread that opened it. It runs all the time, and a measurement is
/// the difference of two readings.
#[derive(Debug)]
pub(crate) struct Counter(perf_event::Counter);

impl Counter {
    /// Opens the counter, or says why not and what to do.
    pub(crate) fn open(meter: Meter) -> Result<Self, String> {
        let event: Event = match meter {
            Meter::Instructions => Hardware::INSTRUCTIONS.into(),
            Meter::Cycles => Hardware::CPU_CYCLES.into(),
            Meter::CpuTime => Software::TASK_CLOCK.into(),
            Meter::Valgrind | Meter::Time => return Err("it is no counter".to_owned()),
        };
        let mut builder = Builder::new().kind(event);
        builder.exclude_kernel(true).exclude_hv(true).enabled(true);
        builder.build().map(Self).map_err(|error| explain(&error))
    }

    /// The count during `operation`, or `None` if the counter missed part of it.
    #[inline]
    pub(crate) fn around<T>(
        &mut self,
        operation: impl FnOnce() -> T,
    ) -> io::Result<(T, Option<u64>)> {
        let before = self.0.read_count_and_time()?;
        let result = operation();
        let after = self.0.read_count_and_time()?;
        Ok((result, whole_count(&before, &after)))
    }
}

/// A counter that is shared with other events, or that belongs to the other kind of core on a
/// hybrid processor, is enabled for longer than it runs. Scaling would only estimate the rest.
fn whole_count(before: &CountAndTime, after: &CountAndTime) -> Option<u64> {
    let missed = |reading: &CountAndTime| reading.time_enabled - reading.time_running;
    let count = after.count.checked_sub(before.count)?;
    (missed(after) == missed(before)).then_some(count)
}

fn explain(error: &io::Error) -> String {
    let absent = [Errno::NOENT, Errno::NODEV, Errno::OPNOTSUPP];
    let advice = match Errno::from_io_error(error) {
        Some(code) if absent.contains(&code) => {
            "this machine has no such counter, as is usual in a virtual machine. The meters \
             `valgrind` and `time` need none"
        }
        Some(Errno::NOSYS) => {
            "this kernel has no perf events. The meters `valgrind` and `time` need none"
        }
        _ if error.kind() == ErrorKind::PermissionDenied => {
            "perf events are forbidden here. Run `sysctl kernel.perf_event_paranoid=2` as root, or \
             give the container `--cap-add PERFMON`"
        }
        _ => "the counter would not open. The meters `valgrind` and `time` need none",
    };
    format!("{advice} (perf_event_open: {error})")
}

/// The cores that the calling thread may use.
#[derive(Debug)]
pub(crate) struct Affinity(CpuSet);

impl Affinity {
    pub(crate) fn current() -> io::Result<Self> {
        Ok(Self(sched_getaffinity(None)?))
    }

    /// Starts with the core that the thread is on: the scheduler chose it as the least busy, and
    /// two measuring processes then don't pile onto one core.
    pub(crate) fn cores(&self) -> Vec<usize> {
        let here = sched_getcpu();
        let all = 0..CpuSet::MAX_CPU;
        let mut cores: Vec<_> = all.filter(|&core| self.0.is_set(core)).collect();
        cores.sort_by_key(|&core| core != here);
        cores
    }

    /// Confines the calling thread to one of [`Self::cores`].
    pub(crate) fn narrow_to(&self, core: usize) -> io::Result<()> {
        let mut set = CpuSet::new();
        set.set(core);
        Ok(sched_setaffinity(None, &set)?)
    }

    pub(crate) fn restore(&self) -> io::Result<()> {
        Ok(sched_setaffinity(None, &self.0)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Probe;

    #[test]
    fn only_time_missed_between_the_readings_spoils_a_count() {
        let reading = |count, time_enabled, time_running| CountAndTime {
            count,
            time_enabled,
            time_running,
        };
        let before = reading(100, 50, 40);
        assert_eq!(whole_count(&before, &reading(170, 80, 70)), Some(70));
        assert_eq!(whole_count(&before, &reading(170, 80, 69)), None);
    }

    #[test]
    fn each_refusal_has_its_remedy() {
        for (code, remedy) in [
            (Errno::NOENT, "no such counter"),
            (Errno::ACCESS, "perf_event_paranoid"),
            (Errno::PERM, "--cap-add PERFMON"),
            (Errno::MFILE, "Too many open files"),
        ] {
            assert!(explain(&code.into()).contains(remedy), "{code}");
        }
    }

    #[test]
    fn pinning_lasts_as_long_as_its_guard() {
        let cores = || Affinity::current().unwrap().cores().len();
        let before = cores();
        let pinned = Probe::open(Meter::Time).unwrap().pin().unwrap();
        assert_eq!(cores(), 1);
        drop(pinned);
        assert_eq!(cores(), before);
    }
}
