//! The Montgomery product on digits, four to a vector. `kernel::digits` gives the method.
//!
//! Its three products are each a series of passes. A pass holds eight digits of one factor in
//! registers, and streams the other factor past them, adding to the columns in memory.
//!
//! No closure here goes to `map` or `fold`: those lack AVX2, so it would not be inlined into them,
//! and the product would take ten times as long.

use std::arch::x86_64::*;

use super::carry::Carrier;
use super::lanes::{Lanes, accumulate, broadcast, load, mul, store};
use crate::kernel::digits::{DigitModulus, PAD};

/// Four digits of one factor, each in all four lanes.
type Group = [__m256i; 4];

/// The upper vector of `pair`, as seen from 0, 1, 2 and 3 digits lower.
#[inline]
#[target_feature(enable = "avx2")]
fn views(pair: &[Lanes; 2]) -> Group {
    let digits = pair.as_flattened();
    let from = |i: usize| load(digits[i..].first_chunk().expect("within the pair"));
    [from(4), from(3), from(2), from(1)]
}

/// What the first `N` digits of a group add to one vector of columns.
#[inline]
#[target_feature(enable = "avx2")]
fn dot<const N: usize>(views: &Group, group: &Group) -> __m256i {
    let mut sum = mul(views[0], group[0]);
    for i in 1..N {
        sum = _mm256_add_epi64(sum, mul(views[i], group[i]));
    }
    sum
}

/// The body of a pass: one step for each vector of `columns`, which takes `stream[i..i + 2]`.
///
/// The upper group's products belong one vector higher than the lower group's, so they are
/// `pending` for a step. That way both groups share each load.
#[inline]
#[target_feature(enable = "avx2")]
fn sweep(
    columns: &mut [Lanes],
    stream: &[Lanes],
    lower: &Group,
    upper: &Group,
    mut pending: __m256i,
) -> __m256i {
    let stream = &stream[..columns.len() + 1];
    // SAFETY: `i` runs over the byte offsets of the vectors of `columns`, counted from its end.
    // Each step touches that vector, and the two of `stream` from the same index up, which exist
    // as `stream` is one longer.
    unsafe {
        std::arch::asm!(
            "neg {i}",
            "jz 3f",
            ".p2align 4",
            "2:",
            "vpaddq {sum}, {pending}, [{columns} + {i}]",
            "vmovdqu {x}, [{stream} + {i}]",
            "vpmuldq {t}, {x}, {l0}",
            "vpmuldq {pending}, {x}, {u0}",
            "vpaddq {sum}, {sum}, {t}",
            "vmovdqu {x}, [{stream} + {i} - 8]",
            "vpmuldq {t}, {x}, {l1}",
            "vpmuldq {x}, {x}, {u1}",
            "vpaddq {sum}, {sum}, {t}",
            "vpaddq {pending}, {pending}, {x}",
            "vmovdqu {x}, [{stream} + {i} - 16]",
            "vpmuldq {t}, {x}, {l2}",
            "vpmuldq {x}, {x}, {u2}",
            "vpaddq {sum}, {sum}, {t}",
            "vpaddq {pending}, {pending}, {x}",
            "vmovdqu {x}, [{stream} + {i} - 24]",
            "vpmuldq {t}, {x}, {l3}",
            "vpmuldq {x}, {x}, {u3}",
            "vpaddq {sum}, {sum}, {t}",
            "vpaddq {pending}, {pending}, {x}",
            "vmovdqu [{columns} + {i}], {sum}",
            "add {i}, 32",
            "jnz 2b",
            "3:",
            i = inout(reg) 32 * columns.len() => _,
            columns = in(reg) columns.as_mut_ptr_range().end,
            stream = in(reg) stream.as_ptr_range().end,
            pending = inout(ymm_reg) pending,
            sum = out(ymm_reg) _, x = out(ymm_reg) _, t = out(ymm_reg) _,
            l0 = in(ymm_reg) lower[0], l1 = in(ymm_reg) lower[1], l2 = in(ymm_reg) lower[2], l3 = in(ymm_reg) lower[3],
            u0 = in(ymm_reg) upper[0], u1 = in(ymm_reg) upper[1], u2 = in(ymm_reg) upper[2], u3 = in(ymm_reg) upper[3],
            options(nostack),
        );
    }
    pending
}

#[inline]
#[target_feature(enable = "avx2")]
fn views_at(stream: &[Lanes], i: usize) -> Group {
    views(
        stream[i..]
            .first_chunk()
            .expect("padding follows the digits"),
    )
}

/// `columns += a * b`. Here and below `n` counts vectors, and factors come with their padding.
#[inline]
#[target_feature(enable = "avx2")]
fn add_product(columns: &mut [Lanes], a: &[Lanes], b: &[Lanes], n: usize) {
    let zero = _mm256_setzero_si256();
    for j in (0..n / 2).map(|j| 2 * j) {
        let (lower, upper) = (broadcast(&b[j + 1]), broadcast(&b[j + 2]));
        let pending = sweep(&mut columns[j..j + n + 1], a, &lower, &upper, zero);
        accumulate(&mut columns[j + n + 1], pending);
    }
    if n % 2 == 1 {
        let last = broadcast(&b[n]);
        for (column, pair) in columns[n - 1..].iter_mut().zip(a.array_windows()) {
            accumulate(column, dot::<4>(&views(pair), &last));
        }
    }
}

