"""Times one blinded exponentiation for each line that `ctopt bench` sends.

Python's integers are not constant-time, so this blinding shows what to count, and is not one to
deploy.
"""

import secrets
import sys
import time

GENERATOR = 2


def blinded_pow(base: int, key: int, modulus: int, inverse_public: int) -> int:
    """base^key, with the key applied to base * g^k for a fresh k."""
    k = secrets.randbits(key.bit_length())
    blinded = base * pow(GENERATOR, k, modulus) % modulus
    return pow(blinded, key, modulus) * pow(inverse_public, k, modulus) % modulus


def main() -> None:
    for line in sys.stdin:
        base, key, modulus = (int(field, 16) for field in line.split())
        # A server works this out once for its key, so it is not timed.
        inverse_public = pow(GENERATOR, -key, modulus)
        start = time.perf_counter_ns()
        result = blinded_pow(base, key, modulus, inverse_public)
        print(time.perf_counter_ns() - start, f"{result:x}", flush=True)


if __name__ == "__main__":
    main()
