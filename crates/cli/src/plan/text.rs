//! A plan in words: the decision first, then the runners-up and the assumptions.

use ctopt_bucketing::Unit;
use ctopt_game::Family;

use super::document::{CandidatePart, Capacity, KeyPart, PlanDocument, ThreatPart};
use crate::costs::Costs;
use crate::output::Text;
use crate::output::human::{self, Round};
use crate::settings::Settings;

const RUNNERS_UP: usize = 6;

pub fn describe(plan: &PlanDocument, costs: &Costs, settings: &Settings) -> Text {
    let mut text = Text::default();
    match &plan.verdict.choice {
        Some(choice) => decision(&mut text, plan, choice, settings),
        None => text.say(format!(
            "No safe choice: nothing that was measured matches a {}-bit key under this threat. \
             Measure constant-time code at that size, or leaky code with a longer key.",
            plan.key.reference_bits
        )),
    }
    runners_up(&mut text, plan);
    for gap in plan.unmeasured.iter().filter(|gap| !gap.could_win) {
        text.heading(gap.explain(costs));
    }
    text.heading(describe_threat(&plan.threat, &plan.key));
    let source = |source: &crate::costs::Source| {
        source
            .path
            .clone()
            .unwrap_or("a quick look at this machine".to_owned())
    };
    text.say(format!(
        "Costs: {}, from {}.",
        plan.workload.0,
        human::list(plan.sources.iter().map(source))
    ));
    if !plan.assumptions.is_empty() {
        text.heading("Assumptions");
    }
    plan.assumptions
        .iter()
        .for_each(|assumption| text.item(assumption));
    text
}

/// The resolved threat in a sentence, so that a misread input shows.
pub fn describe_threat(threat: &ThreatPart, key: &KeyPart) -> String {
    let offline = threat.offline_steps.map_or(String::new(), |steps| {
        format!(
            ", up to {} offline steps",
            human::figure(steps, 3, Round::Up)
        )
    });
    format!(
        "Threat: {} at {} is {} queries{offline}; {} adversary, {} bound; {} reference of {} bits.",
        human::duration(threat.key_lifetime_s, Round::Nearest),
        human::rate(threat.access_rate, Round::Nearest),
        human::count(threat.queries),
        threat.adversary.0.name(),
        threat.bound.0.name(),
        key.family.0,
        key.reference_bits,
    )
}

fn decision(text: &mut Text, plan: &PlanDocument, choice: &CandidatePart, settings: &Settings) {
    let unit = plan.unit.0;
    let (backend, bits) = (&choice.backend, choice.key_bits);
    text.say(match choice.constant_time {
        true => format!("Deploy constant-time code: {backend} with a {bits}-bit key. It needs no blinding or padding."),
        false => format!("Deploy leaky code: {backend} with a {bits}-bit key, blinded, and padded to {} buckets.", choice.buckets),
    });
    if plan
        .warnings
        .iter()
        .any(|warning| warning.code == "too-close")
    {
        text.say("It is too close to call: the constant-time choice is as good, and assumes less.");
    }
    if plan.sources.iter().any(|source| source.path.is_none()) {
        text.say("This is a quick look, from few samples.");
    }
    text.gap();
    text.field("Key", key(&plan.key, choice));
    if !choice.constant_time {
        let boundaries = choice
            .boundaries
            .iter()
            .map(|&boundary| human::boundary(boundary, unit));
        text.field("Release at", human::list(boundaries));
    }
    let cost = |cost: f64| human::cost(cost, unit);
    let compute = match choice.constant_time {
        true => String::new(),
        false => format!(" ({} of it computing)", cost(choice.mean_compute)),
    };
    text.field(
        "Mean cost",
        format!(
            "{}{compute}; p99 {}",
            cost(choice.mean_cost),
            cost(choice.p99 as f64)
        ),
    );
    comparison(text, plan, choice);
    text.field("Queries", queries(&plan.threat, choice));
    let load = settings
        .load()
        .map_or(plan.threat.access_rate, |load| load.hertz());
    if let Some(capacity) = Capacity::new(&plan.verdict, unit, load, settings.utilization()) {
        text.field("Capacity", servers(&capacity, choice));
    }
    if !choice.constant_time {
        let slower = plan.if_slower.iter().map(|slower| {
            let overruns = if slower.overruns > 0 {
                ", with overruns"
            } else {
                ""
            };
            format!(
                "{:.0}% slower costs {}{overruns}",
                (slower.factor - 1.0) * 100.0,
                cost(slower.mean_cost)
            )
        });
        text.field("If slower", slower.collect::<Vec<_>>().join("; "));
    }
}

