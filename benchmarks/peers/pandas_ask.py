"""The top 5 countries by revenue in 2010, by the rules of golden/views.sql.

Usage: pandas_ask.py SHEET SHEET
"""

import json
import sys

import pandas

COLUMNS = ["Invoice", "StockCode", "Quantity", "Price", "InvoiceDate", "Country"]
NOT_GOODS = "B,POST,DOT,M,C2,C3,D,S,BANK CHARGES,ADJUST,ADJUST2,AMAZONFEE,CRUK,TEST001,TEST002,23444,23574"

if __name__ == "__main__":
    earlier, later = (pandas.read_parquet(sheet, columns=COLUMNS) for sheet in sys.argv[1:])
    lines = pandas.concat([earlier[~earlier["Invoice"].isin(later["Invoice"].unique())], later])
    lines = lines[lines["InvoiceDate"].dt.year == 2010]
    code = lines["StockCode"].str.strip().str.upper()
    goods = lines[~code.isin(NOT_GOODS.split(",")) & ~code.str.startswith("GIFT")]
    revenue = (goods["Quantity"] * goods["Price"]).groupby(goods["Country"]).sum().nlargest(5)
    print(json.dumps(list(revenue.items())))
