//! Carrying between columns, in all lanes at once.
//!
//! A column holds its sum plus `Shape::bias`. A round splits it into a low part, which keeps the
//! bias `B / 2`, and a carry for the next column, which keeps the rest of the bias over `B`.

use std::arch::x86_64::*;

use super::lanes::{Lanes, accumulate, load, opaque, splat, store};
use crate::kernel::digits::Shape;

/// The constants of one digit width.
pub(super) struct Carrier {
    shape: Shape,
    width: __m256i,
    mask: __m256i,
}

impl Carrier {
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn new(shape: Shape) -> Self {
        // Shifting all lanes by one count is slower on Intel than shifting each by its own.
        let width = opaque(splat(shape.width.into()));
        Self {
            shape,
            width,
            mask: splat((1 << shape.width) - 1),
        }
    }

    /// The bias of a carry from the first round, or the second.
    #[inline]
    fn carry_bias(&self, round: u32) -> u64 {
        1 << (63 - round * self.shape.width)
    }

    /// One round on one vector. `below` holds the carries of the vector before.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn round(&self, x: __m256i, below: &mut __m256i) -> __m256i {
        let carries = _mm256_srlv_epi64(x, self.width);
        // Left alone, the optimiser picks VPERMQ, which is slow on AMD.
        let straddle = opaque(_mm256_permute2x128_si256::<0x21>(*below, carries));
        *below = carries;
        _mm256_add_epi64(
            _mm256_and_si256(x, self.mask),
            _mm256_alignr_epi8::<8>(carries, straddle),
        )
    }

    /// Turns columns, plus `carry` in the lowest, into digits by two rounds, and empties them. What
    /// the top column carries out is dropped.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn drain(&self, digits: &mut [Lanes], columns: &mut [Lanes], carry: i64) {
        let mut first = splat(self.carry_bias(1).wrapping_add_signed(carry));
        let mut second = splat(self.carry_bias(2));
        let digit_bias = splat((1 << (self.shape.width - 1)) + self.carry_bias(2));
        let empty = splat(self.shape.bias());
        for (digits, column) in digits.iter_mut().zip(columns) {
            let biased = self.round(self.round(load(column), &mut first), &mut second);
            store(digits, _mm256_sub_epi64(biased, digit_bias));
            store(column, empty);
        }
    }

    /// Makes room in the first `count` vectors by one round, without changing their total.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn relieve(&self, columns: &mut [Lanes], count: usize) {
        let no_carry = splat(self.carry_bias(1));
        let restore = splat((1 << 63) - self.carry_bias(1));
        let mut below = no_carry;
        for column in &mut columns[..count] {
            store(
                column,
                _mm256_add_epi64(self.round(load(column), &mut below), restore),
            );
        }
        let last = self.round(splat(1 << 63), &mut below);
        accumulate(&mut columns[count], _mm256_sub_epi64(last, no_carry));
    }

    /// What the columns under R carry out, given their top vector, which is then emptied. They sum
    /// to a multiple of R, and those under the top two add far less than `B / 2` to the top one.
    #[inline]
    pub(super) fn take_carry(&self, top: &mut Lanes) -> i64 {
        let [.., second, first] = std::mem::replace(top, [self.shape.bias(); 4]);
        let carry = |column: u64| (column ^ 1 << 63) as i64 >> self.shape.width;
        carry(first.wrapping_add_signed(carry(second)))
    }
}
