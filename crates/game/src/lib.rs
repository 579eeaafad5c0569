//! Leak bounds, safe key lengths and the defender's equilibrium.
//!
//! The game is that of Doychev and Köpf, *Rational Protection Against Timing Attacks*. The
//! defender commits to a backend, a key length and a few release times; the adversary then spends
//! the key's lifetime on measurements and search. A [`Game`] says which commitments are safe, a
//! [`Menu`] what each costs, and [`Game::solve`] picks the cheapest safe one. A [`Review`] judges a
//! stored plan again, and a server starts only with one that is [`Deployable`]. Nothing here does I/O.
//!
//! ```
//! use ctopt_game::*;
//!
//! let year = Lifetime::from_seconds(365.0 * 86_400.0)?;
//! let threat = Threat::new(year, Rate::per_second(100.0)?, Adversary::Concurrent, Bound::Tight)?;
//! let reference = Keys::new(Family::SafePrime, None)?.reference(2048)?;
//! let game = Game::new(threat, reference, Terms::default())?;
//! let two_times = Timing::Leaky(Buckets::new(2)?);
//! assert_eq!(game.exposure(two_times).min_key_bits(), Some(2066));
//!
//! // A plan that a server can run, in a standard group: the exponent grows from 225 bits.
//! let terms = Terms { enforcement: Some(Enforcement::default()), ..Terms::default() };
//! let game = Game::new(threat, Group::Ffdhe2048.into(), terms)?;
//! assert_eq!(game.exposure(two_times).min_key_bits(), Some(323));
//! # Ok::<(), Error>(())
//! ```

mod adversary;
mod bound;
mod cell;
mod enforcement;
mod equilibrium;
mod error;
mod exposure;
mod keys;
mod menu;
mod padding;
mod quantity;
mod review;
mod safety;
mod sieve;

pub use adversary::{Response, Threat};
pub use bound::leak_bits;
pub use cell::{Cell, ReleasedCost};
pub use ctopt_bucketing::quantile;
pub use ctopt_formats::{Adversary, Attack, Bound, Family, Group};
pub use enforcement::{DITHER_FLOOR, EnforcedLoss, Enforcement, RESIDUAL_FLOOR};
pub use equilibrium::{Equilibrium, Gap, SafeOffer};
pub use error::Error;
pub use exposure::{Exposure, Timing};
pub use keys::{Keys, Reference, check_covered};
pub use menu::{Menu, Offer};
pub use padding::{Bucketed, Ceiling, Headroom, Padding, Stalls, checked_worst_case};
pub use quantity::{Buckets, Lifetime, MaxLoss, Queries, Rate};
pub use review::{
    Contradiction, Deployable, Flaw, NotDeployable, Padded, Review, ReviewError, is_proved,
};
pub use safety::{Game, Terms};
