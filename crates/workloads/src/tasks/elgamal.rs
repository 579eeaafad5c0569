//! `elgamal` and `elgamal-fermat`: decryption of `(a, b)` to `b / a^x`.

use ctopt_ctcore::{Modulus, Nat};
use num_bigint::BigUint;

use super::{Definition, Maker, Task};
use crate::operands::Operands;
use crate::ring::{Ring, Shield, public_modulus};
use crate::setup::{Draw, Group};
use crate::{Case, Error, Spec, Workload};

pub(super) const DEFINITION: Definition = Definition { maker, prepare };

fn maker(spec: &Spec, seed: u64) -> Maker {
    let (group, key_bits) = (Group::new(spec, seed), spec.exponent_bits as usize);
    Box::new(move |request| {
        let key = request.key.key(key_bits, request.shape);
        // Knowing the key, we need not know the logarithm of `a`: `a^x` is the sender's `y^k`.
        let a = group.element(&mut request.input);
        let plaintext = group.element(&mut request.input);
        let b = group.oracle.power(&a, &key) * &plaintext % &group.modulus;
        let mut operands = Decryptor::operands(&group, key, &mut request.blinding);
        operands.extend([a, b]);
        let answers = vec![plaintext];
        Case { operands, answers }
    })
}

fn prepare(operands: &mut Operands<'_>) -> Result<Task, Error> {
    let mut decryptor = Decryptor::read(operands)?;
    let bits = operands.spec.modulus_bits as usize;
    let a = decryptor.ring.reduce(&operands.secret(bits)?);
    let b = operands.secret(bits)?;
    Ok(Box::new(move || vec![decryptor.decrypt(&a, &b)]))
}

enum Inversion {
    Gcd(Box<Modulus>),
    /// By the backend's exponentiation, to this power.
    Fermat(Nat),
}

/// A private key with its blinding.
pub(crate) struct Decryptor {
    ring: Ring,
    inversion: Inversion,
    key: Nat,
    shield: Shield,
}

impl Decryptor {
    /// What [`Self::read`] reads.
    pub(crate) fn operands(group: &Group, key: BigUint, blinding: &mut Draw) -> Vec<BigUint> {
        let pair = group.pair(&key, blinding).into_iter().flatten();
        let fixed = [group.modulus.clone(), group.inverter.clone(), key];
        fixed.into_iter().chain(pair).collect()
    }

    pub(crate) fn read(operands: &mut Operands<'_>) -> Result<Self, Error> {
        let modulus = operands.modulus(operands.spec.modulus_bits as usize)?;
        let inverter = operands.public(modulus.bits())?;
        let ring = operands.ring(&modulus)?;
        Ok(Self {
            inversion: match operands.spec.workload {
                Workload::ElgamalFermat => Inversion::Fermat(inverter),
                _ => Inversion::Gcd(public_modulus(&modulus, operands.spec.kernel).into()),
            },
            key: operands.secret(operands.spec.exponent_bits as usize)?,
            shield: Shield::read(operands, &ring.field)?,
            ring,
        })
    }

    /// The plaintext, for an `a` between zero and the modulus.
    pub(crate) fn decrypt(&mut self, a: &Nat, b: &Nat) -> Nat {
        // The inversion is inside the blinding, since a leaky backend would leak `a^x` to it.
        // So `r^x` undoes the factor `r`.
        let mask = self.shield.apply(&mut self.ring, a, |ring, a| {
            let shared = ring.pow(a, &self.key);
            match &self.inversion {
                Inversion::Gcd(modulus) => modulus.invert(&shared).0,
                Inversion::Fermat(inverter) => ring.pow(&shared, inverter),
            }
        });
        self.ring.mul(&mask, b)
    }
}
