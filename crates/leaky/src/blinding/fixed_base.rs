//! Constant-time powers of one base, by the comb of Lim and Lee, "More Flexible Exponentiation
//! with Precomputation".

use std::fmt;
use std::sync::Arc;

use ctopt_ctcore::exp::{Monoid, digit};
use ctopt_ctcore::{Nat, word};
use zeroize::Zeroizing;

/// The exponent bits that one look-up covers. On Zen 3, six are within 5% of five at 2078 and
/// 3102 bits and on P-384, for twice the table.
const TEETH: usize = 5;

/// More combs save only squarings, and these leave one for every eight multiplications.
const COMBS: usize = 8;

/// Rows are scanned this many words at a time, which the compiler keeps in vector registers.
const BLOCK: usize = 8;

/// A monoid whose elements can be kept as words, in constant time.
pub trait Packed: Monoid {
    /// The words that an element takes.
    fn words(&self) -> usize;

    /// Writes `element` to the start of `row`.
    fn store(&self, row: &mut [u64], element: &Self::Element);

    /// Reads what [`store`](Self::store) wrote.
    fn load(&self, element: &mut Self::Element, row: &[u64]);
}

/// A group that can raise a fixed base to a secret power. Every [`Packed`] monoid can.
pub trait Group: Monoid {
    /// The tables of `base`, for exponents of up to `bits` bits.
    fn tabulate(&mut self, base: &Self::Element, bits: usize) -> FixedBase;

    /// The base of tables that this group made, to a power of at most their length.
    ///
    /// # Panics
    ///
    /// If the exponent is announced as longer.
    fn fixed_power(&mut self, tables: &FixedBase, exponent: &Nat) -> Self::Element;
}

/// Tables that give a power of one base for one multiplication every few bits. Building them
/// costs about one exponentiation, and clones share them.
#[derive(Clone)]
pub struct FixedBase {
    /// Row `i` of comb `c` is the product, over the set bits `t` of `i`, of the base to the power
    /// `2^((c * TEETH + t) * spacing)`.
    rows: Arc<Zeroizing<Vec<u64>>>,
    pub(super) bits: usize,
}

fn spacing(bits: usize) -> usize {
    bits.div_ceil(COMBS * TEETH)
}

impl<M: Packed> Group for M {
    fn tabulate(&mut self, base: &M::Element, bits: usize) -> FixedBase {
        let stride = self.words().next_multiple_of(BLOCK);
        let mut rows = Zeroizing::new(vec![0; (COMBS * stride) << TEETH]);
        let (mut tooth, mut entry, identity) = (base.clone(), base.clone(), self.identity());
        for comb in rows.chunks_mut(stride << TEETH) {
            self.store(comb, &identity);
            for half in (0..TEETH).map(|t| 1 << t) {
                for lower in 0..half {
                    self.load(&mut entry, &comb[lower * stride..]);
                    self.mul_assign(&mut entry, &tooth);
                    self.store(&mut comb[(half + lower) * stride..], &entry);
                }
                for _ in 0..spacing(bits) {
                    self.square_assign(&mut tooth);
                }
            }
        }
        let rows = Arc::new(rows);
        FixedBase { rows, bits }
    }

    fn fixed_power(&mut self, tables: &FixedBase, exponent: &Nat) -> M::Element {
        assert!(exponent.bits() <= tables.bits, "the tables are too short");
        let spacing = spacing(tables.bits);
        let mut row = Zeroizing::new(vec![0; self.words().next_multiple_of(BLOCK)]);
        let mut acc = self.identity();
        let mut factor = acc.clone();
        for offset in (0..spacing).rev() {
            self.square_assign(&mut acc);
            for (c, comb) in tables.rows.chunks(row.len() << TEETH).enumerate() {
                let bit = |t| digit(exponent, (c * TEETH + t) * spacing + offset, 1) << t;
                select(
                    &mut row,
                    comb,
                    (0..TEETH).fold(0, |index, t| index | bit(t)),
                );
                self.load(&mut factor, &row);
                self.mul_assign(&mut acc, &factor);
            }
        }
        acc
    }
}

/// Copies the row at a secret `index`, reading every row.
fn select(out: &mut [u64], comb: &[u64], index: u64) {
    let masks: [u64; 1 << TEETH] = std::array::from_fn(|i| word::eq(i as u64, index).mask());
    let (out, comb) = (out.as_chunks_mut::<BLOCK>().0, comb.as_chunks::<BLOCK>().0);
    let blocks = out.len();
    for (column, out) in out.iter_mut().enumerate() {
        let mut sum = [0; BLOCK];
        for (row, mask) in comb.chunks_exact(blocks).zip(&masks) {
            for (sum, word) in sum.iter_mut().zip(&row[column]) {
                *sum |= word & mask;
            }
        }
        *out = sum;
    }
}

impl fmt::Debug for FixedBase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FixedBase")
            .field("bits", &self.bits)
            .finish_non_exhaustive()
    }
}
