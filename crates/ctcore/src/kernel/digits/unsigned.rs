//! Unsigned digits of 52 bits, whose products come in two halves, a column apart.
//!
//! `q` is below R, so operands below `2 m` give a result below `2 m`. The multiplier ignores a
//! digit's 53rd bit, so carries must run all the way. Narrower digits would spare that, but 2048
//! bits would then take six vectors instead of five.

use super::lanes::UnsignedLanes;
use super::passes::{Digits, Weight, diagonal_shifts};
use super::shape::UNSIGNED_WIDTH as WIDTH;

const LARGEST: u64 = (1 << WIDTH) - 1;

#[derive(Clone, Copy)]
pub(in crate::kernel) struct Unsigned<L, const W: usize>(pub(in crate::kernel) L);

impl<L: UnsignedLanes<W>, const W: usize> Unsigned<L, W> {
    /// The digits of a vector of columns. The vector before carries in the top lane of `below` and
    /// the bit `ripple`, and this one leaves its own there.
    ///
    /// After one round, a lane carries at most one. It starts a carry if it is over the largest
    /// digit, and passes one on if it equals it. With a bit for each lane, one addition of integers
    /// finds every lane that a carry reaches.
    #[inline(always)]
    pub(super) fn settle(
        self,
        columns: L::Vector,
        below: &mut L::Vector,
        ripple: &mut u32,
    ) -> L::Vector {
        let (lanes, largest) = (self.0, self.0.splat(LARGEST));
        let x = lanes.carry_round(columns, WIDTH, below);
        let starts = u32::from(lanes.greater(x, largest));
        let passes = u32::from(lanes.greater(x, lanes.splat(LARGEST - 1))) ^ starts;
        let sum = (starts << 1 | *ripple).wrapping_add(passes);
        *ripple = sum >> W;
        lanes.and(lanes.increment(x, (sum ^ passes) as u8), largest)
    }
}

impl<L: UnsignedLanes<W>, const W: usize> Digits<W> for Unsigned<L, W> {
    type Lanes = L;

    #[inline(always)]
    fn lanes(self) -> L {
        self.0
    }

    /// A doubled digit would not fit the multiplier, so weights go on the products. The upper
    /// halves that land in a vector are those of the products one column lower.
    #[inline(always)]
    fn dot(self, pair: &[[u64; W]; 2], group: &[L::Vector; W], weight: Weight) -> L::Vector {
        let (lanes, zero) = (self.0, self.0.splat(0));
        let (mut low, mut high) = (zero, zero);
        unrolled!(W, |i| {
            let (here, lower) = (lanes.view(pair, i), lanes.view(pair, i + 1));
            if let Weight::Diagonal(vector) = weight {
                let first = (vector * W) as isize;
                if let Some(shifts) = diagonal_shifts(first, i) {
                    let half = lanes.add_low(zero, here, group[i]);
                    low = lanes.add(low, lanes.shift_left(half, lanes.load(&shifts)));
                }
                if let Some(shifts) = diagonal_shifts(first - 1, i) {
                    let half = lanes.add_high(zero, lower, group[i]);
                    high = lanes.add(high, lanes.shift_left(half, lanes.load(&shifts)));
                }
            } else {
                low = lanes.add_low(low, here, group[i]);
                high = lanes.add_high(high, lower, group[i]);
            }
        });
        let sum = lanes.add(low, high);
        match weight {
            Weight::Twice => lanes.add(sum, sum),
            Weight::Once | Weight::Diagonal(_) => sum,
        }
    }

    #[inline(always)]
    fn drain(self, digits: &mut [[u64; W]], columns: &mut [[u64; W]], carry: u64) {
        let lanes = self.0;
        let (mut below, mut ripple) = (lanes.splat(carry), 0);
        for (digits, column) in digits.iter_mut().zip(columns) {
            lanes.store(
                digits,
                self.settle(lanes.load(column), &mut below, &mut ripple),
            );
            lanes.store(column, lanes.splat(0));
        }
    }

    /// The shape leaves room for both products.
    #[inline(always)]
    fn make_room(self, _: &mut [[u64; W]]) {}

    #[inline(always)]
    fn take_carry(self, top: &mut [u64; W]) -> u64 {
        let top = std::mem::replace(top, [0; W]);
        top[W - 1].wrapping_add(1 << (WIDTH - 1)) >> WIDTH
    }
}
