//! What one kind of timing gives away, and which keys make up for it.

use crate::adversary::first_where;
use crate::sieve::work_bits;
use crate::{Attack, Buckets, Error, Family, MaxLoss, Reference, Response};

/// What the times of a deployment's replies can show. The order is that in which ties in cost
/// are settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Timing {
    /// Nothing: the code's cost is independent of secrets.
    ConstantTime,
    /// Leaky code, whose replies leave at this many boundaries.
    Leaky(Buckets),
}

impl Timing {
    /// The number of release times that a plan states: one for constant-time code.
    pub fn buckets(self) -> Buckets {
        match self {
            Self::ConstantTime => Buckets::ONE,
            Self::Leaky(boundaries) => boundaries,
        }
    }
}

/// One [`Timing`] under a number of queries, from [`crate::Game::exposure`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exposure {
    pub(crate) timing: Timing,
    pub(crate) response: Response,
    pub(crate) reference: Reference,
    pub(crate) attack: Attack,
    pub(crate) max_loss: MaxLoss,
}

impl Exposure {
    /// The adversary's best response.
    pub fn response(&self) -> Response {
        self.response
    }

    /// The bits of security that the leak costs.
    pub fn loss_bits(&self) -> f64 {
        self.response.loss_bits
    }

    /// The bits of security that a key has beyond the reference, with any accepted loss added.
    /// The key is safe exactly where this is not negative.
    ///
    /// # Errors
    ///
    /// Where the key's size is outside the family.
    pub fn margin_bits(&self, key_bits: u32) -> Result<f64, Error> {
        let keys = self.reference.keys();
        let order_gain = keys.order_bits(key_bits)? - keys.order_bits(self.reference.bits())?;
        let margin_after = |generic_loss: f64, sieve_loss: f64| match self.sieve_gain(key_bits) {
            Some(gain) if keys.family() == Family::Rsa => gain - sieve_loss,
            Some(gain) if self.attack == Attack::Sieve => {
                (order_gain - generic_loss).min(gain - sieve_loss)
            }
            _ => order_gain - generic_loss,
        };
        let with_no_leak = margin_after(0.0, 0.0);
        if self.timing == Timing::ConstantTime {
            return Ok(with_no_leak);
        }
        // A leak costs one bit more, as a prime of `w` bits can be as small as `2^(w − 1)`.
        let margin = margin_after(self.loss_bits() + 1.0, self.loss_bits()) + self.max_loss.bits();
        // An accepted loss pays for a leak, never for a key below the reference.
        Ok(if with_no_leak < 0.0 {
            margin.min(with_no_leak)
        } else {
            margin
        })
    }

    /// Whether a key of this size exists and is safe.
    pub fn is_safe(&self, key_bits: u32) -> bool {
        self.margin_bits(key_bits).is_ok_and(|margin| margin >= 0.0)
    }

    /// The smallest safe key, or `None` where the family ends first.
    pub fn min_key_bits(&self) -> Option<u32> {
        let end = u64::from(*self.reference.keys().sizes().end()) + 1;
        let bits = first_where(self.reference.bits().into(), end, |bits| {
            self.is_safe(bits as u32)
        });
        (bits < end).then_some(bits as u32)
    }

    /// The most bits that a key could lose against the reference if the number field sieve could
    /// use the whole leak. It is `None` on a curve, which has no sieve.
    pub fn sieve_loss_bits(&self, key_bits: u32) -> Option<f64> {
        Some((self.loss_bits() - self.sieve_gain(key_bits)?).max(0.0))
    }

    /// How many bits more work the sieve has with this key's modulus than with the reference's.
    fn sieve_gain(&self, key_bits: u32) -> Option<f64> {
        let work = |bits| self.reference.keys().modulus_of(bits).map(work_bits);
        Some(work(key_bits)? - work(self.reference.bits())?)
    }
}
