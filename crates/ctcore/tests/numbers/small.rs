//! Exhaustive checks on small numbers, the comparators, and bad input.

use ctopt_ctcore::{Choice, Error, Int, Modulus, Nat, bytes, word};
use num_bigint::{BigInt, BigUint};
use proptest::prelude::*;

use crate::differential::{check_inverse, check_modular, check_power, check_signed};
use crate::oracle::{big, big_if, big_int, choice, int, limb, nat};

fn small(x: u64) -> Nat {
    nat(&x.into())
}

#[test]
fn every_operation_modulo_small_numbers() {
    for m in 1..=18 {
        let modulus = Modulus::new(&small(m)).unwrap();
        assert_eq!(modulus.montgomery().is_some(), m % 2 == 1);
        for (x, y) in (0..40).flat_map(|x| (0..40).map(move |y| (x, y))) {
            check_modular(&modulus, &small(x), &small(y));
            check_power(&modulus, &small(x), &small(y));
            let centred = |x: u64| int(&(BigInt::from(x) - 20));
            check_signed(&modulus, &centred(x), &centred(y));
        }
    }
}

#[test]
fn every_inverse_modulo_small_numbers() {
    for m in 1..=260 {
        let modulus = Modulus::new(&small(m)).unwrap();
        (0..=m).for_each(|x| check_inverse(&modulus, &small(x)));
    }
}

#[test]
fn every_square_root_modulo_small_numbers() {
    // 561 and 1729 are Carmichael numbers, and 2047 is a strong pseudoprime to base 2.
    for m in (1..300).chain([561, 1729, 2047]) {
        let modulus = Modulus::new(&small(m)).unwrap();
        let odd_prime = m > 2 && (2..m).all(|d| m % d != 0);
        for x in 0..m.min(300) {
            let roots: Vec<BigUint> = (0..m).filter(|r| r * r % m == x).map(Into::into).collect();
            match modulus.sqrt(&small(x)).map(big_if) {
                Ok(Some(root)) => assert!(m % 2 == 1 && roots.contains(&root), "{x} mod {m}"),
                Ok(None) => assert!(!odd_prime || roots.is_empty(), "{x} mod {m}"),
                Err(error) => assert!(!odd_prime && error == Error::NotOddPrime, "{x} mod {m}"),
            }
        }
    }
}

#[test]
fn a_negative_exponent_needs_an_invertible_base() {
    let modulus = Modulus::new(&small(10)).unwrap();
    let power = |base, exponent| big_if(modulus.exp_int(&small(base), &Int::from_i64(exponent)));
    assert_eq!(power(3, -3), Some(3_u8.into()));
    assert_eq!(power(2, 3), Some(8_u8.into()));
    assert_eq!(power(2, 0), Some(1_u8.into()));
    assert_eq!(power(2, -3), None);
}

#[test]
fn zero_is_no_modulus() {
    for bits in [0, 1, 200] {
        assert_eq!(
            Modulus::new(&Nat::zero(bits)).err(),
            Some(Error::ZeroModulus)
        );
    }
}

#[test]
fn hex_takes_its_digits_and_nothing_else() {
    assert_eq!(Nat::from_hex("").err(), Some(Error::EmptyHex));
    for character in '\0'..'\u{800}' {
        let read = Nat::from_hex(&format!("00{character}0")).map(|x| (big(&x), x.bits()));
        let expected = character
            .to_digit(16)
            .map(|digit| ((digit << 4).into(), 16));
        assert_eq!(read, expected.ok_or(Error::NotHex { offset: 2 }));
    }
}

#[test]
fn choices_follow_boolean_logic() {
    for (p, q) in [(false, false), (false, true), (true, false), (true, true)] {
        let (a, b) = (choice(p), choice(q));
        assert_eq!(
            [a & b, a | b, a ^ b, !a].map(Choice::reveal),
            [p & q, p | q, p ^ q, !p]
        );
        assert_eq!((a.bit(), a.mask()), if p { (1, u64::MAX) } else { (0, 0) });
    }
    assert!(Choice::TRUE.reveal() && !Choice::FALSE.reveal() && !Choice::from_bit(2).reveal());
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    #[test]
    fn words_compare_as_the_hardware_does(x in limb(), y in limb()) {
        let order = [word::lt, word::le, word::eq, word::ge, word::gt].map(|f| f(x, y).reveal());
        prop_assert_eq!(order, [x < y, x <= y, x == y, x >= y, x > y]);
        prop_assert_eq!(word::is_zero(x).reveal(), x == 0);
        prop_assert_eq!(word::select(word::lt(x, y), x, y), x.min(y));
        prop_assert_eq!(big_int(&Int::from_i64(x as i64)), BigInt::from(x as i64));
    }

    #[test]
    fn bytes_compare_as_slices_do(
        a in prop::collection::vec(any::<u8>(), 1..70),
        changes in prop::collection::vec((0..70_usize, any::<u8>()), 0..3),
        cut in prop_oneof![Just(70), 0..70_usize],
    ) {
        let mut b = a.clone();
        changes.iter().for_each(|&(at, byte)| b[at % a.len()] = byte);
        b.truncate(cut);
        for (a, b) in [(&a, &b), (&b, &a)] {
            prop_assert_eq!((bytes::eq(a, b).reveal(), bytes::lt(a, b).reveal()), (a == b, a < b));
        }
    }
}
