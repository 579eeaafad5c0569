//! Arithmetic modulo one number: the backend's exponentiation, and constant-time code for the rest.

use std::cell::RefCell;

use ctopt_ctcore::exp::{pow_always_multiply, pow_window};
use ctopt_ctcore::{Kernel, Modulus, Montgomery, Nat, Residue};
use ctopt_leaky as leaky;
use ctopt_leaky::blinding::{Blinder, Modular};
use rand_chacha::ChaCha20Rng;

use crate::operands::{Cache, Operands};
use crate::{Backend, Error};

type Pow = Box<dyn FnMut(&Montgomery, &Nat, &Nat) -> Nat>;

/// The integers modulo an odd number. Operands and results are in ordinary form, reduced, and as
/// long as the modulus.
pub(crate) struct Ring {
    pub field: Montgomery,
    pow: Pow,
}

impl Ring {
    pub(crate) fn new(
        backend: Backend,
        field: Montgomery,
        mut rng: ChaCha20Rng,
        cache: &mut Cache,
    ) -> Result<Self, Error> {
        let pow: Pow = match backend {
            Backend::CtAlwaysMultiply => Box::new(pow_always_multiply),
            Backend::CtWindow => Box::new(pow_window),
            Backend::LeakySquareMultiply => Box::new(leaky::pow_square_multiply_vartime),
            Backend::LeakyWindow => Box::new(leaky::pow_window_vartime),
            Backend::ScatterGather => Box::new(leaky::pow_scatter_gather_vartime),
            Backend::PermuteScatterGather => Box::new(move |field, base, exponent| {
                leaky::pow_permute_scatter_gather_vartime(field, base, exponent, &mut rng)
            }),
            _ => library_pow(backend, field.modulus().limbs(), cache)?,
        };
        Ok(Self { field, pow })
    }

    /// `base^exponent`, by the backend.
    pub(crate) fn pow(&mut self, base: &Nat, exponent: &Nat) -> Nat {
        (self.pow)(&self.field, base, exponent)
    }

    /// `number`, of any length, modulo the modulus.
    pub(crate) fn reduce(&self, number: &Nat) -> Nat {
        self.field.to_nat(&self.field.to_residue(number))
    }

    /// `a * b`, where `b` has any length.
    pub(crate) fn mul(&self, a: &Nat, b: &Nat) -> Nat {
        let mut product = unconverted(&self.field, a);
        let b = self.field.to_residue(b);
        self.field
            .mul_assign(&mut product, &b, &mut self.field.scratch());
        raw(&self.field, &product)
    }

    /// `a - b`, where both have any length.
    pub(crate) fn sub(&self, a: &Nat, b: &Nat) -> Nat {
        let mut difference = self.field.to_residue(a);
        self.field
            .sub_assign(&mut difference, &self.field.to_residue(b));
        self.field.to_nat(&difference)
    }
}

fn library_pow(backend: Backend, modulus: &[u64], cache: &mut Cache) -> Result<Pow, Error> {
    let library = backend
        .library()
        .expect("the built-in backends were matched");
    let context = cache.get_or_make(&[modulus], || {
        let mut context = library.prepare(modulus, backend.constant_time())?;
        // A server's library has long since grown its buffers. The exponent's zeros make room for
        // the longest of any workload, at no cost.
        let (mut base, mut exponent) = (modulus.to_vec(), vec![0; modulus.len() + 8]);
        (base[0], exponent[0]) = (base[0] - 1, 3);
        context.power(&mut modulus.to_vec(), &base, &exponent);
        Ok(RefCell::new(context))
    })?;
    Ok(Box::new(move |field, base, exponent| {
        let mut out = vec![0; field.modulus().limbs().len()];
        context
            .borrow_mut()
            .power(&mut out, base.limbs(), exponent.limbs());
        Nat::from_limbs(out, field.modulus().bits())
    }))
}

/// A reduced `number` taken as a Montgomery form. Its product with a true residue, read back by
/// [`raw`], is the ordinary product, at the cost of one multiplication and no conversion.
fn unconverted(field: &Montgomery, number: &Nat) -> Residue {
    let mut residue = field.zero();
    residue.limbs_mut().copy_from_slice(number.limbs());
    residue
}

fn raw(field: &Montgomery, residue: &Residue) -> Nat {
    Nat::from_limbs(residue.limbs().to_vec(), field.modulus().bits())
}

/// A public, non-zero number as a modulus to invert or divide by.
pub(crate) fn public_modulus(value: &Nat, kernel: Kernel) -> Modulus {
    Modulus::with_kernel(value, kernel).expect("moduli are checked to be odd, or made non-zero")
}

/// The spec's blinding, if any, around an operation on numbers modulo a ring's modulus.
pub(crate) struct Shield {
    group: Modular,
    blinder: Option<Blinder<Residue, ChaCha20Rng>>,
}

impl Shield {
    /// Reads the blinding pair, if the spec has one.
    pub(crate) fn read(operands: &mut Operands<'_>, field: &Montgomery) -> Result<Self, Error> {
        let mut group = Modular::new(field.clone());
        let (modulus, key_bits) = (field.modulus(), operands.spec.exponent_bits as usize);
        let blinder = operands.blinder(&mut group, modulus, key_bits, |operands| {
            Ok(field.to_residue(&operands.secret(modulus.bits())?))
        })?;
        Ok(Self { group, blinder })
    }

    /// `operation(input)`, which sees only a blinded input if there is blinding.
    pub(crate) fn apply(
        &mut self,
        ring: &mut Ring,
        input: &Nat,
        operation: impl FnOnce(&mut Ring, &Nat) -> Nat,
    ) -> Nat {
        let Some(blinder) = &mut self.blinder else {
            return operation(ring, input);
        };
        let input = unconverted(&ring.field, input);
        let output = blinder.apply(&mut self.group, input, |_, blinded| {
            let output = operation(ring, &raw(&ring.field, &blinded));
            unconverted(&ring.field, &output)
        });
        raw(&ring.field, &output)
    }
}
