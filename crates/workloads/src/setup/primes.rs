//! Finding primes quickly: a sieve over an arithmetic progression, then Miller-Rabin.

use std::sync::LazyLock;

use num_bigint::BigUint;

use super::draw::Draw;
use super::oracle::Oracle;

/// The sieve's largest prime. Sixteen times as deep would save only a sixth of the tests.
const SIEVE_LIMIT: usize = 1 << 20;

static SMALL_PRIMES: LazyLock<Vec<u64>> = LazyLock::new(|| {
    let mut composite = vec![false; SIEVE_LIMIT];
    let mut primes = Vec::new();
    for number in 2..SIEVE_LIMIT {
        if !composite[number] {
            primes.push(number as u64);
            for multiple in (number..SIEVE_LIMIT).step_by(number) {
                composite[multiple] = true;
            }
        }
    }
    primes
});

/// A random prime of exactly `bits` bits.
pub(crate) fn random(draw: &mut Draw, bits: usize) -> BigUint {
    search(draw, bits, 1, 2)
}

/// A random prime of `bits` bits, at least 7/8 of `2^bits`, so that a product of two or three is
/// as long as they are together.
pub(crate) fn factor(draw: &mut Draw, bits: usize) -> BigUint {
    search(draw, bits, 3, 2)
}

/// A [`factor`] that is 3 modulo 4.
pub(crate) fn blum_factor(draw: &mut Draw, bits: usize) -> BigUint {
    search(draw, bits, 3, 4)
}

/// A random odd number of `bits` bits whose top `ones` bits are set.
pub(crate) fn candidate(draw: &mut Draw, bits: usize, ones: usize) -> BigUint {
    BigUint::from((1u8 << ones) - 1) << (bits - ones) | draw.bits(bits) | BigUint::from(1u8)
}

/// A prime that is -1 modulo `step`, which is a power of two.
fn search(draw: &mut Draw, bits: usize, ones: usize, step: u64) -> BigUint {
    loop {
        let prime = next(
            &(candidate(draw, bits, ones) | BigUint::from(step - 1)),
            step,
        );
        if prime.bits() == bits as u64 {
            return prime;
        }
    }
}

/// The first prime among `start`, `start + step`, and so on. `start` is odd, far above the sieve's
/// primes, and coprime to `step`, which is even and below `2^32`.
pub(crate) fn next(start: &BigUint, step: u64) -> BigUint {
    let bits = start.bits() as usize;
    // Four terms a bit hold a prime in all but one search in 100,000.
    let terms = 4 * bits;
    let mut start = start.clone();
    loop {
        let mut composite = vec![false; terms];
        sieve(&mut composite, &start, &step.into(), bits);
        if let Some(prime) = survivors(&composite, &start, step).find(is_prime) {
            return prime;
        }
        start += terms as u64 * step;
    }
}

/// The first prime `q` from an odd `start` for which `q * cofactor + 1` is prime too. `start` is far
/// above the sieve's primes, and `cofactor` is twice a product of such numbers.
pub(crate) fn next_with_multiple(start: &BigUint, cofactor: &BigUint) -> BigUint {
    let bits = (start.bits() + cofactor.bits()) as usize;
    // Pairs lie about a fifth as many terms apart as the product of their lengths.
    let terms = bits * start.bits() as usize / 2;
    let mut start = start.clone();
    loop {
        let mut composite = vec![false; terms];
        sieve(&mut composite, &start, &2u8.into(), bits);
        sieve(
            &mut composite,
            &(&start * cofactor + 1u8),
            &(cofactor * 2u8),
            bits,
        );
        let both = |q: &BigUint| is_prime(q) && is_prime(&(q * cofactor + 1u8));
        if let Some(prime) = survivors(&composite, &start, 2).find(both) {
            return prime;
        }
        start += 2 * terms;
    }
}

/// Marks each term of a progression that has a small factor, ahead of tests of `bits` bits.
fn sieve(composite: &mut [bool], start: &BigUint, step: &BigUint, bits: usize) {
    // A test costs the cube of the length and a division only the length, so longer numbers
    // deserve a deeper sieve.
    let depth = (bits * bits / 8) as u64;
    for &prime in SMALL_PRIMES.iter().take_while(|&&prime| prime < depth) {
        let residue = |number: &BigUint| (number % prime).iter_u64_digits().next().unwrap_or(0);
        let step = residue(step);
        if step != 0 {
            let first = (prime - residue(start)) * invert_small(step, prime) % prime;
            for term in (first as usize..composite.len()).step_by(prime as usize) {
                composite[term] = true;
            }
        }
    }
}

fn survivors(composite: &[bool], start: &BigUint, step: u64) -> impl Iterator<Item = BigUint> {
    let terms = (0..composite.len()).filter(|&term| !composite[term]);
    terms.map(move |term| start + term as u64 * step)
}

/// The inverse modulo a prime below `2^32`, by Fermat's little theorem.
fn invert_small(number: u64, prime: u64) -> u64 {
    let (mut result, mut square, mut exponent) = (1, number % prime, prime - 2);
    while exponent > 0 {
        if exponent & 1 == 1 {
            result = result * square % prime;
        }
        square = square * square % prime;
        exponent >>= 1;
    }
    result
}

/// Miller-Rabin on an odd number, with four fixed bases. A prime always passes. A composite must be
/// built to pass, and none that is drawn at random is.
pub(crate) fn is_prime(number: &BigUint) -> bool {
    let oracle = Oracle::new(number);
    let minus_one = number - 1u8;
    let twos = minus_one.trailing_zeros().unwrap_or(0);
    let odd = &minus_one >> twos;
    [2u8, 3, 5, 7].into_iter().all(|base| {
        let first = oracle.power(&base.into(), &odd);
        let squares = std::iter::successors(Some(first.clone()), |x| Some(x * x % number));
        first == BigUint::from(1u8) || squares.take(twos as usize).any(|x| x == minus_one)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_stops_at_known_primes() {
        let power = |bits: u32| BigUint::from(1u8) << bits;
        assert_eq!(next(&(power(128) + 1u8), 2), power(128) + 51u8);
        assert_eq!(next(&(power(256) + 1u8), 2), power(256) + 297u16);
        assert_eq!(next(&(power(1024) + 1u8), 2), power(1024) + 643u16);
    }

    #[test]
    fn the_sieve_skips_no_prime_of_a_progression() {
        let step = 2 * 65537;
        let start = (BigUint::from(1u8) << 200u32) + 3u8;
        let mut terms = (0u64..).map(|term| &start + term * step);
        let first = terms.find(is_prime);
        assert_eq!(Some(next(&start, step)), first);
    }

    #[test]
    fn a_fermat_number_fools_only_base_two() {
        let seventh = (BigUint::from(1u8) << 128u32) + 1u8;
        assert!(!is_prime(&seventh));
    }
}
