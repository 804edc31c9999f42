"""Prints the first rows that the analyses' tables must have on Online Retail II, computed with DuckDB."""

import json
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[4] / "golden"))
import oracle

SETUP = """
CREATE VIEW dated AS SELECT *, strftime(day, '%Y-%m') AS month FROM lines;
CREATE VIEW sales AS SELECT * FROM dated WHERE kind = 'sale';
CREATE MACRO moved(key) AS TABLE
    SELECT COLUMNS(lambda c: c = key) AS name, sum(if(month = '2011-04', amount, -amount)) AS change
    FROM dated WHERE month IN ('2011-03', '2011-04') GROUP BY 1 HAVING name IS NOT NULL;
CREATE VIEW ranked AS
    SELECT *, row_number() OVER w AS place, count(*) OVER () AS size, sum(spent) OVER () AS whole,
           sum(spent) OVER w AS running
    FROM (SELECT customer, monetary AS spent FROM customers) WINDOW w AS (ORDER BY spent DESC, customer);
CREATE VIEW order_values AS SELECT order_id, sum(amount)::DOUBLE AS value FROM sales GROUP BY 1;
CREATE VIEW overdue AS
    SELECT customer, recency AS days_since, usual_gap, monetary AS revenue FROM customers JOIN (
        SELECT customer, count(*) AS days, median(gap) AS usual_gap FROM (
            SELECT customer, day - lag(day) OVER (PARTITION BY customer ORDER BY day) AS gap
            FROM (SELECT DISTINCT customer, day FROM sales)) GROUP BY 1) USING (customer)
    WHERE days >= 4 AND recency BETWEEN 31 AND 180 AND recency > 2 * usual_gap;
CREATE VIEW products AS
    SELECT product, max(day) FILTER (kind = 'sale') AS last_sale, sum(amount) AS revenue,
           sum(amount) FILTER (day > DATE '2011-12-09' - 180) AS recent,
           sum(amount) FILTER (day BETWEEN '2010-06-13' AND '2010-12-09') AS earlier,
           last_sale > DATE '2011-12-09' - 180 AS on_sale
    FROM lines GROUP BY 1;
CREATE TABLE baskets AS SELECT DISTINCT order_id, product FROM sales;
CREATE TABLE reach AS SELECT product, count(*) AS orders FROM baskets GROUP BY 1;
"""

APRIL = {"kind": "explain-change", "period": "2011-04"}
CAKESTAND = [{"dimension": "product", "op": "is", "values": ["22423"]}]
CUSTOMER = {"kind": "profile", "filters": [{"dimension": "customer", "op": "is", "values": ["14646"]}]}

