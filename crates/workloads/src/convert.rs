//! Between the variable-time numbers of set-up and the constant-time numbers of a run.

use ctopt_ctcore::{Kernel, Modulus, Nat};
use num_bigint::BigUint;

/// `number`, announced as `bits` long. What is allocated doesn't depend on its value.
pub(crate) fn nat(number: &BigUint, bits: usize) -> Nat {
    let mut limbs = vec![0; bits.div_ceil(64)];
    for (limb, digit) in limbs.iter_mut().zip(number.iter_u64_digits()) {
        *limb = digit;
    }
    Nat::from_limbs(limbs, bits)
}

/// `number`, announced at its true length.
pub(crate) fn exact_nat(number: &BigUint) -> Nat {
    nat(number, number.bits() as usize)
}

pub(crate) fn big(number: &Nat) -> BigUint {
    big_from_limbs(number.limbs())
}

pub(crate) fn big_from_limbs(limbs: &[u64]) -> BigUint {
    let halves = limbs
        .iter()
        .flat_map(|&limb| [limb as u32, (limb >> 32) as u32]);
    BigUint::new(halves.collect())
}

/// A public, non-zero number as a modulus to invert or divide by.
pub(crate) fn public_modulus(value: &Nat, kernel: Kernel) -> Modulus {
    Modulus::with_kernel(value, kernel).expect("moduli are checked to be odd, or made non-zero")
}
