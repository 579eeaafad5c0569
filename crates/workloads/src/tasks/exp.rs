//! `exp`: one modular exponentiation with a secret exponent.

use super::{Definition, Maker, Task};
use crate::operands::Operands;
use crate::ring::Shield;
use crate::setup::{Group, invert};
use crate::{Case, Error, Spec};

pub(super) const DEFINITION: Definition = Definition { maker, prepare };

fn maker(spec: &Spec, seed: u64) -> Maker {
    let (group, key_bits) = (Group::new(spec, seed), spec.exponent_bits as usize);
    Box::new(move |request| {
        let key = request.key.key(key_bits, request.shape);
        let base = group.element(&mut request.input);
        let answers = vec![group.oracle.power(&base, &key)];
        let pair = group.pair(&key, &mut request.blinding);
        let mut operands = vec![group.modulus.clone(), key, base];
        if let Some([factor, power]) = pair {
            operands.extend([factor, invert(&power, &group.modulus)]);
        }
        Case { operands, answers }
    })
}

fn prepare(operands: &mut Operands<'_>) -> Result<Task, Error> {
    let modulus = operands.modulus(operands.spec.modulus_bits as usize)?;
    let mut ring = operands.ring(&modulus)?;
    let key = operands.secret(operands.spec.exponent_bits as usize)?;
    let base = ring.reduce(&operands.secret(modulus.bits())?);
    let mut shield = Shield::read(operands, &ring.field)?;
    Ok(Box::new(move || {
        vec![shield.apply(&mut ring, &base, |ring, base| ring.pow(base, &key))]
    }))
}

#[cfg(test)]
mod tests {
    use crate::{Backend, Class, Generator, Spec, Workload};

    #[test]
    fn the_answer_is_the_power() {
        let spec = Spec::new(Backend::CtWindow, Workload::Exp, 542);
        let case = Generator::new(&spec, 1).unwrap().case(Class::Random);
        let [_, modulus, key, base] = &case.operands[..] else {
            panic!("{case:?}");
        };
        assert_eq!((modulus.bits(), key.bits()), (542, 541));
        assert_eq!(case.answers, [base.modpow(key, modulus)]);
    }
}
