//! Numbers as short digits, one to a word, for multiplying in vector registers.
//!
//! A number has `n` digits in base `B = 2^width`, with [`PAD`] zero words on each side. Products of
//! digits are summed by column, with no carries. With `R = B^n`, a Montgomery product is:
//!
//! 1. `t = a b`;
//! 2. `q = t (-1/m) mod R`, which is half a product;
//! 3. `(t + q m) / R`, the other half: the lower columns sum to a multiple of R, so their top two
//!    tell what they carry out.
//!
//! No step waits on a quotient digit, as reduction by rows does. After each, two rounds of carrying
//! leave digits at most `B + 2^(64 - 2 width)`, which is short enough to multiply again.
//!
//! `R` is at least `8 m`, and `q` is below `1.5 R`, so operands below `2 m` give a result below
//! `2 m`, with no final subtraction.

use super::schoolbook::Rows;
use super::{Aligned, chain, portable};
use crate::wipe::Wiped;

/// Zero words before and after the digits, so that shifted loads need no special case at the ends.
pub(super) const PAD: usize = 4;

/// An odd modulus, prepared for products of digits.
#[derive(Clone)]
pub(crate) struct DigitModulus {
    width: u32,
    count: usize,
    /// The highest digit that the announced length reaches.
    top: usize,
    digits: Aligned,
    /// `-1 / m` modulo R.
    inverse: Aligned,
}

/// The widest digit, and the count of them, for which no column overflows. Step 3 sums up to `2 n`
/// products in one. Below 24 bits two columns would no longer tell the carry.
fn shape(bits: usize) -> Option<(u32, usize)> {
    (24..=28).rev().find_map(|width| {
        let count = (bits + 3).div_ceil(4 * width as usize) * 4;
        let largest = (1u128 << width) + (1 << (64 - 2 * width));
        ((2 * count as u128 + 1) * largest * largest < 1 << 64).then_some((width, count))
    })
}

impl DigitModulus {
    /// Prepares a modulus announced as `bits` long, unless that is too long for any digit.
    /// `inverse` is `-1 / modulus` modulo 2^64.
    pub(crate) fn new(modulus: &[u64], bits: usize, inverse: u64) -> Option<Self> {
        let (width, count) = shape(bits)?;
        // Reducing 1 by rows finds the limbs of -1/m one at a time.
        let limbs = (count * width as usize).div_ceil(64);
        let (modulus, mut rest) = (Wiped::resized(modulus, limbs), Wiped::resized(&[1], limbs));
        for i in 0..limbs {
            let factor = rest[i].wrapping_mul(inverse);
            portable::Loops::add_row(&mut rest[i..], &modulus, factor);
            rest[i] = factor;
        }
        Some(Self {
            width,
            count,
            top: (bits - 1) / width as usize,
            digits: split(&modulus, width, count),
            inverse: split(&rest, width, count),
        })
    }

    pub(super) fn width(&self) -> u32 {
        self.width
    }

    /// The number of digits, a multiple of 4.
    pub(super) fn count(&self) -> usize {
        self.count
    }

    pub(super) fn digits(&self) -> &[u64] {
        &self.digits
    }

    pub(super) fn inverse(&self) -> &[u64] {
        &self.inverse
    }

    /// `log2 R`.
    pub(crate) fn r_bits(&self) -> usize {
        self.count * self.width as usize
    }

    /// Working space for products. Each leaves the columns in it zero, as the next expects.
    pub(crate) fn work(&self) -> Aligned {
        Aligned::zeros(3 * self.count + 2 * PAD)
    }

    /// What the lower columns carry out, given their top two. The others add less than `B` to the
    /// top one, and make it a multiple of `B`.
    #[inline]
    pub(super) fn carry_out(&self, second: u64, top: u64) -> u64 {
        (top + (second >> self.width) + ((1 << self.width) - 1)) >> self.width
    }

    /// The digits of a number below R.
    pub(crate) fn split(&self, limbs: &[u64]) -> Aligned {
        split(limbs, self.width, self.count)
    }

    /// Writes the number that `digits` make to `limbs`, and returns the limb above those.
    pub(crate) fn join(&self, limbs: &mut [u64], digits: &[u64]) -> u64 {
        let mut digits = digits[PAD..].iter();
        let (mut pending, mut filled) = (0u128, 0);
        let mut next = || {
            while filled < 64 {
                pending += u128::from(*digits.next().unwrap_or(&0)) << filled;
                filled += self.width;
            }
            let limb = pending as u64;
            (pending, filled) = (pending >> 64, filled - 64);
            limb
        };
        limbs.fill_with(&mut next);
        next()
    }

    /// The words in a packed number, a multiple of 4.
    pub(crate) fn packed_len(&self) -> usize {
        (self.count / 2).next_multiple_of(4)
    }

    /// Stores two digits to a word, which halves a table and the time to scan it.
    pub(crate) fn pack(&self, packed: &mut [u64], digits: &[u64]) {
        let (low, high) = digits[PAD..].split_at(self.packed_len());
        for (word, (low, high)) in packed.iter_mut().zip(low.iter().zip(high)) {
            *word = low | high << 32;
        }
    }

