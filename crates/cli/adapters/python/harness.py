"""An adapter for ctopt. Edit `prepare`, then run: ctopt check --inputs KIND -- python3 adapter.py"""

import gc
import sys
import time
from collections.abc import Callable
OPERATION


def main() -> None:
    gc.disable()  # Cycles are collected below, outside the timed call.
    for count, line in enumerate(sys.stdin):
        operation = prepare([bytes.fromhex(field) for field in line.split()])
        start = time.perf_counter_ns()
        result = operation()
        elapsed = time.perf_counter_ns() - start
        if isinstance(result, bytes):
            result = int.from_bytes(result, "big")
        print(elapsed, f"{abs(result):x}" if isinstance(result, int) else "", flush=True)
        del result  # Or the next timed call would free it.
        if count % 1000 == 999:
            gc.collect()


if __name__ == "__main__":
    main()
