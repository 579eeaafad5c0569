//! Counters and processor affinity on Linux.

use std::io::{self, ErrorKind};

use perf_event::events::Hardware;
use perf_event::{Builder, CountAndTime};
use rustix::io::Errno;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
use rustix::time::{ClockId, clock_gettime};

use crate::Meter;

/// A counter of the thread that opened it. It runs all the time, and a measurement is the
/// difference of two readings.
#[derive(Debug)]
pub(crate) enum Counter {
    Perf(perf_event::Counter),
    /// Unlike perf's task clock, this needs no permission.
    ThreadClock,
}

impl Counter {
    /// Opens the counter, or says why not and what to do.
    pub(crate) fn open(meter: Meter) -> Result<Self, String> {
        let event = match meter {
            Meter::Instructions => Hardware::INSTRUCTIONS,
            Meter::Cycles => Hardware::CPU_CYCLES,
            Meter::CpuTime => return Ok(Self::ThreadClock),
            Meter::Valgrind | Meter::Time => return Err("it is no counter".to_owned()),
        };
        Self::build(Builder::new().kind(event))
    }

    pub(crate) fn build(mut builder: Builder) -> Result<Self, String> {
        builder.exclude_kernel(true).exclude_hv(true).enabled(true);
        builder
            .build()
            .map(Self::Perf)
            .map_err(|error| explain(&error))
    }

    /// The count during `operation`, or `None` if the counter missed part of it.
    #[inline]
    pub(crate) fn around<T>(
        &mut self,
        operation: impl FnOnce() -> T,
    ) -> io::Result<(T, Option<u64>)> {
        let before = self.read()?;
        let result = operation();
        let after = self.read()?;
        Ok((result, whole_count(&before, &after)))
    }

    #[inline]
    fn read(&mut self) -> io::Result<CountAndTime> {
        match self {
            Self::Perf(counter) => counter.read_count_and_time(),
            Self::ThreadClock => {
                let now = clock_gettime(ClockId::ThreadCPUTime);
                let count = now.tv_sec as u64 * 1_000_000_000 + now.tv_nsec as u64;
                Ok(CountAndTime {
                    count,
                    time_enabled: count,
                    time_running: count,
                })
            }
        }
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
            "this machine has no such counter, as is usual in a virtual machine"
        }
        Some(Errno::NOSYS) => "this kernel has no perf events",
        _ if error.kind() == ErrorKind::PermissionDenied => {
            "perf events are forbidden here. Run `sysctl kernel.perf_event_paranoid=2` as root on \
             the host. A container also needs `--cap-add PERFMON`, to lift its seccomp filter; on \
             Debian and Ubuntu that alone is not enough"
        }
        _ => "the counter would not open",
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
}
