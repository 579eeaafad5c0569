//! The moduli of `exp` lines. The standard ones are computed as their RFCs define them.

use num_bigint::BigUint;

use crate::Error;
use crate::setup::SharedModulus;

/// For each length, the least offsets that make a safe prime from the digits of e and of pi.
const OFFSETS: [(usize, u32, u32); 5] = [
    (2048, 560_316, 124_476),
    (3072, 2_625_351, 1_690_314),
    (4096, 5_736_041, 240_904),
    (6144, 15_705_020, 929_484),
    (8192, 10_965_728, 4_743_158),
];

/// Extra bits that absorb the rounding of a series' terms.
const GUARD_BITS: usize = 64;

/// Which modulus of a given length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prime {
    /// The one that the built-in backends are measured on, at the same seed.
    Random,
    /// The safe prime of RFC 7919.
    Ffdhe,
    /// The safe prime of RFC 3526.
    Modp,
}

impl Prime {
    pub(super) fn value(self, bits: usize, seed: u64) -> Result<BigUint, Error> {
        let power = |exponent: usize| BigUint::from(1u8) << exponent;
        let one = power(bits + GUARD_BITS - 130);
        let (constant, offset) = match (self, OFFSETS.iter().find(|row| row.0 == bits)) {
            (Self::Random, _) => return Ok(SharedModulus::new(bits, seed).value),
            (Self::Ffdhe, Some(row)) => (e(one), row.1),
            (Self::Modp, Some(row)) => (pi(one), row.2),
            (_, None) => {
                let problem = format!("no standard group has a modulus of {bits} bits");
                return Err(Error::Unsupported(problem));
            }
        };
        let middle = (constant >> GUARD_BITS) + offset;
        Ok(power(bits) - power(bits - 64) + (middle << 64u8) - 1u8)
    }
}

/// In fixed point, the sum of `1/k!`.
fn e(one: BigUint) -> BigUint {
    series(one, |term, k| term / k)
}

/// In fixed point, twice the sum of `k!/(2k + 1)!!`.
fn pi(one: BigUint) -> BigUint {
    series(one * 2u8, |term, k| term * k / (2 * k + 1))
}

fn series(mut term: BigUint, next: impl Fn(BigUint, u32) -> BigUint) -> BigUint {
    let (mut sum, mut k) = (BigUint::ZERO, 0);
    while term.bits() > 0 {
        sum += &term;
        k += 1;
        term = next(term, k);
    }
    sum
}
