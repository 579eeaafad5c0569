//! The Jacobi symbol, for public numbers.

use num_bigint::BigUint;

/// The Jacobi symbol of `number` over an odd `modulus`. It is 0 if they share a factor. Over a
/// prime it is otherwise 1 for a square, and -1 for the rest.
pub(crate) fn jacobi(number: &BigUint, modulus: &BigUint) -> i8 {
    let (mut top, mut bottom, mut symbol) = (number % modulus, modulus.clone(), 1);
    while let Some(twos) = top.trailing_zeros() {
        top >>= twos;
        // Two is a square just where the modulus is 1 or 7 modulo 8.
        if twos % 2 == 1 && bottom.bit(1) != bottom.bit(2) {
            symbol = -symbol;
        }
        if top < bottom {
            std::mem::swap(&mut top, &mut bottom);
            // By reciprocity, the sign changes if both are 3 modulo 4.
            if top.bit(1) && bottom.bit(1) {
                symbol = -symbol;
            }
        }
        top -= &bottom;
    }
    if bottom.bits() == 1 { symbol } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_symbol_is_the_product_of_eulers_criteria() {
        let primes = [3u32, 5, 7, 17, 19, 101];
        let euler = |a: u32, p: u32| {
            let power = BigUint::from(a).modpow(&(p / 2).into(), &p.into());
            i8::try_from(power).map_or(-1, |power| if power > 1 { -1 } else { power })
        };
        for (p, q) in primes.into_iter().flat_map(|p| primes.map(|q| (p, q))) {
            for a in 0..400u32 {
                assert_eq!(jacobi(&a.into(), &p.into()), euler(a, p));
                assert_eq!(
                    jacobi(&a.into(), &(p * q).into()),
                    euler(a, p) * euler(a, q)
                );
            }
        }
    }
}
