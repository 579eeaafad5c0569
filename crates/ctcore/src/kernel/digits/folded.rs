//! The Montgomery product of short unsigned numbers, all in registers, and with no quotient.
//!
//! The three steps of [`passes`](super::passes) wait on each other, and for a few vectors the waits
//! take longer than the multiplications. Here there are two:
//!
//! 1. `t = a b`;
//! 2. the upper half of `t`, plus each lower digit `t[i]` times a prepared row, `B^i / R mod m`.
//!
//! That is `t / R` modulo `m`, though not the least such number. For `m` of `k` bits, at most 32
//! rows add less than `2^(k + 57)`. With R at least `2^(k + 59)`, operands below `2^(k + 58)` have
//! an upper half below `2^(k + 57)` too, and so a result below `2^(k + 58)`.

use std::mem::replace;

use super::lanes::UnsignedLanes;
use super::passes::DigitProduct;
use super::unsigned::Unsigned;

const W: usize = 8;

/// The columns of a longer product would not fit in 32 registers.
pub(super) const MOST_VECTORS: usize = 4;

/// How many bits R needs beyond those of the modulus.
pub(super) const SPARE_BITS: usize = 59;

const COLUMNS: usize = 2 * MOST_VECTORS;

/// Sums of products, by vectors of columns. The upper halves belong one column higher than they
/// are kept. Two sums share each operand, and halve the longest chain of additions.
#[derive(Clone, Copy)]
struct Sums<L: UnsignedLanes<W>> {
    lanes: L,
    low: [L::Vector; COLUMNS],
    high: [L::Vector; COLUMNS],
}

impl<L: UnsignedLanes<W>> Sums<L> {
    #[inline(always)]
    fn new(lanes: L) -> Self {
        let zeros = [lanes.splat(0); COLUMNS];
        Self {
            lanes,
            low: zeros,
            high: zeros,
        }
    }

    #[inline(always)]
    fn add(&mut self, vector: usize, x: L::Vector, y: L::Vector) {
        self.low[vector] = self.lanes.add_low(self.low[vector], x, y);
        self.high[vector] = self.lanes.add_high(self.high[vector], x, y);
    }

    /// Adds `digit`, the factor's at `position`, times the other factor, which is `raised` by
    /// `position % W` lanes. In a square, a digit meets only those above it.
    #[inline(always)]
    fn add_row<const N: usize, const SQUARE: bool>(
        &mut self,
        raised: &[L::Vector; MOST_VECTORS + 1],
        digit: u64,
        position: usize,
    ) {
        let (lanes, digit) = (self.lanes, self.lanes.splat(digit));
        let first = if SQUARE { 2 * position + 1 } else { position };
        let end = position + N * W;
        unrolled!(COLUMNS, |vector| {
            let column = vector * W;
            if first.max(column) < end.min(column + W) {
                let mut kept = [u64::MAX; W];
                kept[..if SQUARE {
                    first.saturating_sub(column)
                } else {
                    0
                }]
                    .fill(0);
                let digit = lanes.and(digit, lanes.load(&kept));
                self.add(vector, raised[vector - position / W], digit);
            }
        });
    }

    /// Adds the rows of the digits in one lane of each vector of `b`.
    #[inline(always)]
    fn add_rows<const N: usize, const SQUARE: bool>(
        &mut self,
        a: &[[u64; W]],
        b: &[[u64; W]],
        lane: usize,
    ) {
        let (lanes, zero) = (self.lanes, self.lanes.splat(0));
        let mut sources = [0; W];
        unrolled!(W, |i| sources[i] = (W + i - lane) as u64);
        let (mut raised, mut below) = ([zero; MOST_VECTORS + 1], zero);
        unrolled!(N, |i| {
            raised[i] = lanes.shuffle([below, lanes.load(&a[i])], &sources);
            below = lanes.load(&a[i]);
        });
        raised[N] = lanes.shuffle([below, zero], &sources);
        unrolled!(N, |i| self.add_row::<N, SQUARE>(
            &raised,
            b[i][lane],
            i * W + lane
        ));
    }

