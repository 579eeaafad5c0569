use std::fmt::Debug;

use ctopt_ctcore::{Montgomery, Nat, Residue, exp};
use ctopt_leaky::*;

use crate::AutoTraits;
use crate::ctcore::MyMonoid;

implements!(blinding::FixedBase: AutoTraits + Clone + Debug);

impl blinding::Group for MyMonoid<0> {
    fn tabulate(&mut self, _: &Self::Element, _: usize) -> blinding::FixedBase {
        unreachable!()
    }
    fn fixed_power(&mut self, _: &blinding::FixedBase, _: &Nat) -> Self::Element {
        unreachable!()
    }
}
const _: Option<&dyn blinding::Group<Element = u64>> = None;
fn blinding_group_tabulate<T: blinding::Group>(
    this: &mut T,
    base: &T::Element,
    bits: usize,
) -> blinding::FixedBase {
    blinding::Group::tabulate(this, base, bits)
}
fn blinding_group_fixed_power<T: blinding::Group>(
    this: &mut T,
    tables: &blinding::FixedBase,
    exponent: &Nat,
) -> T::Element {
    blinding::Group::fixed_power(this, tables, exponent)
}

implements!(MyMonoid<1>: blinding::Group);
impl blinding::Packed for MyMonoid<1> {
    fn words(&self) -> usize {
        unreachable!()
    }
    fn store(&self, _: &mut [u64], _: &Self::Element) {
        unreachable!()
    }
    fn load(&self, _: &mut Self::Element, _: &[u64]) {
        unreachable!()
    }
}
const _: Option<&dyn blinding::Packed<Element = u64>> = None;
fn blinding_packed_words<T: blinding::Packed>(this: &T) -> usize {
    blinding::Packed::words(this)
}
fn blinding_packed_store<T: blinding::Packed>(this: &T, row: &mut [u64], element: &T::Element) {
    blinding::Packed::store(this, row, element)
}
fn blinding_packed_load<T: blinding::Packed>(this: &T, element: &mut T::Element, row: &[u64]) {
    blinding::Packed::load(this, element, row)
}

implements!(blinding::Modular: AutoTraits + Debug + exp::Monoid<Element = Residue> + blinding::Group);
const _: fn(Montgomery) -> blinding::Modular = blinding::Modular::new;

implements!(blinding::Blinder<u64, rand_chacha::ChaCha20Rng>: AutoTraits + Debug);
fn blinding_blinder_squared<E: Clone, R: rand::CryptoRng>(
    factor: E,
    undo: E,
) -> blinding::Blinder<E, R> {
    blinding::Blinder::squared(factor, undo)
}
fn blinding_blinder_fresh<E: Clone, R: rand::CryptoRng>(
    generator: blinding::FixedBase,
    undo: blinding::FixedBase,
    rng: R,
) -> blinding::Blinder<E, R> {
    blinding::Blinder::fresh(generator, undo, rng)
}
fn blinding_blinder_apply<E: Clone, R: rand::CryptoRng, M: blinding::Group<Element = E>>(
    this: &mut blinding::Blinder<E, R>,
    group: &mut M,
    input: E,
    operation: impl FnOnce(&mut M, E) -> E,
) -> E {
    blinding::Blinder::apply(this, group, input, operation)
}
const _: fn(&Montgomery, &Nat, &Nat) -> Nat = pow_square_multiply_vartime;
const _: fn(&Montgomery, &Nat, &Nat) -> Nat = pow_window_vartime;
fn pow_permute_scatter_gather_vartime<R: rand::Rng + ?Sized>(
    context: &Montgomery,
    base: &Nat,
    exponent: &Nat,
    rng: &mut R,
) -> Nat {
    ctopt_leaky::pow_permute_scatter_gather_vartime(context, base, exponent, rng)
}
const _: fn(&Montgomery, &Nat, &Nat) -> Nat = pow_scatter_gather_vartime;
fn sliding_window_vartime<M: exp::Monoid>(
    monoid: &mut M,
    base: &M::Element,
    exponent: &Nat,
) -> M::Element {
    ctopt_leaky::sliding_window_vartime(monoid, base, exponent)
}
const _: fn(usize) -> Nat = sliding_window_worst_case;
fn square_multiply_vartime<M: exp::Monoid>(
    monoid: &mut M,
    base: &M::Element,
    exponent: &Nat,
) -> M::Element {
    ctopt_leaky::square_multiply_vartime(monoid, base, exponent)
}
const _: fn(usize) -> Nat = square_multiply_worst_case;
