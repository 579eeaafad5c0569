use std::fmt::{Debug, Display};
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not};

use ctopt_ctcore::*;

use crate::AutoTraits;

const _: fn(&[u8], &[u8]) -> Choice = bytes::eq;
const _: fn(&[u8], &[u8]) -> Choice = bytes::lt;
fn exp_fixed_window<M: exp::Monoid>(
    monoid: &mut M,
    base: &M::Element,
    exponent: &Nat,
) -> M::Element {
    exp::fixed_window(monoid, base, exponent)
}

/// A client's own monoid. Each `KIND` is another type.
pub struct MyMonoid<const KIND: u8>;
impl<const KIND: u8> exp::Monoid for MyMonoid<KIND> {
    type Element = u64;
    fn identity(&mut self) -> Self::Element {
        unreachable!()
    }
    fn mul_assign(&mut self, _: &mut Self::Element, _: &Self::Element) {
        unreachable!()
    }
    fn square_assign(&mut self, _: &mut Self::Element) {
        unreachable!()
    }
    fn assign_if(&mut self, _: &mut Self::Element, _: &Self::Element, _: Choice) {
        unreachable!()
    }
}
const _: Option<&dyn exp::Monoid<Element = u64>> = None;
fn exp_monoid_identity<T: exp::Monoid>(this: &mut T) -> T::Element {
    exp::Monoid::identity(this)
}
fn exp_monoid_mul_assign<T: exp::Monoid>(this: &mut T, acc: &mut T::Element, b: &T::Element) {
    exp::Monoid::mul_assign(this, acc, b)
}
fn exp_monoid_square_assign<T: exp::Monoid>(this: &mut T, acc: &mut T::Element) {
    exp::Monoid::square_assign(this, acc)
}
fn exp_monoid_assign_if<T: exp::Monoid>(
    this: &mut T,
    acc: &mut T::Element,
    b: &T::Element,
    choice: Choice,
) {
    exp::Monoid::assign_if(this, acc, b, choice)
}
fn exp_always_multiply<M: exp::Monoid>(
    monoid: &mut M,
    base: &M::Element,
    exponent: &Nat,
) -> M::Element {
    exp::always_multiply(monoid, base, exponent)
}
const _: fn(&Montgomery, &Nat, &Nat) -> Nat = exp::pow_always_multiply;
const _: fn(&Montgomery, &Nat, &Nat) -> Nat = exp::pow_window;
const _: fn(u64) -> Choice = word::is_zero;
const _: fn(u64, u64) -> Choice = word::eq;
const _: fn(u64, u64) -> Choice = word::lt;
const _: fn(u64, u64) -> Choice = word::le;
const _: fn(u64, u64) -> Choice = word::gt;
const _: fn(u64, u64) -> Choice = word::ge;
const _: fn(Choice, u64, u64) -> u64 = word::select;

implements!(Choice: AutoTraits + Copy + Debug + Not<Output = Choice> + BitAnd<Output = Choice> + BitAndAssign + BitOr<Output = Choice> + BitOrAssign + BitXor<Output = Choice> + BitXorAssign);
const _: Choice = Choice::TRUE;
const _: Choice = Choice::FALSE;
const _: fn(u64) -> Choice = Choice::from_bit;
const _: fn(Choice) -> u64 = Choice::mask;
const _: fn(Choice) -> u64 = Choice::bit;
const _: fn(Choice) -> bool = Choice::reveal;

implements!(Error: AutoTraits + Copy + Eq + std::error::Error);
const _: fn(usize) -> Error = |offset| Error::NotHex { offset };
const _: [Error; 3] = [Error::ZeroModulus, Error::NotOddPrime, Error::EmptyHex];

