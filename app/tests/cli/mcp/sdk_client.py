"""Calls each tool of `till mcp` with the official SDK, and prints the results as JSON.

The SDK checks every structured result against the tool's output schema.
Usage: sdk_client.py TILL HOME MODE
"""

import asyncio
import json
import sys
from typing import Any

from mcp import Client, StdioServerParameters

QUERIES = [
    {"metrics": ["revenue"], "by": ["country"]},
    {"metrics": ["units", "return_rate"], "by": ["product", "hour"]},
    {
        "metrics": ["orders"],
        "compare": [{"period": "2010"}, {"period": "2011"}],
        "change": "rate",
    },
    {"metrics": ["revenue"], "period": "1999"},
]
CALLS: dict[str, dict[str, Any]] = {
    "query": {"queries": QUERIES},
    "analyze": {"kind": "concentration"},
    "describe": {},
    "lookup": {"dimension": "product", "text": "vase"},
    "glossary": {"term": "revenue"},
    "ask": {"question": "What was the revenue in Spain?"},
}


async def main(till: str, home: str, mode: str) -> None:
    server = StdioServerParameters(command=till, args=["mcp"], env={"TILL_HOME": home}, cwd=home)
    async with Client(server, mode=mode) as client:
        seen: dict[str, Any] = {
            "tools": [tool.name for tool in (await client.list_tools()).tools],
            "version": client.protocol_version,
            "bad_call_is_error": (await client.call_tool("query", {})).is_error,
        }
        for name, arguments in CALLS.items():
            seen[name] = (await client.call_tool(name, arguments)).structured_content
    print(json.dumps(seen))


asyncio.run(main(*sys.argv[1:]))
