#!/usr/bin/env python3
"""Run the notebooks through the evcxr kernel on the sample data, and store their outputs.

With --as-rust, print their code as one Rust program instead, which needs no kernel.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

HERE = Path(__file__).resolve().parent


def read(path: Path) -> Any:
    return nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]


def as_rust(paths: list[Path]) -> str:
    lines = ["fn main() -> anyhow::Result<()> {"]
    for path in paths:
        lines.append("{")
        for cell in read(path).cells:
            if cell.cell_type == "code":
                code = "\n".join(line for line in cell.source.splitlines() if not line.startswith(":"))
                lines.append(code if code.endswith(";") else f"{code}.evcxr_display();")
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
        has_display = any("text/html" in output.get("data", {}) for output in cell.outputs)
        if not has_display and not cell.source.endswith(";"):
            raise SystemExit(f"{path.name}: cell {index} displayed nothing: {cell.outputs}")
        # Cargo's progress would put local paths in the notebook.
        cell.outputs = [output for output in cell.outputs if output.output_type != "stream"]
    nbformat.write(notebook, path)  # type: ignore[no-untyped-call]
    print(f"{path.name}: seconds for each cell: {', '.join(seconds)}")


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
        client = NotebookClient(
            read(args.notebooks[0]),
            timeout=3600,
            startup_timeout=600,
            record_timing=False,
            resources={"metadata": {"path": HERE}},
        )
        # A new kernel analyses every dependency again, so the notebooks share one. Each opens its own `till`.
        with client.setup_kernel():
            for path in args.notebooks:
                execute(path, client)


if __name__ == "__main__":
    main()
