//! The cheapest safe leaky candidate between a sweep's points, where its cost rises in steps.

use ctopt_formats::sweep::{Axis, Step};
use ctopt_game::Plan;

use super::axis::{Games, narrow};
use crate::error::Result;

/// The steps from the first of `plans` to the last. Sizes have none, as nothing is known between
/// two of them.
///
/// More queries only take candidates away. So each candidate of the first plan, from the cheapest
/// on, takes over where those before it have become unsafe, and holds until it does too.
pub fn of(plans: &[(f64, Plan)], games: &Games) -> Result<Vec<Step>> {
    let (mut from, first, end) = match plans {
        [(from, first), .., (end, _)] if games.vary != Axis::ReferenceBits => (*from, first, *end),
        _ => return Ok(Vec::new()),
    };
    let (mut steps, mut game) = (Vec::new(), *first.game());
    for offer in first.candidates().iter().map(|candidate| candidate.offer) {
        let (timing, key_bits) = (offer.timing(), offer.cell().key_bits());
        if offer.cell().constant_time() || !game.exposure(timing).is_safe(key_bits) {
            continue;
        }
        let is_safe = |value| Ok(games.at(value)?.exposure(timing).is_safe(key_bits));
        let [to, next] = match is_safe(end)? {
            true => [end; 2],
            false => narrow([from, end], is_safe)?,
        };
        steps.push(Step {
            from,
            to,
            backend: offer.cell().backend().to_owned(),
            key_bits,
            buckets: offer.buckets().get(),
            mean_cost: offer.mean_cost(),
        });
        if to == end {
            break;
        }
        (from, game) = (next, games.at(next)?);
    }
    Ok(steps)
}
