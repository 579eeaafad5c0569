"""Times python-rsa's decryption for each `rsa` line that ctopt sends."""

import gc
import sys
import time
from functools import cache

import rsa


@cache
def load_key(*fields: str) -> rsa.PrivateKey:
    key = rsa.PrivateKey(*(int(field, 16) for field in fields))
    rsa.decrypt(rsa.encrypt(b"warm", rsa.PublicKey(key.n, key.e)), key)
    return key


def main() -> None:
    gc.disable()
    for line in sys.stdin:
        *fields, last = line.split()
        key, ciphertext = load_key(*fields), bytes.fromhex(last)
        start = time.perf_counter_ns()
        try:
            message = rsa.decrypt(ciphertext, key)
        except rsa.DecryptionError:
            message = b"\0"  # Not empty: this way ctopt notices if valid padding fails too.
        print(time.perf_counter_ns() - start, message.hex(), flush=True)


if __name__ == "__main__":
    main()
