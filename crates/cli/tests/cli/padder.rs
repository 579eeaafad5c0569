//! The padder reads plans with a parser of its own. These tests hold it to what the commands write.

use ctopt_bucketing::{Padder, PadderError, Unit};
use serde_json::{Value, json};

use crate::support::{Sandbox, THREAT, cell, table};

fn solve(table: &Value) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("costs.json", table.to_string());
    sandbox.json(&format!("solve {THREAT} --costs costs.json"))
}

fn rivals(constant_time_cost: u64) -> Value {
    table(&[
        cell("ct", 2048, constant_time_cost),
        cell("leaky", 2112, 1_000_000),
    ])
}

#[test]
fn a_leaky_plan_gives_its_boundaries_and_its_budget() {
    let plan = solve(&rivals(9_000_000));
    let padder = Padder::from_json(plan.to_string()).unwrap();
    assert_eq!(
        json!(padder.schedule().unwrap().boundaries()),
        plan["choice"]["boundaries"]
    );
    assert_eq!(
        json!(padder.max_queries().unwrap()),
        plan["choice"]["max_queries"]
    );
}

#[test]
fn a_constant_time_plan_pads_nothing() {
    let padder = Padder::from_json(solve(&rivals(900_000)).to_string()).unwrap();
    assert_eq!((padder.schedule(), padder.max_queries()), (None, None));
}

#[test]
fn a_plan_in_counts_is_refused() {
    let mut table = rivals(9_000_000);
    table["unit"] = json!("instructions");
    let refusal = Padder::from_json(solve(&table).to_string()).unwrap_err();
    assert_eq!(refusal, PadderError::NotTime(Unit::Instructions));
}

#[test]
fn buckets_give_the_budget_that_their_leak_holds_for() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "time_us\n100\n110\n150\n400\n");
    for (threat, budget) in [
        ("", None),
        ("--key-lifetime 1h --access-rate 2/s", Some(7200)),
    ] {
        let buckets = sandbox.json(&format!("bucket t.csv --buckets 3 {threat}"));
        let padder = Padder::from_json(buckets.to_string()).unwrap();
        assert_eq!(
            json!(padder.schedule().unwrap().boundaries()),
            buckets["boundaries"]
        );
        assert_eq!(padder.max_queries(), budget);
    }
}
