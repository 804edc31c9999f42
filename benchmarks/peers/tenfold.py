"""Writes a sheet ten times over, each copy with orders and customers of its own.

Usage: tenfold.py SHEET COPY
"""

import sys
from pathlib import Path

import duckdb

COPIES = """
SELECT sheet.* REPLACE (
    if(copy = 0, Invoice, Invoice || '-' || copy) AS Invoice,
    "Customer ID"::BIGINT + 100000 * copy AS "Customer ID"
) FROM sheet, range(10) AS copies(copy) ORDER BY copy, InvoiceDate, Invoice
"""

if __name__ == "__main__":
    draft = Path(sys.argv[2]).with_suffix(".draft")
    duckdb.read_parquet(sys.argv[1]).create_view("sheet")
    duckdb.execute(f"COPY ({COPIES}) TO ? (FORMAT parquet)", [str(draft)])
    draft.rename(sys.argv[2])
