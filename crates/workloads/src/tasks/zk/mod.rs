//! Two zero-knowledge proofs of Canetti, Gennaro, Goldfeder, Makriyannis and Peled, "UC
//! Non-Interactive, Proactive, Threshold ECDSA with Identifiable Aborts", made non-interactive with
//! SHA-256. The measured region makes a proof, and a verifier checks it afterwards.

pub(super) mod modulus;
pub(super) mod parameters;
mod rounds;
#[cfg(test)]
mod tests;
