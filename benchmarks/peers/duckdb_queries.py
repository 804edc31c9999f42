"""Times the golden cases' SQL on DuckDB in memory. Usage: duckdb_queries.py RUNS SHEET..."""

import json
import sys
import time
from pathlib import Path

GOLDEN = Path(__file__).resolve().parents[2] / "golden"


def main(runs: int, sheets: list[Path]) -> None:
    sys.path.insert(0, str(GOLDEN))
    import oracle

    db = oracle.connect(sheets)
    db.execute("SET enable_progress_bar = false")
    cases, queries = (
        {case["id"]: case for case in map(json.loads, (GOLDEN / name).read_text("utf-8").splitlines())}
        for name in ("online-retail-ii.jsonl", "reference-queries.jsonl")
    )
    results = {}
    for case in queries:
        seconds = []
        for _ in range(runs):
            started = time.perf_counter()
            rows = db.execute(cases[case]["sql"]).fetchall()
            seconds.append(time.perf_counter() - started)
        results[case] = {"seconds": seconds, "rows": [[oracle.plain(cell) for cell in row] for row in rows]}
    print(json.dumps(results))


if __name__ == "__main__":
    main(int(sys.argv[1]), [Path(sheet) for sheet in sys.argv[2:]])
