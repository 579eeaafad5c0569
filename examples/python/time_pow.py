"""Prints the time of one blinded exponentiation a line, in nanoseconds, for `ctopt bench`.

The keys are throwaways. Python's integers are not constant-time, so this blinding shows what to
count, and is not one to deploy.
"""

import argparse
import math
import random
import time


def time_one(rng: random.Random, modulus: int, exponent_bits: int) -> int:
    """Times one operation on a key and an input of its own. The set-up is not timed."""
    key = rng.getrandbits(exponent_bits) | 1 << (exponent_bits - 1)
    base = rng.randrange(2, modulus)
    blind = 0
    while math.gcd(blind, modulus) != 1:
        blind = rng.randrange(2, modulus)
    unblind = pow(blind, -key, modulus)

    start = time.perf_counter_ns()
    result = pow(base * blind % modulus, key, modulus) * unblind % modulus
    blind, unblind = blind * blind % modulus, unblind * unblind % modulus
    elapsed = time.perf_counter_ns() - start

    if result != pow(base, key, modulus):
        raise SystemExit("the blinded result is wrong")
    return elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("modulus_bits", "exponent_bits", "samples", "seed"):
        parser.add_argument(name, type=int)
    args = parser.parse_args()
    rng = random.Random(args.seed)
    # The sizes alone fix the cost, so any odd modulus of the right length will do.
    modulus = rng.getrandbits(args.modulus_bits) | 1 << (args.modulus_bits - 1) | 1
    for _ in range(args.samples):
        print(time_one(rng, modulus, args.exponent_bits))


if __name__ == "__main__":
    main()
