"""Times whole runs of a LangGraph agent with one tool. Usage: langgraph_loop.py URL RUNS"""

import json
import sys
import time
from typing import Any

from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition


def echo(n: int) -> int:
    """Gives n back."""
    return n


def main(url: str, runs: int) -> None:
    model = ChatOpenAI(model="mock", base_url=url, api_key="benchmark").bind_tools([echo])

    def call_model(state: Any) -> Any:
        return {"messages": [model.invoke(state["messages"])]}

    graph = StateGraph(MessagesState).add_node("model", call_model).add_node("tools", ToolNode([echo]))
    graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    agent, seconds = graph.compile(), []
    for _ in range(runs):
        started = time.perf_counter()
        state = agent.invoke({"messages": [("user", "Echo.")]})
        seconds.append(time.perf_counter() - started)
        assert state["messages"][-1].content == "done"
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
