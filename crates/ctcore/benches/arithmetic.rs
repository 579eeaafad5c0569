//! The operations of saferith's Table 1, beside `crypto-bigint` and the variable-time `num-bigint`.
//!
//! Each library gets its parameters prepared and its operands reduced, and each answer is checked
//! before it is timed. `crypto-bigint` runs both with a length chosen at run time, as ours is
//! (`boxed`), and with one fixed at compile time (`fixed`).

use std::hint::black_box;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, criterion_group, criterion_main};
use crypto_bigint::modular::{
    BoxedMontyForm, BoxedMontyParams, ConstMontyForm, ConstPrimeMontyParams, FixedMontyForm,
    FixedMontyParams,
};
use crypto_bigint::{
    BoxedUint, ConcatenatingMul, MontyForm, MontyMultiplier, NonZero, Odd, U256, U2048, U4096,
    const_prime_monty_params,
};
use ctopt_ctcore::{Modulus, Nat};
use num_bigint::BigUint;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// One number, in each library's form.
struct Number {
    ours: Nat,
    boxed: BoxedUint,
    fixed: U2048,
    big: BigUint,
}

impl Number {
    fn new(big: BigUint) -> Self {
        let ours = Nat::from_limbs(big.to_u64_digits(), 2048);
        let bytes = ours.to_be_bytes();
        Self {
            boxed: BoxedUint::from_be_slice(&bytes, 2048).unwrap(),
            fixed: U2048::from_be_slice(&bytes),
            ours,
            big,
        }
    }
}

/// An odd modulus of 2048 bits, and two numbers below it, of which the first has an inverse.
fn operands() -> [Number; 3] {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut draw = || BigUint::new((0..64).map(|_| rng.next_u32()).collect());
    let m: BigUint = draw() | BigUint::from(1_u8) << 2047 | BigUint::from(1_u8);
    let mut below = std::iter::repeat_with(|| draw() % &m);
    let a = below.find(|a| a.modinv(&m).is_some()).unwrap();
    let b = below.next().unwrap();
    [m, a, b].map(Number::new)
}

/// A result that can be checked.
trait Answer {
    fn value(&self) -> BigUint;
}

macro_rules! answers {
    ($($type:ty: |$x:ident| $bytes:expr;)*) => {$(
        impl Answer for $type {
            fn value(&self) -> BigUint {
                let $x = self;
                BigUint::from_bytes_be(&$bytes)
            }
        }
    )*};
}

answers! {
    Nat: |x| x.to_be_bytes();
    BigUint: |x| x.to_bytes_be();
    BoxedUint: |x| x.to_be_bytes();
    U2048: |x| x.to_be_bytes();
    BoxedMontyForm: |x| x.retrieve().to_be_bytes();
    FixedMontyForm<{ U2048::LIMBS }>: |x| x.retrieve().to_be_bytes();
}

/// The entrants for one operation, and the answer that each must give.
struct Contest<'a>(BenchmarkGroup<'a, WallTime>, BigUint);

impl Contest<'_> {
    fn enter<T: Answer>(&mut self, name: &str, operation: impl Fn() -> T) -> &mut Self {
        assert_eq!(operation().value(), self.1, "{name}");
        self.0
            .bench_function(name, |b| b.iter(|| black_box(&operation)()));
        self
    }

    /// Enters an operation that updates `state` in place, and so allocates nothing.
    fn enter_in_place<T>(
        &mut self,
        name: &str,
        mut state: T,
        mut update: impl FnMut(&mut T),
        answer: impl Fn(&T) -> Nat,
    ) -> &mut Self {
        update(&mut state);
        assert_eq!(answer(&state).value(), self.1, "{name}");
        self.0
            .bench_function(name, |b| b.iter(|| update(black_box(&mut state))));
        self
    }
}

