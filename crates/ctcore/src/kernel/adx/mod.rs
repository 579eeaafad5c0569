//! The x86-64 kernel: MULX and ADX on limbs, AVX2 on digits and tables.
//!
//! # Safety
//!
//! Each block of assembly touches only the slices whose addresses it is given, at offsets that
//! follow from their lengths; the bounds are checked in Rust beside it. Its one loop counts over a
//! length. A processor without BMI2 or ADX raises `SIGILL`, which harms no memory.
//!
//! The vector functions need AVX2. They are reached only through a `Kernel` of this kind, and none
//! is made before [`has_vectors`] has returned true.

mod carry;
mod lanes;
mod rows;
mod scan;
mod vector;

use std::arch::is_x86_feature_detected;

use super::digits::DigitModulus;
pub(super) use rows::Loops;

pub(super) fn has_vectors() -> bool {
    is_x86_feature_detected!("avx2")
}

pub(super) fn is_supported() -> bool {
    has_vectors() && is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("adx")
}

#[inline]
pub(super) fn select(out: &mut [u64], table: &[u64], index: u64) {
    // SAFETY: AVX2 is present; see the module's argument.
    unsafe { scan::select(out, table, index) }
}

#[inline]
pub(super) fn digit_product(
    acc: &mut [u64],
    b: Option<&[u64]>,
    modulus: &DigitModulus,
    work: &mut [u64],
) {
    super::Kind::Adx.record();
    // SAFETY: AVX2 is present; see the module's argument.
    unsafe { vector::product(acc, b, modulus, work) }
}
