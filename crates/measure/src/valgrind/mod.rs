//! Exact instruction counts from Valgrind's callgrind, on machines with no hardware counter.

mod request;
#[doc(hidden)]
pub mod taint;

/// Tells callgrind to forget what it has counted so far. Does nothing outside callgrind.
#[inline(always)]
pub fn zero_stats() {
    request::send(request::ZERO_STATS, 0, 0);
}

/// Tells callgrind to write out its counts and start again. Does nothing outside callgrind.
#[inline(always)]
pub fn dump_stats() {
    request::send(request::DUMP_STATS, 0, 0);
}
