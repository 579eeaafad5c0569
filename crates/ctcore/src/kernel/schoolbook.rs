//! Products and Montgomery reduction on 64-bit limbs, written once over a kernel's [`Rows`].
//!
//! Everything here is inlined, so that a caller with a constant length gets straight-line code.

use super::{Finish, Kind, Operands, chain};
use crate::Choice;

/// The two multiplying loops that a kernel provides.
pub(super) trait Rows {
    /// The kernel that they belong to.
    const KIND: Kind;

    /// `acc += a * factor`, for slices of one length; returns the limb carried out.
    fn add_row(acc: &mut [u64], a: &[u64], factor: u64) -> u64;

    /// Doubles `wide` and adds the square of each `a[i]` at limb `2 i`. The sum must fit.
    fn add_diagonal(wide: &mut [u64], a: &[u64]);
}

#[inline(always)]
pub(super) fn mul<R: Rows>(product: &mut [u64], a: &[u64], b: &[u64]) {
    R::KIND.record();
    let n = a.len();
    assert_eq!(product.len(), n + b.len());
    product[..n].fill(0);
    for (i, &factor) in b.iter().enumerate() {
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
    R::add_diagonal(product, a);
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
    for i in 0..n {
        let factor = wide[i].wrapping_mul(job.inverse);
        wide[i] = R::add_row(&mut wide[i..i + n], job.modulus, factor);
    }
    out.copy_from_slice(&wide[n..]);
    let carry = chain::add(out, &wide[..n]);
    finish(out, carry, job.modulus, job.finish);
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
        R::add_diagonal(wide, a);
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
