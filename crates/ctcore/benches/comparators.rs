//! The comparators beside branching ones, on outcomes that the processor can and can't predict.

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use ctopt_ctcore::{Choice, bytes, word};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Too many outcomes for a branch predictor to learn by heart.
const PAIRS: usize = 1 << 16;

/// `if condition { yes } else { no }`. The barrier stops LLVM from making it a conditional move.
#[inline(always)]
fn branch(condition: bool, yes: u64, no: u64) -> u64 {
    if condition {
        black_box(());
        yes
    } else {
        no
    }
}

fn compare_words(
    c: &mut Criterion,
    name: &str,
    constant_time: impl Fn(u64, u64) -> Choice,
    plain: impl Fn(u64, u64) -> bool,
) {
    // A quarter each are less and greater, and half are equal.
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut draw = || (rng.next_u64() & 1, rng.next_u64() & 1);
    let random: Vec<_> = (0..PAIRS).map(|_| draw()).collect();
    let mut sorted = random.clone();
    sorted.sort_unstable();

    let mut group = c.benchmark_group(name);
    group.throughput(Throughput::Elements(PAIRS as u64));
    for (order, pairs) in [("predictable", &sorted), ("random", &random)] {
        group.bench_function(format!("ctcore/{order}"), |b| {
            b.iter(|| each(pairs, |x, y| word::select(constant_time(x, y), x + 2, y)));
        });
        group.bench_function(format!("branching/{order}"), |b| {
            b.iter(|| each(pairs, |x, y| branch(plain(x, y), x + 2, y)));
        });
    }
}

fn each(pairs: &[(u64, u64)], choose: impl Fn(u64, u64) -> u64) -> u64 {
    black_box(pairs).iter().map(|&(x, y)| choose(x, y)).sum()
}

/// Each comparison selects one of two words.
fn words(c: &mut Criterion) {
    compare_words(c, "word-lt", word::lt, |x, y| x < y);
    compare_words(c, "word-le", word::le, |x, y| x <= y);
    compare_words(c, "word-eq", word::eq, |x, y| x == y);
}

fn byte_strings(c: &mut Criterion) {
    let mut group = c.benchmark_group("bytes-256");
    for (place, index) in [("first", 0), ("last", 255)] {
        let (x, mut y) = (vec![7_u8; 256], vec![7_u8; 256]);
        y[index] = 8;
        let mut enter = |name: &str, compare: fn(&[u8], &[u8]) -> bool| {
            group.bench_function(format!("{name}/{place}-differs"), |b| {
                b.iter(|| compare(black_box(&x), black_box(&y)));
            });
        };
        enter("eq/ctcore", |x, y| bytes::eq(x, y).reveal());
        enter("eq/branching", |x, y| x == y);
        enter("lt/ctcore", |x, y| bytes::lt(x, y).reveal());
        enter("lt/branching", |x, y| x < y);
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(50))
        .measurement_time(Duration::from_millis(200))
        .sample_size(10)
        .nresamples(2000);
    targets = words, byte_strings
}
criterion_main!(benches);
