"""Measures `ctopt proxy` as it is deployed: a process of its own, with a solved plan and a ledger.

    python3 crates/enforce/benches/proxy.py target/release/ctopt throughput|processor|service

`throughput` needs nginx and wrk, and `processor` needs nginx. It runs on Linux, and exits 1 if a
target is missed.
"""

import argparse
import json
import os
import re
import resource
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

EXAMPLE = Path(__file__).resolve().parents[3] / "examples" / "service"
MEAN_DITHER_NS = 1_600_000
SERVE = ["--plan", "plan.json", "--ledger", "key.ledger"]


def output(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def server(port: int, *command: object) -> Iterator[tuple[str, int]]:
    """Runs a server until the block ends, and gives its URL and process ID."""
    with subprocess.Popen([str(word) for word in command]) as process:
        try:
            while True:
                if process.poll() is not None:
                    sys.exit(f"{command[0]} did not start")
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}", process.pid
        finally:
            process.terminate()


@contextmanager
def proxy(ctopt: Path, upstream: str, *flags: object) -> Iterator[tuple[str, int]]:
    port = free_port()
    addresses = ["--listen", f"127.0.0.1:{port}", "--upstream", upstream]
    with server(port, ctopt, "proxy", *addresses, *flags) as started:
        yield started


@contextmanager
def nginx(upstream: str | None = None) -> Iterator[tuple[str, int]]:
    """One worker that answers by itself, or one for each core that passes requests on."""
    port, workers, pool, action = free_port(), "1", "", "return 200 ok;"
    if upstream:
        workers = "auto"
        pool = f"""upstream pool {{ server {upstream.removeprefix("http://")};
                                    keepalive 1000; keepalive_requests 1000000000; }}"""
        action = 'proxy_pass http://pool; proxy_http_version 1.1; proxy_set_header Connection "";'
    config = Path(f"nginx-{port}.conf").resolve()
    config.write_text(
        f"""daemon off; worker_processes {workers}; pid {config}.pid; error_log stderr;
        events {{ worker_connections 8192; }}
        http {{ access_log off; keepalive_requests 1000000000; {pool}
                server {{ listen 127.0.0.1:{port} backlog=4096 reuseport;
                          location / {{ {action} }} }} }}"""
    )
    with server(port, "nginx", "-c", config) as started:
        yield started


def solve(ctopt: Path, *flags: object) -> dict[str, Any]:
    """Makes a plan and a ledger from times.csv, and gives the plan's choice."""
    shutil.copy(EXAMPLE / "ctopt.toml", ".")
    output(ctopt, "solve", "--config", "ctopt.toml", "--out", "plan.json", *flags)
    output(ctopt, "ledger", "new", *SERVE)
    return dict(json.loads(Path("plan.json").read_text())["choice"])


def load(url: str, *flags: object) -> dict[str, Any]:
    return dict(json.loads(output(sys.executable, EXAMPLE / "load.py", url, *flags)))


def solve_for_a_fast_upstream(ctopt: Path) -> None:
    """Boundaries near 4 and 10 ms, and a deadline that a saturated machine can meet."""
    Path("times.csv").write_text("time_ms\n" + "3\n8\n" * 500)
    solve(ctopt, "--access-rate", "1000000/s", "--key-lifetime", "1day", "--ceiling", "200ms")


def wrk(url: str, seconds: int) -> float:
    report = output("wrk", "-t1", "-c1000", f"-d{seconds}s", url)
    if "Non-2xx" in report or "Socket errors" in report:
        sys.exit(f"not every request was served:\n{report}")
    return float(report.partition("Requests/sec:")[2].split()[0])


