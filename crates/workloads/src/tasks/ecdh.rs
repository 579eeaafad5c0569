//! `ecdh`: a secret scalar times a peer's point, to the affine `x` that is the shared secret.

use ctopt_ctcore::exp::{always_multiply, fixed_window};
use ctopt_ctcore::{Kernel, Nat};
use ctopt_leaky::{sliding_window_vartime, square_multiply_vartime};

use super::curve::{Curve, Point, point};
use super::{Definition, Maker, Task};
use crate::convert::{big, nat};
use crate::operands::Operands;
use crate::setup::Draw;
use crate::{Backend, Blinding, Case, Error, Spec};

pub(super) const DEFINITION: Definition = Definition { maker, prepare };

fn maker(spec: &Spec, _: u64) -> Maker {
    let (bits, blinding) = (spec.key_bits as usize, spec.blinding_used());
    let mut curve = Curve::new(bits, Kernel::detect());
    Box::new(move |request| {
        let key = nat(&request.key.key(bits, request.shape), bits);
        let peer = random_point(&mut curve, &mut request.input);
        case(&mut curve, key, peer, blinding, &mut request.blinding)
    })
}

fn random_point(curve: &mut Curve, draw: &mut Draw) -> Point {
    let (generator, bits) = (curve.generator(), curve.field().modulus().bits());
    sliding_window_vartime(curve, &generator, &nat(&draw.bits(bits), bits))
}

fn case(
    curve: &mut Curve,
    key: Nat,
    peer: Point,
    blinding: Option<Blinding>,
    draw: &mut Draw,
) -> Case {
    let shared = sliding_window_vartime(curve, &peer, &key);
    let mut points = vec![peer];
    if let Some(blinding) = blinding {
        let base = match blinding {
            Blinding::Squared => random_point(curve, draw),
            Blinding::Fresh => curve.generator(),
        };
        let multiple = sliding_window_vartime(curve, &base, &key);
        points.extend([base, curve.negated(multiple)]);
    }
    let answers = vec![big(&curve.affine(&shared)[0])];
    let coordinates = points.iter().flat_map(|point| curve.affine(point));
    let operands = [key]
        .into_iter()
        .chain(coordinates)
        .map(|n| big(&n))
        .collect();
    Case { operands, answers }
}

fn prepare(operands: &mut Operands<'_>) -> Result<Task, Error> {
    let multiply: fn(&mut Curve, &Point, &Nat) -> Point = match operands.spec.backend {
        Backend::CtAlwaysMultiply => always_multiply,
        Backend::CtWindow => fixed_window,
        Backend::LeakySquareMultiply => square_multiply_vartime,
        Backend::LeakyWindow => sliding_window_vartime,
        other => unreachable!("the spec's check refuses {other}"),
    };
    let bits = operands.spec.key_bits as usize;
    let mut curve = Curve::new(bits, operands.spec.kernel);
    let field = curve.field().clone();
    let read = |operands: &mut Operands<'_>| {
        Ok(point(
            &field,
            &[operands.secret(bits)?, operands.secret(bits)?],
        ))
    };
    let key = operands.secret(bits)?;
    let peer = read(operands)?;
    let mut blinder = operands.blinder(&mut curve, field.modulus(), bits, read)?;
    Ok(Box::new(move || {
        let shared = match &mut blinder {
            None => multiply(&mut curve, &peer, &key),
            Some(blinder) => blinder.apply(&mut curve, peer.clone(), |curve, blinded| {
                multiply(curve, &blinded, &key)
            }),
        };
        let [x, _] = curve.affine(&shared);
        vec![x]
    }))
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::{Runner, Workload};

    #[test]
    #[ignore = "needs ../shared"]
    fn every_strategy_gives_nists_known_answers() {
        let path = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/../../../shared/vectors/ecdh_tests.txt"
        );
        let (text, mut checked) = (std::fs::read_to_string(path).unwrap(), 0);
        for block in text.split("\n\n") {
            let fields: HashMap<_, _> = block.lines().filter_map(|l| l.split_once(" = ")).collect();
            let bits = match fields.get("Curve") {
                None | Some(&"P-224") => continue,
                Some(name) => name["P-".len()..].parse().unwrap(),
            };
            check(bits, |name| {
                Nat::from_hex(fields[name]).unwrap().resized(bits)
            });
            checked += 1;
        }
        assert_eq!(checked, 75);
    }

    fn check(bits: usize, number: impl Fn(&str) -> Nat) {
        let curve = &mut Curve::new(bits, Kernel::detect());
        let generator = curve.generator();
        let public = fixed_window(curve, &generator, &number("Private"));
        assert_eq!(
            curve.affine(&public).map(|n| big(&n)),
            ["X", "Y"].map(|n| big(&number(n)))
        );

        let draw = &mut Draw::new(1, *b"testtest", bits);
        for (backend, blinding) in [
            (Backend::CtAlwaysMultiply, Blinding::Squared),
            (Backend::CtWindow, Blinding::Squared),
            (Backend::LeakySquareMultiply, Blinding::Squared),
            (Backend::LeakyWindow, Blinding::Fresh),
        ] {
            let mut spec = Spec::new(backend, Workload::Ecdh, bits as u32);
            spec.blinding = blinding;
            let peer = point(curve.field(), &[number("PeerX"), number("PeerY")]);
            let mut case = case(curve, number("Private"), peer, spec.blinding_used(), draw);
            case.operands.insert(0, draw.bits(64));
            case.answers = vec![big(&number("Z"))];
            let mut operation = Runner::new(&spec).unwrap().prepare(&case).unwrap();
            operation.run();
            assert_eq!(operation.verify(), Ok(()), "{}", number("Private").to_hex());
        }
    }
}
