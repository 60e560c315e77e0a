"""Tool calls, their approval and their results."""

import json
import logging
import threading
import uuid
from typing import Any

from . import hermes
from .client import MAX_RESULT_CHARS, Client
from .prompts import text_of
from .turns import Turns


class Calls:
    def __init__(self, client: Client, turns: Turns) -> None:
        self._client = client
        self._turns = turns
        # By call id, the key under which Hermes was told to ask.
        self._questions: dict[str, str] = {}
        # By call id, the arguments as they were judged. By its end, a call may have changed the folder.
        self._arguments: dict[str, Any] = {}
        # What one hook leaves for the next on its thread: a made-up call id, a rewritten result.
        self._thread = threading.local()

    def pre_tool_call(self, **call: Any) -> dict[str, str] | None:
        try:
            return self._judge(**call)
        except Exception as error:  # Hermes would run the tool.
            logging.getLogger("hookgate").exception("a call could not be checked")
            return {"action": "block", "message": unchecked(f"its Hermes plugin failed with {error!r}")}

    def _judge(self, tool_name: str, args: Any, tool_call_id: str, **call: Any) -> dict[str, str] | None:
        if not tool_call_id:
            tool_call_id = self._thread.call_id = uuid.uuid4().hex
        args = self._arguments[tool_call_id] = located(tool_name, args, call["task_id"])
        turn = self._turns.by_task.get(call["task_id"])
        # In a subagent, Hermes answers an approval request itself, without asking anybody.
        can_ask = hermes.can_ask() and (turn is None or turn.speaks_to_user)
        outcome = self._client.send(
            "before_tool_call", **self._ids(**call), tool=tool_name, args=args, call_id=tool_call_id, can_ask=can_ask
        )
        if error := outcome.get("error"):
            verdict = "ask"
            reason = f"{unchecked(error)}\n{tool_name} {json.dumps(args, default=str)[:300]}"
        else:
            verdict = outcome["verdict"]
            reason = outcome.get("reason") or "hookgate stopped this call."
        if verdict == "allow":
            return None
        if verdict == "deny" or not can_ask:
            return {"action": "block", "message": reason}
        # A new key each time: hookgate remembers approvals itself, and more narrowly than Hermes would.
        rule_key = self._questions[tool_call_id] = f"hookgate:{uuid.uuid4().hex}"
        return {"action": "approve", "message": reason, "rule_key": rule_key}

    def post_tool_call(self, tool_name: str, args: Any, result: Any, status: str, **call: Any) -> None:
        self._thread.rewritten = None
        call_id = call["tool_call_id"] or getattr(self._thread, "call_id", None)
        text = text_of(result)
        approval = None
        if (rule_key := self._questions.pop(call_id or "", None)) and status in ("ok", "error"):
            approval = "session" if hermes.is_approved_for_session(rule_key) else "once"
        self._thread.rewritten = self._client.send(
            "after_tool_call",
            **self._ids(**call),
            tool=tool_name,
            args=self._arguments.pop(call_id or "", args),
            call_id=call_id,
            text=text[:MAX_RESULT_CHARS],
            status=status_of(status, text),
            approval=approval,
        ).get("text")

    def transform_tool_result(self, **_: Any) -> str | None:
        rewritten: str | None = vars(self._thread).pop("rewritten", None)
        return rewritten

    def _ids(self, task_id: str, session_id: str, turn_id: str, **_: Any) -> dict[str, Any]:
        turn = self._turns.by_task.get(task_id) or self._turns.current.get()
        return turn.ids if turn else {"session": session_id or task_id or None, "run": turn_id or None}


def located(tool: str, args: Any, task_id: str) -> Any:
    """The arguments, with the folder that the call really starts in as `workdir`, unless that is the workspace."""
    if tool not in ("terminal", *hermes.FILE_TOOLS) or not isinstance(args, dict):
        return args
    folder = hermes.working_folder(tool, args, task_id)
    # A file tool ignores a `workdir` of the model's, so that must not reach the catalogue.
    others = {name: value for name, value in args.items() if name != "workdir"}
    return others if folder == "." else others | {"workdir": folder}


def unchecked(error: str) -> str:
    return f"hookgate could not check this call: {error}. Run `hookgate doctor`."


def status_of(status: str, result: str) -> str:
    """How a call ended. Hermes reports `ok` even for a command that failed, or has only been started."""
    if status != "ok":
        return status if status in ("error", "blocked") else "unknown"
    try:
        fields = json.loads(result)
        return "error" if fields.get("exit_code") else "unknown" if "pid" in fields else "ok"
    except (ValueError, AttributeError):
        return "ok"