/// `columns += a * a`. Digit `i` meets only digits from `i` up: itself once, the rest doubled.
#[inline]
#[target_feature(enable = "avx2")]
fn add_square(columns: &mut [Lanes], a: &[Lanes], n: usize) {
    // Where the diagonal crosses a vector, shifts weigh the lanes by 1, 2, 2, 2 or by 0, 0, 1, 2.
    let even = |x| _mm256_sllv_epi64(x, _mm256_setr_epi64x(0, 1, 1, 1));
    let odd = |x| _mm256_sllv_epi64(x, _mm256_setr_epi64x(64, 64, 0, 1));
    let twice = |x| _mm256_add_epi64(x, x);
    let doubled = |g: &Group| [twice(g[0]), twice(g[1]), twice(g[2]), twice(g[3])];
    let first = |v: &Group, g: &Group| dot::<2>(v, &[even(g[0]), odd(g[1]), g[2], g[3]]);
    let second =
        |v: &Group, g: &Group| dot::<4>(v, &[twice(g[0]), twice(g[1]), even(g[2]), odd(g[3])]);

    for j in (0..n.div_ceil(2)).map(|j| 2 * j) {
        let (a, columns) = (&a[j..], &mut columns[2 * j..]);
        let lower = broadcast(&a[1]);
        accumulate(&mut columns[0], first(&views_at(a, 0), &lower));
        let views = views_at(a, 1);
        accumulate(&mut columns[1], second(&views, &lower));
        if j + 1 == n {
            break;
        }
        let (lower, upper) = (doubled(&lower), broadcast(&a[2]));
        let pending = first(&views, &upper);
        let views = views_at(a, 2);
        accumulate(
            &mut columns[2],
            _mm256_add_epi64(pending, dot::<4>(&views, &lower)),
        );
        let pending = second(&views, &upper);
        let end = n - j + 1;
        let pending = sweep(
            &mut columns[3..end],
            &a[3..],
            &lower,
            &doubled(&upper),
            pending,
        );
        accumulate(&mut columns[end], pending);
    }
}

/// Adds the lower `n` vectors of `a * b` to `columns`.
#[inline]
#[target_feature(enable = "avx2")]
fn add_low_half(columns: &mut [Lanes], a: &[Lanes], b: &[Lanes], n: usize) {
    let zero = _mm256_setzero_si256();
    let mut top = zero;
    for j in (0..n.div_ceil(2)).map(|j| 2 * j) {
        let (lower, upper) = (broadcast(&b[j + 1]), broadcast(&b[j + 2]));
        let pending = sweep(&mut columns[j..n - 1], a, &lower, &upper, zero);
        let last = _mm256_add_epi64(pending, dot::<4>(&views_at(a, n - 1 - j), &lower));
        top = _mm256_add_epi64(top, last);
    }
    accumulate(&mut columns[n - 1], top);
}

/// Adds vectors `n - 1` and up of `a * b` to `columns`, which starts at that vector.
#[inline]
#[target_feature(enable = "avx2")]
fn add_high_half(columns: &mut [Lanes], a: &[Lanes], b: &[Lanes], n: usize) {
    // `j` is the upper group. For odd `n` the padding is the lower group of the shortest pass.
    for j in (0..n.div_ceil(2)).map(|j| 2 * j + 1 - n % 2) {
        let (lower, upper) = (broadcast(&b[j]), broadcast(&b[j + 1]));
        let a = &a[n - 1 - j..];
        let pending = dot::<4>(&views_at(a, 0), &upper);
        let pending = sweep(&mut columns[..j + 1], &a[1..], &lower, &upper, pending);
        accumulate(&mut columns[j + 1], pending);
    }
}

/// See `Kernel::digit_product`.
#[target_feature(enable = "avx2")]
pub(super) fn product(
    acc: &mut [u64],
    b: Option<&[u64]>,
    modulus: &DigitModulus,
    work: &mut [u64],
) {
    const { assert!(PAD == 4, "the padding is one vector") };
    let (n, carrier) = (modulus.shape.count / 4, Carrier::new(modulus.shape));
    let acc = &mut acc.as_chunks_mut().0[..n + 2];
    let (columns, digits) = work.as_chunks_mut().0.split_at_mut(2 * n);
    let digits = &mut digits[..n + 2];
    match b {
        Some(b) => add_product(columns, acc, b.as_chunks().0, n),
        None => add_square(columns, acc, n),
    }

    // The lower columns are used again for the quotient; only their top vector matters later.
    let guard = load(&columns[n - 1]);
    carrier.drain(&mut digits[1..n + 1], columns, 0);
    add_low_half(columns, modulus.inverse.as_chunks().0, digits, n);
    carrier.drain(&mut digits[1..n + 1], columns, 0);

    let columns = &mut columns[n - 1..];
    store(&mut columns[0], guard);
    carrier.relieve(columns, modulus.shape.crowded);
    add_high_half(columns, modulus.digits.as_chunks().0, digits, n);
    let carry = carrier.take_carry(&mut columns[0]);
    carrier.drain(&mut acc[1..n + 1], &mut columns[1..], carry);
}
