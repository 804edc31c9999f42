"""One question as a whole process: `till ask`, and a pandas script."""

from statistics import median

from harness import Bench, Row, require_rows, versus

QUESTION = "Top 5 countries by revenue in 2010"
REPEATS = 7


def rows(bench: Bench) -> list[Row]:
    # They take turns, so that other load falls on both alike. The first pair warms the file cache.
    pairs = [
        (bench.peer("pandas_ask.py", bench.sheets), bench.till(bench.home(), ["ask", QUESTION, "--quiet"]))
        for _ in range(REPEATS + 1)
    ][1:]
    for pandas, till in pairs:
        require_rows(QUESTION, pandas.json(), till.json()["tables"][0]["rows"])
    peer_time, own_time = (median(run.wall for run in side) for side in zip(*pairs, strict=True))
    peer_memory, own_memory = (median(run.peak_bytes for run in side) for side in zip(*pairs, strict=True))
    return [
        versus("one `till ask`, time", "pandas", peer_time, own_time, "ms", 0.2),
        versus("one `till ask`, peak memory", "pandas", peer_memory, own_memory, "MB", 0.5),
    ]
