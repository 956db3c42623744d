"""A model server that says what a test tells it to, in the four wire formats that the hosts use."""

import itertools
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue
from typing import Any

Json = dict[str, Any]


@dataclass
class Call:
    tool: str
    # Codex's code mode takes a script in place of arguments.
    input: Json | str


# A tool call, or the text with which the model wants to finish.
Move = Call | str


class Model(ThreadingHTTPServer):
    """Puts what is new in each request on `heard`, and answers with the next of `moves`."""

    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.heard: Queue[str | None] = Queue()
        self.moves: Queue[Move] = Queue()
        self.ids = (f"call_{number}" for number in itertools.count(1))

    def move_for(self, request: Json) -> Move:
        history: list[Json] = request.get("messages") or request.get("input") or request.get("contents") or []
        if not request.get("tools") and not any(item.get("tools") for item in history):
            return "Untitled"
        news = list(itertools.takewhile(lambda item: not is_from_model(item), reversed(history)))
        self.heard.put("\n".join(strings(news[::-1])))
        return self.moves.get()


def is_from_model(item: Json) -> bool:
    return item.get("role") in ("assistant", "model") or item.get("type", "").endswith("_call")


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def anthropic(request: Json, move: Move, call_id: str) -> Json | list[Json]:
    if isinstance(move, Call):
        block: Json = {"type": "tool_use", "id": call_id, "name": move.tool, "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(move.input)}, "tool_use"
    else:
        block = {"type": "text", "text": ""}
        delta, reason = {"type": "text_delta", "text": move}, "end_turn"
    usage = {"input_tokens": 10, "output_tokens": 10}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": request["model"]}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(request: Json, move: Move, call_id: str) -> Json | list[Json]:
    if isinstance(move, Call):
        item: Json = {"type": "custom_tool_call", "call_id": call_id, "namespace": "functions"}
        item |= {"name": move.tool, "input": move.input}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": move}]}
    response = {"id": f"resp_{call_id}", "usage": {"input_tokens": 10, "output_tokens": 10, "total_tokens": 20}}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def gemini(request: Json, move: Move, call_id: str) -> Json | list[Json]:
    part = {"functionCall": {"name": move.tool, "args": move.input}} if isinstance(move, Call) else {"text": move}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def chat(request: Json, move: Move, call_id: str) -> Json | list[Json]:
    message: Json = {"role": "assistant", "content": move}
    reason = "stop"
    if isinstance(move, Call):
        function = {"name": move.tool, "arguments": json.dumps(move.input)}
        calls = [{"index": 0, "id": call_id, "type": "function", "function": function}]
        message, reason = {"role": "assistant", "content": None, "tool_calls": calls}, "tool_calls"
    head = {"id": f"chat_{call_id}", "created": 0, "model": request["model"], "object": "chat.completion"}
    usage = {"prompt_tokens": 10, "completion_tokens": 10, "total_tokens": 20}
    if not request.get("stream"):
        return head | {"choices": [{"index": 0, "message": message, "finish_reason": reason}], "usage": usage}
    head["object"] = "chat.completion.chunk"
    return [
        head | {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        head | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]},
        head | {"choices": [], "usage": usage},
    ]


# By the end of the request's path. A list is a stream of events.
WIRES: dict[str, Callable[[Json, Move, str], Json | list[Json]]] = {
    "/messages": anthropic,
    "/responses": responses,
    ":streamGenerateContent": gemini,
    "/chat/completions": chat,
}


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        wire = next((wire for end, wire in WIRES.items() if self.path.split("?")[0].endswith(end)), None)
        if wire is None:
            return self.send_error(404)
        reply = wire(request, self.server.move_for(request), next(self.server.ids))
        if isinstance(reply, list):
            names = [f"event: {event['type']}\n" if "type" in event else "" for event in reply]
            body = "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(names, reply, strict=True))
            kind, body = "text/event-stream", body + ("data: [DONE]\n\n" if wire is chat else "")
        else:
            kind, body = "application/json", json.dumps(reply)
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def do_GET(self) -> None:
        self.send_error(404)

    def log_message(self, format: str, *args: object) -> None:
        pass
