//! The part of a stored plan's safety that the game can't judge, as it knows no backends.

use ctopt_formats::plan::Plan;
use ctopt_workloads::Backend;

use crate::names::Named;

/// A constant-time choice of a backend that leaks in every version. Such a plan pads nothing.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("it takes {0} for constant-time, which it is not; solve again")]
pub struct Mislabelled(Backend);

/// Refuses a plan that takes one of ctopt's leaky backends for constant-time. Of the user's own
/// code, nothing is known but what the plan says.
pub fn check_backend(plan: &Plan) -> Result<(), Mislabelled> {
    let constant_time = plan.choice.as_ref().filter(|choice| choice.constant_time);
    match constant_time.and_then(|choice| Backend::find(&choice.backend)) {
        Some(backend) if !backend.can_be_constant_time() => Err(Mislabelled(backend)),
        _ => Ok(()),
    }
}
