//! What both proofs share: their rounds, and the hash that stands in for the verifier's challenge.

use ctopt_ctcore::Nat;
use sha2::{Digest, Sha256};

use crate::arena::Slot;

/// A false statement passes each round with a probability of at most a half.
pub(super) const ROUNDS: usize = 80;

/// The length of the number that ties a proof to one run of a protocol.
pub(super) const SESSION_BITS: usize = 256;

/// Hashes numbers whose announced lengths are fixed by the modulus, under a proof's name.
pub(super) fn transcript_hash<'a>(
    proof: &str,
    numbers: impl IntoIterator<Item = &'a Nat>,
) -> [u8; 32] {
    let mut hasher = Sha256::new_with_prefix(proof);
    for number in numbers {
        hasher.update(number.to_be_bytes());
    }
    hasher.finalize().into()
}

/// The numbers of every round, in order. A whole proof's temporaries would overflow an operation's
/// slot, so each round starts afresh in `slot`.
pub(super) fn each_round<const N: usize>(
    slot: &mut Slot,
    mut round: impl FnMut(usize) -> [Nat; N],
) -> Vec<Nat> {
    let mut numbers = Vec::with_capacity(N * ROUNDS);
    for index in 0..ROUNDS {
        numbers.extend_from_slice(&slot.enter(|| round(index)));
    }
    numbers
}
