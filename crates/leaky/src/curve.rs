//! Curve points in the tables of fresh blinding.

use ctopt_ctcore::Kernel;
use ctopt_ctcore::curve::{Curve, Point};

use crate::blinding::Packed;

#[doc(hidden)]
impl Packed for Curve {
    fn words(&self) -> usize {
        3 * self.field().modulus().limbs().len()
    }

    fn store(&self, row: &mut [u64], point: &Point) {
        row[..self.words()].copy_from_slice(point.limbs());
    }

    fn load(&self, point: &mut Point, row: &[u64]) {
        point.limbs_mut().copy_from_slice(&row[..self.words()]);
    }

    fn scan_kernel(&self) -> Kernel {
        self.field().kernel()
    }
}
