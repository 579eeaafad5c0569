//! The workloads, through the public interface.

mod catalogue;
mod results;

use ctopt_workloads::{Backend, Blinding, Spec, SteadyAllocator, Workload};

#[global_allocator]
static ALLOCATOR: SteadyAllocator = SteadyAllocator;

const BUILT_IN: &[Backend] = Backend::ALL.split_at(6).0;
const LIBRARIES: &[Backend] = Backend::ALL.split_at(6).1;

/// Every workload that `backend` can run, under each blinding that makes a difference. `bits`
/// sizes all but `ecdh`, which runs on P-256.
fn specs(backend: Backend, bits: u32) -> Vec<Spec> {
    let mut specs = Vec::new();
    for &workload in Workload::ALL {
        let mut spec = Spec::new(backend, workload, bits);
        if workload == Workload::Ecdh {
            spec.key_bits = 256;
            if !Backend::ALL[..4].contains(&backend) {
                continue;
            }
        }
        specs.push(spec);
        if spec.blinding_used() == Some(Blinding::Squared) {
            spec.blinding = Blinding::Fresh;
            specs.push(spec);
        }
    }
    specs
}
