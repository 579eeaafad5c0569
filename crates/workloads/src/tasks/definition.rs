//! What a workload must say about itself.

use ctopt_ctcore::{Kernel, Nat};
use num_bigint::BigUint;

use crate::backends::definition::{BackendDefinition, Method, WholeOperation};
use crate::case::Case;
use crate::fault::Fault;
use crate::operands::Operands;
use crate::setup::{Draw, KeyPattern};
use crate::task_spec::TaskSpec;

/// All that the rest of the crate knows about one workload.
pub(crate) struct WorkloadDefinition {
    pub secret: Secret,
    pub sizes: Sizes,
    /// Roughly how many exponentiations of the key's length one operation is worth.
    pub work: u32,
    pub maker: fn(&TaskSpec, seed: u64) -> Maker,
    /// Reads the operands in the order in which the maker lists them.
    pub prepare: Read<Task>,
    /// Reads them as a standard operation that a library can do whole, if this is one.
    pub whole: Option<Read<WholeOperation>>,
    /// Without one, the results must equal the case's answers.
    pub verifier: Option<Verifier>,
}

/// Checks a result that is a proof. The case's answers are then the statement proved.
#[derive(Clone, Copy)]
pub(crate) struct Verifier {
    /// How many numbers a proof has.
    pub proof_length: usize,
    pub accepts: fn(statement: &[BigUint], proof: &[BigUint], Kernel) -> bool,
}

type Read<T> = fn(&mut Operands<'_>) -> Result<T, Fault>;

impl WorkloadDefinition {
    pub(crate) fn runs_on(&self, backend: &BackendDefinition) -> bool {
        match backend.method {
            Method::BuiltIn { .. } | Method::LibraryPower { .. } => {
                self.sizes != Sizes::Curve || backend.strategy().is_some()
            }
            Method::LibraryWhole { .. } => self.whole.is_some(),
        }
    }

    /// The measured operation on the operands' backend, which this workload runs on.
    pub(crate) fn task(&self, operands: &mut Operands<'_>) -> Result<Task, Fault> {
        match (operands.spec.backend.method, self.whole) {
            (Method::LibraryWhole { prepare, .. }, Some(read)) => {
                let mut run = prepare(read(operands)?, operands.cache)?;
                Ok(Box::new(move || vec![run()]))
            }
            _ => (self.prepare)(operands),
        }
    }
}

/// What a workload keeps secret, which decides the bound that covers it and how it is blinded.
#[derive(Clone, Copy)]
pub(crate) enum Secret {
    /// A uniform, long-lived discrete logarithm.
    DiscreteLog,
    RsaKey,
    /// A secret that no bound covers, with a sentence on why. It runs unblinded.
    Uncovered(&'static str),
}

/// What a key's length means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sizes {
    /// The modulus and the exponent have lengths of their own, which the key family sets.
    Family,
    /// It picks one of [`CURVE_BITS`].
    Curve,
    /// It is the modulus's length.
    Modulus,
}

/// The sizes of the curves.
pub(crate) const CURVE_BITS: [u32; 3] = [256, 384, 521];

/// The measured operation, which returns its results.
pub(crate) type Task = Box<dyn FnMut() -> Vec<Nat>>;

/// Makes cases for one spec.
pub(crate) type Maker = Box<dyn FnMut(&mut NextCase) -> Case + Send>;

/// What the next case is to be made from. A fixed key or input is a stream that repeats.
pub(crate) struct NextCase {
    pub pattern: KeyPattern,
    pub key: Draw,
    pub input: Draw,
    pub blinding: Draw,
}
