#!/usr/bin/env python3
"""Run the notebooks through the evcxr kernel on the sample data, and store their outputs.

With --as-rust, print their code as one Rust program instead, which needs no kernel.
"""

import argparse
import os
import tempfile
import time
from itertools import groupby
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

HERE = Path(__file__).resolve().parent
# A cell that ends in anything else is an expression, whose value the kernel displays.
STATEMENT_ENDS = (";", "}")


def read(path: Path) -> Any:
    return nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]


def first_cell(path: Path) -> str:
    return next(str(cell.source) for cell in read(path).cells if cell.cell_type == "code")


def as_rust(paths: list[Path]) -> str:
    lines = ["fn main() -> anyhow::Result<()> {"]
    for path in paths:
        lines.append("{")
        for cell in read(path).cells:
            if cell.cell_type == "code":
                code = "\n".join(line for line in cell.source.splitlines() if not line.startswith(":"))
                lines.append(code if code.endswith(STATEMENT_ENDS) else f"{code}.evcxr_display();")
        lines.append("}")
    return "\n".join([*lines, "Ok(())", "}"])


def execute(path: Path, client: NotebookClient) -> None:
    notebook = client.nb = read(path)
    cells = [(index, cell) for index, cell in enumerate(notebook.cells) if cell.cell_type == "code"]
    seconds = []
    # People run cells again, so the last one runs twice.
    for count, (index, cell) in enumerate([*cells, cells[-1]], start=1):
        started = time.monotonic()
        client.execute_cell(cell, index, execution_count=count)
        seconds.append(f"{time.monotonic() - started:.0f}")
        # The kernel reports a failed `?` as text on stderr, and the cell as a success.
        # Cargo's progress goes there too, and would put local paths in the notebook.
        shown = [output for output in cell.outputs if output.get("name") != "stderr"]
        # A cell that ends in a loop has the value (), which says nothing.
        shown = [output for output in shown if output.get("data") != {"text/plain": "()"}]
        if not shown and ("println!" in cell.source or not cell.source.endswith(STATEMENT_ENDS)):
            raise SystemExit(f"{path.name}: cell {index} displayed nothing: {cell.outputs}")
        cell.outputs = shown
    nbformat.write(notebook, path)  # type: ignore[no-untyped-call]
    print(f"{path.name}: seconds for each cell: {', '.join(seconds)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, default=sorted(HERE.glob("*.ipynb")))
    parser.add_argument("--as-rust", action="store_true")
    args = parser.parse_args()
    if args.as_rust:
        print(as_rust(args.notebooks))
        return
    with tempfile.TemporaryDirectory() as empty_home:
        os.environ["TILL_HOME"] = empty_home
        # A new kernel analyses every dependency again, so notebooks with the same first cell share one.
        for _, group in groupby(sorted(args.notebooks, key=first_cell), key=first_cell):
            paths = list(group)
            client = NotebookClient(
                read(paths[0]),
                timeout=3600,
                startup_timeout=600,
                record_timing=False,
                coalesce_streams=True,
                resources={"metadata": {"path": HERE}},
            )
            with client.setup_kernel():
                for path in paths:
                    execute(path, client)


if __name__ == "__main__":
    main()