implements!(Int: AutoTraits + Clone + From<Nat> + Debug);
const _: fn(Choice, Nat) -> Int = Int::new;
const _: fn(i64) -> Int = Int::from_i64;
const _: fn(&Int) -> &Nat = Int::magnitude;
const _: fn(&Int) -> Choice = Int::is_negative;
const _: fn(&Int) -> usize = Int::bits;
const _: fn(&Int) -> Int = Int::neg;
const _: fn(&Int, &Int) -> Int = Int::add;
const _: fn(&Int, &Int) -> Int = Int::sub;
const _: fn(&Int, &Int) -> Int = Int::mul;
const _: fn(&Int, &Modulus) -> (Int, Int) = Int::div_rem;
const _: fn(&Int, &Int) -> Choice = Int::ct_eq;
const _: fn(&Int, &Int) -> Choice = Int::ct_lt;
const _: fn(Choice, &Int, &Int) -> Int = Int::select;

implements!(Kernel: AutoTraits + Copy + Debug + Eq + Display);
const _: Kernel = Kernel::PORTABLE;
const _: fn() -> Kernel = Kernel::detect;
const _: fn() -> Vec<Kernel> = Kernel::available;
const _: fn(Kernel) -> &'static str = Kernel::name;
const _: fn(&str) -> Option<Kernel> = Kernel::from_name;

implements!(Modulus: AutoTraits + Clone + Debug);
const _: fn(&Modulus, &Nat, &Nat) -> Nat = Modulus::exp;
const _: fn(&Modulus, &Nat) -> (Nat, Choice) = Modulus::invert;
const _: fn(&Modulus, &Int) -> Nat = Modulus::reduce_int;
const _: fn(&Modulus, &Nat) -> Int = Modulus::to_symmetric;
const _: fn(&Modulus, &Int) -> Choice = Modulus::in_symmetric_range;
const _: fn(&Modulus, &Nat, &Int) -> (Nat, Choice) = Modulus::exp_int;
const _: fn(&Modulus, &Nat) -> Result<(Nat, Choice), Error> = Modulus::sqrt;
const _: fn(&Nat) -> Result<Modulus, Error> = Modulus::new;
const _: fn(&Nat, Kernel) -> Result<Modulus, Error> = Modulus::with_kernel;
const _: fn(&Modulus) -> &Nat = Modulus::value;
const _: fn(&Modulus) -> usize = Modulus::bits;
const _: fn(&Modulus) -> bool = Modulus::is_odd;
const _: fn(&Modulus) -> Kernel = Modulus::kernel;
const _: fn(&Modulus) -> Option<&Montgomery> = Modulus::montgomery;
const _: fn(&Modulus, &Nat) -> Nat = Modulus::reduce;
const _: fn(&Modulus, &Nat, &Nat) -> Nat = Modulus::add;
const _: fn(&Modulus, &Nat, &Nat) -> Nat = Modulus::sub;
const _: fn(&Modulus, &Nat) -> Nat = Modulus::neg;
const _: fn(&Modulus, &Nat, &Nat) -> Nat = Modulus::mul;
const _: fn(&Modulus, &Nat) -> Nat = Modulus::square;

implements!(EvenModulus: AutoTraits + Copy + Eq + std::error::Error);

