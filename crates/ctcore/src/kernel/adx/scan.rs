//! A table look-up that reads every row, 32 bytes at a time.

use std::arch::x86_64::*;

use super::lanes::{load, opaque, store};

/// See `Kernel::select`.
#[target_feature(enable = "avx2")]
pub(super) fn select(out: &mut [u64], table: &[u64], index: u64) {
    let (out, table) = (out.as_chunks_mut().0, table.as_chunks().0);
    let mut done = 0;
    while done < out.len() {
        done += match out.len() - done {
            1 => columns::<1>(out, table, done, index),
            2 => columns::<2>(out, table, done, index),
            3 => columns::<3>(out, table, done, index),
            4 | 8 => columns::<4>(out, table, done, index),
            5..=9 => columns::<5>(out, table, done, index),
            _ => columns::<10>(out, table, done, index),
        };
    }
}

/// Selects `N` vectors of the row, starting at `first`, and returns `N`.
#[target_feature(enable = "avx2")]
fn columns<const N: usize>(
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
            *x = _mm256_blendv_epi8(*x, load(y), mask);
        }
        rows_to_go = _mm256_sub_epi64(rows_to_go, _mm256_set1_epi64x(1));
    }
    for (x, y) in out[first..].iter_mut().zip(found) {
        store(x, y);
    }
    N
}
