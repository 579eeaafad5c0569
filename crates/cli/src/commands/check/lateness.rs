//! Testing whether the lateness of a release tells more about a key than its bucket does.
//!
//! Classes are drawn at random, but buckets are not: a light key lands in a late bucket only when
//! the machine is slow, and a slow machine also releases later. So a difference within a bucket
//! may be the machine's alone. One that the key causes also shows over all buckets together, where
//! every class meets the same machine. That comparison alone won't do either, since buckets may
//! differ in lateness, and the plan has paid for the bucket. A leak must show in both,
//! and a difference within a bucket alone settles nothing.

use ctopt_bucketing::Schedule;
use ctopt_timings::leak::{Class, MIN_SAMPLES};

use super::finding::{Role, Test, Verdict};
use super::padded::{FRESH, HEAVY, LIGHT, LIGHT_AGAIN, Release};

/// Two classes of keys, each a name and the jobs that it is made of.
type Pair = [(&'static str, &'static [usize]); 2];

const LIGHT_KEYS: (&str, &[usize]) = ("light keys", &[LIGHT, LIGHT_AGAIN]);
const FRESH_KEYS: (&str, &[usize]) = ("fresh keys", &[FRESH]);
const HEAVY_KEYS: (&str, &[usize]) = ("heavy keys", &[HEAVY]);

/// Light and heavy keys may never share a bucket, so each is also held against fresh keys.
const PAIRS: [Pair; 3] = [
    [LIGHT_KEYS, FRESH_KEYS],
    [FRESH_KEYS, HEAVY_KEYS],
    [LIGHT_KEYS, HEAVY_KEYS],
];
const TWINS: Pair = [("light keys", &[LIGHT]), ("the same keys", &[LIGHT_AGAIN])];

/// Compares each pair in each bucket where both have enough samples or, if there is none, in the
/// one that comes nearest. The null control comes last.
pub fn tests(releases: &[Release], schedule: &Schedule) -> Vec<Test> {
    let observe = |pair: Pair, bucket: Option<usize>| -> Vec<(Class, u64)> {
        let inside =
            |release: &&Release| bucket.is_none() || schedule.bucket_of(release.boundary) == bucket;
        let observation = |release: &Release| {
            let side = pair
                .iter()
                .position(|(_, jobs)| jobs.contains(&release.job))?;
            Some(([Class::A, Class::B][side], release.lateness?))
        };
        releases
            .iter()
            .filter(inside)
            .filter_map(observation)
            .collect()
    };
    let compare = |name: String, role, pair: Pair, bucket, comparisons| {
        Test::new(
            name,
            role,
            pair.map(|side| side.0),
            observe(pair, bucket),
            comparisons,
        )
    };
    let size = |&(bucket, pair): &(usize, Pair)| {
        let observations = observe(pair, Some(bucket));
        let first = observations
            .iter()
            .filter(|(class, _)| *class == Class::A)
            .count();
        first.min(observations.len() - first)
    };

    let buckets = 0..schedule.boundaries().len();
    let all = buckets
        .clone()
        .flat_map(|bucket| PAIRS.map(|pair| (bucket, pair)));
    let mut chosen: Vec<_> = all
        .clone()
        .filter(|choice| size(choice) >= MIN_SAMPLES)
        .collect();
    if chosen.is_empty() {
        chosen.extend(all.rev().max_by_key(size));
    }

    let within = |&(bucket, pair): &(usize, Pair)| {
        let name = format!("lateness in bucket {}", bucket + 1);
        let mut test = compare(name, Role::Test, pair, Some(bucket), chosen.len());
        let over_all_buckets = || compare(String::new(), Role::Test, pair, None, 1).verdict();
        if test.verdict() == Verdict::Leak && over_all_buckets() != Verdict::Leak {
            test.role = Role::Confounded;
        }
        test
    };
    let mut tests: Vec<_> = chosen.iter().map(within).collect();

    let fullest = buckets.rev().max_by_key(|&bucket| size(&(bucket, TWINS)));
    tests.push(compare(
        "null control".to_owned(),
        Role::NullControl,
        TWINS,
        fullest,
        2,
    ));
    tests
}

#[cfg(test)]
mod tests {
    use ctopt_bucketing::Unit;

    use super::*;

    /// The role and verdict of each test, on a machine that is slow half of the time. A slow
    /// machine costs one bucket and 50 ns of lateness, and a fresh key one bucket and `leak` ns.
    fn on_a_changing_machine(leak: u64) -> Vec<(Role, Verdict)> {
        let release = |index: u64| {
            let job = [LIGHT, FRESH, LIGHT_AGAIN, FRESH][index as usize % 4];
            let (slow, fresh) = (index / 4 % 2, u64::from(job == FRESH));
            Release {
                job,
                work: 0,
                boundary: 1000 * (1 + slow + fresh),
                lateness: Some(100 + 50 * slow + leak * fresh),
            }
        };
        let releases: Vec<_> = (0..2000).map(release).collect();
        let schedule = Schedule::new(Unit::Ns, vec![1000, 2000, 3000]).unwrap();
        let tests = tests(&releases, &schedule);
        tests
            .iter()
            .map(|test| (test.role, test.verdict()))
            .collect()
    }

    #[test]
    fn a_slow_machine_is_not_blamed_on_the_key() {
        let null = (Role::NullControl, Verdict::NoLeakFound);
        assert_eq!(
            on_a_changing_machine(0),
            [(Role::Confounded, Verdict::Leak), null]
        );
        assert_eq!(
            on_a_changing_machine(20),
            [(Role::Test, Verdict::Leak), null]
        );
    }
}
