//! A table look-up that reads every row, 32 bytes at a time.

use std::arch::x86_64::*;

use super::avx2::{Avx2, opaque};
use crate::kernel::digits::Lanes;

/// See `Kernel::select`.
#[inline]
pub(in crate::kernel) fn select(out: &mut [u64], table: &[u64], index: u64) {
    let lanes = Avx2::detect().expect("checked when the kernel was made");
    // SAFETY: `lanes` shows that AVX2 is present.
    unsafe { scan(lanes, out, table, index) }
}

#[target_feature(enable = "avx2")]
fn scan(lanes: Avx2, out: &mut [u64], table: &[u64], index: u64) {
    let (out, table) = (out.as_chunks_mut().0, table.as_chunks().0);
    let mut done = 0;
    while done < out.len() {
        done += match out.len() - done {
            1 => columns::<1>(lanes, out, table, done, index),
            2 => columns::<2>(lanes, out, table, done, index),
            3 => columns::<3>(lanes, out, table, done, index),
            4 | 8 => columns::<4>(lanes, out, table, done, index),
            5..=9 => columns::<5>(lanes, out, table, done, index),
            _ => columns::<10>(lanes, out, table, done, index),
        };
    }
}

/// Selects `N` vectors of the row, starting at `first`, and returns `N`.
#[target_feature(enable = "avx2")]
fn columns<const N: usize>(
    lanes: Avx2,
    out: &mut [[u64; 4]],
    table: &[[u64; 4]],
    first: usize,
    index: u64,
) -> usize {
    let zero = _mm256_setzero_si256();
    let (mut found, mut rows_to_go) = ([zero; N], _mm256_set1_epi64x(index as i64));
    for row in table.chunks_exact(out.len()) {
        // Knowing that the lanes are equal, the optimiser could make a branch of this.
        let mask = opaque(_mm256_cmpeq_epi64(rows_to_go, zero));
        for (x, y) in found.iter_mut().zip(&row[first..first + N]) {
            *x = _mm256_blendv_epi8(*x, lanes.load(y), mask);
        }
        rows_to_go = _mm256_sub_epi64(rows_to_go, _mm256_set1_epi64x(1));
    }
    for (x, y) in out[first..].iter_mut().zip(found) {
        lanes.store(x, y);
    }
    N
}
