"""What the benchmarks share: starting and timing processes, and the rows of the table."""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parent
SHEETS = {"Year 2009-2010": "year_2009_2010.parquet", "Year 2010-2011": "year_2010_2011.parquet"}

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Process:
    """One process, from start to exit."""

    wall: float
    cpu: float
    peak_bytes: int
    output: str

    def json(self) -> Any:
        return json.loads(self.output)


def measure(command: Command, variables: dict[str, str] | None = None) -> Process:
    """Runs with none of the caller's keys or settings, and away from any .env."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, env=variables or {}, cwd=folder)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        if process.returncode != 0:
            sys.exit(
                f"{' '.join(map(str, command))} failed with status {process.returncode}\n{output.read()}"
            )
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Process(wall, usage.ru_utime + usage.ru_stime, peak_bytes, output.read())


@dataclass
class Bench:
    binaries: Path
    python: Path
    sheets: list[Path]
    work: Path
    imported: set[str] = field(default_factory=set)

    def home(self, name: str = "real", sheets: list[Path] | None = None) -> Path:
        """A home that holds these sheets, imported by the binary that is being measured."""
        home = self.work / f"home-{name}"
        if name not in self.imported:
            shutil.rmtree(home, ignore_errors=True)
            self.till(home, ["data", "import", *(sheets or self.sheets)])
            self.imported.add(name)
        return home

    def tenfold(self) -> list[Path]:
        """The sheets at ten times their lines, made once."""
        copies = [self.work / f"tenfold-{sheet.name}" for sheet in self.sheets]
        for sheet, copy in zip(self.sheets, copies, strict=True):
            if not copy.exists():
                self.peer("tenfold.py", [sheet, copy])
        return copies

    def till(self, home: Path, arguments: Command, variables: dict[str, str] | None = None) -> Process:
        return measure([self.binaries / "till", *arguments, "--json", "--home", home], variables)

    def library(self, arguments: Command) -> Process:
        return measure([self.binaries / "till-benchmarks", *arguments])

    def peer(self, script: str, arguments: Command) -> Process:
        return measure([self.python, HERE / "peers" / script, *arguments])


@dataclass(frozen=True)
class Row:
    work: str
    peer: str
    till: str
    ratio: str
    goal: str
    is_met: bool

    def __str__(self) -> str:
        cells = (self.work, self.peer, self.till, self.ratio, self.goal, "met" if self.is_met else "MISSED")
        return f"| {' | '.join(cells)} |"


def versus(work: str, name: str, peer: float, till: float, unit: str, at_most: float) -> Row:
    """A row whose goal is a ratio. `peer` and `till` are in seconds or bytes."""
    scale = {"ms": 1e3, "MB": 1e-6}[unit]

    def shown(value: float) -> str:
        return f"{value * scale:,.{0 if value * scale >= 100 else 1 if value * scale >= 1 else 2}f} {unit}"

    ratio = till / peer
    return Row(
        work, f"{name}: {shown(peer)}", shown(till), f"{ratio:#.2g}", f"≤ {at_most:g}", ratio <= at_most
    )


def percentile(values: Iterable[float], percent: int) -> float:
    ordered = sorted(values)
    return ordered[math.ceil(len(ordered) * percent / 100) - 1]


def require_rows(case: str, expected: list[list[Any]], found: list[list[Any]]) -> None:
    """A fast wrong answer counts for nothing: each expected row's cells must occur in one found row."""

    def is_same(one: Any, other: Any) -> bool:
        if isinstance(one, int | float) and isinstance(other, int | float):
            return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-5)
        return str(one) == str(other)

    for row in expected:
        if not any(all(any(is_same(cell, own) for own in other) for cell in row) for other in found):
            sys.exit(f"{case}: the peer found {row}, and Till did not: {found[:5]}")


def say(text: str) -> None:
    print(text, file=sys.stderr)
