//! The equilibrium: the cheapest offer that is safe against the adversary's best response.

use std::collections::BTreeMap;

use crate::{Buckets, Cell, Error, Game, Menu, Offer};

/// An offer that is safe.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Candidate<'a> {
    /// What would be deployed, and its cost.
    pub offer: Offer<'a>,
    /// The length of the secret exponent.
    pub exponent_bits: u32,
    /// The bits of security that the leak costs.
    pub loss_bits: f64,
    /// The bits of security left beyond the reference.
    pub margin_bits: f64,
}

/// A bucket count at which a leaky backend could not compete, as no long enough key was measured.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gap<'a> {
    /// The backend.
    pub backend: &'a str,
    /// The bucket count.
    pub buckets: Buckets,
    /// The shortest key that would be safe.
    pub min_key_bits: u32,
    /// Whether a key that was measured would have won at this count, had it been safe.
    pub could_win: bool,
}

/// The solved game.
#[derive(Clone, Debug)]
pub struct Plan<'a> {
    game: Game,
    menu: &'a Menu,
    candidates: Vec<Candidate<'a>>,
}

impl Game {
    /// Backward induction: the adversary's best response to each offer, then the safe offers by
    /// cost. Ties go to constant time, fewer buckets, the shorter key, then the backend's name.
    ///
    /// # Errors
    ///
    /// Where a cell's key size is outside the family.
    pub fn solve<'a>(&self, menu: &'a Menu) -> Result<Plan<'a>, Error> {
        let losses: Vec<f64> = (menu.max_buckets().up_to())
            .map(|buckets| self.threat().best_response(buckets).loss_bits)
            .collect();
        let mut candidates = Vec::new();
        for offer in menu.offers() {
            let (key_bits, buckets) = (offer.cell().key_bits(), offer.buckets());
            let loss_bits = losses[buckets.get() - 1];
            let margin_bits = self.margin_after(key_bits, buckets, loss_bits)?;
            if margin_bits >= 0.0 {
                candidates.push(Candidate {
                    offer,
                    exponent_bits: self.reference().keys().exponent_bits(key_bits)?,
                    loss_bits,
                    margin_bits,
                });
            }
        }
        // Only constant-time offers have one bucket, so the count settles that tie too.
        let tie = |offer: Offer<'a>| {
            (
                offer.buckets(),
                offer.cell().key_bits(),
                offer.cell().backend(),
            )
        };
        candidates.sort_by(|a, b| {
            let by_cost = a.offer.mean_cost().total_cmp(&b.offer.mean_cost());
            by_cost.then_with(|| tie(a.offer).cmp(&tie(b.offer)))
        });
        Ok(Plan {
            game: *self,
            menu,
            candidates,
        })
    }
}

impl<'a> Plan<'a> {
    /// The game that was solved.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// All safe candidates, cheapest first.
    pub fn candidates(&self) -> &[Candidate<'a>] {
        &self.candidates
    }

    /// The equilibrium, or `None` where nothing measured is safe.
    pub fn choice(&self) -> Option<&Candidate<'a>> {
        self.candidates.first()
    }

    /// The cheapest safe constant-time candidate.
    pub fn baseline(&self) -> Option<&Candidate<'a>> {
        self.candidates
            .iter()
            .find(|c| c.offer.cell().constant_time())
    }

    /// The cheapest safe leaky candidate.
    pub fn best_leaky(&self) -> Option<&Candidate<'a>> {
        self.candidates
            .iter()
            .find(|c| !c.offer.cell().constant_time())
    }

    /// `1 − best_leaky / baseline`: negative where constant time wins.
    pub fn saving(&self) -> Option<f64> {
        Some(1.0 - self.best_leaky()?.offer.mean_cost() / self.baseline()?.offer.mean_cost())
    }

    /// The bucket counts that each leaky backend missed for want of a longer key, by backend and
    /// then by count.
    pub fn gaps(&self) -> Vec<Gap<'a>> {
        let mut longest: BTreeMap<&'a str, u32> = BTreeMap::new();
        for cell in self.menu.cells().filter(|cell| !cell.constant_time()) {
            let bits = longest.entry(cell.backend()).or_default();
            *bits = cell.key_bits().max(*bits);
        }
        let needs: Vec<(Buckets, u32)> = (self.menu.max_buckets().up_to().skip(1))
            .map_while(|buckets| Some((buckets, self.game.min_key_bits(buckets)?)))
            .collect();
        let to_beat = self.choice().map_or(f64::INFINITY, |c| c.offer.mean_cost());
        let mut gaps = Vec::new();
        for (backend, longest) in longest {
            // A key far below the reference is cheap for that reason alone, and shows nothing.
            let telling = |cell: &Cell| {
                cell.backend() == backend
                    && cell.key_bits() >= self.game.reference().bits().min(longest)
            };
            for &(buckets, min_key_bits) in needs.iter().filter(|(_, bits)| *bits > longest) {
                let could_win = self.menu.offers().any(|offer| {
                    offer.buckets() == buckets
                        && offer.mean_cost() < to_beat
                        && telling(offer.cell())
                });
                gaps.push(Gap {
                    backend,
                    buckets,
                    min_key_bits,
                    could_win,
                });
            }
        }
        gaps
    }
}
