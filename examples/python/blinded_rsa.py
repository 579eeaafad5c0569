"""Times one blinded RSA private operation for each line that `ctopt bench` sends.

Python's integers are not constant-time, so this blinding shows what to count, and is not one to
deploy.
"""

import secrets
import sys
import time


def main() -> None:
    for line in sys.stdin:
        n, e, d, p, q, ciphertext = (int(field, 16) for field in line.split())
        # A server works these out once for its key, so they are not timed.
        dp, dq, q_inverse = d % (p - 1), d % (q - 1), pow(q, -1, p)

        start = time.perf_counter_ns()
        r = secrets.randbelow(n)
        blinded = ciphertext * pow(r, e, n) % n
        mod_p, mod_q = pow(blinded, dp, p), pow(blinded, dq, q)
        padded = (mod_q + q * ((mod_p - mod_q) * q_inverse % p)) * pow(r, -1, n) % n
        elapsed = time.perf_counter_ns() - start

        # PKCS #1 v1.5: two bytes, the padding, a zero, and the message.
        message = padded.to_bytes((n.bit_length() + 7) // 8, "big")[2:].partition(b"\0")[2]
        print(elapsed, f"{int.from_bytes(message, 'big'):x}", flush=True)


if __name__ == "__main__":
    main()
