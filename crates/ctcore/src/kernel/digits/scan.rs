//! A table look-up that reads every row, a vector at a time.

use super::lanes::Lanes;

/// See `Kernel::select`. Rows are a multiple of `W` words.
#[inline(always)]
pub(in crate::kernel) fn select<L: Lanes<W>, const W: usize>(
    lanes: L,
    out: &mut [u64],
    table: &[u64],
    index: u64,
) {
    let (out, table) = (out.as_chunks_mut().0, table.as_chunks().0);
    let mut done = 0;
    while done < out.len() {
        done += match out.len() - done {
            1 => columns::<L, W, 1>(lanes, out, table, done, index),
            2 => columns::<L, W, 2>(lanes, out, table, done, index),
            3 => columns::<L, W, 3>(lanes, out, table, done, index),
            4 | 8 => columns::<L, W, 4>(lanes, out, table, done, index),
            5..=9 => columns::<L, W, 5>(lanes, out, table, done, index),
            _ => columns::<L, W, 10>(lanes, out, table, done, index),
        };
    }
}

/// Selects `N` vectors of the row, starting at `first`, and returns `N`.
#[inline(always)]
fn columns<L: Lanes<W>, const W: usize, const N: usize>(
    lanes: L,
    out: &mut [[u64; W]],
    table: &[[u64; W]],
    first: usize,
    index: u64,
) -> usize {
    let (mut found, mut rows_to_go) = ([lanes.splat(0); N], lanes.splat(index));
    for row in table.chunks_exact(out.len()) {
        let (row, mask) = (&row[first..first + N], lanes.is_zero(rows_to_go));
        unrolled!(N, |i| found[i] =
            lanes.or(found[i], lanes.and(lanes.load(&row[i]), mask)));
        rows_to_go = lanes.add(rows_to_go, lanes.splat(u64::MAX));
    }
    unrolled!(N, |i| lanes.store(&mut out[first + i], found[i]));
    N
}