    /// Doubles a vector of a square's columns, and adds the squares of the digits that fall in it.
    #[inline(always)]
    fn add_diagonal(&mut self, a: &[[u64; W]], vector: usize) {
        let lanes = self.lanes;
        self.low[vector] = lanes.add(self.low[vector], self.low[vector]);
        self.high[vector] = lanes.add(self.high[vector], self.high[vector]);
        let even_lanes = [[0, 8, 1, 8, 2, 8, 3, 8], [4, 8, 5, 8, 6, 8, 7, 8]];
        let digits = [lanes.load(&a[vector / 2]), lanes.splat(0)];
        let spread = lanes.shuffle(digits, &even_lanes[vector % 2]);
        self.add(vector, spread, spread);
    }

    /// Adds a prepared row times `digit`, from `vector` up.
    #[inline(always)]
    fn add_multiple<const N: usize>(&mut self, vector: usize, row: &[[u64; W]; N], digit: u64) {
        let lanes = self.lanes;
        unrolled!(N, |i| self.add(
            vector + i,
            lanes.load(&row[i]),
            lanes.splat(digit)
        ));
    }

    /// The columns, with the upper halves in their places.
    #[inline(always)]
    fn total(self) -> [L::Vector; COLUMNS] {
        let (lanes, mut columns, mut below) = (self.lanes, self.low, self.lanes.splat(0));
        unrolled!(COLUMNS, |i| {
            let raised = lanes.raise(self.high[i], replace(&mut below, self.high[i]));
            columns[i] = lanes.add(columns[i], raised);
        });
        columns
    }
}

/// Runs a job whose shape is folded.
#[inline(always)]
pub(in crate::kernel) fn product<L: UnsignedLanes<W>>(lanes: L, job: DigitProduct<'_>) {
    match job.modulus.shape.count / W {
        2 => product_of::<L, 2>(lanes, job),
        3 => product_of::<L, 3>(lanes, job),
        _ => product_of::<L, MOST_VECTORS>(lanes, job),
    }
}

#[inline(always)]
fn product_of<L: UnsignedLanes<W>, const N: usize>(lanes: L, job: DigitProduct<'_>) {
    let acc = &mut job.acc.as_chunks_mut().0[1..=N];
    let mut sums = Sums::new(lanes);
    if let Some(b) = job.b {
        let b = &b.as_chunks().0[1..=N];
        unrolled!(W, |lane| sums.add_rows::<N, false>(acc, b, lane));
    } else {
        unrolled!(W, |lane| sums.add_rows::<N, true>(acc, acc, lane));
        unrolled!(COLUMNS, |i| if i < 2 * N {
            sums.add_diagonal(acc, i);
        });
    }

    // The lower half becomes digits, and hands its carries to the upper.
    let (t, digits) = (sums.total(), Unsigned::<L, W>(lanes));
    let (mut below, mut ripple) = (lanes.splat(0), 0);
    unrolled!(N, |i| lanes
        .store(&mut acc[i], digits.settle(t[i], &mut below, &mut ripple)));
    let mut sums = Sums::new(lanes);
    sums.low[..N].copy_from_slice(&t[N..2 * N]);
    let carry = lanes.increment(lanes.raise(lanes.splat(0), below), ripple as u8);
    sums.low[0] = lanes.add(sums.low[0], carry);

    // Odd rows go to a second set of sums, so that no addition waits for the one before.
    let rows = &job.modulus.rows.as_chunks().0.as_chunks::<N>().0[..N * W];
    let pairs = acc.as_flattened().as_chunks::<2>().0;
    for ([even, odd], &[x, y]) in rows.as_chunks().0.iter().zip(pairs) {
        sums.add_multiple(0, even, x);
        sums.add_multiple(N, odd, y);
    }
    // A row's top digit is zero, so no upper half crosses from one set to the other.
    let (sums, mut below, mut ripple) = (sums.total(), lanes.splat(0), 0);
    unrolled!(N, |i| {
        let column = lanes.add(sums[i], sums[N + i]);
        lanes.store(&mut acc[i], digits.settle(column, &mut below, &mut ripple));
    });
}
