"""Times `till data add` and a join on the real Online Retail II lines.

Two goals: adding the last month is no slower than importing all the lines, and importing them as four tables
takes at most twice as long as importing them as one. Exits with 1 on a miss.

    python benchmarks/add_and_join.py target/release/till DATA

Needs pandas, pyarrow, a Unix, and 300 MB in the work folder, where the input files are kept.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import SHEETS, Process, measure

REVENUE = 18_979_986.517
TABLES = ["items.csv", "orders.csv", "products.csv", "customers.csv"]


def make_inputs(source: Path, work: Path) -> None:
    import pandas

    first, second = (pandas.read_parquet(source / name) for name in SHEETS.values())
    lines = pandas.concat([first[first["InvoiceDate"] < "2010-12-01"], second])
    lines["Customer ID"] = lines["Customer ID"].astype("Int64")
    lines["StockCode"] = lines["StockCode"].str.strip().str.upper()
    # The added file is the last whole month and the days after it, and repeats a week that is stored already.
    files = {
        "earlier.csv": lines[lines["InvoiceDate"] < "2011-11-08"],
        "month.csv": lines[lines["InvoiceDate"] >= "2011-11-01"],
        "items.csv": lines[["Invoice", "StockCode", "Quantity", "Price"]],
        "orders.csv": lines[["Invoice", "InvoiceDate", "Customer ID", "Country"]].drop_duplicates("Invoice"),
    }
    # Costs, categories and names are invented, since the real data has none.
    products = lines.groupby("StockCode", as_index=False).agg({"Description": "first", "Price": "median"})
    products["Unit cost"] = (products.pop("Price") / 2).round(2)
    files["products.csv"] = products.assign(Category="Shelf " + products["StockCode"].str[:2])
    customers = lines[["Customer ID"]].dropna().drop_duplicates()
    ids = customers["Customer ID"].astype(str)
    files["customers.csv"] = customers.assign(Name="Customer " + ids, Email=ids + "@example.com")
    files["all.csv"] = lines
    work.mkdir(parents=True, exist_ok=True)
    for name, table in files.items():
        table.to_csv(work / "draft", index=False)
        (work / "draft").rename(work / name)


def median_run(till: Path, work: Path, commands: list[list[str]], repeats: int) -> Process:
    """Times the last of some `till data` commands, each round in an empty home."""
    runs = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as home:
            for action, *files in commands:
                paths = [work / file for file in files]
                run = measure([till.resolve(), "data", action, *paths, "--json", "--home", home])
            runs.append(run)
    # A fast wrong answer counts for nothing.
    if abs(run.json()["revenue"] - REVENUE) > 0.001:
        sys.exit(f"{commands} gave a revenue of {run.json()['revenue']}")
    return sorted(runs, key=lambda run: run.wall)[repeats // 2]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("till", type=Path, help="the binary to time")
    parser.add_argument("data", type=Path, help="the folder with the two Parquet files")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir()) / "till-add-benchmark")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each piece of work")
    parser.add_argument("--inputs-only", action="store_true", help="write the input files and stop")
    args = parser.parse_args()
    work = args.work.resolve()
    if args.inputs_only:
        make_inputs(args.data, work)
        return 0
    if not (work / "all.csv").exists():
        # In a process of its own, because a child's peak memory starts from its parent's.
        subprocess.run([sys.executable, *sys.argv, "--inputs-only"], check=True)

    cases = {
        "import all the lines": [["import", "all.csv"]],
        "add the last month": [["import", "earlier.csv"], ["add", "month.csv"]],
        "import them as four tables": [["import", *TABLES]],
    }
    runs = {name: median_run(args.till, work, commands, args.repeats) for name, commands in cases.items()}
    print("| work | wall clock | CPU | peak memory |\n|---|---|---|---|")
    for name, run in runs.items():
        print(f"| {name} | {run.wall:.1f} s | {run.cpu:.1f} s | {run.peak_bytes / 1e6:,.0f} MB |")
    plain, added, joined = runs.values()
    print()
    for name, run, goal in (("add", added, 1), ("join", joined, 2)):
        cpu, wall = run.cpu / plain.cpu, run.wall / plain.wall
        print(f"{name} / import: {cpu:.2f} by CPU, {wall:.2f} by clock (goal {goal})")
    return 0 if added.cpu <= plain.cpu and joined.cpu <= 2 * plain.cpu else 1


if __name__ == "__main__":
    sys.exit(main())
