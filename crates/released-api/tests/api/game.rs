use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::RangeInclusive;

use ctopt_game::*;

use crate::AutoTraits;

implements!(Adversary: AutoTraits + Copy + Debug + Default + Eq + Hash);
numbered!(Adversary: Concurrent, Sequential);
const _: &[Adversary] = Adversary::ALL;
const _: fn(Adversary) -> &'static str = Adversary::name;

implements!(Response: AutoTraits + Copy + Debug + PartialEq);
fields!(Response {
    measurements: u64,
    search_share: f64,
    loss_bits: f64
});

implements!(Threat: AutoTraits + Copy + Debug + PartialEq);
const _: fn(Lifetime, Rate, Adversary, Bound) -> Result<Threat, Error> = Threat::new;
const _: fn(&Threat) -> Lifetime = Threat::lifetime;
const _: fn(&Threat) -> Rate = Threat::access_rate;
const _: fn(&Threat) -> Queries = Threat::queries;
const _: fn(&Threat) -> Adversary = Threat::adversary;
const _: fn(&Threat) -> Bound = Threat::bound;
const _: fn(&Threat, Buckets) -> Response = Threat::best_response;

implements!(Bound: AutoTraits + Copy + Debug + Default + Eq + Hash);
numbered!(Bound: Tight, Types, Polynomial);
const _: &[Bound] = Bound::ALL;
const _: fn(Bound) -> &'static str = Bound::name;
const _: fn(Bound, Buckets, u64) -> f64 = Bound::leak_bits;

implements!(Cell: AutoTraits + Clone + Debug + PartialEq);
const _: fn(String, bool, u32, ctopt_bucketing::Samples, Option<u64>) -> Result<Cell, Error> =
    Cell::new;
const _: fn(&Cell) -> &str = Cell::backend;
const _: fn(&Cell) -> bool = Cell::constant_time;
const _: fn(&Cell) -> u32 = Cell::key_bits;
const _: fn(&Cell) -> &ctopt_bucketing::Samples = Cell::samples;
const _: fn(&Cell) -> Option<u64> = Cell::worst_case;
const _: fn(&Cell) -> f64 = Cell::mean;
const _: fn(&Cell) -> u64 = Cell::median;
const _: fn(&Cell) -> u64 = Cell::p99;
const _: fn(&Cell, Option<&ctopt_bucketing::Schedule>, Headroom) -> Released = Cell::released;

implements!(Released: AutoTraits + Copy + Debug + PartialEq);
fields!(Released {
    mean: f64,
    p99: u64,
    overruns: u64
});

implements!(Error: AutoTraits + Clone + PartialEq + std::error::Error + From<ctopt_bucketing::ScheduleError>);
const _: fn(&'static str) -> Error = Error::NotPositive;
const _: fn(f64) -> Error = Error::TooManyQueries;
const _: fn(u64) -> Error = Error::Buckets;
const _: fn(u64) -> Error = Error::Headroom;
const _: fn(Family, u32, u32, u32) -> Error = |family, bits, min, max| Error::KeySize {
    family,
    bits,
    min,
    max,
};
const _: fn(u32) -> Error = Error::NotInWienersTable;
const _: fn(Family) -> Error = Error::ModulusUnused;
const _: fn(u32) -> Error = Error::ModulusSize;
const _: fn(u64) -> Error = Error::WorstCase;
const _: fn(ctopt_bucketing::Unit, ctopt_bucketing::Unit) -> Error = Error::MixedUnits;
const _: fn(u64, u64) -> Error = |top, ceiling| Error::AboveCeiling { top, ceiling };
const _: fn(ctopt_bucketing::ScheduleError) -> Error = Error::Schedule;

implements!(Family: AutoTraits + Copy + Debug + Default + Eq + Hash + Display);
numbered!(Family: SafePrime, Wiener, PrimeOrder);
const _: &[Family] = Family::ALL;
const _: fn(Family) -> &'static str = Family::name;

implements!(Keys: AutoTraits + Copy + Debug + Eq + Hash);
const _: fn(Family, Option<u32>) -> Result<Keys, Error> = Keys::new;
const _: fn(Keys) -> Family = Keys::family;
const _: fn(Keys) -> Option<u32> = Keys::modulus_bits;
const _: fn(Keys) -> RangeInclusive<u32> = Keys::sizes;
const _: fn(Keys, u32) -> Result<(), Error> = Keys::check;
const _: fn(Keys, u32) -> Result<Reference, Error> = Keys::reference;
const _: fn(Keys, u32) -> Result<u32, Error> = Keys::exponent_bits;

implements!(Reference: AutoTraits + Copy + Debug + Eq + Hash);
const _: fn(Reference) -> Keys = Reference::keys;
const _: fn(Reference) -> u32 = Reference::bits;

implements!(Menu: AutoTraits + Clone + Debug);
const _: fn(Vec<Cell>, Padding, Buckets) -> Result<Menu, Error> = Menu::new;
const _: fn(&Menu) -> Padding = Menu::padding;
const _: fn(&Menu) -> Buckets = Menu::max_buckets;
fn menu_cells(this: &Menu) -> impl Iterator<Item = &Cell> {
    Menu::cells(this)
}
fn menu_bucketed(this: &Menu) -> impl Iterator<Item = (&Cell, &Bucketed)> {
    Menu::bucketed(this)
}
fn menu_above_ceiling(this: &Menu) -> impl Iterator<Item = (&Cell, u64)> {
    Menu::above_ceiling(this)
}
fn menu_offers(this: &Menu) -> impl Iterator<Item = Offer<'_>> {
    Menu::offers(this)
}

