"""Prints each CDNOW customer's expected purchases, revenue and chance of being active, by lifetimes."""

import json
import sys

import pandas as pd
from lifetimes import BetaGeoFitter, GammaGammaFitter
from lifetimes.utils import summary_data_from_transaction_data

END, WEEKS = "1997-09-30", 39


def main(path: str) -> None:
    lines = pd.read_csv(path, sep=r"\s+", dtype={"customer_id": str, "date": str})
    lines["date"] = pd.to_datetime(lines["date"])
    lines = lines[(lines["dollar_value"] > 0) & (lines["date"] <= END)]
    customers = summary_data_from_transaction_data(
        lines, "customer_id", "date", "dollar_value", observation_period_end=END, freq_multiplier=7
    )
    habits = customers["frequency"], customers["recency"], customers["T"]
    repeating = customers[customers["frequency"] > 0]
    buying = BetaGeoFitter().fit(*habits)
    spending = GammaGammaFitter().fit(repeating["frequency"], repeating["monetary_value"])
    purchases = buying.predict(WEEKS, *habits)
    value = spending.conditional_expected_average_profit(customers["frequency"], customers["monetary_value"])
    figures = zip(purchases, purchases * value, buying.conditional_probability_alive(*habits), strict=True)
    print(json.dumps(dict(zip(customers.index, figures, strict=True))))


if __name__ == "__main__":
    main(sys.argv[1])
