//! Products and Montgomery reduction on 64-bit limbs, written once over a kernel's [`Rows`].
//!
//! Everything here is inlined, so that a caller with a constant length gets straight-line code.

use super::{Finish, Kind, Operands, chain};
use crate::Choice;

/// The multiplying loops that a kernel provides.
pub(super) trait Rows {
    /// The kernel that they belong to.
    const KIND: Kind;

    /// `acc += a * factor`, for slices of one length; returns the limb carried out.
    fn add_row(acc: &mut [u64], a: &[u64], factor: u64) -> u64;

    /// As [`Rows::add_row`], with a factor of two limbs; returns the two limbs carried out.
    #[inline(always)]
    fn add_two_rows(acc: &mut [u64], a: &[u64], [low, high]: [u64; 2]) -> [u64; 2] {
        let Some((top, rest)) = a.split_last() else {
            return [0; 2];
        };
        let first = Self::add_row(acc, a, low);
        let second = Self::add_row(&mut acc[1..], rest, high);
        top.carrying_mul_add(high, first, second).into()
    }
}

#[inline(always)]
pub(super) fn mul<R: Rows>(product: &mut [u64], a: &[u64], b: &[u64]) {
    R::KIND.record();
    let n = a.len();
    assert_eq!(product.len(), n + b.len());
    product[..n].fill(0);
    let (pairs, rest) = b.as_chunks();
    for (i, &pair) in (0..).step_by(2).zip(pairs) {
        [product[i + n], product[i + n + 1]] = R::add_two_rows(&mut product[i..i + n], a, pair);
    }
    if let [factor] = *rest {
        let i = b.len() - 1;
        product[i + n] = R::add_row(&mut product[i..i + n], a, factor);
    }
}

/// Takes each product of two different limbs once, and doubles their sum.
#[inline(always)]
pub(super) fn square<R: Rows>(product: &mut [u64], a: &[u64]) {
    R::KIND.record();
    let n = a.len();
    assert_eq!(product.len(), 2 * n);
    product[..n].fill(0);
    for (i, &factor) in a.iter().enumerate() {
        product[i + n] = R::add_row(&mut product[2 * i + 1..i + n], &a[i + 1..], factor);
    }
    chain::add_diagonal(product, a);
}

/// See [`super::Kernel::montgomery`].
#[inline(always)]
pub(super) fn montgomery<R: Rows>(out: &mut [u64], job: &Operands<'_>, wide: &mut [u64]) {
    with_length!(
        out.len(),
        |N| short::<R, N>(out, job),
        long::<R>(out, job, wide)
    );
}

#[inline(never)]
fn long<R: Rows>(out: &mut [u64], job: &Operands<'_>, wide: &mut [u64]) {
    let (n, a) = (out.len(), job.a.unwrap_or(out));
    assert!(a.len() == n && job.modulus.len() == n);
    match job.b {
        Some(b) => mul::<R>(wide, a, b),
        None => square::<R>(wide, a),
    }
    // Row `i` clears limb `i`, which then keeps that row's carry until all are added at once.
    let (modulus, inverse) = (job.modulus, job.inverse);
    for i in (0..n - 1).step_by(2) {
        let low = wide[i].wrapping_mul(inverse);
        // What limb `i + 1` will be after the first of the two rows.
        let next = (modulus[0].carrying_mul(low, wide[i]).1)
            .wrapping_add(modulus[1].wrapping_mul(low))
            .wrapping_add(wide[i + 1]);
        let pair = [low, next.wrapping_mul(inverse)];
        [wide[i], wide[i + 1]] = R::add_two_rows(&mut wide[i..i + n], modulus, pair);
    }
    if n % 2 == 1 {
        let factor = wide[n - 1].wrapping_mul(inverse);
        wide[n - 1] = R::add_row(&mut wide[n - 1..2 * n - 1], modulus, factor);
    }
    out.copy_from_slice(&wide[n..]);
    let carry = chain::add(out, &wide[..n]);
    finish(out, carry, modulus, job.finish);
}

/// Slides a window of `N` limbs up the product, so that the window can stay in registers.
#[inline(never)]
fn short<R: Rows, const N: usize>(out: &mut [u64], job: &Operands<'_>) {
    R::KIND.record();
    let (a, modulus) = (
        chain::array::<N>(job.a.unwrap_or(out)),
        chain::array::<N>(job.modulus),
    );
    let slide = |window: &mut [u64; N], a: &[u64; N], factor| {
        let top = R::add_row(window, a, factor);
        let lowest = window[0];
        *window = std::array::from_fn(|i| if i + 1 < N { window[i + 1] } else { top });
        lowest
    };

    let mut halves = [[0; N]; 2];
    if job.b.is_none() && N >= 6 {
        let wide = halves.as_flattened_mut();
        unrolled!(N, |i| wide[i + N] =
            R::add_row(&mut wide[2 * i + 1..i + N], &a[i + 1..], a[i]));
        chain::add_diagonal(wide, a);
    } else {
        let (b, mut window) = (job.b.map_or(a, chain::array), [0; N]);
        unrolled!(N, |i| halves[0][i] = slide(&mut window, a, b[i]));
        halves[1] = window;
    }
    let [mut window, high] = halves;
    unrolled!(N, |_i| {
        let factor = window[0].wrapping_mul(job.inverse);
        slide(&mut window, modulus, factor);
    });
    let carry = chain::add(&mut window, &high);
    finish(&mut window, carry, modulus, job.finish);
    out.copy_from_slice(&window);
}

#[inline(always)]
fn finish(x: &mut [u64], carry: u64, modulus: &[u64], finish: Finish) {
    match finish {
        Finish::BelowModulus => chain::reduce_once(x, carry, modulus),
        Finish::BelowR => {
            chain::sub_masked(x, modulus, Choice::from_bit(carry).mask());
        }
        Finish::BelowModulusVartime => {
            if carry != 0 || x.iter().rev().ge(modulus.iter().rev()) {
                chain::sub(x, modulus);
            }
        }
    }
}