def throughput(ctopt: Path, seconds: int) -> bool:
    solve_for_a_fast_upstream(ctopt)
    with (
        nginx() as (upstream, _),
        nginx(upstream) as (rival, _),
        proxy(ctopt, upstream, *SERVE, "--slots", 1000) as (ours, _),
    ):
        turns = [(wrk(ours, seconds // 6), wrk(rival, seconds // 6)) for _ in range(3)]
    for ours_rate, rival_rate in turns:
        print(f"requests a second: ctopt {ours_rate:.0f}, nginx {rival_rate:.0f}")
    ratio = statistics.median(ours_rate / rival_rate for ours_rate, rival_rate in turns)
    print(f"median ratio {ratio:.2f}; the target is at least 0.5")
    return ratio >= 0.5


def processor_seconds(pid: int) -> float:
    """The scheduler's exact count, over all threads. The one in `stat` may be sampled."""
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def processor(ctopt: Path, seconds: int) -> bool:
    solve_for_a_fast_upstream(ctopt)
    with nginx() as (upstream, _), proxy(ctopt, upstream, *SERVE, "--slots", 32) as (url, pid):
        before = processor_seconds(pid)
        result = load(url, "--rate", 1000, "--requests", 1000 * seconds)
        cores = (processor_seconds(pid) - before) / result["seconds"]
    print(f"{result}\n{cores:.3f} of a core; the target is under 0.25")
    return bool(cores < 0.25 and list(result["statuses"]) == ["200"])


def stolen_seconds() -> float:
    """How long a virtual machine's cores have waited for their host, in all."""
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


def service(ctopt: Path, seconds: int, solve_flags: list[str]) -> bool:
    def python_service(keys: int) -> Any:
        port = free_port()
        flags = ["--port", port, "--key-bits", 400, "--keys", keys]
        return server(port, sys.executable, EXAMPLE / "service.py", *flags)

    with python_service(32) as (upstream, _), proxy(ctopt, upstream, "--record", "times.csv") as it:
        load(it[0], "--requests", 1000)
    choice = solve(ctopt, *solve_flags)
    rate = 0.7e9 / choice["mean_cost"]
    capacity = output(ctopt, "capacity", "--plan", "plan.json", "--load", f"{rate}/s",
                      "--utilization", 0.71, "--json")  # fmt: skip
    row = json.loads(capacity)["rows"][0]
    assert row["workers"] == 1, row

    metrics = f"127.0.0.1:{free_port()}"
    with python_service(1) as (upstream, _), proxy(ctopt, upstream, *SERVE, "--metrics", metrics) as it:
        before = stolen_seconds()
        result = load(it[0], "--rate", rate, "--requests", round(rate * seconds))
        print(f"the host took {stolen_seconds() - before:.1f} s of the cores' time")
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        counts = direct.open(f"http://{metrics}/metrics").read().decode()
    print(*re.findall(r"^ctopt_(?:release|planned|deadline).*", counts, re.MULTILINE), sep="\n")
    print(f"boundaries {choice['boundaries']}, and {rate:.1f} requests a second\n{result}")
    released = dict(re.findall(r'^ctopt_released_total{bucket="(\d+)"} (\d+)', counts, re.MULTILINE))
    boundaries = sorted(
        choice["boundaries"][int(bucket)] for bucket, n in released.items() for _ in range(int(n))
    )
    ratio = 0.0
    for name, measured, planned in [
        ("in the slot", boundaries[len(boundaries) * 99 // 100] + MEAN_DITHER_NS, choice["p99"]),
        ("with queueing", result["p99_ms"] * 1e6, row["p99"]),
    ]:
        print(f"p99 {name}: {measured / 1e6:.2f} ms, against the plan's {planned / 1e6:.2f} ms")
        ratio = max(ratio, measured / planned)
    errors = 1 - result["statuses"].get("200", 0) / sum(result["statuses"].values())
    print(f"at most {ratio:.2f} times the plan's, with {errors:.3%} errors; the targets are 1.5 and 0.1%")
    return bool(ratio <= 1.5 and errors < 0.001)


def main() -> None:
    parser = argparse.ArgumentParser(epilog="`service` passes other flags on to `ctopt solve`.")
    parser.add_argument("ctopt", type=lambda path: Path(path).resolve())
    parser.add_argument("measure", choices=["throughput", "processor", "service"])
    parser.add_argument("--seconds", type=int)
    arguments, solve_flags = parser.parse_known_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    os.environ["PATH"] += ":/usr/sbin"
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        if arguments.measure == "throughput":
            is_met = throughput(arguments.ctopt, arguments.seconds or 24)
        elif arguments.measure == "processor":
            is_met = processor(arguments.ctopt, arguments.seconds or 10)
        else:
            is_met = service(arguments.ctopt, arguments.seconds or 300, solve_flags)
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
