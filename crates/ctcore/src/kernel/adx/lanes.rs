//! Safe wrappers for the vector instructions that need `unsafe`.

use std::arch::asm;
use std::arch::x86_64::*;

pub(super) type Lanes = [u64; 4];

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn load(lanes: &Lanes) -> __m256i {
    // SAFETY: the reference covers 32 bytes, and this load needs no alignment.
    unsafe { _mm256_loadu_si256(lanes.as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn store(lanes: &mut Lanes, x: __m256i) {
    // SAFETY: the reference covers 32 bytes, and this store needs no alignment.
    unsafe { _mm256_storeu_si256(lanes.as_mut_ptr().cast(), x) }
}

/// Multiplies the low halves of the lanes, as `i32`. To the compiler the intrinsic is a sign
/// extension and a 64-bit product, and it needs three multiplications once it has parted the two.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn mul(x: __m256i, y: __m256i) -> __m256i {
    let product;
    // SAFETY: touches registers alone.
    unsafe {
        asm!("vpmuldq {}, {}, {}", lateout(ymm_reg) product, in(ymm_reg) x, in(ymm_reg) y,
            options(pure, nomem, nostack, preserves_flags));
    }
    product
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn accumulate(columns: &mut Lanes, x: __m256i) {
    store(columns, _mm256_add_epi64(load(columns), x));
}

/// `x`, with all that the optimiser knew of it forgotten.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn opaque(mut x: __m256i) -> __m256i {
    // SAFETY: the template is a comment, so no instruction runs.
    unsafe { asm!("/* {0} */", inout(ymm_reg) x, options(pure, nomem, nostack, preserves_flags)) };
    x
}

/// `x` in all four lanes.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn splat(x: u64) -> __m256i {
    _mm256_set1_epi64x(x as i64)
}

/// Each word in all four lanes, by four loads. The compiler would use shuffles for some, which
/// compete with the arithmetic.
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn broadcast(words: &Lanes) -> [__m256i; 4] {
    let (a, b, c, d);
    // SAFETY: reads the four words that the reference covers.
    unsafe {
        asm!(
            "vpbroadcastq {}, qword ptr [{words}]",
            "vpbroadcastq {}, qword ptr [{words} + 8]",
            "vpbroadcastq {}, qword ptr [{words} + 16]",
            "vpbroadcastq {}, qword ptr [{words} + 24]",
            out(ymm_reg) a, out(ymm_reg) b, out(ymm_reg) c, out(ymm_reg) d,
            words = in(reg) words.as_ptr(),
            options(pure, readonly, nostack, preserves_flags),
        );
    }
    [a, b, c, d]
}