    pub(crate) fn unpack(&self, digits: &mut [u64], packed: &[u64]) {
        let (low, high) = digits[PAD..].split_at_mut(self.packed_len());
        for (word, (low, high)) in packed.iter().zip(low.iter_mut().zip(high)) {
            (*low, *high) = (word & 0xffff_ffff, word >> 32);
        }
    }

    /// Brings a number below `2 m` below `m`. Leaks whether it had to.
    #[inline]
    pub(crate) fn reduce_once_vartime(&self, digits: &mut [u64]) {
        // The digits under these three add less than 2 to them, and those above are zero.
        let leading = |x: &[u64]| {
            let three = x[PAD + self.top - 1..][..3].iter().rev();
            three.fold(0, |sum, digit| (sum << self.width) + digit)
        };
        if leading(digits) + 2 > leading(&self.digits) {
            self.subtract_if_possible_vartime(digits);
        }
    }

    #[cold]
    fn subtract_if_possible_vartime(&self, digits: &mut [u64]) {
        let mut x = Wiped::zeros(self.r_bits().div_ceil(64));
        let mut modulus = x.clone();
        self.join(&mut x, digits);
        self.join(&mut modulus, &self.digits);
        if chain::sub(&mut x, &modulus) == 0 {
            digits.copy_from_slice(&self.split(&x));
        }
    }
}

fn split(limbs: &[u64], width: u32, count: usize) -> Aligned {
    let mut digits = Aligned::zeros(count + 2 * PAD);
    for (i, digit) in digits[PAD..PAD + count].iter_mut().enumerate() {
        *digit = chain::bits_at(limbs, i * width as usize, width);
    }
    digits
}

#[cfg(test)]
mod tests {
    use num_bigint::BigUint;
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::Kernel;

    fn prepare(m: &BigUint) -> DigitModulus {
        let inverse = m
            .modinv(&(BigUint::from(1u8) << 64))
            .unwrap()
            .to_u64_digits()[0];
        DigitModulus::new(
            &m.to_u64_digits(),
            m.bits() as usize,
            inverse.wrapping_neg(),
        )
        .unwrap()
    }

    fn value(modulus: &DigitModulus, digits: &[u64]) -> BigUint {
        let push = |sum: BigUint, digit: &u64| (sum << modulus.width) + *digit;
        digits[PAD..].iter().rev().fold(BigUint::ZERO, push)
    }

    fn all_ones(bits: usize) -> BigUint {
        (BigUint::from(1u8) << bits) - 1u8
    }

    /// The longest modulus for each count of 28-bit digits, and for two narrower digits.
    fn tightest_lengths() -> impl Iterator<Item = usize> {
        (1..=31)
            .map(|vectors| 112 * vectors - 3)
            .chain([3470, 108 * 127 - 3, 108 * 127 - 2])
    }

    #[test]
    fn digits_narrow_just_before_a_column_could_overflow() {
        assert_eq!(shape(2048), Some((28, 76)));
        assert_eq!(shape(112 * 31 - 3), Some((28, 124)));
        assert_eq!(shape(112 * 31 - 2), Some((27, 132)));
        assert_eq!(shape(108 * 127 - 3), Some((27, 508)));
        assert_eq!(shape(108 * 127 - 2), Some((26, 528)));
        assert_eq!(shape(1 << 20), None);
    }

    #[test]
    fn kernels_agree_and_keep_the_bounds_on_the_largest_digits() {
        let rng = &mut ChaCha8Rng::seed_from_u64(1);
        for bits in tightest_lengths() {
            // With a low limb of 1, the digits of -1/m are large too.
            for m in [
                all_ones(bits),
                all_ones(bits) ^ (all_ones(100) - 1u8),
                all_ones(bits) - 2 * (rng.next_u64() / 2),
            ] {
                let modulus = prepare(&m);
                let largest = (1 << modulus.width) + (1 << (64 - 2 * modulus.width));
                let mut a = modulus.split(&all_ones(bits).to_u64_digits());
                a[PAD..PAD + modulus.top].fill(largest);
                let mut b = a.clone();
                for round in 0..6 {
                    let factor = (round % 2 == 1).then_some(&*b);
                    let expected = value(&modulus, &a) * value(&modulus, factor.unwrap_or(&a)) % &m;
                    let [twin, product] = [Kernel::PORTABLE, Kernel::detect()].map(|kernel| {
                        let mut acc = a.clone();
                        kernel.digit_product(&mut acc, factor, &modulus, &mut modulus.work());
                        acc
                    });
                    assert_eq!(*twin, *product, "{bits} bits");
                    assert!(product.iter().all(|&digit| digit <= largest));
                    let result = value(&modulus, &product);
                    assert!(result < 2u8 * &m);
                    assert_eq!((result << modulus.r_bits()) % &m, expected, "{bits} bits");
                    if round > 0 {
                        b = std::mem::replace(&mut a, product);
                    }
                }
            }
        }
    }

    #[test]
    fn the_variable_time_subtraction_is_exact_at_the_modulus() {
        for bits in [1009, 1024, 1036, 1117] {
            let m = all_ones(bits) - 76u8;
            let modulus = prepare(&m);
            for x in [BigUint::ZERO, &m - 1u8, m.clone(), &m + 1u8, 2u8 * &m - 1u8] {
                let mut digits = modulus.split(&x.to_u64_digits());
                modulus.reduce_once_vartime(&mut digits);
                assert_eq!(value(&modulus, &digits), x % &m);
            }
        }
    }
}
