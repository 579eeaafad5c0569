//! Is constant-time code cheaper than leaky code with a longer key and time buckets?.
