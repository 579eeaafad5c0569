//! Which keys are safe with how many buckets.

use crate::adversary::first_where;
use crate::{Buckets, Error, Queries, Reference, Threat};

/// A threat and the security to keep under it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Game {
    threat: Threat,
    reference: Reference,
}

impl Game {
    /// The game against `threat` for the security of `reference`.
    pub fn new(threat: Threat, reference: Reference) -> Self {
        Self { threat, reference }
    }

    /// The threat.
    pub fn threat(&self) -> &Threat {
        &self.threat
    }

    /// The reference key.
    pub fn reference(&self) -> Reference {
        self.reference
    }

    /// The bits of security that a choice has beyond the reference. It is safe where this is not
    /// negative; the order grows with the key, so a key below the reference never is.
    pub fn margin_bits(&self, key_bits: u32, buckets: Buckets) -> Result<f64, Error> {
        self.margin_after(
            key_bits,
            buckets,
            self.threat.best_response(buckets).loss_bits,
        )
    }

    /// The smallest safe key, or `None` where the family ends first.
    pub fn min_key_bits(&self, buckets: Buckets) -> Option<u32> {
        let loss_bits = self.threat.best_response(buckets).loss_bits;
        let end = u64::from(*self.reference.keys().sizes().end()) + 1;
        let bits = first_where(self.reference.bits().into(), end, |bits| {
            self.withstands(bits as u32, buckets, loss_bits)
        });
        (bits < end).then_some(bits as u32)
    }

    /// The most queries at which a choice is safe, up to the model's 10^18, or `None` where it is
    /// safe at none. It does not depend on the threat's lifetime or rate. One bucket leaks
    /// nothing, so there 10^18 stands for no limit.
    pub fn max_queries(&self, key_bits: u32, buckets: Buckets) -> Option<Queries> {
        let first_unsafe = first_where(1, Queries::MAX.get() + 1, |queries| {
            let response = self.threat.response_within(Queries(queries), buckets);
            !self.withstands(key_bits, buckets, response.loss_bits)
        });
        (first_unsafe > 1).then(|| Queries(first_unsafe - 1))
    }

    fn withstands(&self, key_bits: u32, buckets: Buckets, loss_bits: f64) -> bool {
        self.margin_after(key_bits, buckets, loss_bits)
            .is_ok_and(|margin| margin >= 0.0)
    }

    pub(crate) fn margin_after(
        &self,
        key_bits: u32,
        buckets: Buckets,
        loss_bits: f64,
    ) -> Result<f64, Error> {
        let keys = self.reference.keys();
        let gained = keys.order_bits(key_bits)? - keys.order_bits(self.reference.bits())?;
        // A leak costs one bit more, as a prime of `w` bits can be as small as `2^(w − 1)`.
        let lost = if buckets == Buckets::ONE {
            0.0
        } else {
            loss_bits + 1.0
        };
        Ok(gained - lost)
    }
}