# A request, some words of a table's title, and the SQL for its first rows under the table's own column names.
CASES: list[tuple[dict[str, Any], str, str]] = [
    (
        {"kind": "overview"},
        "new customers",
        """SELECT sum(amount) AS revenue, count(DISTINCT order_id) FILTER (kind = 'sale') AS orders,
            count(DISTINCT customer) FILTER (kind = 'sale') AS customers,
            count(DISTINCT customer) FILTER (cohort = month) AS new_customers,
            sum(amount) FILTER (kind = 'sale') / orders AS average_order_value,
            -sum(amount) FILTER (kind = 'return') / sum(amount) FILTER (kind = 'sale') AS return_rate
        FROM dated WHERE month IN ('2011-11', '2011-10', '2010-11') GROUP BY month ORDER BY month DESC""",
    ),
    (
        {"kind": "overview", "period": "this_year"},
        "Changes",
        """SELECT sum(amount) FILTER (year(day) = 2011)
            / sum(amount) FILTER (day BETWEEN '2010-01-01' AND '2010-12-09') - 1 AS revenue_change_rate
        FROM lines""",
    ),
    (
        APRIL,
        "by trading days",
        """SELECT count(DISTINCT day) FILTER (kind = 'sale' AND month = '2011-04')
                - count(DISTINCT day) FILTER (kind = 'sale' AND month = '2011-03') AS trading_days_change,
            trading_days_change * sum(amount) FILTER (month = '2011-03')
                / count(DISTINCT day) FILTER (kind = 'sale' AND month = '2011-03') AS revenue_change
        FROM dated""",
    ),
    *(
        (
            APRIL,
            f"by {key}",
            f"SELECT name AS {key}, change AS revenue_change FROM moved('{key}') ORDER BY 2 LIMIT 5",
        )
        for key in ("customer", "product", "country")
    ),
    (
        {"kind": "concentration"},
        "Concentration",
        """SELECT place AS count, running / whole AS revenue_share FROM ranked
        WHERE place IN (size // 100, size // 50, size // 20, size // 10, size // 5) ORDER BY place""",
    ),
    (
        {"kind": "concentration"},
        "ABC",
        """SELECT count(*) AS count, sum(spent) AS revenue FROM ranked,
            (SELECT min(place) FILTER (running >= 0.8 * whole) AS a,
                    min(place) FILTER (running >= 0.95 * whole) AS b FROM ranked)
        GROUP BY place > a, place > b ORDER BY min(place)""",
    ),
    (
        {"kind": "distribution"},
        "Spread",
        """SELECT count(*) AS count, avg(value) AS mean, median(value) AS median,
            quantile_cont(value, 0.25) AS lower_quartile, quantile_cont(value, 0.75) AS upper_quartile,
            quantile_cont(value, 0.9) AS percentile_90 FROM order_values""",
    ),
    (
        {"kind": "distribution"},
        "Bands",
        "SELECT count(*) AS count FROM order_values GROUP BY floor(value / 100) ORDER BY min(value) LIMIT 10",
    ),
    (
        {"kind": "pairs"},
        "together",
        """SELECT count(*) AS orders_with_both, count(*) / least(x.orders, y.orders) AS confidence,
            count(*) * (SELECT count(*) FROM order_values) / (x.orders * y.orders) AS lift
        FROM baskets a JOIN baskets b ON a.order_id = b.order_id AND a.product < b.product
            JOIN reach x ON x.product = a.product JOIN reach y ON y.product = b.product
        GROUP BY a.product, b.product, x.orders, y.orders ORDER BY 1 DESC, 2 LIMIT 10""",
    ),
    (
        {"kind": "pairs", "filters": CAKESTAND},
        "bought with",
        """SELECT product, count(*) AS orders_with_both,
            count(*) / (SELECT orders FROM reach WHERE product = '22423') AS confidence
        FROM baskets WHERE product <> '22423'
            AND order_id IN (SELECT order_id FROM baskets WHERE product = '22423')
        GROUP BY 1 ORDER BY 2 DESC LIMIT 5""",
    ),
    ({"kind": "win-back"}, "to win back", "FROM overdue ORDER BY revenue DESC, customer"),
    (
        {"kind": "win-back"},
        "Overdue",
        "SELECT count(*) AS overdue_customers, sum(revenue) AS revenue FROM overdue",
    ),
    (
        {"kind": "anomalies"},
        "large orders",
        'SELECT order_id AS "order", value AS amount FROM order_values ORDER BY 2 DESC LIMIT 5',
    ),
    (
        {"kind": "anomalies", "period": "2011-06", "by": "order"},
        "large orders",
        """SELECT '556444' AS "order", order_id AS reversed_by, -sum(amount) AS reversed_amount
        FROM classified WHERE order_id = 'C556445' GROUP BY 2""",
    ),
    (
        {"kind": "product-review"},
        "lowest revenue",
        "SELECT product, recent AS revenue FROM products WHERE on_sale ORDER BY 2, 1 LIMIT 10",
    ),
    (
        {"kind": "product-review"},
        "fell most",
        "SELECT product, recent - earlier AS revenue_change FROM products WHERE on_sale ORDER BY 2 LIMIT 10",
    ),
    (
        {"kind": "product-review"},
        "no sale since",
        "SELECT product, revenue, last_sale FROM products WHERE NOT on_sale ORDER BY 2 DESC LIMIT 10",
    ),
    (
        {"kind": "product-review"},
        "The range",
        """SELECT count(*) FILTER (on_sale) AS on_sale,
            count(*) FILTER (NOT products.on_sale) AS no_longer_selling FROM products""",
    ),
    (
        CUSTOMER,
        "units",
        """SELECT sum(amount) AS revenue, count(DISTINCT order_id) FILTER (kind = 'sale') AS orders,
            sum(quantity) AS units FROM lines WHERE customer = '14646'""",
    ),
    (
        CUSTOMER,
        "Standing",
        """SELECT place AS rank, spent / (SELECT sum(amount) FROM lines) AS revenue_share
        FROM ranked WHERE customer = '14646'""",
    ),
]


def main(sheets: list[Path]) -> None:
    db = oracle.connect(sheets)
    db.execute("SET enable_progress_bar = false;" + SETUP)
    cases = []
    for request, table, sql in CASES:
        result = db.execute(sql)
        names = [column[0] for column in result.description]
        rows = [dict(zip(names, map(oracle.plain, row), strict=True)) for row in result.fetchall()]
        cases.append({"request": request, "table": table, "rows": rows})
    print(json.dumps(cases))


if __name__ == "__main__":
    main([Path(sheet) for sheet in sys.argv[1:]])
