//! The rank tests, coarse clocks and tolerances, on inputs whose right answer is plain.

use ctopt_formats::Unit;
use ctopt_formats::check::{Method, Verdict};
use ctopt_timings::Class::{self, A, B};
use rand::RngExt;

use super::{Analysis, DEVIATION, Design, Noise, Shape, analyse, unpaired};

fn in_turns(observations: &[(Class, u64)]) -> Analysis {
    analyse(observations, &Design::in_turns(Unit::Ns, 1))
}

/// Pairs in random order, on a machine whose speed swings by a hundred deviations.
fn drifting(pairs: usize, shift: f64) -> Vec<(Class, u64)> {
    let mut noise = Noise::new(Shape::Normal, 1);
    let mut observations = Vec::new();
    for pair in 0..pairs {
        let level = 50.0 * DEVIATION * (pair as f64 / 150.0).sin();
        let order = if noise.rng.random() { [A, B] } else { [B, A] };
        observations.extend(order.map(|class| {
            let time = level + noise.next() + if class == B { shift } else { 0.0 };
            (class, time as u64)
        }));
    }
    observations
}

#[test]
fn a_shift_under_drift_is_found_and_sized() {
    let observations = drifting(1000, 2000.0);
    assert_eq!(unpaired(&observations, 1).verdict, Verdict::NoLeakFound);
    let analysis = in_turns(&observations);
    assert_eq!(analysis.verdict, Verdict::Leak);
    let [low, high] = analysis.statistics.decided_by.unwrap().interval;
    assert_eq!(analysis.statistics.shift_interval, Some([low, high]));
    assert!(
        low < 2000.0 && 2000.0 < high && high - low < 2000.0,
        "{low} {high}"
    );

    let null = in_turns(&drifting(1000, 0.0));
    assert_eq!(null.verdict, Verdict::NoLeakFound);
    assert!(
        null.statistics.detectable.unwrap() < 2500.0
            && null.statistics.detectable_mean.unwrap() > 50_000.0
    );
}

#[test]
fn classes_that_took_no_turns_are_not_paired() {
    assert_eq!(unpaired(&drifting(1000, 2000.0), 1).statistics.shift, None);
}

#[test]
fn a_warming_machine_is_no_leak_where_one_class_always_goes_first() {
    let times = (0..2000).map(|turn| 100_000 - 10 * turn);
    let observations: Vec<_> = [A, B].into_iter().cycle().zip(times).collect();
    assert_eq!(in_turns(&observations).verdict, Verdict::NoLeakFound);
}

#[test]
fn the_deciding_interval_leaves_out_zero() {
    let tie = [(A, 1000), (B, 1000)];
    let under_a_tick = [tie, tie, [(B, 1000), (A, 990)]].concat();
    for round in [&under_a_tick[..], &[(A, 1000), (B, 1040)]] {
        let mut observations = round.repeat(200);
        observations.push((A, 9_000_000));
        let analysis = in_turns(&observations);
        assert_eq!(analysis.verdict, Verdict::Leak);
        assert!(analysis.statistics.effect_interval[0] < 0.0);
        assert!(analysis.statistics.decided_by.unwrap().interval[0] > 0.0);
        let unpaired = unpaired(&observations, 1);
        let deciding = unpaired.statistics.decided_by.unwrap();
        assert_eq!(
            unpaired.verdict == Verdict::Leak,
            deciding.interval[0] > 0.0
        );
        assert!(!deciding.differs() || deciding.method == Method::CroppedMean);
    }
}

#[test]
fn equal_times_never_pass_and_equal_counts_do() {
    let same = |value| [(A, value), (B, value)];
    let mostly = |usual, other| [same(usual).repeat(19), same(other).into()].concat();
    for round in [
        mostly(0, 0),
        mostly(2, 2),
        mostly(0, 1_000_000),
        mostly(1_000_000, 2_000_000),
        mostly(238, 239),
    ] {
        let analysis = in_turns(&round.repeat(50));
        assert_eq!(analysis.verdict, Verdict::Inconclusive, "{round:?}");
        assert!(analysis.coarse && analysis.statistics.detectable.is_none());
    }
    let ticks = in_turns(&mostly(30, 40).repeat(500));
    assert_eq!(ticks.verdict, Verdict::NoLeakFound);
    assert_eq!(ticks.statistics.detectable, Some(10.0));

    let counts = Design::in_turns(Unit::Instructions, 1);
    let exact = analyse(&same(5000).repeat(10), &counts);
    assert_eq!(exact.verdict, Verdict::NoLeakFound);
    assert_eq!(exact.statistics.detectable, Some(1.0));
    let dead_counter = analyse(&same(0).repeat(200), &Design::in_turns(Unit::Cycles, 1));
    assert_eq!(dead_counter.verdict, Verdict::Inconclusive);
}

#[test]
fn a_difference_within_the_tolerance_is_no_leak() {
    let mut design = Design::in_turns(Unit::Ns, 1);
    design.tolerance = 10_000;
    for (shift, verdict) in [
        (9000.0, Verdict::NoLeakFound),
        (-9000.0, Verdict::NoLeakFound),
        (13_000.0, Verdict::Leak),
        (-13_000.0, Verdict::Leak),
    ] {
        let analysis = analyse(&drifting(1000, shift), &design);
        assert_eq!(analysis.verdict, verdict, "{shift}");
        assert!(analysis.statistics.detectable.unwrap() > 10_000.0);
    }
}

#[test]
fn extreme_values_and_tiny_samples_give_finite_figures() {
    let extremes = [(A, 0), (B, u64::MAX), (A, u64::MAX), (B, 1), (B, 7), (A, 7)];
    for count in 0..150 {
        let observations: Vec<_> = extremes.into_iter().cycle().take(count).collect();
        let analysis = in_turns(&observations);
        if let Some(test) = analysis.statistics.decided_by {
            let figures = [test.statistic, test.threshold, test.estimate];
            assert!(figures.iter().chain(&test.interval).all(|x| x.is_finite()));
        }
    }
}

#[test]
fn no_shift_within_the_tolerance_is_said_to_be_ruled_out() {
    let mut design = Design::in_turns(Unit::Ns, 1);
    design.tolerance = 10_000;
    for shift in [0.0, 3000.0, -3000.0, 9900.0] {
        let analysis = analyse(&drifting(1000, shift), &design);
        let beyond = analysis.statistics.ruled_out.unwrap() - f64::abs(shift);
        assert!((0.0..4000.0).contains(&beyond), "{shift}: {beyond}");
        assert!(analysis.statistics.ruled_out_mean.unwrap() > 50_000.0);
    }
    let strict = in_turns(&drifting(1000, 100.0)).statistics;
    assert_eq!(
        (strict.ruled_out, strict.ruled_out_mean),
        (strict.detectable, strict.detectable_mean)
    );
}

#[test]
fn a_delay_that_moves_the_mean_past_the_tolerance_is_not_ruled_out_by_the_median() {
    let mut design = Design::in_turns(Unit::Ns, 1);
    design.tolerance = 10_000;
    let mut observations = drifting(1000, 0.0);
    let of_b = observations.iter_mut().filter(|seen| seen.0 == B);
    of_b.step_by(8).for_each(|seen| seen.1 += 88_000);
    let statistics = analyse(&observations, &design).statistics;
    assert!(statistics.shift.unwrap() < 7000.0);
    let ruled_out = statistics.ruled_out.unwrap();
    assert!((11_000.0..13_000.0).contains(&ruled_out), "{ruled_out}");
}
