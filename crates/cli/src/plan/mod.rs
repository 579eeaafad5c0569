//! A solved game as users get it: a JSON document, words, and warnings.

pub mod deployed;
pub mod document;
mod text;
pub mod unmeasured;
pub mod warnings;

pub use text::{describe, describe_threat};

/// What a plan that picks a leaky backend relies on.
const ASSUMPTIONS: [&str; 6] = [
    "The generic group model holds, relative to the reference key. Nothing is proved about a leak \
     combined with the number field sieve.",
    "The key is a long-lived discrete-log secret, uniform at the plan's exponent length. RSA keys, \
     passwords, signing and per-message secrets are not covered.",
    "Inputs are valid group elements, blinded with fresh randomness. Blinding and unblinding are \
     constant-time.",
    "Given the key, times are independent of each other and of inputs and outputs. An adversary \
     who steers or sees the machine's load, or watches caches, power or error replies, is not \
     covered.",
    "The access rate is enforced across all servers, and the key is retired after its lifetime.",
    "Every reply, errors too, is released at a boundary, and none overruns the last. The \
     boundaries were chosen without the deployed key.",
];
