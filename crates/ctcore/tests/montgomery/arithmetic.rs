use ctopt_ctcore::exp::Monoid;
use ctopt_ctcore::{Choice, Kernel, Montgomery, Multiplier, Nat, Residue};
use num_bigint::BigUint;

use crate::cases::{Cases, big, limb_counts, nat};

/// The values are chosen in Montgomery form, since that is what the kernels see.
fn check_operations(context: &Montgomery, m: &BigUint, values: &[BigUint]) {
    let limbs = context.modulus().limbs().len();
    let place = format!("{} modulo {m:x}", context.kernel());
    let residue = |x: &BigUint| {
        let mut residue = context.zero();
        residue
            .limbs_mut()
            .copy_from_slice(nat(x, 64 * limbs).limbs());
        residue
    };
    let is_product = |out: &Residue, a: &BigUint, b: &BigUint| {
        let out = big(out.limbs());
        out < *m && (out << (64 * limbs)) % m == a * b % m
    };
    let (out, scratch) = (&mut context.zero(), &mut context.scratch());
    for (i, a) in values.iter().enumerate() {
        let x = residue(a);
        context.square(out, &x, scratch);
        assert!(is_product(out, a, a), "{a:x} squared, {place}");
        let mut acc = x.clone();
        context.square_assign(&mut acc, scratch);
        assert_eq!(acc.limbs(), out.limbs(), "{a:x} squared, {place}");
        assert_eq!(x.is_zero().reveal(), *a == BigUint::ZERO);

        for b in &values[i..] {
            let y = residue(b);
            context.mul(out, &x, &y, scratch);
            assert!(is_product(out, a, b), "{a:x} * {b:x}, {place}");
            acc.assign(&y);
            context.mul_assign(&mut acc, &x, scratch);
            assert_eq!(acc.limbs(), out.limbs(), "{b:x} * {a:x}, {place}");
            // The conversions cost several products, so only some pairs go through them.
            if a == b || b == &values[values.len() - 1] {
                let mut chain = [Multiplier::new, Multiplier::new_vartime][i % 2](context);
                let (mut product, factor) = (chain.enter(&x), chain.enter(&y));
                chain.mul_assign(&mut product, &factor);
                assert_eq!(
                    chain.leave(product).limbs(),
                    out.limbs(),
                    "{a:x} * {b:x}, {place}"
                );
            }
            context.add(out, &x, &y);
            assert_eq!(big(out.limbs()), (a + b) % m, "{place}");
            context.sub_assign(out, &y);
            assert_eq!(out.limbs(), x.limbs(), "{place}");
            context.sub(out, &x, &y);
            assert_eq!(big(out.limbs()), (m + a - b) % m, "{place}");
            context.add_assign(out, &y);
            assert_eq!(out.limbs(), x.limbs(), "{place}");
            assert_eq!(x.ct_eq(&y).reveal(), a == b);
        }
    }
}

#[test]
fn operations_match_at_every_length() {
    for limbs in limb_counts() {
        let mut cases = Cases::new(limbs);
        for (m, bits) in cases.moduli(limbs) {
            let values = cases.values(&m, limbs);
            for kernel in Kernel::available() {
                check_operations(
                    &Montgomery::new(&nat(&m, bits), kernel).unwrap(),
                    &m,
                    &values,
                );
            }
        }
    }
}

#[test]
fn numbers_of_any_width_convert_both_ways() {
    for limbs in limb_counts() {
        let mut cases = Cases::new(limbs);
        for (m, bits) in cases.moduli(limbs) {
            for kernel in Kernel::available() {
                let context = Montgomery::new_odd(&nat(&m, bits), kernel);
                assert_eq!(
                    big(context.one().limbs()),
                    (BigUint::from(1u8) << (64 * limbs)) % &m
                );
                for width in [0, 1, limbs, limbs + 1, 2 * limbs, 3 * limbs + 2] {
                    let x = cases.spiky(width);
                    let back = context.to_nat(&context.to_residue(&nat(&x, 64 * width)));
                    assert_eq!((big(back.limbs()), back.bits()), (x % &m, bits));
                }
            }
        }
    }
}

#[test]
fn an_even_or_empty_modulus_is_refused() {
    for modulus in [Nat::zero(0), Nat::zero(64), Nat::from_limbs(vec![6, 1], 65)] {
        assert!(Montgomery::new(&modulus, Kernel::PORTABLE).is_err());
        assert_eq!(
            Montgomery::new_odd(&modulus, Kernel::PORTABLE)
                .modulus()
                .limbs()[0]
                % 2,
            1
        );
    }
}

#[test]
fn a_residue_is_assigned_only_if_chosen_and_is_never_printed() {
    let context = Montgomery::new_odd(&Nat::from_limbs(vec![77_777], 17), Kernel::PORTABLE);
    let mut x = context.zero();
    x.assign_if(&context.one(), Choice::FALSE);
    assert!(x.is_zero().reveal());
    x.assign_if(&context.one(), Choice::TRUE);
    assert!(x.ct_eq(&context.one()).reveal());
    assert_eq!(format!("{x:?}"), "Residue { .. }");
    assert!(!format!("{context:?}").contains("777"));
}
