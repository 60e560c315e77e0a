"""Tool calls: judging them, and reporting their results.

LangGraph runs a node again from its start when an interrupt is resumed. So calls are judged in the model's node, the
question is put in the next, and the tools' node only applies what the state says.
"""

import contextlib
import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal, TypeVar, cast

from langchain_core.messages import AIMessage, BaseMessage, ToolCall, ToolMessage, convert_to_messages
from langgraph.types import Command

from .. import Client, Fields, HookgateError, Outcome
from .._connection import MAX_RESULT_CHARS
from ._messages import extended, marked, session_of, with_text
from ._origin import can_ask
from ._state import JudgedCall, Run
from ._tools import Descriptions

Result = TypeVar("Result")
Status = Literal["ok", "error", "blocked", "unknown"]


class Calls:
    """The calls of one run."""

    def __init__(self, client: Client, tools: Descriptions, run: Run) -> None:
        self._client = client
        self._tools = tools
        self._run = run

    def judge_all(self, messages: Sequence[BaseMessage]) -> list[JudgedCall]:
        """Judges the calls in the model's response. One that has a result there is only structured output."""
        answered = {message.tool_call_id for message in messages if isinstance(message, ToolMessage)}
        calls = [call for message in messages if isinstance(message, AIMessage) for call in message.tool_calls]
        return [self._judge(call, can_ask()) for call in calls if call["id"] not in answered]

    def recall(self, call: ToolCall) -> JudgedCall:
        """What was decided about a call that is about to run."""
        for judged in self._run["calls"]:
            is_same = (judged["id"], judged["name"], judged["made"]) == (call["id"], call["name"], call["args"])
            if is_same and (judged["verdict"] != "ask" or judged["approval"]):
                return judged
        # Another middleware has made or changed it, or has skipped the question. It is too late to ask.
        return self._judge(call, can_ask=False)

    def stop(self, call: JudgedCall) -> ToolMessage | None:
        """The result of a call that must not run, or None if it may."""
        if call["verdict"] == "allow" or call["approval"] in ("once", "session"):
            return None
        if call["approval"]:
            self.record(call, "blocked", "")
        message = ToolMessage(call["reason"], tool_call_id=call["id"], name=call["name"], status="error")
        return self._with_notes(message, call["notes"])

    def record(self, call: JudgedCall, status: Status, text: str) -> None:
        """Reports an ending whose text cannot be changed."""
        # The connection logs the fault, and sends the event again once hookgate is back.
        with contextlib.suppress(HookgateError):
            self._report(call, status, text)

    def finish(self, call: JudgedCall, result: Result) -> Result:
        """Reports a call's result, and returns what the model is to read of it."""
        if isinstance(result, ToolMessage) and result.tool_call_id == call["id"]:
            return cast(Result, self._finish(call, result))
        if isinstance(result, list):
            return cast(Result, [self.finish(call, part) for part in result])
        if isinstance(result, Command) and isinstance(result.update, dict) and "messages" in result.update:
            given = result.update["messages"]
            messages = convert_to_messages(given if isinstance(given, list) else [given])
            return cast(Result, replace(result, update=result.update | {"messages": self.finish(call, messages)}))
        return result

    def report_unseen(self, messages: Sequence[BaseMessage]) -> int:
        """Reports and counts results that hookgate did not see made: another history's, or a provider's own tools'.

        Raises if it cannot. They would stay in the conversation, and no guard would know of them.
        """
        results = list(results_in(messages))
        for call_id, tool, args, text in results:
            self._report(new_call(ToolCall(id=call_id, name=tool, args=args)), "unknown", text)
        return len(results)

    def report_supplied(self, messages: Sequence[BaseMessage]) -> None:
        """Reports the latest results that another middleware, such as a cache, gave in place of the tools."""
        calls = {call["id"]: call for call in self._run["calls"]}
        for message in itertools.takewhile(lambda message: message.type != "ai", reversed(messages)):
            # An error is a refusal, or an exception that has been reported.
            is_result = isinstance(message, ToolMessage) and message.status != "error"
            if is_result and session_of(message) != self._run["session"]:
                call_id = cast(ToolMessage, message).tool_call_id
                call = calls.get(call_id) or new_call(ToolCall(id=call_id, name=message.name or "unknown", args={}))
                self._report(call, "unknown", message.text)

    def _judge(self, made: ToolCall, can_ask: bool) -> JudgedCall:
        call = new_call(made)
        abilities = Fields(can_ask=can_ask, can_change_args=True)
        try:
            outcome = self._client.send("before_tool_call", **(self._fields(call) | abilities))
        except HookgateError as error:
            return call | {"reason": f"The call was not run, since it could not be checked. {error}"}
        if outcome.args is not None:
            call["args"] = self._tools.of(call["name"]).restore(outcome.args, made["args"])
        return call | {"verdict": outcome.verdict, "reason": outcome.reason, "notes": outcome.model_notes}

    def _finish(self, call: JudgedCall, message: ToolMessage) -> ToolMessage:
        if len(message.text) > MAX_RESULT_CHARS:
            cut = f"\n[hookgate checks {MAX_RESULT_CHARS:,} characters of a result, so the rest is left out.]"
            message = with_text(message, message.text[: MAX_RESULT_CHARS - len(cut)] + cut)
        try:
            outcome = self._report(call, "error" if message.status == "error" else "ok", message.text)
        except HookgateError as error:
            outcome = Outcome("deny", f"The call ran, but its result is withheld, as it could not be checked. {error}")
        if not outcome:
            message = message.model_copy(update={"content": outcome.reason})
        elif outcome.text is not None:
            message = with_text(message, outcome.text)
        return self._with_notes(message, call["notes"] + outcome.model_notes)

    def _report(self, call: JudgedCall, status: Status, text: str) -> Outcome:
        ending = Fields(status=status, approval=call["approval"], text=text[:MAX_RESULT_CHARS])
        return self._client.send("after_tool_call", **(self._fields(call) | ending))

    def _fields(self, call: JudgedCall) -> Fields:
        like = self._tools.of(call["name"])
        fields = Fields(tool=like.tool, args=like.present(call["args"]), call_id=call["id"], can_tell_model=True)
        return self._run["fields"] | fields

    def _with_notes(self, message: ToolMessage, notes: list[str]) -> ToolMessage:
        return marked(extended(message, [f"[hookgate] {note}" for note in notes]), self._run["session"])


def new_call(call: ToolCall) -> JudgedCall:
    """Denied, until it has been judged."""
    args = call["args"]
    return JudgedCall(
        id=call["id"], name=call["name"], made=args, args=args, verdict="deny", reason="", notes=[], approval=None
    )


def results_in(messages: Sequence[BaseMessage]) -> Iterator[tuple[str, str, dict[str, Any], str]]:
    """Each result in these messages: its call's id, tool and arguments, and its text."""
    made: dict[str | None, tuple[str, dict[str, Any]]] = {}
    for message in messages:
        if isinstance(message, ToolMessage):
            call = made.get(message.tool_call_id, (message.name or "unknown", {}))
            yield message.tool_call_id, *call, message.text
        elif isinstance(message, AIMessage):
            made |= {call["id"]: (call["name"], call["args"]) for call in message.tool_calls}
            for block in message.content_blocks:
                if block["type"] == "server_tool_call":
                    made[block["id"]] = (block["name"], block["args"])
                elif block["type"] == "server_tool_result":
                    text = json.dumps(block.get("output", ""), default=str)
                    yield block["tool_call_id"], *made.get(block["tool_call_id"], ("unknown", {})), text
