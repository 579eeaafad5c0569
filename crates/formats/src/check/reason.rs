//! Why a check's verdict is what it is.

use serde::{Deserialize, Serialize};

use super::Verdict;

/// Why the verdict is what it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// No test told its classes apart, and the controls held.
    NoDifference,
    /// The traces were equal but for accepted findings, and the clock saw no difference as large as
    /// the resolution.
    EqualTraces,
    /// Memcheck saw no branch or address that depends on the secret, but for accepted ones.
    NoDependence,

    /// A test told its classes apart.
    ClassesDiffer,
    /// A branch, an address, a division or a system call depends on the secret.
    DependsOnSecret,
    /// The backend is known to leak, though no test told its classes apart.
    NotConstantTime,
    /// The plan doesn't pay for its leak, or contradicts itself.
    UnsafePlan,
    /// An operation ended after the last boundary of a plan that has no deadline.
    Overrun,
    /// A reply came before the plan's first boundary, or before the deadline.
    EarlyReply,
    /// Under a deadline, the two requests get different statuses or lengths.
    RepliesDiffer,
    /// One of the two requests misses the deadline, and the other does not.
    LateRepliesDiffer,

    /// A test had too few samples.
    TooFewSamples,
    /// A shift of the resolution might not have shown.
    ResolutionNotReached,
    /// The longest delays are all in one class, and too few to be sure of.
    RareDelays,
    /// The clock gave equal readings, which show nothing.
    CoarseClock,
    /// The times are in order of size: they were sorted, or are readings of a clock.
    SortedTimes,
    /// One class was measured after the other.
    NotInterleaved,
    /// The same class differed from itself, so no difference can be trusted.
    NullControlFailed,
    /// A backend that is known to leak was not flagged.
    KnownLeakMissed,
    /// Most of a class's requests in a log were aborted, or suspiciously more than the other's.
    RequestsAborted,
    /// Lines of a log were not read that hold a duration or name a class.
    LinesUnread,
    /// The plan's bound is not proved, so no measurement can vouch for it.
    UnprovedPlan,
    /// The replies' statuses don't show that the requests reached the operation.
    NotServed,
    /// The two requests are the same, so they can show no difference.
    SameRequests,
    /// The replies don't sit on the boundaries and their dither, so no proxy may be there.
    NotOnSchedule,
    /// Many replies came after the deadline, or several that were all to one request.
    DeadlineMissed,
    /// The service began to lock the account or to limit the rate.
    LockedOut,
    /// The program's times are too short to hold the operation.
    TooQuick,
    /// The program gave one long result for every secret.
    InputIgnored,
    /// The program gave the right result for some lines, and none for others that have one.
    ResultsMissing,
    /// This machine lacks something that the tracer needs.
    TracerUnavailable,
    /// The program runs, but not under Valgrind.
    FailsUnderValgrind,
    /// The program doesn't mark its operation for the tracer.
    NoMarks,
    /// The program's marks are in the wrong order or place.
    MisplacedMarks,
    /// The lines are all the same, so they can show no difference.
    SameLines,
    /// Two traces of the same line differ.
    ControlDiffers,
    /// No instruction ran between the marks.
    NothingRan,
    /// The operation is hardly longer than an empty one.
    TooShort,
    /// The operation never read the secret.
    SecretUnread,
    /// The operation waits for another thread, which is not traced.
    OtherThread,
    /// The operation starts a process, which is not traced.
    OtherProcess,
    /// The operation talks to a socket, a pipe or a device.
    Device,
    /// The program uses an instruction that Valgrind lacks.
    UnknownInstruction,
    /// The program marked nothing as secret for memcheck.
    NothingMarked,
    /// The program uses uninitialised memory, which can hide a use of the secret.
    UninitialisedMemory,

    /// Lateness told classes apart within a bucket, in a way that the machine's load can explain.
    /// Only earlier releases give it.
    MayFollowLoad,
    /// The plan states no threat, so what its buckets show may not be paid for. Only earlier
    /// releases give it.
    SafetyUnknown,
}

impl Reason {
    /// The answer that follows.
    pub fn verdict(self) -> Verdict {
        match self {
            Self::NoDifference | Self::EqualTraces | Self::NoDependence => Verdict::NoLeakFound,
            Self::ClassesDiffer
            | Self::DependsOnSecret
            | Self::NotConstantTime
            | Self::UnsafePlan
            | Self::Overrun
            | Self::EarlyReply
            | Self::RepliesDiffer
            | Self::LateRepliesDiffer => Verdict::Leak,
            _ => Verdict::Inconclusive,
        }
    }
}
