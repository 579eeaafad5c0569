//! Constant-time powers of one base, by the comb of Lim and Lee, "More Flexible Exponentiation
//! with Precomputation".

use std::fmt;
use std::sync::Arc;

use ctopt_ctcore::exp::{Monoid, digit};
use ctopt_ctcore::{Nat, word};

/// The exponent bits that one look-up covers. One more would save a sixth of the multiplications,
/// and double each scan.
const TEETH: usize = 5;

/// More combs save only squarings, and these leave one for every eight multiplications.
const COMBS: usize = 8;

/// Tables that give a power of one base for about a fifth of a multiplication a bit. Building
/// them costs about one exponentiation, and clones share them.
#[derive(Clone)]
pub struct FixedBase<E> {
    /// Entry `i` of comb `c` is the product, over the set bits `t` of `i`, of the base to the
    /// power `2^((c * TEETH + t) * spacing)`.
    combs: Arc<[Vec<E>]>,
    bits: usize,
}

fn spacing(bits: usize) -> usize {
    bits.div_ceil(COMBS * TEETH)
}

impl<E: Clone> FixedBase<E> {
    /// The tables of `base`, for exponents of up to `bits` bits.
    pub fn new<M: Monoid<Element = E>>(group: &mut M, base: &E, bits: usize) -> Self {
        let mut tooth = base.clone();
        let comb = |_| {
            let mut entries = vec![group.identity(); 1 << TEETH];
            for half in (0..TEETH).map(|t| 1 << t) {
                let (without, with) = entries.split_at_mut(half);
                for (entry, lower) in with.iter_mut().zip(without) {
                    entry.clone_from(lower);
                    group.mul_assign(entry, &tooth);
                }
                for _ in 0..spacing(bits) {
                    group.square_assign(&mut tooth);
                }
            }
            entries
        };
        let combs = (0..COMBS).map(comb).collect();
        Self { combs, bits }
    }

    pub(super) fn bits(&self) -> usize {
        self.bits
    }

    /// The base to a secret power, of at most the tables' length. Each look-up reads a whole comb.
    pub(super) fn pow<M: Monoid<Element = E>>(&self, group: &mut M, exponent: &Nat) -> E {
        let spacing = spacing(self.bits);
        let mut acc = group.identity();
        let mut factor = acc.clone();
        for offset in (0..spacing).rev() {
            group.square_assign(&mut acc);
            for (c, comb) in self.combs.iter().enumerate() {
                let bit = |t| digit(exponent, (c * TEETH + t) * spacing + offset, 1) << t;
                let index = (0..TEETH).fold(0, |index, t| index | bit(t));
                for (i, entry) in (0..).zip(comb) {
                    group.assign_if(&mut factor, entry, word::eq(i, index));
                }
                group.mul_assign(&mut acc, &factor);
            }
        }
        acc
    }
}

impl<E> fmt::Debug for FixedBase<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FixedBase")
            .field("bits", &self.bits)
            .finish_non_exhaustive()
    }
}
