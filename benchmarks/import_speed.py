"""Times `till data import` on the real Online Retail II lines.

Two goals: a two-sheet xlsx imports at least 5 times as fast as pandas with openpyxl reads it, and a CSV of
ten times the lines imports in at most 12 times the time of the real size, under 3 GB. Exits with 1 on a miss.

    python benchmarks/import_speed.py target/release/till DATA

Needs pandas, pyarrow and openpyxl, a Unix, and 1.2 GB in the work folder, where the input files are kept.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import SHEETS, Process, measure

LINES = 1_067_371
WORKBOOK_REVENUE = 18_979_986.517
READ_WITH_PANDAS = (
    "import sys, pandas; sheets = pandas.read_excel(sys.argv[1], sheet_name=None, engine='openpyxl');"
    "print(sum(map(len, sheets.values())))"
)


def write_workbook(source: Path, target: Path) -> None:
    """Writes the sheets as the original has them: ids that are all digits are numbers."""
    import openpyxl
    import pyarrow.parquet

    book = openpyxl.Workbook(write_only=True)
    for title, name in SHEETS.items():
        sheet, table = book.create_sheet(title), pyarrow.parquet.read_table(source / name)
        sheet.append(table.column_names)
        for invoice, code, *rest in zip(*(column.to_pylist() for column in table.columns), strict=True):
            sheet.append([int(cell) if cell.isdigit() else cell for cell in (invoice, code)] + rest)
    book.save(target)


def write_csv(source: Path, target: Path, copies: int) -> None:
    """Each copy has orders and customers of its own, as a shop of that many times the size would."""
    import pandas

    lines = pandas.concat([pandas.read_parquet(source / name) for name in SHEETS.values()])
    customers = lines["Customer ID"].astype("Int64")
    for copy in range(copies):
        own = lines.assign(
            **{"Invoice": lines["Invoice"] + f"-{copy}", "Customer ID": customers + 100_000 * copy}
        )
        own.to_csv(target, index=False, header=copy == 0, mode="a" if copy else "w")


def make_inputs(source: Path, work: Path) -> None:
    writers: dict[str, Callable[[Path], None]] = {
        "1x.csv": lambda target: write_csv(source, target, 1),
        "10x.csv": lambda target: write_csv(source, target, 10),
        "real.xlsx": lambda target: write_workbook(source, target),
    }
    work.mkdir(parents=True, exist_ok=True)
    for name, write in writers.items():
        if not (work / name).exists():
            print(f"writing {work / name}", file=sys.stderr)
            write(work / "draft")
            (work / "draft").rename(work / name)


def import_file(till: Path, file: Path, repeats: int) -> Process:
    """The median run by CPU time, each into an empty home."""
    runs = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as home:
            runs.append(measure([str(till.resolve()), "data", "import", str(file), "--json", "--home", home]))
    return sorted(runs, key=lambda run: run.cpu)[repeats // 2]


def check_results(workbook: Process, pandas: Process, single: Process, tenfold: Process) -> None:
    """A fast wrong answer counts for nothing."""
    book, one, ten = (json.loads(run.output) for run in (workbook, single, tenfold))
    rows = (book["read"], int(pandas.output), one["read"], ten["read"])
    revenues_agree = (
        abs(book["revenue"] - WORKBOOK_REVENUE) < 0.001 and abs(ten["revenue"] - 10 * one["revenue"]) < 0.01
    )
    if rows != (LINES, LINES, LINES, 10 * LINES) or not revenues_agree:
        sys.exit(
            f"wrong results: rows {rows}, revenues {book['revenue']}, {one['revenue']}, {ten['revenue']}"
        )


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("till", type=Path, help="the binary to time")
    parser.add_argument("data", type=Path, help="the folder with the two Parquet files")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir()) / "till-import-benchmark")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each import; pandas runs once")
    parser.add_argument("--inputs-only", action="store_true", help="write the input files and stop")
    args = parser.parse_args()
    args.work = args.work.resolve()
    if args.inputs_only:
        make_inputs(args.data, args.work)
        return 0
    # In a process of its own, because a child's peak memory starts from its parent's.
    subprocess.run([sys.executable, *sys.argv, "--inputs-only"], check=True)

    workbook, single, tenfold = (
        import_file(args.till, args.work / name, args.repeats) for name in ("real.xlsx", "1x.csv", "10x.csv")
    )
    pandas = measure([sys.executable, "-c", READ_WITH_PANDAS, str(args.work / "real.xlsx")])
    check_results(workbook, pandas, single, tenfold)

    print("| work | wall clock | CPU | peak memory |\n|---|---|---|---|")
    runs = {"xlsx, pandas": pandas, "xlsx, Till": workbook, "CSV, Till": single, "CSV x 10, Till": tenfold}
    for name, run in runs.items():
        print(f"| {name} | {run.wall:.1f} s | {run.cpu:.1f} s | {run.peak_bytes / 1e6:,.0f} MB |")
    speed, growth, peak = pandas.cpu / workbook.cpu, tenfold.cpu / single.cpu, tenfold.peak_bytes / 1e9
    print(f"\nxlsx, pandas / Till: {speed:.1f} by CPU, {pandas.wall / workbook.wall:.1f} by clock (goal 5)")
    print(f"CSV, x 10 / x 1: {growth:.1f} by CPU, {tenfold.wall / single.wall:.1f} by clock (goal 12)")
    print(f"CSV x 10: {peak:.2f} GB (goal 3)")
    return 0 if speed >= 5 and growth <= 12 and peak < 3 else 1


if __name__ == "__main__":
    sys.exit(main())
