//! What keys and answers are made from, and results checked with. None of it is constant-time, or ever measured.

mod composite;
mod draw;
mod group;
mod jacobi;
mod modulus;
mod oracle;
mod pool;
pub(crate) mod primes;
mod squares;

pub(crate) use composite::Composite;
pub(crate) use draw::{Draw, KeyPattern};
pub(crate) use group::UnitGroup;
pub(crate) use jacobi::jacobi;
pub(crate) use modulus::SharedModulus;
pub(crate) use oracle::{Oracle, invert};
pub(crate) use pool::Pool;
pub(crate) use squares::Squares;
