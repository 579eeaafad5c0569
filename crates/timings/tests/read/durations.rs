//! Seeded property tests of the grammar of durations.

use ctopt_timings::parse_cost;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{try_read, values};

const SECOND: u64 = 1_000_000_000;

/// `whole.fraction`, without the zeros at the end.
fn decimal(value: u64, places: u32) -> String {
    let (scale, width) = (10u64.pow(places), places as usize);
    let text = format!("{}.{:0width$}", value / scale, value % scale);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// The ways in which programs write so many nanoseconds exactly.
fn spellings(ns: u64) -> [String; 6] {
    let (minutes, rest) = (ns / (60 * SECOND), ns % (60 * SECOND));
    let (hours, minute, seconds) = (minutes / 60, minutes % 60, decimal(rest, 9));
    let parts = [
        (3600 * SECOND, "h"),
        (60 * SECOND, "m"),
        (SECOND, "s"),
        (1_000_000, "ms"),
        (1000, "us"),
        (1, "ns"),
    ];
    let spaced = |gap: &str| {
        let mut left = ns;
        let part = |(length, unit): (u64, &str)| {
            let count = left / length;
            left %= length;
            (count > 0 || unit == "ns").then(|| format!("{count}{gap}{unit}"))
        };
        Vec::from_iter(parts.into_iter().filter_map(part)).join(" ")
    };
    let clock = format!("{minute:02}:{:02}.{:09}", rest / SECOND, rest % SECOND);
    [
        format!("{hours}h{minute}m{seconds}s"),
        format!("PT{hours}H{minute}M{seconds}S"),
        format!("{}.{:02}:{clock}", hours / 24, hours % 24),
        format!("{hours}:{clock}"),
        spaced(""),
        spaced(" "),
    ]
}

fn durations() -> impl Strategy<Value = u64> {
    prop_oneof![1..5_000_000u64, 1..200 * SECOND, 1..1_000_000 * SECOND]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 128,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_spelling_is_read_back_exactly(ns in durations()) {
        for text in spellings(ns) {
            prop_assert_eq!(parse_cost(&text)?.value, ns, "{}", text);
        }
    }

    #[test]
    fn every_spelling_is_read_back_from_a_log(
        ns in durations(),
        which: Index,
        after in select(&["", ",", ", ok", "; a=1", " 200 OK", ")", "."]),
    ) {
        let text = which.get(&spellings(ns)).clone();
        let file = format!("op=sign took=5ns{after}\nop=sign took={text}{after}\n");
        prop_assert_eq!(values(&file, "", "took"), [5, ns], "{}", file);
    }

    #[test]
    fn a_field_with_anything_more_is_refused(
        ns in durations(),
        which: Index,
        extra in select(&["x", " x", " 7", "7h", " 1h", ":", "/2", "-1ms", ", 5ms", "%"]),
    ) {
        let text = which.get(&spellings(ns)).clone() + extra;
        prop_assert!(parse_cost(&text).is_err(), "{}", text);
        let file = format!("took=5ns\ntook=\"{text}\"\n");
        prop_assert_eq!(try_read(&file, "", "took").expect_err(&file).line(), Some(2));
    }

    #[test]
    fn a_list_of_upstreams_is_its_sum(
        parts in proptest::collection::vec((proptest::option::of(1..99_999u64), any::<bool>()), 0..6),
        first in 1..99_999u64,
    ) {
        let written = |ms: u64| format!("{}.{:03}", ms / 1000, ms % 1000);
        let mut list = written(first);
        for (ms, is_retry) in &parts {
            list += if *is_retry { ", " } else { " : " };
            list += &ms.map_or("-".to_owned(), written);
        }
        let sum = first + parts.iter().filter_map(|(ms, _)| *ms).sum::<u64>();
        prop_assert_eq!(values(format!("a urt={list} b=1\n"), "s", "urt"), [sum * 1_000_000]);
    }
}

#[test]
fn what_only_looks_like_a_duration_is_refused() {
    for text in [
        "3.1m",
        "1.5s 200ms",
        "5ms 5ms",
        "1:30",
        "0:61:00",
        "0:00:60",
        "0:0:01",
        "P1D",
        "1s-2ms",
    ] {
        assert!(parse_cost(text).is_err(), "{text}");
    }
    assert!(
        parse_cost("99999999h1s")
            .unwrap_err()
            .to_string()
            .contains("limit")
    );
    assert_eq!(parse_cost("0m0,125s").unwrap().value, 125_000_000);
    // .NET's formats `g` and `G` put a colon after the days.
    assert_eq!(parse_cost("1:3:16:50,5").unwrap().value, 98_210_500_000_000);
    assert_eq!(
        parse_cost("0:00:00:01.2500000").unwrap().value,
        1_250_000_000
    );
    assert_eq!(parse_cost("1:02.50").unwrap().value, 62_500_000_000);
}
