//! Variable-time exponentiation and input blinding, for measuring against constant-time code.
