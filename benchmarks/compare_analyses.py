"""Three analyses on Till, against the same figures from DuckDB and lifetimes, and at ten times the lines."""

import json
from pathlib import Path
from statistics import median
from typing import Any

from harness import Bench, Row, require_rows, versus

REQUESTS = {
    "overview": {"kind": "overview", "period": "2011-11"},
    "explain-change": {"kind": "explain-change", "period": "2011-04"},
    "customer-value": {"kind": "customer-value"},
}
RUNS = "6"


def warm(result: dict[str, Any]) -> float:
    """The first run only warms up."""
    return float(median(result["seconds"][1:]))


def on_till(bench: Bench, name: str, sheets: list[Path]) -> dict[str, Any]:
    data = bench.home(name, sheets) / "data"
    return {
        kind: bench.library(["analysis", data, json.dumps(request), RUNS]).json()
        for kind, request in REQUESTS.items()
    }


def rows(bench: Bench) -> list[Row]:
    till, tenfold = on_till(bench, "real", bench.sheets), on_till(bench, "tenfold", bench.tenfold())
    peers = bench.peer("duckdb_analyses.py", [RUNS, *bench.sheets]).json()
    for kind in ("overview", "explain-change"):
        require_rows(kind, peers[kind]["rows"], till[kind]["rows"])
    # The peer keeps reversed orders and Till does not, so only the leaders are compared.
    peers["customer-value"] = bench.peer("lifetimes_values.py", [RUNS, *bench.sheets]).json()
    require_rows("customer-value", peers["customer-value"]["rows"], till["customer-value"]["rows"])

    goals = [("overview", "DuckDB", 1), ("explain-change", "DuckDB", 1), ("customer-value", "lifetimes", 0.1)]
    own = "Till at the real size"
    return [
        *(versus(kind, peer, warm(peers[kind]), warm(till[kind]), "ms", goal) for kind, peer, goal in goals),
        *(
            versus(f"10 × the lines, {kind}", own, warm(till[kind]), warm(tenfold[kind]), "ms", 12)
            for kind in till
        ),
    ]