implements!(Montgomery: AutoTraits + Clone + Debug);
const _: fn(&Montgomery, &mut Residue, &Residue, &Residue, &mut Scratch) = Montgomery::mul;
const _: fn(&Montgomery, &mut Residue, &Residue, &mut Scratch) = Montgomery::mul_assign;
const _: fn(&Montgomery, &mut Residue, &Residue, &mut Scratch) = Montgomery::square;
const _: fn(&Montgomery, &mut Residue, &mut Scratch) = Montgomery::square_assign;
const _: fn(&Montgomery, &mut Residue, &Residue, &Residue) = Montgomery::add;
const _: fn(&Montgomery, &mut Residue, &Residue) = Montgomery::add_assign;
const _: fn(&Montgomery, &mut Residue, &Residue, &Residue) = Montgomery::sub;
const _: fn(&Montgomery, &mut Residue, &Residue) = Montgomery::sub_assign;
const _: fn(&Montgomery, &Residue, &Nat) -> Residue = Montgomery::pow;
const _: fn(&Montgomery, &Residue, &Nat) -> Residue = Montgomery::pow_always_multiply;
const _: fn(&Nat, Kernel) -> Result<Montgomery, EvenModulus> = Montgomery::new;
const _: fn(&Nat, Kernel) -> Montgomery = Montgomery::new_odd;
const _: fn(&Montgomery) -> &Nat = Montgomery::modulus;
const _: fn(&Montgomery) -> Kernel = Montgomery::kernel;
const _: fn(&Montgomery) -> Scratch = Montgomery::scratch;
const _: fn(&Montgomery) -> Residue = Montgomery::zero;
const _: fn(&Montgomery) -> Residue = Montgomery::one;
const _: fn(&Montgomery, &Nat) -> Residue = Montgomery::to_residue;
const _: fn(&Montgomery, &Residue) -> Nat = Montgomery::to_nat;

implements!(Residue: AutoTraits + Clone + Debug);
const _: fn(&Residue) -> Choice = Residue::is_zero;
const _: fn(&Residue, &Residue) -> Choice = Residue::ct_eq;
const _: fn(&mut Residue, &Residue) = Residue::assign;
const _: fn(&mut Residue, &Residue, Choice) = Residue::assign_if;

implements!(Scratch: AutoTraits + Clone + Debug);

implements!(Int: From<Nat>);
implements!(Nat: AutoTraits + Clone + Debug);
const _: fn(&Nat, &Nat) -> Choice = Nat::is_coprime;
const _: fn(&Nat, &Nat) -> Nat = Nat::add;
const _: fn(&Nat, &Nat) -> (Nat, Choice) = Nat::overflowing_sub;
const _: fn(&Nat, &Nat) -> Nat = Nat::wrapping_sub;
const _: fn(&Nat, &Nat) -> Nat = Nat::mul;
const _: fn(&Nat, &Modulus) -> (Nat, Nat) = Nat::div_rem;
const _: fn(&Nat, usize) -> Nat = Nat::shl;
const _: fn(&Nat, usize) -> Nat = Nat::shr;
const _: fn(&Nat) -> Choice = Nat::is_zero;
const _: fn(&Nat) -> Choice = Nat::is_odd;
const _: fn(&Nat, &Nat) -> Choice = Nat::ct_eq;
const _: fn(&Nat, &Nat) -> Choice = Nat::ct_lt;
const _: fn(&Nat, &Nat) -> Choice = Nat::ct_le;
const _: fn(&Nat, &Nat) -> Choice = Nat::ct_gt;
const _: fn(&Nat, &Nat) -> Choice = Nat::ct_ge;
const _: fn(Choice, &Nat, &Nat) -> Nat = Nat::select;
const _: fn(&[u8]) -> Nat = Nat::from_be_bytes;
const _: fn(&[u8]) -> Nat = Nat::from_le_bytes;
const _: fn(&Nat) -> Vec<u8> = Nat::to_be_bytes;
const _: fn(&Nat) -> Vec<u8> = Nat::to_le_bytes;
const _: fn(&str) -> Result<Nat, Error> = Nat::from_hex;
const _: fn(&Nat) -> String = Nat::to_hex;
const _: fn(Vec<u64>, usize) -> Nat = Nat::from_limbs;
const _: fn(usize) -> Nat = Nat::zero;
const _: fn() -> Nat = Nat::one;
const _: fn(u64) -> Nat = Nat::from_u64;
const _: fn(&Nat, usize) -> Nat = Nat::resized;
const _: fn(&Nat) -> &[u64] = Nat::limbs;
const _: fn(&Nat) -> usize = Nat::bits;
const _: fn(&Nat) -> usize = Nat::true_bits_vartime;
const _: fn(&Nat, usize) -> Choice = Nat::bit;
