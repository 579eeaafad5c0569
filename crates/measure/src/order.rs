//! The order in which jobs take their samples.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Job indices in a seeded random order, each job spread evenly over the whole run.
///
/// A job of `n` samples cuts the run into `n` equal stretches, and takes one sample at a random
/// place in each. Jobs of equal size thus go in shuffled rounds. A burst of noise then hits all
/// jobs alike, more evenly than after one big shuffle, and a run that is cut short has the same
/// share of each. Memory does not grow with the number of samples.
#[derive(Clone, Debug)]
pub struct Interleaving {
    counts: Vec<usize>,
    /// The place in the run, the job and the index of each unfinished job's next sample.
    next: BinaryHeap<Reverse<(u128, usize, usize)>>,
    random: ChaCha8Rng,
}

impl Interleaving {
    /// An order in which job `j` comes `counts[j]` times.
    pub fn new(counts: &[usize], seed: u64) -> Self {
        let mut order = Self {
            counts: counts.to_vec(),
            next: BinaryHeap::new(),
            random: ChaCha8Rng::seed_from_u64(seed),
        };
        for job in 0..counts.len() {
            order.place(job, 0);
        }
        order
    }

    fn place(&mut self, job: usize, index: usize) {
        if index < self.counts[job] {
            let stretches = (index as u128) << 64 | u128::from(self.random.next_u64());
            let place = stretches / self.counts[job] as u128;
            self.next.push(Reverse((place, job, index)));
        }
    }
}

impl Iterator for Interleaving {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        let Reverse((_, job, index)) = self.next.pop()?;
        self.place(job, index + 1);
        Some(job)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn jobs_keep_pace_with_each_other(
            counts in prop::collection::vec(0..40_usize, 0..6),
            seed: u64,
        ) {
            let mut taken = vec![0; counts.len()];
            for job in Interleaving::new(&counts, seed) {
                for other in 0..counts.len() {
                    prop_assert!(taken[job] * counts[other] <= (taken[other] + 1) * counts[job]);
                }
                taken[job] += 1;
            }
            prop_assert_eq!(taken, counts);
        }
    }

    #[test]
    fn the_order_is_fair_and_follows_the_seed() {
        let order = |seed| Interleaving::new(&[2000, 2000], seed).collect::<Vec<_>>();
        assert_eq!(order(1), order(1));
        assert_ne!(order(1), order(2));
        let second_job_leads: usize = order(1).iter().step_by(2).sum();
        assert!((900..1100).contains(&second_job_leads));
    }
}
