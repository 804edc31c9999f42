"""Times the figures of an overview and of explain-change on DuckDB in memory.

Usage: duckdb_analyses.py RUNS SHEET...
"""

import json
import sys
import time
from pathlib import Path

GOLDEN = Path(__file__).resolve().parents[2] / "golden"


def month(name: str) -> str:
    return f"day BETWEEN DATE '{name}-01' AND last_day(DATE '{name}-01')"


def sides(key: str, before: str, after: str) -> str:
    """Revenue, units and whether there was a sale, for each group in each of two months."""
    figures = ", ".join(
        f"""coalesce(sum(amount) FILTER ({when}), 0) AS revenue_{side},
        coalesce(sum(quantity) FILTER ({when}), 0) AS units_{side},
        bool_or(kind = 'sale' AND {when}) AS sold_{side}"""
        for side, when in enumerate([month(before), month(after)])
    )
    return f"""(SELECT {key}, {figures}, revenue_1 - revenue_0 AS change FROM lines
        WHERE day BETWEEN DATE '{before}-01' AND last_day(DATE '{after}-01') GROUP BY {key})"""


def movers(key: str, before: str, after: str, count: int) -> str:
    return f"""SELECT {key}, change FROM {sides(key, before, after)} WHERE {key} IS NOT NULL
        QUALIFY row_number() OVER (ORDER BY change) <= {count}
            OR row_number() OVER (ORDER BY change DESC) <= {count}"""


def one_offs(first: str, last: str, least: int) -> str:
    return f"""SELECT order_id, abs(sum(amount)) AS size FROM lines
        WHERE day BETWEEN DATE '{first}-01' AND last_day(DATE '{last}-01')
        GROUP BY 1 HAVING size >= {least}"""


SQL = {
    "overview": [
        f"""SELECT sum(amount), count(DISTINCT order_id) FILTER (kind = 'sale') AS orders,
            count(DISTINCT customer) FILTER (kind = 'sale'),
            count(DISTINCT customer) FILTER (kind = 'sale' AND is_first_order),
            sum(amount) FILTER (kind = 'sale') / orders,
            -sum(amount) FILTER (kind = 'return') / sum(amount) FILTER (kind = 'sale')
        FROM lines WHERE day BETWEEN '2011-10-01' AND '2011-11-30' OR {month("2010-11")}
        GROUP BY date_trunc('month', day)""",
        """SELECT sum(amount) FILTER (day >= '2011-01-01'),
            sum(amount) FILTER (day BETWEEN '2010-01-01' AND '2010-12-09') FROM lines""",
        """SELECT sum(amount) FROM lines WHERE day BETWEEN '2010-11-01' AND '2011-11-30'
        GROUP BY date_trunc('month', day)""",
        *(movers(key, "2011-10", "2011-11", 3) for key in ("product", "customer")),
        one_offs("2011-11", "2011-11", 286_464),
    ],
    "explain-change": [
        f"""SELECT sum(if({month("2011-04")}, amount, -amount)) FROM lines
        WHERE day BETWEEN '2011-03-01' AND '2011-04-30'""",
        f"""SELECT round((count(DISTINCT day) FILTER (kind = 'sale' AND {month("2011-04")})
            / count(DISTINCT day) FILTER (kind = 'sale' AND {month("2011-03")}) - 1)
            * sum(amount) FILTER ({month("2011-03")}), 4)
        FROM lines WHERE day BETWEEN '2011-03-01' AND '2011-04-30'""",
        f"""SELECT sum(change) FROM {sides("customer", "2011-03", "2011-04")}
        LEFT JOIN customers USING (customer)
        GROUP BY CASE WHEN customer IS NULL THEN 'guests'
            WHEN sold_1 AND NOT sold_0 THEN if(cohort = '2011-04', 'new', 'back')
            WHEN sold_0 AND NOT sold_1 THEN 'absent' ELSE if(change < 0, 'less', 'more') END""",
        f"""SELECT unnest([round(sum((units_1 - units_0) * revenue_0 / units_0), 4),
            round(sum((revenue_1 / units_1 - revenue_0 / units_0) * units_1), 4)])
        FROM {sides("product", "2011-03", "2011-04")} WHERE units_0 > 0 AND units_1 > 0""",
        *(movers(key, "2011-03", "2011-04", 5) for key in ("product", "customer", "country")),
        one_offs("2011-03", "2011-04", 39_536),
    ],
}


def main(runs: int, sheets: list[Path]) -> None:
    sys.path.insert(0, str(GOLDEN))
    import oracle

    db = oracle.connect(sheets)
    db.execute("SET enable_progress_bar = false")
    results = {}
    for kind, statements in SQL.items():
        seconds = []
        for _ in range(runs):
            started = time.perf_counter()
            rows = [row for sql in statements for row in db.execute(sql).fetchall()]
            seconds.append(time.perf_counter() - started)
        results[kind] = {"seconds": seconds, "rows": [[oracle.plain(cell) for cell in row] for row in rows]}
    print(json.dumps(results))


if __name__ == "__main__":
    main(int(sys.argv[1]), [Path(sheet) for sheet in sys.argv[2:]])
