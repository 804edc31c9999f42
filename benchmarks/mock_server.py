"""A loopback stand-in for both model APIs, which keeps every request and times its own work."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict[str, Any]


Reply = str | Call


@dataclass(frozen=True)
class Seen:
    body: bytes
    arrived: float
    answered: float


@dataclass(frozen=True)
class Mock:
    url: str
    seen: list[Seen]


def chat_completion(request: Any, reply: Reply) -> str:
    message: dict[str, Any] = {"role": "assistant", "content": reply}
    if isinstance(reply, Call):
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        call = {"index": 0, "id": f"call{len(request['messages'])}", "type": "function", "function": function}
        message |= {"content": None, "tool_calls": [call]}
    finish = "tool_calls" if isinstance(reply, Call) else "stop"
    choice = {"index": 0, "delta" if request.get("stream") else "message": message, "finish_reason": finish}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    head = {
        "id": f"reply{len(request['messages'])}",
        "object": "chat.completion",
        "created": 1,
        "model": "mock",
    }
    body = json.dumps(head | {"choices": [choice], "usage": usage})
    return f"data: {body}\n\ndata: [DONE]\n\n" if request.get("stream") else body


def anthropic_stream(request: Any, reply: Reply) -> str:
    block: dict[str, Any]
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": "call", "name": reply.tool, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}, "tool_use"
    else:
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}, "end_turn"
    usage = {"input_tokens": 1, "output_tokens": 1}
    events: list[dict[str, Any]] = [
        {"type": "message_start", "message": {"id": "reply", "model": request["model"], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


@contextmanager
def serve(respond: Callable[[Any], Reply]) -> Iterator[Mock]:
    seen: list[Seen] = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def parse_request(self) -> bool:
            self.arrived = time.perf_counter()
            return super().parse_request()

        def do_POST(self) -> None:
            # A client that sends its body late is waited for, and that is not the mock's time.
            paused = time.perf_counter()
            body = self.rfile.read(int(self.headers["content-length"]))
            self.arrived += time.perf_counter() - paused
            request = json.loads(body)
            render = anthropic_stream if self.path.endswith("/messages") else chat_completion
            reply = render(request, respond(request)).encode()
            kind = "text/event-stream" if request.get("stream") else "application/json"
            head = f"HTTP/1.1 200 OK\r\ncontent-type: {kind}\r\ncontent-length: {len(reply)}\r\n\r\n"
            seen.append(Seen(body, self.arrived, time.perf_counter()))
            self.wfile.write(head.encode() + reply)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield Mock(f"http://127.0.0.1:{server.server_port}", seen)
        finally:
            server.shutdown()
