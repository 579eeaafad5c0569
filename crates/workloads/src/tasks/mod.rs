//! The workloads, each written once over any backend: how its cases are made, and how they run.

#[cfg(test)]
mod blinding_tests;
mod curve;
mod ecdh;
pub(crate) mod elgamal;
mod exp;
mod paillier;
mod pedersen;
mod rsa;
mod srp;

use ctopt_ctcore::Nat;

use crate::operands::Operands;
use crate::setup::{Draw, Shape};
use crate::{Case, Error, Spec, Workload};

/// No task returns more numbers than this.
pub(crate) const MOST_RESULTS: usize = 3;

/// The measured operation, which returns what the case's answers are compared with.
pub(crate) type Task = Box<dyn FnMut() -> Vec<Nat>>;

/// Makes cases for one spec.
pub(crate) type Maker = Box<dyn FnMut(&mut Request) -> Case + Send>;

/// What the next case is to be made from. A fixed key or input is a stream that repeats.
pub(crate) struct Request {
    pub shape: Shape,
    pub key: Draw,
    pub input: Draw,
    pub blinding: Draw,
}

/// The two halves of a workload. `prepare` reads the operands in the order that `maker` lists them.
pub(crate) struct Definition {
    pub maker: fn(&Spec, seed: u64) -> Maker,
    pub prepare: fn(&mut Operands<'_>) -> Result<Task, Error>,
}

pub(crate) fn definition(workload: Workload) -> Definition {
    match workload {
        Workload::Exp => exp::DEFINITION,
        Workload::Elgamal | Workload::ElgamalFermat => elgamal::DEFINITION,
        Workload::Rsa | Workload::Rsa3 => rsa::DEFINITION,
        Workload::Paillier | Workload::PaillierEncrypt => paillier::DEFINITION,
        Workload::Pedersen => pedersen::DEFINITION,
        Workload::Srp | Workload::SrpProof => srp::DEFINITION,
        Workload::Ecdh => ecdh::DEFINITION,
    }
}
