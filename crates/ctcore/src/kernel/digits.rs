//! Numbers as short signed digits, one to a word, for multiplying in vector registers.
//!
//! A number has `n` digits in base `B = 2^width`, with [`PAD`] zero words on each side. A digit is
//! the low half of its word, as an `i32`, and is at most a little over `B / 2` in size. Products of
//! digits are summed by column, with no carries. With `R = B^n`, a Montgomery product is:
//!
//! 1. `t = a b`;
//! 2. `q = t (-1/m) mod R`, which is half a product;
//! 3. `(t + q m) / R`, the other half: the lower columns sum to a multiple of R, so their top two
//!    tell what they carry out.
//!
//! No step waits on a quotient digit, as reduction by rows does. After each, two rounds of carrying
//! leave digits of at most `B / 2 + 2^(63 - 2 width)`, which is short enough to multiply again.
//!
//! `R` exceeds `4 m`, and `|q|` is at most a little over `R / 2`. So operands between `-m` and `m`
//! give a result between them, and there is no final subtraction.
//!
//! Signs let a column hold twice the products: 2048 bits take 72 digits of 29 bits, against 76
//! unsigned ones of 28.

use super::schoolbook::Rows;
use super::{Aligned, chain, portable};
use crate::Choice;
use crate::wipe::Wiped;

/// Zero words before and after the digits, so that shifted loads need no special case at the ends.
pub(super) const PAD: usize = 4;

/// The public layout of the numbers of one length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(super) width: u32,
    /// The number of digits, a multiple of 4.
    pub(super) count: usize,
    /// How many vectors of columns, from just under R up, could overflow in step 3, which sums two
    /// products in them. They need a round of carrying first.
    pub(super) crowded: usize,
}

impl Shape {
    /// The fewest digits for which no column of one product overflows. Below 24 bits, two columns
    /// would soon no longer tell the carry.
    fn new(bits: usize) -> Option<Self> {
        let fits = |width: u32| {
            let count = (bits + 2).div_ceil(4 * width as usize) * 4;
            // One product's worth is kept for carries.
            let capacity = (i64::MAX / largest_digit(width).pow(2) - 1) as usize;
            let crowded = match count.saturating_sub(capacity / 2) {
                0 => 0,
                excess => 1 + excess.div_ceil(4),
            };
            (count <= capacity).then_some(Self {
                width,
                count,
                crowded,
            })
        };
        (24..=30).filter_map(fits).min_by_key(|shape| shape.count)
    }

    /// `log2 R`.
    pub(crate) fn r_bits(self) -> usize {
        self.count * self.width as usize
    }

    /// What an empty column holds. With this added, an unsigned shift divides the column by `B`
    /// and rounds to the nearest; AVX2 has no signed shift of 64-bit lanes.
    pub(super) fn bias(self) -> u64 {
        (1 << 63) + (1 << (self.width - 1))
    }

    /// Working space for products: `2 n` empty columns, which each product leaves empty, then a
    /// number.
    pub(crate) fn work(self) -> Aligned {
        let mut work = Aligned::zeros(3 * self.count + 2 * PAD);
        work[..2 * self.count].fill(self.bias());
        work
    }

    /// The digits of a natural number below `R / 4`; of a larger one, modulo R.
    pub(crate) fn split(self, limbs: &[u64]) -> Aligned {
        let mut digits = Aligned::zeros(self.count + 2 * PAD);
        let mut carry = 0;
        for (i, digit) in digits[PAD..PAD + self.count].iter_mut().enumerate() {
            carry += i128::from(chain::bits_at(limbs, i * self.width as usize, self.width));
            *digit = self.take_digit(&mut carry);
        }
        digits
    }

    /// Splits off the lowest digit of `sum`, from `-B / 2` to `B / 2 - 1`.
    pub(super) fn take_digit(self, sum: &mut i128) -> u64 {
        let rest = (*sum + (1 << (self.width - 1))) >> self.width;
        (std::mem::replace(sum, rest) - (rest << self.width)) as u64
    }

    /// Writes the number that `digits` make to `limbs`, in two's complement, and returns whether it
    /// is negative.
    pub(crate) fn join(self, limbs: &mut [u64], digits: &[u64]) -> Choice {
        let mut digits = digits[PAD..].iter();
        let (mut pending, mut filled) = (0i128, 0);
        let mut next = || {
            while filled < 64 {
                pending += i128::from(*digits.next().unwrap_or(&0) as i32) << filled;
                filled += self.width;
            }
            let limb = pending as u64;
            (pending, filled) = (pending >> 64, filled - 64);
            limb
        };
        limbs.fill_with(&mut next);
        Choice::from_bit(next())
    }

    /// The words in a packed number, a multiple of 4.
    pub(crate) fn packed_len(self) -> usize {
        (self.count / 2).next_multiple_of(4)
    }

    /// Stores two digits to a word, which halves a table and the time to scan it.
    pub(crate) fn pack(self, packed: &mut [u64], digits: &[u64]) {
        let (low, high) = digits[PAD..].split_at(self.packed_len());
        for (word, (low, high)) in packed.iter_mut().zip(low.iter().zip(high)) {
            *word = low & 0xffff_ffff | high << 32;
        }
    }

