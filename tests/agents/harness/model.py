"""A model that follows a script, and keeps what it was sent."""

import json
import threading
import uuid
from dataclasses import dataclass, field

from .server import Server


@dataclass
class Call:
    """A step of a script: call this tool. A plain string is an answer."""

    tool: str
    args: dict | str
    id: str = field(default_factory=lambda: f"call{uuid.uuid4().hex[:16]}")


class Model(Server):
    """Answers each request that offers tools with the script's next step.

    `wires` maps a path to a function `(step, request) -> server-sent events`. A step may be a function of the
    request that returns a step. Requests without tools (titles, summaries) use up no step and are not kept.
    """

    UNSCRIPTED = "The script has ended."

    def __init__(self, wires):
        self.wires = wires
        self.steps = []
        self.requests = []
        self._lock = threading.Lock()
        super().__init__()

    def script(self, *steps):
        """Replaces the script, and forgets earlier requests."""
        with self._lock:
            self.steps = list(steps)
            self.requests = []

    def received(self, index=-1):
        """Every string of one request, joined."""
        return "\n".join(strings(self.requests[index]))

    def is_turn(self, request):
        return bool(request.get("tools"))

    def respond(self, path, body):
        if path not in self.wires or not body:
            return 404, "application/json", "{}"
        request = json.loads(body)
        step = "Untitled"
        if self.is_turn(request):
            with self._lock:
                self.requests.append(request)
                step = self.steps.pop(0) if self.steps else self.UNSCRIPTED
        if callable(step):
            step = step(request)
        return 200, "text/event-stream", self.wires[path](step, request)


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def chat_completions(step, request):
    """The wire format of `/v1/chat/completions`."""
    if isinstance(step, Call):
        function = {"name": step.tool, "arguments": json.dumps(step.args)}
        delta = {"tool_calls": [{"index": 0, "id": step.id, "type": "function", "function": function}]}
    else:
        delta = {"content": step}
    choices = [
        {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": None},
        {"index": 0, "delta": {}, "finish_reason": "tool_calls" if isinstance(step, Call) else "stop"},
    ]
    head = {"id": uuid.uuid4().hex, "object": "chat.completion.chunk", "created": 0, "model": request["model"]}
    return "".join(f"data: {json.dumps({**head, 'choices': [choice]})}\n\n" for choice in choices) + "data: [DONE]\n\n"
