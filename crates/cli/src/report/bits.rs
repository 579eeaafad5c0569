//! Where a choice's bits of security go, from the game and none of the plan's figures.

use ctopt_game::{Attack, Buckets, Family, Review, Timing};
use ctopt_planner::words::{count, counted};

/// The smallest figure that gets a line.
const NEGLIGIBLE: f64 = 1e-9;

/// One term of a sum.
pub struct Item {
    pub name: &'static str,
    pub cause: String,
    pub bits: f64,
}

/// Bits to two decimals, rounded up as a loss must be.
pub fn up(bits: f64) -> String {
    hundredths((bits * 100.0 - 1e-7).ceil())
}

/// The same, rounded down as a margin must be.
pub fn down(bits: f64) -> String {
    hundredths((bits * 100.0).floor())
}

fn hundredths(count: f64) -> String {
    format!(
        "{}{:.2}",
        if count < 0.0 { "−" } else { "" },
        count.abs() / 100.0
    )
}

pub fn loss(review: &Review) -> f64 {
    review.game.exposure(review.timing).loss_bits()
}

/// The terms of [`loss`].
pub fn leaked(review: &Review) -> Vec<Item> {
    let (game, threat) = (&review.game, review.game.threat());
    let Timing::Leaky(boundaries) = review.timing else {
        return Vec::new();
    };
    let response = game.exposure(review.timing).response();
    let outcomes = boundaries.get() as u64 + u64::from(game.enforcement().is_some());
    let of_buckets = Buckets::new(outcomes).map_or(f64::NAN, |outcomes| {
        threat.bound().leak_bits(outcomes, response.measurements)
    });
    let mut items = vec![Item {
        name: "Which release time each reply gets",
        cause: format!(
            "{}{}, seen over {} queries ({} bound)",
            counted(boundaries.get() as u64, "release time"),
            game.enforcement().map_or("", |_| " and a missed deadline"),
            count(response.measurements),
            threat.bound()
        ),
        bits: of_buckets,
    }];
    let mut add = |name, cause, bits: f64| {
        items.extend((bits.abs() > NEGLIGIBLE).then_some(Item { name, cause, bits }))
    };
    let Some(enforcement) = game.enforcement() else {
        let cause = "this adversary can't search for the key while measuring".to_owned();
        add(
            "Time lost to measuring",
            cause,
            response.loss_bits - of_buckets,
        );
        return items;
    };
    let each = enforcement.residual_bits(threat.queries());
    let one_kind = of_buckets + outcomes as f64 * each;
    let kinds = enforcement.machine_kinds();
    add(
        "What shows through the dither",
        format!("{} bits for each of those {outcomes} outcomes", up(each)),
        one_kind - of_buckets,
    );
    add(
        "Further kinds of machine",
        format!("each of {kinds} kinds can leak both of the above"),
        f64::from(kinds - 1) * one_kind,
    );
    add(
        "The dither's limits",
        "its bell curve is cut off at 8 deviations".to_owned(),
        response.loss_bits - f64::from(kinds) * one_kind,
    );
    items
}

/// The terms of the margin.
pub fn paid(review: &Review) -> Vec<Item> {
    let game = &review.game;
    let gain = (game
        .exposure(Timing::ConstantTime)
        .margin_bits(review.key_bits))
    .unwrap_or(f64::NAN);
    let against = match (game.reference().keys().family(), game.terms().attack) {
        (Family::Rsa, _) => "the number field sieve",
        (_, Attack::Sieve) => "the better of the sieve and generic attacks",
        _ => "generic attacks",
    };
    let cause = format!(
        "{} bits where {} would do with no leak, against {against}",
        review.key_bits,
        game.reference().bits()
    );
    let mut items = vec![Item {
        name: "The key's extra length",
        cause,
        bits: gain,
    }];
    if review.timing == Timing::ConstantTime {
        return items;
    }
    let accepted = game.terms().max_loss.bits();
    let rest = review.margin_bits - (gain + accepted - loss(review));
    // Subtraction leaves a whole bit a little off, and rounding down would show that.
    let rest = (rest * 1e6).round() / 1e6;
    let (name, cause) = match rest < -1.0 {
        true => (
            "Not made up for",
            "an accepted loss can't pay for a key below the reference",
        ),
        false => ("A spare bit", "a prime of n bits can be as small as 2ⁿ⁻¹"),
    };
    let others = [
        (
            "The accepted loss",
            "allowed by whoever solved the plan",
            accepted,
        ),
        ("The leak", "the total above", -loss(review)),
        (name, cause, rest),
    ];
    let others = others
        .into_iter()
        .filter(|other| other.2.abs() > NEGLIGIBLE);
    items.extend(others.map(|(name, cause, bits)| Item {
        name,
        cause: cause.to_owned(),
        bits,
    }));
    items
}

/// How far below the reference a leaky choice may be, if it draws on an accepted loss.
pub fn accepted_loss(review: &Review) -> Option<f64> {
    let accepted = review.game.terms().max_loss.bits();
    Some(accepted - review.margin_bits)
        .filter(|&lost| accepted > 0.0 && lost > 0.0 && review.timing != Timing::ConstantTime)
}

/// The most that the sieve could gain from the leak, if the margin doesn't count the sieve.
pub fn unpaid_sieve_loss(review: &Review) -> Option<f64> {
    let game = &review.game;
    let counted =
        game.terms().attack == Attack::Sieve || game.reference().keys().family() == Family::Rsa;
    (game
        .exposure(review.timing)
        .sieve_loss_bits(review.key_bits))
    .filter(|&lost| lost > 0.0 && !counted && review.timing != Timing::ConstantTime)
}

#[cfg(test)]
mod tests {
    use ctopt_formats::Document;
    use ctopt_formats::plan::Plan;

    use super::*;

    #[test]
    fn the_items_are_those_of_the_model_and_add_up() {
        let mut plan = Plan::from_json(include_bytes!("../../tests/data/v2/plan.json")).unwrap();
        let figures = |items: Vec<Item>| Vec::from_iter(items.iter().map(|item| up(item.bits)));
        let review = Review::of(&plan).unwrap();
        assert_eq!(figures(leaked(&review)), ["31.56", "65.22", "0.01"]);
        assert_eq!(figures(paid(&review)), ["98.00", "−96.77", "−1.00"]);

        plan.enforce.as_mut().unwrap().machine_kinds = 3;
        plan.key.max_loss_bits = 7.0;
        let review = Review::of(&plan).unwrap();
        assert_eq!(
            figures(leaked(&review)),
            ["31.56", "65.22", "193.55", "0.01"]
        );
        assert_eq!(
            figures(paid(&review)),
            ["98.00", "7.00", "−290.32", "−1.00"]
        );
    }

    #[test]
    fn a_margin_just_below_zero_never_reads_as_zero() {
        assert_eq!(
            [down(-1e-6), down(0.0), up(0.0), up(1e-6)],
            ["−0.01", "0.00", "0.00", "0.01"]
        );
    }
}
