//! What a plan allows its key.

use std::time::Duration;

use ctopt_formats::plan::Plan;
use ctopt_game::{Flaw, Review, ReviewError};
use serde_json::json;

use super::encoding::{Micros, digest};

/// The budget, rate and lifetime of a plan that has been found safe.
#[derive(Clone, Debug, PartialEq)]
pub struct Terms {
    pub(super) fingerprint: String,
    pub(super) budget: u64,
    pub(super) rate: f64,
    pub(super) lifetime_us: Micros,
    pub(super) proved: bool,
}

/// Why a plan has no [`Terms`].
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PlanError {
    /// It is safe, and has no limits to keep.
    #[error("the plan chose constant-time code, which has no budget and needs no ledger")]
    ConstantTime,
    /// Its leaky choice has no deadline or dither.
    #[error("the plan is not enforced, so its key doesn't pay for a deadline and a dither")]
    NotEnforced,
    /// It must not be deployed, for these reasons.
    #[error("the plan is not safe: {}", Vec::from_iter(.0.iter().map(Flaw::to_string)).join(". Also, "))]
    Unsafe(Vec<Flaw>),
    /// Its safety can't be worked out.
    #[error(transparent)]
    Unreadable(#[from] ReviewError),
}

impl Terms {
    /// Works out the safety of an enforced plan again, trusting none of its derived figures.
    pub fn of(plan: &Plan) -> Result<Self, PlanError> {
        let review = Review::of(plan)?;
        if !review.flaws.is_empty() {
            return Err(PlanError::Unsafe(review.flaws));
        }
        let (Some(schedule), Some(budget)) = (&review.schedule, review.budget) else {
            return Err(PlanError::ConstantTime);
        };
        let enforce = plan.enforce.ok_or(PlanError::NotEnforced)?;
        let threat = review.game.threat();
        let (rate, lifetime_s) = (threat.access_rate().hertz(), threat.lifetime().seconds());

        // Stored ledgers hold the digest of this list, so it is part of their format. It has what
        // the key's safety rests on, and no cost or advice, which may change without harm.
        let (key, choice) = (&plan.key, plan.choice.as_ref());
        let identity = json!([
            [plan.workload, choice.map(|choice| &choice.backend)],
            [key.family, key.modulus_bits, key.group, key.reference_bits],
            [review.key_bits, key.max_loss_bits, review.proved],
            [plan.threat.attack.as_deref().unwrap_or("generic")],
            [
                enforce.residual_ns,
                enforce.dither_ns,
                enforce.machine_kinds
            ],
            [budget.get(), rate, lifetime_s],
            schedule.boundaries(),
        ]);
        Ok(Self {
            fingerprint: digest(&identity),
            budget: budget.get(),
            rate,
            lifetime_us: (lifetime_s * 1e6) as Micros,
            proved: review.proved,
        })
    }

    /// Whether the proof covers the plan. That needs fresh blinding.
    pub fn proved(&self) -> bool {
        self.proved
    }

    /// The queries that the key may answer in its whole life.
    pub fn budget(&self) -> u64 {
        self.budget
    }

    /// The queries a second that the key may answer, over all replicas.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// The queries that may come at once: one second's worth, and at least one.
    pub fn burst(&self) -> u64 {
        burst(self.rate)
    }

    /// How long the key may be used.
    pub fn lifetime(&self) -> Duration {
        Duration::from_micros(self.lifetime_us)
    }

    /// What ties a ledger to its plan, in hex. The layout of the plan's JSON doesn't change it.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }
}

pub(super) fn burst(rate: f64) -> u64 {
    (rate.ceil() as u64).max(1)
}
