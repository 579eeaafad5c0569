//! Checks on real hardware say which kernels they left out.

use std::io::Write;

use ctopt_ctcore::Kernel;

/// Runs `check` on each kernel that this processor has, and reports on every kernel. It writes to
/// the stream itself, since the test harness hides what a passing test prints.
pub fn on_this_processor(what: &str, mut check: impl FnMut(Kernel)) {
    let mut report = String::from("\n");
    for name in Kernel::NAMES {
        report += &match Kernel::from_name(name).map(&mut check) {
            Some(()) => format!("ran: {what}, on the {name} kernel\n"),
            None => format!("NOT RUN: {what}, on the {name} kernel, which this processor lacks\n"),
        };
    }
    std::io::stderr().write_all(report.as_bytes()).unwrap();
}
