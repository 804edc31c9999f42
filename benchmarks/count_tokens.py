"""What one question sends to claude-haiku-5-5 with every stage on, counted from the requests.

A script plays the agents and makes no mistake, so this is a run with no revision. Claude's tokenizer is not
public, so tokens are estimated from both sides: English and JSON take well over two bytes a token, and hardly
any token spans two words.
"""

import json
import re
import sys
import time
from dataclasses import dataclass
from typing import Any

from harness import CHECKOUT, Bench, Row, require_rows, say
from mock_server import Call, Reply, Seen, serve

PUBLISHED_TOKENS = 326_000
CACHE_MINIMUM = 512
# Long enough that requests sent side by side are seen to overlap.
THINKING_SECONDS = 0.2


@dataclass(frozen=True)
class Script:
    case: str
    draft: str


UK_AND_REST = Script(
    "most-ordered-uk-vs-world",
    "In the United Kingdom, {q1.1.product_name} led with {q1.1.units} units. "
    "Outside the United Kingdom, {q1.2.product_name} led with {q1.2.units} units.",
)
ANOTHER = Script("total-orders-2011", "There were {q1.1.orders} orders in 2011.")


def golden(file: str, case: str) -> Any:
    cases = map(json.loads, (CHECKOUT / "golden" / file).read_text(encoding="utf-8").splitlines())
    return next(each for each in cases if each["id"] == case)


def role(request: Any) -> str:
    return str(re.findall(r"You are the (\w+)", request["system"][0]["text"])[0])


def ask(bench: Bench, script: Script) -> list[Seen]:
    case = golden("online-retail-ii.jsonl", script.case)
    replies: dict[str, Reply] = {
        "Planner": json.dumps({"action": "query", "steps": [], "message": ""}),
        "DataAgent": Call("query", {"queries": golden("reference-queries.jsonl", script.case)["queries"]}),
        "Critic": json.dumps({"approved": True, "reason": ""}),
        "Judge": json.dumps({"approved": True, "reason": ""}),
    }

    def respond(request: Any) -> Reply:
        time.sleep(THINKING_SECONDS)
        has_tables = len(request["messages"]) > 1
        return Call("finish", {"draft": script.draft}) if has_tables else replies[role(request)]

    with serve(respond) as mock:
        variables = {"ANTHROPIC_BASE_URL": mock.url, "ANTHROPIC_API_KEY": "benchmark"}
        question = ["ask", case["turns"][0], "--quiet", "--model", "anthropic:claude-haiku-5-5"]
        answer = bench.till(bench.home(), question, variables).json()
    require_rows(script.case, case["rows"], answer["tables"][0]["rows"])
    if not answer["judge_passed"] or answer["revisions"]:
        sys.exit(f"{script.case} did not pass every stage at once: {answer}")
    return mock.seen


def round_trips(requests: list[Seen]) -> int:
    """The longest chain of requests in which each was sent after the one before was answered."""
    count, free_at = 0, 0.0
    for request in sorted(requests, key=lambda request: request.answered):
        if request.arrived >= free_at:
            count, free_at = count + 1, request.answered
    return count


def prefixes(requests: list[Seen]) -> dict[str, bytes]:
    """Each role's request as it was sent, up to the cache mark that ends its tools and system prompt."""
    return {
        role(json.loads(seen.body)): seen.body[: seen.body.index(b'"cache_control"')] for seen in requests
    }


def fewest_tokens(request: Any) -> int:
    """Words, numbers and runs of punctuation in the cached prefix, each of which is at least one token."""
    tools = json.dumps(request["tools"], separators=(",", ":")) if "tools" in request else ""
    return len(re.findall(r"[^\W\d_]+|\d+|[^\w\s]+", tools + request["system"][0]["text"]))


def rows(bench: Bench) -> list[Row]:
    requests, others = ask(bench, UK_AND_REST), ask(bench, ANOTHER)
    most_tokens, trips = sum(len(seen.body) for seen in requests) // 2, round_trips(requests)
    own, other = prefixes(requests), prefixes(others)
    same = sum(prefix == other[name] for name, prefix in own.items())
    cached = {
        role(request): fewest_tokens(request) for request in (json.loads(seen.body) for seen in requests)
    }
    say(f"  fewest tokens in each cached prefix: {cached}")
    shortest = min(cached.values())
    return [
        Row(
            "UK against the rest, input tokens",
            f"a Python workbook, as published: {PUBLISHED_TOKENS:,}",
            f"at most {most_tokens:,}",
            f"{most_tokens / PUBLISHED_TOKENS:#.2g}",
            "< 30,000",
            most_tokens < 30_000,
        ),
        Row(
            "the same, round trips in sequence",
            "",
            f"{trips}, for {len(requests)} calls",
            "",
            "≤ 4",
            trips <= 4,
        ),
        Row(
            "cached prefixes identical between questions",
            "",
            f"{same} of {len(own)}",
            "",
            "all",
            same == len(own),
        ),
        Row(
            "shortest cached prefix, tokens",
            "",
            f"at least {shortest}",
            "",
            "≥ 512",
            shortest >= CACHE_MINIMUM,
        ),
    ]