fn key(key: &KeyPart, choice: &CandidatePart) -> String {
    let (bits, exponent) = (choice.key_bits, choice.exponent_bits);
    match (key.family.0, key.modulus_bits) {
        (Family::PrimeOrder, Some(modulus)) => {
            format!("{modulus}-bit modulus, uniform {exponent}-bit exponent")
        }
        (Family::PrimeOrder, None) => {
            format!("{bits}-bit group order, uniform {exponent}-bit exponent")
        }
        (family, _) => format!("{bits}-bit {family} modulus, uniform {exponent}-bit exponent"),
    }
}

fn comparison(text: &mut Text, plan: &PlanDocument, choice: &CandidatePart) {
    let verdict = &plan.verdict;
    let (Some(saving), Some(baseline), Some(leaky)) =
        (verdict.saving, &verdict.baseline, &verdict.best_leaky)
    else {
        let kind = if choice.constant_time {
            "leaky"
        } else {
            "constant-time"
        };
        return text.field(
            "Saving",
            format!("unknown: no safe {kind} choice was measured"),
        );
    };
    let interval = |ends: [f64; 2]| {
        format!(
            " (95% interval {} to {})",
            human::percent(ends[0]),
            human::percent(ends[1])
        )
    };
    if choice.constant_time {
        let interval = plan
            .saving_interval
            .map_or(String::new(), |[low, high]| interval([-high, -low]));
        let rival = format!(
            "{} at {} bits in {} buckets",
            leaky.backend, leaky.key_bits, leaky.buckets
        );
        text.field(
            "Leaky code",
            format!(
                "would cost {} more{interval}: {rival}",
                human::percent(saving.abs())
            ),
        );
    } else {
        let interval = plan.saving_interval.map_or(String::new(), interval);
        let rival = format!(
            "{} at {} bits, {}",
            baseline.backend,
            baseline.key_bits,
            human::cost(baseline.mean_cost, plan.unit.0)
        );
        text.field(
            "Saving",
            format!(
                "{} against constant time{interval}: {rival}",
                human::percent(saving)
            ),
        );
    }
}

fn queries(threat: &ThreatPart, choice: &CandidatePart) -> String {
    let (Some(most), Some(rate), Some(lifetime)) = (
        choice.max_queries,
        choice.max_access_rate,
        choice.max_key_lifetime_s,
    ) else {
        return "no limit, as the time reveals nothing".to_owned();
    };
    format!(
        "at most {} under one key: {} for {}, or {} for {}",
        human::figure(most as f64, 4, Round::Down),
        human::rate(rate, Round::Down),
        human::duration(threat.key_lifetime_s, Round::Nearest),
        human::rate(threat.access_rate, Round::Nearest),
        human::duration(lifetime, Round::Down),
    )
}

fn servers(capacity: &Capacity, choice: &CandidatePart) -> String {
    let mut words = format!(
        "{} and {} for {} at {:.0}% utilization",
        human::counted(capacity.cores, "core"),
        human::counted(capacity.workers, "request slot"),
        human::rate(capacity.load_per_s, Round::Nearest),
        capacity.utilization * 100.0
    );
    if capacity.workers > capacity.cores {
        words += ", or a core for each slot if the padder spins, as it does by default";
    }
    if let Some(cores) = capacity.baseline_cores.filter(|_| !choice.constant_time) {
        words += &format!("; constant time needs {}", human::counted(cores, "core"));
    }
    words
}

/// The next cheapest candidates, and always the best of the other kind.
fn runners_up(text: &mut Text, plan: &PlanDocument) {
    let Some((choice, others)) = plan
        .candidates
        .split_first()
        .filter(|(_, others)| !others.is_empty())
    else {
        return;
    };
    let rival = others
        .iter()
        .position(|other| other.constant_time != choice.constant_time);
    let shown = others
        .iter()
        .enumerate()
        .filter(|&(index, _)| index < RUNNERS_UP || Some(index) == rival);
    let rows: Vec<_> = shown
        .map(|(_, other)| row(other, choice, plan.unit.0))
        .collect();
    text.heading(match rows.len() < others.len() {
        true => format!(
            "Runners-up ({} of {}; --json lists all)",
            rows.len(),
            others.len()
        ),
        false => "Runners-up".to_owned(),
    });
    text.table(
        [
            "<backend",
            "key bits",
            "buckets",
            "mean cost",
            "dearer by",
            "margin",
        ],
        rows,
    );
}

fn row(candidate: &CandidatePart, choice: &CandidatePart, unit: Unit) -> [String; 6] {
    [
        candidate.backend.clone(),
        candidate.key_bits.to_string(),
        if candidate.constant_time {
            "constant".to_owned()
        } else {
            candidate.buckets.to_string()
        },
        human::cost(candidate.mean_cost, unit),
        human::percent(candidate.mean_cost / choice.mean_cost - 1.0),
        format!("{:.1} bits", (candidate.margin_bits * 10.0).floor() / 10.0),
    ]
}
