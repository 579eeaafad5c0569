//! What generators make keys and answers from. None of it is constant-time, or ever measured.

mod composite;
mod draw;
mod group;
mod modulus;
mod oracle;
mod pool;
pub(crate) mod primes;

pub(crate) use composite::Composite;
pub(crate) use draw::{Draw, KeyPattern};
pub(crate) use group::UnitGroup;
pub(crate) use modulus::SharedModulus;
pub(crate) use oracle::{Oracle, invert};
pub(crate) use pool::Pool;
