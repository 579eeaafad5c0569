//! Leak bounds, safe key lengths and the defender's equilibrium.
