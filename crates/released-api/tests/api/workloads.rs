use std::alloc::GlobalAlloc;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::RangeInclusive;
use std::str::FromStr;

use ctopt_workloads::*;

use crate::AutoTraits;

implements!(SteadyAllocator: AutoTraits + Copy + Debug + Default + GlobalAlloc);
const _: SteadyAllocator = SteadyAllocator;

implements!(Backend: AutoTraits + serde::Serialize + serde::de::DeserializeOwned + Copy + Debug + Hash + Ord + Display + FromStr<Err = Error>);
numbered!(Backend: CtAlwaysMultiply, CtWindow, LeakySquareMultiply, LeakyWindow, ScatterGather, PermuteScatterGather, OpensslConsttime, OpensslMont, GmpSec, GmpPowm, Libgcrypt);
const _: &[Backend] = Backend::ALL;
const _: fn(Backend) -> &'static str = Backend::name;
const _: fn(&str) -> Option<Backend> = Backend::from_name;
const _: fn(Backend) -> bool = Backend::constant_time;
const _: fn(Backend) -> Result<Option<String>, Error> = Backend::library_version;
const _: fn(Backend) -> Result<Vec<(&'static str, String)>, Error> = Backend::valgrind_environment;

implements!(Case: AutoTraits + Clone + Debug + Eq);
const _: fn(&Case) -> Vec<u8> = Case::to_bytes;
const _: fn(&[u8]) -> Result<Case, Error> = Case::from_bytes;

implements!(Class: AutoTraits + Copy + Debug + Eq + Hash);
const _: fn(u32) -> Class = Class::Weight;
const _: [Class; 6] = [
    Class::Random,
    Class::WorstCase,
    Class::LightKey,
    Class::HeavyKey,
    Class::FixedInput,
    Class::RandomInput,
];

const _: fn(Kernel) -> ctopt_ctcore::Kernel = |same| same;

implements!(Error: AutoTraits + Clone + Eq + std::error::Error);
const _: fn(String) -> Error = Error::Unsupported;
const _: fn(Error) -> Option<(&'static str, &'static str, &'static str, String)> = |this| match this
{
    Error::LibraryMissing {
        library,
        package,
        variable,
        reason,
        ..
    } => Some((library, package, variable, reason)),
    _ => None,
};
const _: fn(&'static str) -> Error = Error::BadCase;
const _: fn(Error) -> Option<(Backend, Workload)> = |this| match this {
    Error::WrongResult {
        backend, workload, ..
    } => Some((backend, workload)),
    _ => None,
};
const _: fn(&Error) -> bool = Error::machine_lacks;

implements!(Generator: Send + Unpin + Debug);
const _: fn(&Spec, u64) -> Result<Generator, Error> = Generator::new;
const _: fn(&mut Generator, Class) -> Case = Generator::case;

implements!(Operation: Unpin + Debug);
const _: fn(&mut Operation) = Operation::run;
const _: fn(&Operation) -> Result<(), Error> = Operation::verify;

implements!(Runner: Unpin + Debug);
const _: fn(&Spec) -> Result<Runner, Error> = Runner::new;
const _: fn(&mut Runner, &Case) -> Result<Operation, Error> = Runner::prepare;

implements!(ElgamalKey: Unpin + Debug);
const _: fn(&Spec, u64) -> Result<ElgamalKey, Error> = ElgamalKey::new;
const _: fn(&mut ElgamalKey, &[u8]) -> Result<Vec<u8>, Error> = ElgamalKey::encrypt;
const _: fn(&mut ElgamalKey, &[u8]) -> Result<Vec<u8>, Error> = ElgamalKey::decrypt;

implements!(Spec: AutoTraits + Copy + Debug + Eq + serde::Serialize + serde::de::DeserializeOwned);
fields!(Spec {
    backend: Backend,
    workload: Workload,
    key_bits: u32,
    modulus_bits: u32,
    exponent_bits: u32,
    blinding: Blinding,
    kernel: ctopt_ctcore::Kernel
});
const _: fn(Backend, Workload, u32) -> Spec = Spec::new;
const _: fn(&Spec) -> Result<(), Error> = Spec::check;
const _: fn(&Spec) -> Option<Blinding> = Spec::blinding_used;

implements!(Blinding: AutoTraits + serde::Serialize + serde::de::DeserializeOwned + Copy + Debug + Hash + Ord + Default + Display + FromStr<Err = Error>);
numbered!(Blinding: Squared, Fresh);
const _: &[Blinding] = Blinding::ALL;
const _: fn(Blinding) -> &'static str = Blinding::name;
const _: fn(&str) -> Option<Blinding> = Blinding::from_name;

implements!(Workload: AutoTraits + serde::Serialize + serde::de::DeserializeOwned + Copy + Debug + Hash + Ord + Display + FromStr<Err = Error>);
numbered!(Workload: Exp, Elgamal, ElgamalFermat, Rsa, Rsa3, Paillier, PaillierEncrypt, Pedersen, Srp, SrpProof, Ecdh);
const _: &[Workload] = Workload::ALL;
const _: fn(Workload) -> &'static str = Workload::name;
const _: fn(&str) -> Option<Workload> = Workload::from_name;
const _: fn(Workload) -> bool = Workload::bounded;
const _: fn(Workload) -> Option<&'static str> = Workload::why_unbounded;
const _: fn(Workload) -> bool = Workload::blinded;
const _: fn(Workload, u32) -> Option<u32> = Workload::round_key_bits;
const _: fn(Workload) -> RangeInclusive<u32> = Workload::key_bits;
