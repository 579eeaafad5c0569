//! Sharing the key's access rate among clients.
//!
//! Without this, each query that the rate allows goes to whoever asks first, and that is the client
//! who floods. So each busy client is entitled to an equal part of the rate. Within its part it waits
//! for the next query, which is reserved for it. Beyond its part it gets only what nobody waits for,
//! and must leave half of a burst for the others, so that they seldom have to wait at all.
//! The ledger alone decides whether a query is allowed: nothing here can add to the rate.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::ledger::{Allowance, KeyLimits};
use crate::{Client, Refusal, lock};

/// The longest that a request waits for the rate. After that it is told when to come back.
const PATIENCE: Duration = Duration::from_secs(1);

/// How long a query stays reserved once the rate allows it, for a request that waits, and for a
/// client who was told to come back. `Retry-After` is rounded up to a whole second.
const RESERVED_FOR_WAITER: Duration = Duration::from_millis(20);
const RESERVED_FOR_RETRY: Duration = Duration::from_secs(3);

/// How often the clients that are no longer busy are forgotten.
const FORGET_EVERY: Duration = Duration::from_millis(100);

/// How long after two clients were last busy together the rate still counts as shared.
const SHARED_FOR: Duration = Duration::from_secs(10);

/// The longest that a refusal waits while the rate is shared. A client who was refused at once would
/// ask again at once, and its refusals would fill the cores that the others' replies need.
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

/// The key's allowance, and each client's part of its rate.
#[derive(Debug)]
pub(crate) struct SharedRate {
    pub(crate) allowance: Allowance,
    /// The time in which the rate allows one query.
    interval: Duration,
    /// How far a client may be ahead of its part, which lets the clients share a burst.
    tolerance: Duration,
    state: Mutex<State>,
}

#[derive(Debug)]
struct State {
    /// For each busy client, when its part of the rate will have paid for its queries so far.
    paid_up_at: HashMap<Client, Instant>,
    /// When the whole rate will have paid for all of their queries.
    all_paid_up_at: Instant,
    last_forgotten: Instant,
    shared_until: Instant,
    reserved_until: Instant,
}

impl SharedRate {
    pub(crate) fn new(allowance: Allowance, limits: &KeyLimits) -> Self {
        // A key with one query in its life may have a rate too low for a `Duration`.
        let interval = Duration::from_secs_f64(limits.rate().recip().min(1e9));
        Self {
            allowance,
            interval,
            tolerance: interval.mul_f64((limits.burst() - 1) as f64),
            state: Mutex::new(State {
                paid_up_at: HashMap::new(),
                all_paid_up_at: Instant::now(),
                last_forgotten: Instant::now(),
                shared_until: Instant::now(),
                reserved_until: Instant::now(),
            }),
        }
    }

    /// Takes one query from the allowance, for this client.
    pub(crate) async fn take(&self, client: Client) -> Result<(), Refusal> {
        let asked = Instant::now();
        let may_wait = self.charge(client, asked)?;
        loop {
            let retry_after = match self.allowance.take().await {
                Err(Refusal::Rate { retry_after }) if may_wait => retry_after,
                Err(refusal) => return Err(refusal),
                Ok(()) => break,
            };
            if asked.elapsed() + retry_after > PATIENCE {
                self.reserve(retry_after + RESERVED_FOR_RETRY);
                lock(&self.state).paid_up_at.remove(&client);
                return Err(Refusal::Rate { retry_after });
            }
            self.reserve(retry_after + RESERVED_FOR_WAITER);
            tokio::time::sleep(retry_after).await;
        }
        let mut state = lock(&self.state);
        state.all_paid_up_at = state.all_paid_up_at.max(asked) + self.interval;
        Ok(())
    }

    /// Waits for a random time, so that a flood's connections don't all come back together.
    pub(crate) async fn pause_if_shared(&self) {
        if Instant::now() < lock(&self.state).shared_until {
            tokio::time::sleep(LONGEST_PAUSE.mul_f64(rand::random())).await;
        }
    }

    /// Counts a query against the client's part, if it is within that. Returns whether it may wait
    /// for the rate, which a client who has it all to itself never does.
    fn charge(&self, client: Client, now: Instant) -> Result<bool, Refusal> {
        let mut state = lock(&self.state);
        if now - state.last_forgotten > FORGET_EVERY {
            state.paid_up_at.retain(|_, &mut paid_up| paid_up > now);
            state.last_forgotten = now;
        }
        let paid_up = now.max(*state.paid_up_at.entry(client).or_insert(now));
        let clients = state.paid_up_at.len();
        if clients > 1 {
            state.shared_until = now + SHARED_FOR;
        }
        let is_shared = now < state.shared_until;
        let limit = now + self.tolerance / if is_shared { 2 } else { 1 };
        if paid_up <= limit {
            let cost = self.interval.mul_f64(clients as f64);
            state.paid_up_at.insert(client, paid_up + cost);
            return Ok(is_shared);
        }
        let until_spare = (state.reserved_until - now).max(state.all_paid_up_at - limit);
        match is_shared && !until_spare.is_zero() {
            true => Err(Refusal::Rate {
                retry_after: until_spare.min(paid_up - limit),
            }),
            false => Ok(false),
        }
    }

    fn reserve(&self, time: Duration) {
        let mut state = lock(&self.state);
        state.reserved_until = state.reserved_until.max(Instant::now() + time);
    }
}
