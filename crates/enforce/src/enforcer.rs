//! The enforcer, and the parts that it is put together from.

use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use tokio::sync::{Mutex, mpsc};

use crate::deadline::Deadline;
use crate::gate::Gate;
use crate::ledger::{self, Allowance, Location};
use crate::metrics::Metrics;
use crate::queue::Queue;
use crate::rate::SharedRate;
use crate::slot::Slot;
use crate::threads::{Threads, cores};
use crate::timer::Timer;
use crate::{BadDeadline, Client, Event, Policy, Refusal, Released, Slots, Timetable};

/// Events beyond this many are dropped, if nobody reads them.
const UNREAD_EVENTS: usize = 64;

/// The longest modulus that a plan can have. It stands in where there is a key but no plan.
const LONGEST_MODULUS_BITS: u32 = 16384;

/// Why an [`Enforcer`] did not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The plan is leaky, and no ledger was named.
    #[error("a leaky plan needs its key's ledger")]
    NoLedger,
    /// The ledger is missing, damaged, retired, in use or another plan's.
    #[error(transparent)]
    Ledger(#[from] ledger::Error),
    /// The deadline is out of range.
    #[error(transparent)]
    Deadline(#[from] BadDeadline),
    /// The system would not start a thread.
    #[error("can't start the enforcer's threads")]
    Threads(#[from] io::Error),
}

/// Runs operations on a secret, and releases each result as an enforced plan or a deadline says.
///
/// Clones share their slots and counts. Operations run on threads of the enforcer's own, so they
/// may compute without holding up a release on the caller's threads.
#[derive(Clone)]
pub struct Enforcer(pub(crate) Arc<Core>);

/// When a reply leaves.
#[derive(Debug)]
pub(crate) enum ReleaseRule {
    /// As soon as its work ends.
    Unpadded,
    /// At the next boundary of a plan.
    Plan(Timetable),
    /// At one deadline, or late and on account.
    Deadline(Box<Deadline>),
}

pub(crate) struct Core {
    pub(crate) rule: ReleaseRule,
    /// The size of the leaky key's modulus. Absent where no such key is served or measured.
    #[cfg_attr(not(feature = "layer"), expect(dead_code))]
    pub(crate) modulus_bits: Option<u32>,
    /// Absent where there is no ledger.
    pub(crate) rate: Option<SharedRate>,
    pub(crate) queue: Arc<Queue>,
    pub(crate) gate: Gate,
    pub(crate) workers: Threads,
    pub(crate) timer: Arc<Timer>,
    pub(crate) metrics: Metrics,
    events: (mpsc::Sender<Event>, Mutex<mpsc::Receiver<Event>>),
}

impl Enforcer {
    /// Enforces a plan against its key's ledger. A constant-time plan needs none, and is not padded.
    pub async fn new(
        policy: &Policy,
        ledger: Option<Location>,
        slots: Slots,
    ) -> Result<Self, StartError> {
        let Some(padding) = &policy.0 else {
            return Ok(Core::start(ReleaseRule::Unpadded, None, slots)?.into());
        };
        let ledger = ledger.ok_or(StartError::NoLedger)?;
        let allowance = Allowance::open(ledger, padding.limits.clone()).await?;
        let rule = ReleaseRule::Plan(padding.timetable.clone());
        let mut core = Core::start(rule, Some(padding.modulus_bits), slots)?;
        core.metrics.describe_key(padding, &allowance);
        core.rate = Some(SharedRate::new(allowance, &padding.limits));
        Ok(core.into())
    }

    /// Releases every reply at one deadline, to hide whether an account exists or a token is known.
    /// It needs no plan and no ledger.
    ///
    /// Work that misses the deadline is released at twice, four or eight times it. In `H` hours at
    /// most `32 + slots + 8·H` replies are late: the deadline doubles as they mount up, and then
    /// requests are refused.
    pub fn with_deadline(deadline: Duration, slots: Slots) -> Result<Self, StartError> {
        let timetable = Timetable::for_deadline(deadline)?;
        let rule = Deadline::new(&timetable, std::time::Instant::now());
        Ok(Core::start(ReleaseRule::Deadline(rule.into()), None, slots)?.into())
    }

    /// Keeps to a timetable, with no rate, budget or lifetime. That protects no key: it is for
    /// tests under a throw-away one.
    pub fn without_ledger(timetable: Timetable, slots: Slots) -> io::Result<Self> {
        let rule = ReleaseRule::Plan(timetable);
        Ok(Core::start(rule, Some(LONGEST_MODULUS_BITS), slots)?.into())
    }

    /// Pads nothing, in order to measure a service under a throw-away key. Requests reach it in the
    /// form that they will have under a plan, and may take a minute.
    pub fn unpadded(slots: Slots) -> io::Result<Self> {
        Ok(Core::start(ReleaseRule::Unpadded, Some(LONGEST_MODULUS_BITS), slots)?.into())
    }

    /// Waits for a slot, starts the clock, runs `work`, and returns at the release. A refusal comes
    /// with the next release of another request, or at once if none is on the clock.
    ///
    /// Everything in `work` is timed, so parse and check the input, and take any lock, before this
    /// call. `work` may compute or block, if there is a core for each slot. If it misses the last
    /// boundary, it keeps its slot until it ends, and is cancelled after ten times as long.
    ///
    /// It must be awaited in a Tokio runtime. Dropping the future never blocks: a queued request
    /// leaves the queue, and one whose clock has started keeps its slot until its release.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Result<Released<T>, Refusal> {
        self.run_for(Client::default(), work).await
    }

    /// As [`run`](Self::run), with the queue and the rate shared fairly among the clients named.
    pub async fn run_for<T: Send + 'static>(
        &self,
        client: Client,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Result<Released<T>, Refusal> {
        let attempt = async {
            let slot = Slot::acquire(&self.0, client).await?;
            let query = slot.take_query().await?;
            (slot.run(query, work, |released| (released, None::<()>))).await
        };
        match attempt.await {
            Ok(released) => Ok(released.received_at(self.0.timer.now())),
            Err(refusal) => {
                self.0.slow_a_flood(refusal).await;
                self.0.metrics.count_refusal(refusal);
                self.0.gate.pass().await;
                Err(refusal)
            }
        }
    }

    /// Refuses new requests, and returns once all that were admitted have been released, on time.
    pub async fn stop(&self) {
        self.0.queue.stop().await;
    }

    /// The counts so far, in Prometheus's text format. They show the buckets: keep them from clients.
    pub fn metrics(&self) -> String {
        self.0.metrics.to_text(&self.0)
    }

    /// Whether requests can be served now, or else why they would all be refused.
    pub fn ready(&self) -> Result<(), Refusal> {
        self.0.ready()
    }

    /// Waits for the next thing that is worth a line in a log. The ledger has its own
    /// [notices](Allowance::notice).
    pub async fn next_event(&self) -> Event {
        let event = self.0.events.1.lock().await.recv().await;
        event.expect("the enforcer holds a sender")
    }

    /// What the key has left, and what has become of its ledger, if there is one.
    pub fn allowance(&self) -> Option<&Allowance> {
        self.0.allowance()
    }
}

impl From<Core> for Enforcer {
    fn from(core: Core) -> Self {
        Self(Arc::new(core))
    }
}

impl Core {
    fn start(rule: ReleaseRule, modulus_bits: Option<u32>, slots: Slots) -> io::Result<Self> {
        // The spare thread serves the next request while work that could not be cancelled computes.
        let workers = Threads::start("ctopt-worker", cores().min(slots.count().into()) + 1)?;
        Ok(Self {
            modulus_bits,
            ..Self::new(rule, slots, workers, Timer::start()?.into())
        })
    }

    pub(crate) fn new(
        rule: ReleaseRule,
        slots: Slots,
        workers: Threads,
        timer: Arc<Timer>,
    ) -> Self {
        let (sender, events) = mpsc::channel(UNREAD_EVENTS);
        Self {
            metrics: Metrics::new(&rule),
            rule,
            modulus_bits: None,
            rate: None,
            queue: Arc::new(Queue::new(slots)),
            gate: Gate::default(),
            workers,
            timer,
            events: (sender, Mutex::new(events)),
        }
    }

    /// The timetable of a request whose clock starts now, unless nothing is padded.
    pub(crate) fn timetable(&self) -> Result<Option<&Timetable>, Refusal> {
        match &self.rule {
            ReleaseRule::Unpadded => Ok(None),
            ReleaseRule::Plan(timetable) => Ok(Some(timetable)),
            ReleaseRule::Deadline(deadline) => deadline.timetable(self.timer.now()).map(Some),
        }
    }

    pub(crate) fn ready(&self) -> Result<(), Refusal> {
        if self.queue.is_stopping() {
            return Err(Refusal::Stopping);
        }
        self.timetable()?;
        (self.allowance().and_then(Allowance::refusal)).map_or(Ok(()), Err)
    }

    /// Delays a refusal for the rate while clients compete for it. No slot may be held meanwhile.
    pub(crate) async fn slow_a_flood(&self, refusal: Refusal) {
        if let (Refusal::Rate { .. }, Some(rate)) = (refusal, &self.rate) {
            rate.pause_if_shared().await;
        }
    }

    pub(crate) fn allowance(&self) -> Option<&Allowance> {
        self.rate.as_ref().map(|rate| &rate.allowance)
    }

    pub(crate) fn report(&self, event: Event) {
        let _ = self.events.0.try_send(event);
    }
}

impl fmt::Debug for Enforcer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Enforcer");
        fields.field("rule", &self.0.rule).finish_non_exhaustive()
    }
}
