"""Times whole runs of a pydantic-ai agent with one tool. Usage: pydantic_loop.py URL RUNS"""

import asyncio
import json
import sys
import time

from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider


async def echo(n: int) -> int:
    """Gives n back."""
    return n


async def main(url: str, runs: int) -> None:
    model = OpenAIChatModel("mock", provider=OpenAIProvider(base_url=url, api_key="benchmark"))
    agent, seconds = Agent(model, tools=[echo]), []
    for _ in range(runs):
        started = time.perf_counter()
        result = await agent.run("Echo.")
        seconds.append(time.perf_counter() - started)
        assert result.output == "done"
    print(json.dumps(seconds))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2])))
