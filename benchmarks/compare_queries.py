"""The golden queries on Till's engine and on DuckDB, at the real size and at ten times the lines."""

from pathlib import Path
from statistics import median

from harness import CHECKOUT, Bench, Row, percentile, require_rows, say, versus

QUERIES = CHECKOUT / "golden" / "reference-queries.jsonl"


def compare(
    bench: Bench, name: str, sheets: list[Path], repeats: int
) -> tuple[list[float], list[float], int]:
    """Each case's warm time on DuckDB and on Till, and Till's peak memory. A case's first run warms it."""
    runs = str(repeats + 1)
    process = bench.library(["queries", bench.home(name, sheets) / "data", QUERIES, runs])
    till, duckdb = process.json(), bench.peer("duckdb_queries.py", [runs, *sheets]).json()
    for case, result in duckdb.items():
        require_rows(case, result["rows"], till[case]["rows"])
    peer_times, till_times = ([median(side[case]["seconds"][1:]) for case in till] for side in (duckdb, till))
    slowest = sorted(zip(till_times, peer_times, till, strict=True), reverse=True)[:6]
    for own, peer, case in slowest:
        say(f"  slowest, {name}: {case}, {own * 1e3:.1f} ms (DuckDB {peer * 1e3:.1f} ms)")
    return peer_times, till_times, process.peak_bytes


def rows(bench: Bench) -> list[Row]:
    tenfold = bench.tenfold()
    peer, till, memory = compare(bench, "real", bench.sheets, repeats=5)
    peer_10, till_10, memory_10 = compare(bench, "tenfold", tenfold, repeats=3)
    own = "Till at the real size"
    return [
        versus("golden queries, median", "DuckDB", median(peer), median(till), "ms", 0.5),
        versus(
            "golden queries, 95th percentile", "DuckDB", percentile(peer, 95), percentile(till, 95), "ms", 1
        ),
        versus("10 × the lines, median", "DuckDB", median(peer_10), median(till_10), "ms", 1),
        versus(
            "10 × the lines, 95th percentile",
            "DuckDB",
            percentile(peer_10, 95),
            percentile(till_10, 95),
            "ms",
            1,
        ),
        versus("10 × the lines, all queries", own, sum(till), sum(till_10), "ms", 12),
        versus("10 × the lines, peak memory", own, memory, memory_10, "MB", 12),
    ]
