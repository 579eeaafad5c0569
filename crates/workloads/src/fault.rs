//! What can go wrong inside a backend or a workload.

/// A failure as a backend or a workload sees it. The public `Error` names both, and so is defined
/// above them.
#[derive(Clone, Debug)]
pub(crate) enum Fault {
    /// The case's operands are not those that the workload expects.
    WrongCase,
    /// A system library is absent, or can't be used.
    Library {
        name: &'static str,
        package: &'static str,
        variable: &'static str,
        reason: String,
    },
}
