#!/usr/bin/env python3
"""Compute a golden set's expected rows with DuckDB, so that they owe nothing to Till's engine.

Runs each case's `sql` over the views of views.sql and rewrites the file with the rows and the data's stamp.
"""

import argparse
import json
import sys
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb

FORMAT = 1
VIEWS = Path(__file__).resolve().with_name("views.sql")
CSV_TYPES = {"Invoice": "VARCHAR", "StockCode": "VARCHAR", "Customer ID": "VARCHAR"}

Case = dict[str, Any]


def connect(parts: list[Path]) -> duckdb.DuckDBPyConnection:
    db = duckdb.connect()
    for number, path in enumerate(parts):
        if path.suffix == ".parquet":
            db.read_parquet(str(path)).create_view(f"part{number}")
        else:
            db.read_csv(str(path), dtype=CSV_TYPES).create_view(f"part{number}")
    selects = (f"SELECT *, {n} AS part FROM part{n}" for n in range(len(parts)))
    db.execute("CREATE VIEW raw AS " + " UNION ALL ".join(selects))
    db.execute(VIEWS.read_text(encoding="utf-8"))
    return db


def plain(value: object) -> object:
    if isinstance(value, (Decimal, float)):
        return round(float(value), 6)
    return value if value is None or isinstance(value, (int, str)) else str(value)


def rows(db: duckdb.DuckDBPyConnection, sql: str) -> list[list[object]]:
    return [[plain(cell) for cell in row] for row in db.execute(sql).fetchall()]


def stamp(db: duckdb.DuckDBPyConnection, name: str) -> dict[str, object]:
    [[lines, last_day]] = rows(db, "SELECT count(*), max(day) FROM classified")
    [[revenue]] = rows(db, "SELECT sum(amount) FROM lines")
    return {"name": name, "lines": lines, "revenue": revenue, "last_day": last_day}


def filled(db: duckdb.DuckDBPyConnection, case: Case, data: dict[str, object]) -> Case:
    if case.get("format", FORMAT) > FORMAT:
        sys.exit(f"{case['id']} is in a newer format than this script reads")
    computed = {"rows": rows(db, case["sql"])} if "sql" in case else {}
    return {"format": FORMAT} | case | computed | {"data": data}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="a golden file")
    parser.add_argument("parts", type=Path, nargs="+", help="Parquet or CSV files")
    parser.add_argument("--check", action="store_true", help="only list stale cases")
    args = parser.parse_args()

    db = connect(args.parts)
    data = stamp(db, args.cases.stem)
    lines = args.cases.read_text(encoding="utf-8").splitlines()
    stored = [json.loads(line) for line in lines if line.strip()]
    fresh = [filled(db, case, data) for case in stored]
    if args.check:
        pairs = zip(stored, fresh, strict=True)
        stale = [old["id"] for old, new in pairs if old != new]
        print(f"{len(stale)} of {len(stored)} cases are stale", *stale, sep="\n")
        return int(bool(stale))
    text = "".join(json.dumps(case, ensure_ascii=False) + "\n" for case in fresh)
    args.cases.write_text(text, encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
