//! One ElGamal key that decrypts many ciphertexts, for examples and tests of a padded server.

use ctopt_ctcore::Nat;
use num_bigint::BigUint;

use crate::cache::Cache;
use crate::convert::nat;
use crate::operands::Operands;
use crate::setup::{Draw, KeyPattern, UnitGroup};
use crate::tasks::elgamal::Decryptor;
use crate::{Case, Error, Spec, Workload};

/// An ElGamal key pair whose decryption is exactly the measured workload, blinding included.
///
/// It is for demonstration: the key comes from a 64-bit seed, the prime is not a safe one, and
/// messages are not padded. It stays on the thread that made it.
///
/// ```
/// use ctopt_workloads::{Backend, ElgamalKey, Spec, Workload};
///
/// let spec = Spec::new(Backend::LeakyWindow, Workload::Elgamal, 542);
/// let mut key = ElgamalKey::new(&spec, 1)?;
/// let ciphertext = key.encrypt(b"hello")?;
/// assert_eq!(key.decrypt(&ciphertext)?, b"hello");
/// # Ok::<(), ctopt_workloads::Error>(())
/// ```
pub struct ElgamalKey {
    group: UnitGroup,
    public: BigUint,
    draw: Draw,
    decryptor: Decryptor,
}

impl ElgamalKey {
    /// A key for a spec whose workload is `elgamal` or `elgamal-fermat`.
    pub fn new(spec: &Spec, seed: u64) -> Result<Self, Error> {
        if !matches!(spec.workload, Workload::Elgamal | Workload::ElgamalFermat) {
            return Err(Error::Unsupported(format!(
                "an ElGamal key runs elgamal or elgamal-fermat, not {}",
                spec.workload
            )));
        }
        spec.check()?;
        let task = spec.for_task()?;
        let group = UnitGroup::new(&task, seed);
        let mut draw = Draw::new(seed, *b"service ", spec.key_bits as usize);
        let key = draw.key(spec.exponent_bits as usize, KeyPattern::Uniform);
        let public = group.oracle.power(&group.generator, &key);
        let mut operands = vec![draw.bits(64)];
        operands.extend(Decryptor::operands(&group, key, &mut draw));
        let (answers, cache) = (Vec::new(), &mut Cache::default());
        let case = Case { operands, answers };
        Ok(Self {
            decryptor: Decryptor::read(
                &mut Operands::new(task, &case, cache, |_| {})?,
                spec.workload == Workload::ElgamalFermat,
            )?,
            group,
            public,
            draw,
        })
    }

    /// Encrypts a message at least two bytes shorter than the modulus. Not constant-time.
    pub fn encrypt(&mut self, message: &[u8]) -> Result<Vec<u8>, Error> {
        let longest = self.bits().div_ceil(8) - 2;
        if message.len() > longest {
            return Err(Error::Unsupported(format!(
                "a message of {} bytes is too long; this key takes up to {longest}",
                message.len()
            )));
        }
        let UnitGroup {
            modulus,
            generator,
            oracle,
            ..
        } = &self.group;
        // The leading byte keeps the message's own leading zeros.
        let plaintext = BigUint::from_bytes_be(&[&[1], message].concat());
        let k = self.draw.nonzero_below(modulus);
        let a = oracle.power(generator, &k);
        let b = oracle.power(&self.public, &k) * plaintext % modulus;
        Ok([a, b]
            .map(|half| nat(&half, self.bits()).to_be_bytes())
            .concat())
    }

    /// Decrypts what [`encrypt`](Self::encrypt) gave. Only a malformed ciphertext is an error:
    /// one made for another key decrypts to noise.
    pub fn decrypt(&mut self, ciphertext: &[u8]) -> Result<Vec<u8>, Error> {
        let length = self.bits().div_ceil(8);
        let element = |bytes: &[u8]| -> Option<Nat> {
            let number = BigUint::from_bytes_be(bytes);
            let valid = bytes.len() == length && number.bits() > 0 && number < self.group.modulus;
            valid.then(|| nat(&number, self.bits()))
        };
        let (a, b) = ciphertext.split_at(ciphertext.len() / 2);
        let (a, b) = element(a).zip(element(b)).ok_or_else(|| {
            Error::Unsupported(format!(
                "a ciphertext is two numbers of {length} bytes, each between zero and the modulus"
            ))
        })?;
        let bytes = self.decryptor.decrypt(&a, &b).to_be_bytes();
        Ok(bytes
            .into_iter()
            .skip_while(|&byte| byte == 0)
            .skip(1)
            .collect())
    }

    fn bits(&self) -> usize {
        self.group.modulus.bits() as usize
    }
}

impl std::fmt::Debug for ElgamalKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ElgamalKey").finish_non_exhaustive()
    }
}
