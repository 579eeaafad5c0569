//! Conversions to and from `num-bigint`, and operands that stress carries.

use ctopt_ctcore::{Choice, Int, Nat};
use num_bigint::{BigInt, BigUint, Sign};
use proptest::prelude::*;

/// The value. Also checks the invariant that ties limbs to the announced length.
pub fn big(x: &Nat) -> BigUint {
    let bytes: Vec<u8> = x.limbs().iter().flat_map(|l| l.to_le_bytes()).collect();
    let value = BigUint::from_bytes_le(&bytes);
    assert_eq!(x.limbs().len(), x.bits().div_ceil(64));
    assert!(value.bits() as usize <= x.bits());
    value
}

/// The value. Also checks that zero has no sign.
pub fn big_int(x: &Int) -> BigInt {
    let magnitude = BigInt::from(big(x.magnitude()));
    if x.is_negative().reveal() {
        assert_ne!(magnitude, BigInt::ZERO);
        -magnitude
    } else {
        magnitude
    }
}

/// The value of an answer that may not exist. Also checks that a missing one reads as zero.
pub fn big_if((x, exists): (Nat, Choice)) -> Option<BigUint> {
    assert!((exists | x.is_zero()).reveal());
    exists.reveal().then(|| big(&x))
}

/// `x`, announced at its true length.
pub fn nat(x: &BigUint) -> Nat {
    Nat::from_limbs(x.to_u64_digits(), x.bits() as usize)
}

pub fn int(x: &BigInt) -> Int {
    Int::new(choice(x.sign() == Sign::Minus), nat(x.magnitude()))
}

pub fn choice(truth: bool) -> Choice {
    Choice::from_bit(truth.into())
}

/// A limb that is often at an edge.
pub fn limb() -> impl Strategy<Value = u64> {
    let edges = vec![0, 1, (1 << 63) - 1, 1 << 63, u64::MAX - 1, u64::MAX];
    prop_oneof![any::<u64>(), prop::sample::select(edges)]
}

/// A number of `count` limbs, with any announced length that needs that many.
pub fn number(count: usize) -> impl Strategy<Value = Nat> {
    let limbs = prop_oneof![
        prop::collection::vec(any::<u64>(), count),
        prop::collection::vec(limb(), count),
    ];
    (limbs, prop_oneof![Just(0), 0..64_usize])
        .prop_map(move |(limbs, spare)| Nat::from_limbs(limbs, (64 * count).saturating_sub(spare)))
}

/// Numbers of `count` limbs at which carries run furthest: all ones, a top limb of 1 over zeros and
/// over ones, a lone top bit, and neighbours of the other parity.
pub fn extremes(count: usize) -> Vec<BigUint> {
    let power = |exponent: usize| BigUint::from(1_u8) << exponent;
    let (low, high) = (64 * (count - 1), 64 * count);
    vec![
        power(high) - 1_u8,
        power(high) - 2_u8,
        power(high - 1),
        power(high - 1) + 1_u8,
        power(low + 1) - 1_u8,
        power(low),
        power(low) + 1_u8,
    ]
}
