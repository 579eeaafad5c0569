//! `ecdh`: a secret scalar times a peer's point, to the affine `x` that is the shared secret.

use ctopt_ctcore::exp::{always_multiply, fixed_window};
use ctopt_ctcore::{Kernel, Nat};
use ctopt_leaky::{sliding_window_vartime, square_multiply_vartime};

use super::curve::{Curve, Point, point};
use super::{Definition, Maker, Task};
use crate::convert::{big, nat};
use crate::operands::Operands;
use crate::setup::{Draw, Shape};
use crate::{Backend, Blinding, Case, Error, Spec};

pub(super) const DEFINITION: Definition = Definition { maker, prepare };

fn maker(spec: &Spec, _: u64) -> Maker {
    let (bits, blinding) = (spec.key_bits as usize, spec.blinding_used());
    let mut curve = Curve::new(bits, Kernel::detect());
    let random_point = move |curve: &mut Curve, draw: &mut Draw| {
        let (generator, scalar) = (curve.generator(), draw.key(bits, Shape::Uniform));
        sliding_window_vartime(curve, &generator, &nat(&scalar, bits))
    };
    Box::new(move |request| {
        let key = nat(&request.key.key(bits, request.shape), bits);
        let peer = random_point(&mut curve, &mut request.input);
        let shared = sliding_window_vartime(&mut curve, &peer, &key);
        let mut points = vec![peer];
        if let Some(blinding) = blinding {
            let base = match blinding {
                Blinding::Squared => random_point(&mut curve, &mut request.blinding),
                Blinding::Fresh => curve.generator(),
            };
            let multiple = sliding_window_vartime(&mut curve, &base, &key);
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
    })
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
