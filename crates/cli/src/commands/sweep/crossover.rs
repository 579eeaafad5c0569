//! Where the choice changes between constant-time and leaky code.

use anyhow::Result;
use ctopt_game::Plan;
use schemars::JsonSchema;
use serde::Serialize;

use super::Axis;
use super::hole::Hole;
use crate::costs::Costs;
use crate::output::human::{self, Round};
use crate::plan::unmeasured::size_for;
use crate::settings::Settings;

/// The relative width to which a crossover in rate or lifetime is narrowed.
const PRECISION: f64 = 1e-9;

/// A change between constant-time and leaky code.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Crossover {
    /// The last value at which leaky code still wins. For sizes it is one of those swept.
    pub value: f64,
    /// Whether leaky code wins below the value, rather than above.
    pub leaky_below: bool,
    /// Whether the cause is only that no longer key was measured.
    pub unmeasured: bool,
    /// In rate or lifetime, the sizes that were skipped above the last key that wins.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hole: Option<Hole>,
}

fn leaky_wins(plan: &Plan) -> Option<bool> {
    Some(!plan.choice()?.offer.cell().constant_time())
}

/// The crossover between two neighbouring points, if their choices are of different kinds.
///
/// More queries only take leaky candidates away, so in rate or lifetime there is at most one.
pub fn between<'a>(
    low: &(f64, Plan<'a>),
    high: &(f64, Plan<'a>),
    axis: Axis,
    settings: &Settings,
    costs: &'a Costs,
) -> Result<Option<Crossover>> {
    let (mut leaky, mut constant) = match (leaky_wins(&low.1), leaky_wins(&high.1)) {
        (Some(true), Some(false)) => (low.clone(), high.clone()),
        (Some(false), Some(true)) => (high.clone(), low.clone()),
        _ => return Ok(None),
    };
    while axis != Axis::ReferenceBits && (constant.0 / leaky.0 - 1.0).abs() > PRECISION {
        let value = leaky.0.sqrt() * constant.0.sqrt();
        if value == leaky.0 || value == constant.0 {
            break;
        }
        let plan = axis.game(settings, value)?.solve(&costs.menu)?;
        let side = if leaky_wins(&plan) == Some(true) {
            &mut leaky
        } else {
            &mut constant
        };
        *side = (value, plan);
    }
    let unmeasured = leaky.1.choice().is_some_and(|last| {
        let lost = (last.offer.cell().backend(), last.offer.buckets());
        (constant.1.gaps().iter()).any(|gap| {
            gap.could_win && (gap.backend, gap.buckets) == lost && size_for(gap, costs).is_some()
        })
    });
    let hole = (leaky.1.choice())
        .filter(|_| axis != Axis::ReferenceBits)
        .and_then(|last| Hole::above(last.offer.cell(), costs));
    Ok(Some(Crossover {
        value: leaky.0,
        leaky_below: leaky.0 < constant.0,
        unmeasured,
        hole,
    }))
}

impl Crossover {
    /// The crossover in words, rounded towards the side where leaky code wins.
    pub fn sentence(&self, axis: Axis) -> String {
        let limit = axis.show(self.value, Round::Down);
        let place = match (axis, self.leaky_below) {
            (Axis::AccessRate, _) => format!(
                "below {} queries a second",
                human::figure(self.value, 4, Round::Down)
            ),
            (Axis::KeyLifetime, _) => format!("below a key lifetime of {limit}"),
            (Axis::ReferenceBits, true) => {
                format!("at {limit}, and constant time at the next size up")
            }
            (Axis::ReferenceBits, false) => {
                format!("at {limit}, and constant time at the next size down")
            }
        };
        let cause = match &self.hole {
            _ if self.unmeasured => "; it loses only because no longer key was measured".to_owned(),
            Some(hole) => format!(
                "; no key between {} and {} bits was measured",
                hole.shorter_bits, hole.longer_bits
            ),
            None => String::new(),
        };
        format!("Leaky wins {place}{cause}.")
    }
}