implements!(Offer<'static>: AutoTraits + Copy + Debug);
fn offer_cell<'a>(this: &Offer<'a>) -> &'a Cell {
    Offer::cell(this)
}
fn offer_buckets<'a>(this: &Offer<'a>) -> Buckets {
    Offer::buckets(this)
}
fn offer_schedule<'a>(this: &Offer<'a>) -> Option<&'a ctopt_bucketing::Schedule> {
    Offer::schedule(this)
}
fn offer_mean_cost<'a>(this: &Offer<'a>) -> f64 {
    Offer::mean_cost(this)
}
fn offer_release<'a>(this: &Offer<'a>, cost: u64) -> u64 {
    Offer::release(this, cost)
}
fn offer_priced_values<'a>(this: &Offer<'a>) -> Vec<u64> {
    Offer::priced_values(this)
}
fn offer_ceiling_share<'a>(this: &Offer<'a>) -> f64 {
    Offer::ceiling_share(this)
}
fn offer_if_slower<'a>(this: &Offer<'a>, slower: Headroom) -> Released {
    Offer::if_slower(this, slower)
}

implements!(Bucketed: AutoTraits + Clone + Debug + PartialEq);
fields!(Bucketed { top: u64, ceiling: Option<u64>, optima: Vec<ctopt_bucketing::Optimum> });

implements!(Ceiling: AutoTraits + Copy + Debug + Default + Eq);
const _: fn(u64) -> Ceiling = Ceiling::Value;
const _: [Ceiling; 2] = [Ceiling::Auto, Ceiling::Observed];

implements!(Headroom: AutoTraits + Copy + Debug + Eq);
const _: Headroom = Headroom::NONE;
const _: fn(u64) -> Result<Headroom, Error> = Headroom::from_percent;
const _: fn(ctopt_bucketing::Unit) -> Headroom = Headroom::default_for;
const _: fn(Headroom) -> u16 = Headroom::percent;

implements!(Padding: AutoTraits + Copy + Debug + Eq);
fields!(Padding {
    headroom: Headroom,
    ceiling: Ceiling
});
const _: fn(Headroom, Ceiling) -> Padding = Padding::new;
const _: fn(Padding, &ctopt_bucketing::Samples, Option<u64>, Buckets) -> Result<Bucketed, Error> =
    Padding::bucket;

implements!(Candidate<'static>: AutoTraits + Copy + Debug);
fields!(Candidate<'static> { offer: Offer<'static>, exponent_bits: u32, loss_bits: f64, margin_bits: f64 });

implements!(Gap<'static>: AutoTraits + Copy + Debug + PartialEq);
fields!(Gap<'static> { backend: &'static str, buckets: Buckets, min_key_bits: u32, could_win: bool });

implements!(Plan<'static>: AutoTraits + Clone + Debug);
fn plan_game<'s, 'a>(this: &'s Plan<'a>) -> &'s Game {
    Plan::game(this)
}
fn plan_candidates<'s, 'a>(this: &'s Plan<'a>) -> &'s [Candidate<'a>] {
    Plan::candidates(this)
}
fn plan_choice<'s, 'a>(this: &'s Plan<'a>) -> Option<&'s Candidate<'a>> {
    Plan::choice(this)
}
fn plan_baseline<'s, 'a>(this: &'s Plan<'a>) -> Option<&'s Candidate<'a>> {
    Plan::baseline(this)
}
fn plan_best_leaky<'s, 'a>(this: &'s Plan<'a>) -> Option<&'s Candidate<'a>> {
    Plan::best_leaky(this)
}
fn plan_saving<'a>(this: &Plan<'a>) -> Option<f64> {
    Plan::saving(this)
}
fn plan_gaps<'a>(this: &Plan<'a>) -> Vec<Gap<'a>> {
    Plan::gaps(this)
}

implements!(Buckets: AutoTraits + Copy + Debug + Ord + Hash + Display);
const _: Buckets = Buckets::ONE;
const _: Buckets = Buckets::DEFAULT_MAX;
const _: Buckets = Buckets::MAX;
const _: fn(u64) -> Result<Buckets, Error> = Buckets::new;
const _: fn(Buckets) -> usize = Buckets::get;
fn buckets_up_to(this: Buckets) -> impl DoubleEndedIterator<Item = Buckets> {
    Buckets::up_to(this)
}

implements!(Lifetime: AutoTraits + Copy + Debug + PartialEq + PartialOrd);
const _: fn(f64) -> Result<Lifetime, Error> = Lifetime::from_seconds;
const _: fn(Lifetime) -> f64 = Lifetime::seconds;

implements!(Queries: AutoTraits + Copy + Debug + Ord + Hash);
const _: Queries = Queries::MAX;
const _: fn(Lifetime, Rate) -> Result<Queries, Error> = Queries::over;
const _: fn(Queries) -> u64 = Queries::get;
const _: fn(Queries, Lifetime) -> f64 = Queries::max_rate;
const _: fn(Queries, Rate) -> f64 = Queries::max_lifetime;

implements!(Rate: AutoTraits + Copy + Debug + PartialEq + PartialOrd);
const _: fn(f64) -> Result<Rate, Error> = Rate::per_second;
const _: fn(Rate) -> f64 = Rate::hertz;

implements!(Game: AutoTraits + Copy + Debug + PartialEq);
fn game_solve<'a>(this: &Game, menu: &'a Menu) -> Result<Plan<'a>, Error> {
    Game::solve(this, menu)
}
const _: fn(Threat, Reference) -> Game = Game::new;
const _: fn(&Game) -> &Threat = Game::threat;
const _: fn(&Game) -> Reference = Game::reference;
const _: fn(&Game, u32, Buckets) -> Result<f64, Error> = Game::margin_bits;
const _: fn(&Game, Buckets) -> Option<u32> = Game::min_key_bits;
const _: fn(&Game, u32, Buckets) -> Option<Queries> = Game::max_queries;