    pub(crate) fn unpack(self, digits: &mut [u64], packed: &[u64]) {
        let (low, high) = digits[PAD..].split_at_mut(self.packed_len());
        for (word, (low, high)) in packed.iter().zip(low.iter_mut().zip(high)) {
            (*low, *high) = (*word, word >> 32);
        }
    }
}

fn largest_digit(width: u32) -> i64 {
    (1 << (width - 1)) + (1 << (63 - 2 * width))
}

/// An odd modulus, prepared for products of digits.
#[derive(Clone)]
pub(crate) struct DigitModulus {
    pub(crate) shape: Shape,
    pub(super) digits: Aligned,
    /// `-1 / m` modulo R.
    pub(super) inverse: Aligned,
}

impl DigitModulus {
    /// Prepares a modulus announced as `bits` long, unless that is too long for any digit.
    /// `inverse` is `-1 / modulus` modulo 2^64.
    pub(crate) fn new(modulus: &[u64], bits: usize, inverse: u64) -> Option<Self> {
        let shape = Shape::new(bits)?;
        // Reducing 1 by rows finds the limbs of -1/m one at a time.
        let limbs = shape.r_bits().div_ceil(64);
        let (modulus, mut rest) = (Wiped::resized(modulus, limbs), Wiped::resized(&[1], limbs));
        for i in 0..limbs {
            let factor = rest[i].wrapping_mul(inverse);
            portable::Loops::add_row(&mut rest[i..], &modulus, factor);
            rest[i] = factor;
        }
        Some(Self {
            shape,
            digits: shape.split(&modulus),
            inverse: shape.split(&rest),
        })
    }
}

#[cfg(test)]
mod tests {
    use num_bigint::BigInt;

    use super::*;
    use crate::Kernel;

    fn value(shape: Shape, digits: &[u64]) -> BigInt {
        let push = |sum: BigInt, digit: &u64| (sum << shape.width) + *digit as i32;
        digits[PAD..].iter().rev().fold(BigInt::ZERO, push)
    }

    /// The number whose top digit is `top` and whose others are all `digit`.
    fn repeated(shape: Shape, digit: i64, top: i64) -> Aligned {
        let mut digits = shape.split(&[]);
        digits[PAD..PAD + shape.count].fill(digit as u64);
        digits[PAD + shape.count - 1] = top as u64;
        digits
    }

    fn check(modulus: &DigitModulus, a: &Aligned, b: Option<&[u64]>) {
        let shape = modulus.shape;
        let m = value(shape, &modulus.digits);
        let product = value(shape, a) * value(shape, b.unwrap_or(a));
        for kernel in Kernel::available() {
            let (mut acc, mut work) = (a.clone(), shape.work());
            kernel.digit_product(&mut acc, b, modulus, &mut work);
            let result = value(shape, &acc);
            assert!(result.magnitude() < m.magnitude(), "{kernel}, {shape:?}");
            assert!(
                ((result << shape.r_bits()) - &product) % &m == BigInt::ZERO,
                "{kernel}, {shape:?}"
            );
            assert!(
                acc.iter()
                    .all(|&x| i64::from(x as i32).abs() <= largest_digit(shape.width))
            );
            assert!(work[..2 * shape.count].iter().all(|&x| x == shape.bias()));
        }
    }

    #[test]
    fn digits_narrow_just_before_a_column_could_overflow() {
        let shape = |bits| Shape::new(bits).map(|s| (s.width, s.count, s.crowded));
        assert_eq!(shape(2048), Some((29, 72, 4)));
        assert_eq!(shape(29 * 124 - 2), Some((29, 124, 17)));
        assert_eq!(shape(29 * 124 - 1), Some((28, 132, 0)));
        assert_eq!(shape(28 * 508 - 1), Some((27, 528, 0)));
        assert_eq!(shape(1 << 22), None);
    }

    /// Random columns cancel and stay far from overflow. Here all the digits of `m`, of the
    /// operands and (when `a` is `m`) of the quotient are near the limit, with one sign.
    #[test]
    fn no_column_overflows_on_the_largest_digits() {
        let lengths = [
            (30, 7..=7),
            (29, 8..=31),
            (28, 32..=38),
            (28, 63..=65),
            (28, 127..=127),
        ];
        for (width, vectors) in lengths {
            for bits in vectors.map(|vectors| 4 * vectors * width - 2) {
                let shape = Shape::new(bits).unwrap();
                let (half, largest) = (1 << (width - 1), largest_digit(shape.width));
                for sign in [-1, 1] {
                    let m = value(shape, &repeated(shape, sign * (half - 1), half / 2 - 1));
                    let inverse = (-&m)
                        .modinv(&(BigInt::from(1) << 64))
                        .unwrap()
                        .to_u64_digits()
                        .1;
                    let modulus =
                        DigitModulus::new(&m.to_u64_digits().1, bits, inverse[0]).unwrap();
                    let extremes = [-largest, -half - 1, -half, half, half + 1, largest];
                    let operands = extremes.map(|digit| repeated(shape, digit, half / 2 - 3));
                    for b in &operands {
                        check(&modulus, b, None);
                        check(&modulus, &operands[0], Some(b));
                        check(&modulus, &modulus.digits, Some(b));
                    }
                }
            }
        }
    }
}
