//! Making cases: all the set-up that is too slow to do beside a measurement.

use crate::setup::{Draw, Shape};
use crate::tasks::{self, Maker, Request};
use crate::{Backend, Case, Class, Error, Spec};

/// Makes the cases for one [`Spec`].
///
/// The cases follow from the seed and the classes asked for. At one seed and size, all backends
/// share one modulus, or one pool of keys.
pub struct Generator {
    maker: Maker,
    worst: Shape,
    fresh: Draw,
    fixed_key: Draw,
    fixed_input: Draw,
}

impl Generator {
    /// Checks the sizes and finds the modulus, which takes seconds from about 4096 bits. It needs
    /// no system library.
    pub fn new(spec: &Spec, seed: u64) -> Result<Self, Error> {
        spec.check_request()?;
        let draw = |purpose| Draw::new(seed, purpose, spec.key_bits as usize);
        Ok(Self {
            maker: (tasks::definition(spec.workload).maker)(spec, seed),
            worst: match spec.backend {
                Backend::LeakySquareMultiply => Shape::WorstForBits,
                _ => Shape::WorstForWindows,
            },
            fresh: draw(*b"fresh   "),
            fixed_key: draw(*b"key     "),
            fixed_input: draw(*b"input   "),
        })
    }

    /// The next case of a class. A weight beyond what the key can hold is taken as the nearest
    /// that it can.
    pub fn case(&mut self, class: Class) -> Case {
        let mut request = Request {
            shape: match class {
                Class::Random | Class::FixedInput | Class::RandomInput => Shape::Uniform,
                Class::WorstCase => self.worst,
                Class::LightKey => Shape::Light,
                Class::HeavyKey => Shape::Heavy,
                Class::Weight(weight) => Shape::Weight(weight as usize),
            },
            key: self.fresh.fork(),
            input: self.fresh.fork(),
            blinding: self.fresh.fork(),
        };
        if matches!(class, Class::FixedInput | Class::RandomInput) {
            request.key = self.fixed_key.clone();
        }
        if class == Class::FixedInput {
            request.input = self.fixed_input.clone();
        }
        let seed = request.blinding.bits(64);
        let mut case = (self.maker)(&mut request);
        // First comes the seed of whatever randomness the run itself draws.
        case.operands.insert(0, seed);
        case
    }
}

impl std::fmt::Debug for Generator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Generator").finish_non_exhaustive()
    }
}
