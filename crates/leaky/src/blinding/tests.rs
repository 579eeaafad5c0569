use std::collections::HashSet;

use ctopt_ctcore::exp::Monoid;
use ctopt_ctcore::{Kernel, Montgomery, Residue};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha20Rng;

use super::*;

/// The prime `2^127 - 1`.
fn field() -> Montgomery {
    Montgomery::new_odd(&Nat::from_limbs(vec![u64::MAX; 2], 127), Kernel::detect())
}

fn small(field: &Montgomery, value: u64) -> Residue {
    field.to_residue(&Nat::from_limbs(vec![value], 64))
}

#[test]
fn the_comb_agrees_with_a_plain_power() {
    let (field, mut rng) = (field(), ChaCha20Rng::seed_from_u64(1));
    let (group, base) = (&mut Modular::new(field.clone()), small(&field, 43));
    for bits in (0..=90).chain([255, 320, 2111]) {
        let table = group.tabulate(&base, bits);
        for limb in [0, u64::MAX, rng.next_u64()] {
            let exponent = Nat::from_limbs(vec![limb; bits.div_ceil(64)], bits);
            let power = group.fixed_power(&table, &exponent);
            assert!(power.ct_eq(&field.pow(&base, &exponent)).reveal(), "{bits}");
        }
    }
}

/// Every bit of the exponent counts, at lengths that leave the last column and comb short.
#[test]
fn each_bit_alone_gives_its_power_on_every_kernel() {
    for kernel in Kernel::available() {
        let field = Montgomery::new_odd(&Nat::from_limbs(vec![!2; 17], 1030), kernel);
        let (group, base) = (&mut Modular::new(field.clone()), small(&field, 43));
        for bits in [97_usize, 145] {
            let (table, mut expected) = (group.tabulate(&base, bits), base.clone());
            for position in 0..bits {
                let mut limbs = vec![0; bits.div_ceil(64)];
                limbs[position / 64] = 1 << (position % 64);
                let power = group.fixed_power(&table, &Nat::from_limbs(limbs, bits));
                assert!(power.ct_eq(&expected).reveal(), "{kernel:?} {position}");
                group.square_assign(&mut expected);
            }
        }
    }
}

#[test]
fn the_operation_sees_a_new_input_each_time_and_the_result_stays() {
    let field = field();
    let group = &mut Modular::new(field.clone());
    let key = Nat::from_limbs(vec![0x1234_5678_9abc_def1], 64);
    let minus_two = Nat::from_limbs(vec![u64::MAX - 2, u64::MAX], 127);
    let (factor, input) = (small(&field, 43), small(&field, 1000));
    let undo = field.pow(&field.pow(&factor, &key), &minus_two);
    let [generator, inverse] = [&factor, &undo].map(|base| group.tabulate(base, 191));
    let fresh = Blinder::fresh(generator, inverse, ChaCha20Rng::seed_from_u64(1));
    for mut blinder in [fresh, Blinder::squared(factor, undo)] {
        let mut seen = HashSet::from([input.limbs().to_vec()]);
        for _ in 0..20 {
            let output = blinder.apply(group, input.clone(), |_, blinded| {
                assert!(seen.insert(blinded.limbs().to_vec()));
                field.pow(&blinded, &key)
            });
            assert!(output.ct_eq(&field.pow(&input, &key)).reveal());
        }
    }
}
