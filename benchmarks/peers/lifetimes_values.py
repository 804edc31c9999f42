"""Times lifetimes on a year's estimate for each customer and a backtest, from the sale lines in a data frame.

Usage: lifetimes_values.py RUNS SHEET...
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

from lifetimes import BetaGeoFitter, GammaGammaFitter
from lifetimes.utils import summary_data_from_transaction_data

GOLDEN = Path(__file__).resolve().parents[2] / "golden"


def estimate(lines: Any, end: str, days: int) -> Any:
    customers = summary_data_from_transaction_data(
        lines, "customer", "day", "amount", observation_period_end=end, freq_multiplier=7
    )
    habits = customers["frequency"], customers["recency"], customers["T"]
    repeating = customers[customers["frequency"] > 0]
    spending = GammaGammaFitter().fit(repeating["frequency"], repeating["monetary_value"])
    value = spending.conditional_expected_average_profit(customers["frequency"], customers["monetary_value"])
    return BetaGeoFitter().fit(*habits).predict(days / 7, *habits) * value


def main(runs: int, sheets: list[Path]) -> None:
    sys.path.insert(0, str(GOLDEN))
    import oracle

    db = oracle.connect(sheets)
    db.execute("SET enable_progress_bar = false")
    sales = """SELECT customer, day, amount::DOUBLE AS amount FROM lines
        WHERE kind = 'sale' AND customer IS NOT NULL"""
    lines = db.execute(sales).df()
    seconds = []
    for _ in range(runs):
        started = time.perf_counter()
        leaders = estimate(lines, "2011-12-09", 365).nlargest(2)
        estimate(lines, "2011-06-09", 183).sum()
        seconds.append(time.perf_counter() - started)
    print(json.dumps({"seconds": seconds, "rows": [[customer] for customer in leaders.index]}))


if __name__ == "__main__":
    main(int(sys.argv[1]), [Path(sheet) for sheet in sys.argv[2:]])