fn modular(c: &mut Criterion) {
    let [m, a, b] = operands();
    let ours = Modulus::new(&m.ours).unwrap();
    let context = ours.montgomery().unwrap();
    let scratch = &mut context.scratch();
    let [ours_a, ours_b] = [&a, &b].map(|x| context.to_residue(&x.ours));
    let to_nat = |x: &_| context.to_nat(x);

    let (boxed, fixed) = (
        NonZero::new(m.boxed.clone()).unwrap(),
        NonZero::new(m.fixed).unwrap(),
    );
    let (boxed_odd, fixed_odd) = (Odd::new(m.boxed).unwrap(), Odd::new(m.fixed).unwrap());
    let boxed_params = BoxedMontyParams::new(boxed_odd.clone());
    let [boxed_a, boxed_b] = [&a, &b].map(|x| BoxedMontyForm::new(x.boxed.clone(), &boxed_params));
    let mut multiplier = <BoxedMontyForm as MontyForm>::Multiplier::from(&boxed_params);
    let fixed_params = FixedMontyParams::new(fixed_odd);
    let [fixed_a, fixed_b] = [&a, &b].map(|x| FixedMontyForm::new(&x.fixed, &fixed_params));
    let from_boxed = |x: &BoxedUint| Nat::from_be_bytes(&x.to_be_bytes());

    let add = || (&a.big + &b.big) % &m.big;
    Contest(c.benchmark_group("add"), add())
        .enter("ctcore", || ours.add(&a.ours, &b.ours))
        .enter("boxed", || a.boxed.add_mod(&b.boxed, &boxed))
        .enter("num-bigint", || {
            let sum = &a.big + &b.big;
            if sum >= m.big { sum - &m.big } else { sum }
        });
    Contest(c.benchmark_group("add-in-place"), add())
        .enter_in_place(
            "ctcore",
            ours_a.clone(),
            |x| context.add_assign(x, &ours_b),
            to_nat,
        )
        .enter_in_place(
            "boxed",
            a.boxed.clone(),
            |x| x.add_mod_assign(&b.boxed, &boxed),
            from_boxed,
        )
        .enter("fixed", || a.fixed.add_mod(&b.fixed, &fixed));

    // `rem_vartime` leaks only the divisor, and is the faster form.
    let mul = || &a.big * &b.big % &m.big;
    Contest(c.benchmark_group("mul"), mul())
        .enter("ctcore", || ours.mul(&a.ours, &b.ours))
        .enter("boxed", || {
            a.boxed.concatenating_mul(&b.boxed).rem_vartime(&boxed)
        })
        .enter("fixed", || a.fixed.mul_mod_vartime(&b.fixed, &fixed))
        .enter("num-bigint", mul);
    Contest(c.benchmark_group("mul-montgomery"), mul())
        .enter_in_place(
            "ctcore",
            ours_a.clone(),
            |x| context.mul_assign(x, &ours_b, scratch),
            to_nat,
        )
        .enter_in_place(
            "boxed",
            boxed_a.clone(),
            |x| multiplier.mul_assign(x, &boxed_b),
            |x| from_boxed(&x.retrieve()),
        )
        .enter("fixed", || fixed_a.mul(&fixed_b));

    let (wide, big_wide) = (a.ours.mul(&b.ours), &a.big * &b.big);
    let boxed_wide = a.boxed.concatenating_mul(&b.boxed);
    let fixed_wide = U4096::from_be_slice(&wide.to_be_bytes());
    Contest(c.benchmark_group("reduce"), mul())
        .enter("ctcore", || ours.reduce(&wide))
        .enter("boxed", || boxed_wide.rem_vartime(&boxed))
        .enter("fixed", || fixed_wide.rem_vartime(&fixed))
        .enter("num-bigint", || &big_wide % &m.big);

    let invert = || a.big.modinv(&m.big).unwrap();
    Contest(c.benchmark_group("invert"), invert())
        .enter("ctcore", || ours.invert(&a.ours).0)
        .enter("boxed", || boxed_a.invert().unwrap())
        .enter("fixed", || fixed_a.invert().unwrap())
        .enter("num-bigint", invert);

    let exp = || a.big.modpow(&b.big, &m.big);
    Contest(c.benchmark_group("exp"), exp())
        .enter("ctcore", || ours.exp(&a.ours, &b.ours))
        .enter("boxed", || boxed_a.pow(&b.boxed))
        .enter("fixed", || fixed_a.pow(&b.fixed))
        .enter("num-bigint", exp);
}

const_prime_monty_params!(
    P256,
    U256,
    "ffffffff00000001000000000000000000000000ffffffffffffffffffffffff",
    6
);
const_prime_monty_params!(
    P25519,
    U256,
    "7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffed",
    2
);
const_prime_monty_params!(
    P224,
    U256,
    "00000000ffffffffffffffffffffffffffffffff000000000000000000000001",
    22
);

/// `crypto-bigint` takes square roots only modulo a prime known at compile time, and `num-bigint`
/// has none. The two roots are checked by their square.
fn square_root<P: ConstPrimeMontyParams<{ U256::LIMBS }>>(c: &mut Criterion, name: &str) {
    let ours = Modulus::new(&Nat::from_be_bytes(&P::PARAMS.modulus().to_be_bytes())).unwrap();
    let [_, a, _] = operands();
    let x = ours.square(&a.ours);
    let fixed = U256::from_be_slice(&x.resized(256).to_be_bytes());
    let fixed = ConstMontyForm::<P, { U256::LIMBS }>::new(&fixed);
    assert_eq!(ours.square(&ours.sqrt(&x).unwrap().0).value(), x.value());
    assert_eq!(fixed.sqrt().unwrap().square(), fixed);

    let mut group = c.benchmark_group(name);
    group.bench_function("ctcore", |b| b.iter(|| ours.sqrt(black_box(&x))));
    group.bench_function("fixed", |b| b.iter(|| black_box(&fixed).sqrt()));
}

/// A prime for each method: `p - 1` has 1, 2 and 96 factors of two.
fn square_roots(c: &mut Criterion) {
    square_root::<P256>(c, "sqrt-p256");
    square_root::<P25519>(c, "sqrt-25519");
    square_root::<P224>(c, "sqrt-p224");
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(50))
        .measurement_time(Duration::from_millis(300))
        .sample_size(10)
        .nresamples(2000);
    targets = modular, square_roots
}
criterion_main!(benches);
