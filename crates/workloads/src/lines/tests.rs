use super::LineClass::*;
use super::*;
use crate::setup::Oracle;

fn fields<const N: usize>(line: &Line) -> [BigUint; N] {
    let parse = |field: &str| BigUint::parse_bytes(field.as_bytes(), 16).unwrap();
    let fields: Vec<_> = line.text.split(' ').map(parse).collect();
    fields.try_into().unwrap()
}

fn exp(prime: Prime, modulus_bits: u32, exponent_bits: u32) -> Result<Lines, Error> {
    let inputs = Inputs::Exp {
        prime,
        modulus_bits,
        exponent_bits,
    };
    Lines::new(&inputs, 1)
}

#[test]
fn bytes_keep_their_length() {
    let fixed = vec![0, 0, 0xa];
    let mut lines = Lines::new(&Inputs::Bytes { fixed }, 1).unwrap();
    assert_eq!(lines.line(Fixed).text, "00000a");
    assert!((0..100).all(|_| lines.line(Random).text.len() == 6));
    assert_ne!(lines.line(Random), lines.line(Random));
    assert_eq!(lines.line(Random).verify(Some("ff")), Ok(false));
}

#[test]
fn exp_lines_have_their_class_and_only_the_power_verifies() {
    let mut lines = exp(Prime::Random, 521, 160).unwrap();
    for (class, weights) in [(LightKey, 10..11), (HeavyKey, 150..151), (Random, 50..110)] {
        let line = lines.line(class);
        let [base, exponent, modulus] = fields(&line);
        assert_eq!((modulus.bits(), exponent.bits()), (521, 160));
        assert!(weights.contains(&exponent.count_ones()));
        let power = base.modpow(&exponent, &modulus);
        assert_eq!(line.verify(Some(&format!("00{power:X}"))), Ok(true));
        assert!(line.verify(Some(&format!("{:x}", power + 1u8))).is_err());
        assert_eq!(line.verify(None), Ok(false));
    }
    assert_eq!(lines.line(FixedBase), lines.line(FixedBase));
    let [fixed, random] = [FixedBase, RandomBase].map(|class| fields::<3>(&lines.line(class)));
    assert!(fixed[0] != random[0] && fixed[1..] == random[1..]);
}

#[test]
fn the_standard_moduli_are_primes_and_their_bases_in_the_subgroup() {
    for (prime, start) in [(Prime::Ffdhe, "adf85458"), (Prime::Modp, "c90fdaa2")] {
        for bits in [2048, 3072, 4096, 6144, 8192] {
            let [base, _, modulus] = fields(&exp(prime, bits, 225).unwrap().line(Random));
            assert_eq!(&format!("{modulus:x}")[16..24], start);
            let power = Oracle::new(&modulus).power(&base, &(&modulus >> 1u8));
            assert_eq!(power, 1u8.into(), "{prime:?} {bits}");
        }
    }
}

#[test]
fn rsa_lines_decrypt_to_their_class() {
    for (key_bits, length) in [(512, 64), (521, 66)] {
        let mut lines = Lines::new(&Inputs::Rsa { key_bits }, 1).unwrap();
        let width = lines.line(Random).text.len();
        for (class, message_bytes, zeros) in [
            (Random, Some(48), 1..2),
            (ValidPadding, Some(48), 1..2),
            (LongMessage, Some(length - 11), 1..2),
            (ShortMessage, Some(1), 1..2),
            (InvalidPadding, None, 0..2),
            (LeadingZeros, None, 16..17),
            (NoLeadingZeros, None, 0..1),
        ] {
            for line in (0..20).map(|_| lines.line(class)) {
                let [n, _, d, p, q, ciphertext] = fields(&line);
                assert!(n.bits() == u64::from(key_bits) && p > q && n == p * q);
                assert_eq!(line.text.len(), width);
                let digits = ciphertext.modpow(&d, &n).to_bytes_be();
                assert!(zeros.contains(&(length - digits.len())), "{class:?}");
                let separator = digits.iter().position(|&byte| byte == 0);
                let message = separator
                    .filter(|&place| digits.len() == length - 1 && digits[0] == 2 && place > 8)
                    .map(|place| &digits[place + 1..]);
                assert_eq!(message.map(<[u8]>::len), message_bytes, "{class:?}");
                assert_eq!(line.expected, message.map(BigUint::from_bytes_be));
            }
        }
    }
}

#[test]
fn sizes_out_of_range_are_refused() {
    assert!(exp(Prime::Random, 127, 64).is_err());
    assert!(exp(Prime::Random, 256, 257).is_err());
    assert!(exp(Prime::Modp, 128, 64).is_err());
    assert!(Lines::new(&Inputs::Rsa { key_bits: 511 }, 1).is_err());
    assert!(Lines::new(&Inputs::Bytes { fixed: vec![] }, 1).is_err());
}
