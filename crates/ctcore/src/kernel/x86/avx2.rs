//! Four lanes, in AVX2.

#![allow(clippy::undocumented_unsafe_blocks, reason = "`x86` has the argument")]

use std::arch::x86_64::*;
use std::arch::{asm, is_x86_feature_detected};

use crate::kernel::digits::{DigitProduct, Lanes, Signed, SignedLanes, scan};

/// Proof that the processor has AVX2.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct Avx2(());

impl Avx2 {
    #[inline]
    pub(in crate::kernel) fn detect() -> Option<Self> {
        is_x86_feature_detected!("avx2").then_some(Self(()))
    }
}

#[inline]
pub(in crate::kernel) fn product(job: DigitProduct<'_>) {
    #[target_feature(enable = "avx2")]
    fn run(lanes: Avx2, job: DigitProduct<'_>) {
        let digits = Signed::new(lanes, job.modulus.shape);
        job.run(digits);
    }
    let lanes = Avx2::detect().expect("checked when the kernel was made");
    unsafe { run(lanes, job) }
}

#[inline]
pub(in crate::kernel) fn select(out: &mut [u64], table: &[u64], index: u64) {
    #[target_feature(enable = "avx2")]
    fn run(lanes: Avx2, out: &mut [u64], table: &[u64], index: u64) {
        scan::select(lanes, out, table, index);
    }
    let lanes = Avx2::detect().expect("checked when the kernel was made");
    unsafe { run(lanes, out, table, index) }
}

impl Lanes<4> for Avx2 {
    type Vector = __m256i;

    #[inline(always)]
    fn load(self, words: &[u64; 4]) -> __m256i {
        unsafe { _mm256_loadu_si256(words.as_ptr().cast()) }
    }

    #[inline(always)]
    fn store(self, words: &mut [u64; 4], x: __m256i) {
        unsafe { _mm256_storeu_si256(words.as_mut_ptr().cast(), x) }
    }

    #[inline(always)]
    fn splat(self, word: u64) -> __m256i {
        unsafe { _mm256_set1_epi64x(word as i64) }
    }

    #[inline(always)]
    fn broadcast(self, words: &[u64; 4]) -> [__m256i; 4] {
        unsafe { broadcast(words) }
    }

    #[inline(always)]
    fn add(self, x: __m256i, y: __m256i) -> __m256i {
        unsafe { _mm256_add_epi64(x, y) }
    }

    #[inline(always)]
    fn and(self, x: __m256i, y: __m256i) -> __m256i {
        unsafe { _mm256_and_si256(x, y) }
    }

    #[inline(always)]
    fn or(self, x: __m256i, y: __m256i) -> __m256i {
        unsafe { _mm256_or_si256(x, y) }
    }

    #[inline(always)]
    fn is_zero(self, x: __m256i) -> __m256i {
        unsafe { opaque(_mm256_cmpeq_epi64(x, self.splat(0))) }
    }

    #[inline(always)]
    fn shift_left(self, x: __m256i, counts: __m256i) -> __m256i {
        unsafe { _mm256_sllv_epi64(x, counts) }
    }

    #[inline(always)]
    fn shift_right(self, x: __m256i, counts: __m256i) -> __m256i {
        // Seeing equal counts, the optimiser would use the shift by one count, slower on Intel.
        unsafe { _mm256_srlv_epi64(x, opaque(counts)) }
    }

    #[inline(always)]
    fn raise(self, x: __m256i, below: __m256i) -> __m256i {
        // Left alone, the optimiser picks VPERMQ, which is slow on AMD.
        unsafe { _mm256_alignr_epi8::<8>(x, opaque(_mm256_permute2x128_si256::<0x21>(below, x))) }
    }
}

impl SignedLanes<4> for Avx2 {
    #[inline(always)]
    fn mul(self, x: __m256i, y: __m256i) -> __m256i {
        unsafe { mul(x, y) }
    }
}

/// To the compiler the intrinsic is a sign extension and a 64-bit product, and it needs three
/// multiplications once it has parted the two.
#[inline]
#[target_feature(enable = "avx2")]
fn mul(x: __m256i, y: __m256i) -> __m256i {
    let product;
    unsafe {
        asm!("vpmuldq {}, {}, {}", lateout(ymm_reg) product, in(ymm_reg) x, in(ymm_reg) y,
            options(pure, nomem, nostack, preserves_flags));
    }
    product
}

/// `x`, with all that the optimiser knew of it forgotten.
#[inline]
#[target_feature(enable = "avx2")]
fn opaque(mut x: __m256i) -> __m256i {
    unsafe { asm!("/* {0} */", inout(ymm_reg) x, options(pure, nomem, nostack, preserves_flags)) };
    x
}

/// Four loads. The compiler would use shuffles for some, which compete with the arithmetic.
#[inline]
#[target_feature(enable = "avx2")]
fn broadcast(words: &[u64; 4]) -> [__m256i; 4] {
    let (a, b, c, d);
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
