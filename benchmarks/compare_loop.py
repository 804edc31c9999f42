"""One turn of the agent loop over HTTP: Till, LangGraph and pydantic-ai against the same instant mock."""

import sys
from collections.abc import Callable
from statistics import median
from typing import Any

from harness import Bench, Process, Row, versus
from mock_server import Call, Reply, serve

TURNS = 10
WARM_UP = 10
RUNS = 100


def echo(request: Any) -> Reply:
    calls = sum(message["role"] == "tool" for message in request["messages"])
    return Call("echo", {"n": calls}) if calls + 1 < TURNS else "done"


def seconds_per_turn(start: Callable[[str, str], Process]) -> float:
    """The median run, less the time that the mock spent on that run's requests."""
    with serve(echo) as mock:
        runs: list[float] = start(f"{mock.url}/v1", str(WARM_UP + RUNS)).json()
    if len(mock.seen) != len(runs) * TURNS:
        sys.exit(f"{len(runs)} runs made {len(mock.seen)} requests, and not {TURNS} each")
    served = [request.answered - request.arrived for request in mock.seen]
    net = [seconds - sum(served[run * TURNS : (run + 1) * TURNS]) for run, seconds in enumerate(runs)]
    return median(net[WARM_UP:]) / TURNS


def rows(bench: Bench) -> list[Row]:
    till = seconds_per_turn(lambda url, runs: bench.library(["loop", url, runs]))
    langgraph = seconds_per_turn(lambda url, runs: bench.peer("langgraph_loop.py", [url, runs]))
    pydantic = seconds_per_turn(lambda url, runs: bench.peer("pydantic_loop.py", [url, runs]))
    return [
        versus("one turn of the agent loop", "LangGraph", langgraph, till, "ms", 0.1),
        versus("one turn of the agent loop", "pydantic-ai", pydantic, till, "ms", 0.1),
    ]
