#!/usr/bin/env python3
"""Time the run history with 1,000 runs and with 100,000.

Usage: benchmarks/history.py TILL

Exits 1 if the larger history opens more than twice as slowly. One real run is copied to make the
others: a summary line each, and an empty file in place of each trace, which listing never opens.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

SIZES = (1_000, 100_000)
ROUNDS = 41
OPENING = ("/runs", "/api/runs")
# These find nothing, so they read the whole index. They are reported, and have no goal.
SCANNING = ("/runs?search=unheard", "/?session=unheard")
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def fill(till: Path, home: Path, size: int) -> None:
    ask = [str(till), "ask", "Top 5 countries by revenue in 2010", "--session", "first"]
    subprocess.run(ask, env={"TILL_HOME": str(home)}, cwd=home, check=True, capture_output=True)
    index = home / "traces" / "traces.jsonl"
    run = json.loads(index.read_text())
    with index.open("a") as lines:
        for number in range(1, size):
            copy = run | {"id": f"copy-{number}", "session": f"session-{number // 5}"}
            print(json.dumps(copy, separators=(",", ":")), file=lines)
            (home / "traces" / "runs" / f"copy-{number}.jsonl").touch()


@contextmanager
def server(till: Path, size: int) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as home:
        fill(till, Path(home), size)
        serve = [str(till), "serve", "--port", "0"]
        with subprocess.Popen(
            serve, env={"TILL_HOME": home}, cwd=home, stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                assert process.stdout
                yield process.stdout.readline().split()[-1]
            finally:
                process.terminate()


def milliseconds(url: str) -> float:
    started = time.perf_counter()
    with DIRECT.open(url) as response:
        response.read()
    return (time.perf_counter() - started) * 1000


def medians(servers: list[str], path: str, rounds: int) -> list[float]:
    """The servers take turns, so that other load on the machine falls on both alike."""
    samples = [[milliseconds(address + path) for address in servers] for _ in range(rounds)]
    return [statistics.median(times) for times in zip(*samples, strict=True)]


def main(till: Path) -> int:
    worst = 0.0
    with ExitStack() as stack:
        servers = [stack.enter_context(server(till, size)) for size in SIZES]
        print("| page | 1,000 runs | 100,000 runs | ratio |\n|---|---|---|---|")
        for path in OPENING + SCANNING:
            small, large = medians(servers, path, ROUNDS if path in OPENING else 5)
            print(f"| `{path}` | {small:.1f} ms | {large:.1f} ms | {large / small:.2f} |")
            if path in OPENING:
                worst = max(worst, large / small)
    return int(worst > 2)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]).resolve()))
