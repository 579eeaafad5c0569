//! What one run is to measure, checked in full before anything runs.

use std::collections::BTreeSet;

use ctopt_formats::names::{Named, did_you_mean};
use ctopt_formats::show::printable;
use ctopt_formats::{Backend, Blinding, Family, KeyKind, Workload, costs as stored};
use ctopt_game::Game;
use ctopt_planner::request::{Protocol, TimingProgram};
use ctopt_planner::scheme::Scheme;
use ctopt_planner::table::check_class;
use ctopt_planner::{Error, Place, Remedy, Request, Result, Setting, bad_input, limits, refuse};
use ctopt_workloads::lines::{Inputs, Prime};
use ctopt_workloads::{Installed, Kernel, Spec};

use super::sizes::{self, Growth};
use crate::sampling;

/// How the key sizes are chosen.
#[derive(Clone, Copy)]
pub enum Sizes<'a> {
    /// Every backend at these sizes.
    Listed(&'a [u32]),
    /// All that the game could pick, and all of these cells, which would otherwise go on competing
    /// with their old costs.
    Thorough(&'a Game, &'a [stored::Cell]),
    /// A few that cover the game.
    Quick(&'a Game),
}

/// The lengths of one key's parts.
#[derive(Clone, Copy, Debug)]
pub struct Lengths {
    pub key_bits: u32,
    pub modulus_bits: u32,
    pub exponent_bits: u32,
}

impl Lengths {
    /// The lines that a user's program gets for keys of these lengths.
    pub fn inputs(self, workload: Workload) -> Inputs {
        match workload.key_kind() {
            KeyKind::Rsa => Inputs::Rsa {
                key_bits: self.key_bits,
            },
            _ => Inputs::Exp {
                prime: Prime::Random,
                modulus_bits: self.modulus_bits,
                exponent_bits: self.exponent_bits,
            },
        }
    }
}

/// The cells to measure.
pub struct Order<'a> {
    pub request: &'a Request,
    pub scheme: Scheme,
    pub samples: usize,
    pub seed: u64,
    /// How many threads run each operation at once. It is settled when the meter is opened.
    pub threads: u32,
    pub built_in: Vec<Spec>,
    pub programs: Vec<(&'a TimingProgram, Lengths)>,
}

/// What `bench` would run for a backend at a key size, or for a curve the next one that it has.
/// Errors about the size are put at `place`.
pub fn spec(
    backend: Backend,
    scheme: Scheme,
    key_bits: u32,
    blinding: Blinding,
    kernel: Kernel,
    place: &str,
) -> Result<Spec> {
    let Scheme { workload, keys } = scheme;
    if keys.family() == Family::PrimeOrder
        && workload.key_kind() == KeyKind::Family
        && keys.modulus_bits().is_none()
    {
        let problem = format!("{workload} with prime-order keys needs a modulus size");
        return Err(Error::NeedsFlag(problem, Remedy::GiveModulus));
    }
    let lengths = runnable(scheme, key_bits)
        .and_then(|bits| lengths(scheme, bits))
        .at(place)?;
    let mut spec = Spec::new(backend, workload, lengths.key_bits);
    (spec.modulus_bits, spec.exponent_bits) = (lengths.modulus_bits, lengths.exponent_bits);
    (spec.blinding, spec.kernel) = (blinding, kernel);
    spec.check().map_err(sampling::Error::from)?;
    Ok(spec)
}

fn lengths(Scheme { workload, keys }: Scheme, key_bits: u32) -> Result<Lengths> {
    // A workload that no bound covers has sizes of its own, whatever the family.
    let exponent_bits = match keys.exponent_bits(key_bits) {
        Err(_) if !workload.is_covered() => key_bits,
        of_family => of_family?,
    };
    Ok(Lengths {
        key_bits,
        modulus_bits: keys.modulus_bits().unwrap_or(key_bits),
        exponent_bits,
    })
}

/// The size that is measured for `bits`: for a curve, that of the next one.
fn runnable(scheme: Scheme, bits: u32) -> Result<u32> {
    lengths(scheme, bits)?;
    let (workload, range) = (scheme.workload, scheme.workload.key_bits());
    workload.round_key_bits(bits).ok_or_else(|| {
        bad_input!(
            "{bits} bits is out of range for {workload}; use {} to {}",
            range.start(),
            range.end()
        )
    })
}

impl<'a> Order<'a> {
    pub fn new(
        request: &'a Request,
        scheme: Scheme,
        sizes: Sizes,
        samples: usize,
        blinding: Blinding,
    ) -> Result<Self> {
        let mut order = Self {
            request,
            scheme,
            samples,
            // Short enough to type, and to survive a JSON reader that knows only floats.
            seed: request
                .bench
                .seed
                .unwrap_or_else(|| rand::random::<u32>().into()),
            threads: 1,
            built_in: Vec::new(),
            programs: Vec::new(),
        };
        // The meter has the last word on the kernel, once it is open.
        let kernel = Kernel::detect();
        let place = request.origin.of(match sizes {
            Sizes::Listed(_) => Setting::KeyBits,
            Sizes::Thorough(..) | Sizes::Quick(_) => Setting::ReferenceBits,
        });
        let files = &request.costs.files;
        for name in &backends(request) {
            if let Some(program) = request.program(name) {
                order.add_program(program, sizes, &place)?;
            } else if let Some(backend) = Backend::find(name) {
                let growth = match backend.built_in() {
                    true => Growth::Smooth,
                    false => Growth::Unknown,
                };
                let key_bits = order.key_bits(sizes, name, backend.constant_time(), growth);
                for bits in key_bits.at(&place)? {
                    let spec = spec(backend, scheme, bits, blinding, kernel, &place)?;
                    order.built_in.push(spec);
                }
            } else if files.iter().all(|file| file.code.backend != *name) {
                return Err(unknown_backend(name, request))
                    .at(request.origin.of(Setting::Backends));
            }
        }
        if order.built_in.is_empty() && order.programs.is_empty() {
            let problem =
                "there is nothing to measure, as each backend has only files, or no safe key size";
            return Err(Error::NeedsFlag(problem.to_owned(), Remedy::ListSizes))
                .at(request.origin.of(Setting::Backends));
        }
        let cells = order.built_in.len() + order.programs.len();
        limits::check_job(cells, cells.saturating_mul(samples))?;
        Ok(order)
    }

    fn add_program(&mut self, program: &'a TimingProgram, sizes: Sizes, place: &str) -> Result<()> {
        let (code, workload) = (&program.code, self.scheme.workload);
        check_class(&code.backend, code.constant_time, None).at(&code.place)?;
        if matches!(
            (program.protocol, workload.key_kind()),
            (Protocol::Lines, KeyKind::Curve | KeyKind::Uncovered(_))
        ) {
            refuse!(
                "{}: a program is given `exp` or `rsa` lines, and {workload} has neither; use one of \
                 those workloads, or a [[costs.commands]] entry",
                code.place
            );
        }
        let key_bits = match sizes {
            // The user's program may have curves and sizes that ours have not.
            Sizes::Listed(bits) => bits.iter().copied().collect(),
            _ => self
                .key_bits(sizes, &code.backend, code.constant_time, Growth::Unknown)
                .at(place)?,
        };
        for bits in key_bits {
            self.programs
                .push((program, lengths(self.scheme, bits).at(place)?));
        }
        Ok(())
    }

    /// The sizes to measure one backend at.
    fn key_bits(
        &self,
        sizes: Sizes,
        backend: &str,
        constant_time: bool,
        growth: Growth,
    ) -> Result<BTreeSet<u32>> {
        let (scheme, max_buckets) = (self.scheme, self.request.max_buckets());
        let wanted = match sizes {
            Sizes::Listed(bits) => {
                return bits.iter().map(|&bits| runnable(scheme, bits)).collect();
            }
            Sizes::Thorough(game, _) | Sizes::Quick(game) if constant_time => {
                BTreeSet::from([runnable(scheme, game.reference().bits())?])
            }
            Sizes::Thorough(game, _) => sizes::thorough(game, max_buckets, growth),
            Sizes::Quick(game) => sizes::quick(game, max_buckets, Kernel::detect()),
        };
        let round = |bits| scheme.workload.round_key_bits(bits);
        let mut wanted = BTreeSet::from_iter(wanted.into_iter().filter_map(round));
        if let Sizes::Thorough(_, held) = sizes {
            let own = held.iter().filter(|cell| cell.backend == backend);
            let own = own.map(|cell| cell.key_bits);
            wanted.extend(own.filter(|&bits| scheme.keys.check(bits).is_ok()));
        }
        Ok(wanted)
    }

    /// Drops the cells that are `done`. That is given a backend's name, a key size, and whether
    /// the cell needs a worst case.
    pub fn skip(&mut self, done: impl Fn(&str, u32, bool) -> bool) {
        self.built_in.retain(|spec| {
            let leaky = !spec.backend.constant_time();
            !done(spec.backend.label(), spec.key_bits, leaky)
        });
        self.programs
            .retain(|(program, lengths)| !done(&program.code.backend, lengths.key_bits, false));
    }
}

/// The backends that were named, or else the user's programs and our fastest of each kind.
fn backends(request: &Request) -> Vec<String> {
    request.costs.backends.clone().unwrap_or_else(|| {
        let ours = Backend::DEFAULT_PAIR.map(Backend::label).into_iter();
        let ours = ours.filter(|name| request.program(name).is_none());
        programs(request).chain(ours).map(str::to_owned).collect()
    })
}

/// The names of the user's programs.
fn programs(request: &Request) -> impl Iterator<Item = &str> {
    let programs = request.costs.programs.iter();
    programs.map(|program| program.code.backend.as_str())
}

fn unknown_backend(name: &str, request: &Request) -> Error {
    let ours = Backend::CHOICES.iter().map(|backend| backend.label());
    let known = Vec::from_iter(ours.chain(programs(request)));
    bad_input!(
        "`{}` is not a backend that can be measured{}; use one of {}, or give it a [[costs.programs]] entry",
        printable(name),
        did_you_mean(name, known.iter().copied()),
        known.join(", ")
    )
}
