"""Tool calls, their approval and their results."""

import json
import logging
import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from . import hermes
from .client import Client
from .connection import MAX_RESULT_CHARS
from .prompts import text_of
from .turns import Turns

MAX_WAITING_NOTES = 16
MISPLACED = "hookgate: a guard changed this call so that it would act in another folder than was checked."


@dataclass
class Judged:
    """A call that has not reported yet. By its end, it may have changed the folder."""

    args: Any
    notes: list[str]
    # If a guard changed it: the arguments as the model gave them, and as those were judged.
    made: tuple[Any, Any] | None = None


class Calls:
    def __init__(self, client: Client, turns: Turns) -> None:
        self._client = client
        self._turns = turns
        # By call id, the key under which Hermes was told to ask.
        self._questions: dict[str, str] = {}
        self._judged: dict[str, Judged] = {}
        # By session, the notes for the next result that the model reads.
        self._notes: dict[str | None, list[str]] = {}
        # What one hook leaves for the next on its thread: a made-up call id, a rewritten result, a reported call.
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
        judged = self._judged[tool_call_id] = Judged(located(tool_name, args, call["task_id"]), [])
        turn = self._turns.by_task.get(call["task_id"])
        # In a subagent, Hermes answers an approval request itself, without asking anybody.
        can_ask = hermes.can_ask() and (turn is None or turn.speaks_to_user)
        outcome = self._client.send(
            "before_tool_call",
            **self._ids(**call),
            tool=tool_name,
            args=judged.args,
            call_id=tool_call_id,
            can_ask=can_ask,
            can_change_args=True,
            can_tell_model=True,
        )
        notes = outcome.get("model_notes", [])
        if error := outcome.get("error"):
            verdict = "ask"
            reason = f"{unchecked(error)}\n{tool_name} {json.dumps(args, default=str)[:300]}"
        else:
            verdict = outcome["verdict"]
            reason = outcome.get("reason") or "hookgate stopped this call."
        if verdict == "deny" or (verdict != "allow" and not can_ask):
            return {"action": "block", "message": "\n\n".join([reason, *notes])}
        judged.notes = notes
        if (changed := outcome.get("args")) is not None:
            judged.made = (dict(args), dict(judged.args))
            hermes.change_arguments(args, with_changes(args, judged.args, changed))
            judged.args = changed
            if located(tool_name, args, call["task_id"]) != changed:
                return {"action": "block", "message": MISPLACED}
        if verdict == "allow":
            return None
        # A new key each time: hookgate remembers approvals itself, and more narrowly than Hermes would.
        rule_key = self._questions[tool_call_id] = f"hookgate:{uuid.uuid4().hex}"
        return {"action": "approve", "message": reason, "rule_key": rule_key}

    def post_tool_call(self, **call: Any) -> None:
        reported = vars(self._thread).pop("reported", None)
        if not reported or reported != call["tool_call_id"]:
            self._report(**call)

    def _report(self, tool_name: str, args: Any, result: Any, status: str, **call: Any) -> None:
        self._thread.rewritten = None
        call_id = call["tool_call_id"] or getattr(self._thread, "call_id", None)
        text = text_of(result)
        approval = None
        if (rule_key := self._questions.pop(call_id or "", None)) and status in ("ok", "error"):
            approval = "session" if hermes.is_approved_for_session(rule_key) else "once"
        judged = self._judged.pop(call_id or "", Judged(args, []))
        ids = self._ids(**call)
        outcome = self._client.send(
            "after_tool_call",
            **ids,
            tool=tool_name,
            args=judged.made[1] if judged.made and judged.made[0] == args else judged.args,
            call_id=call_id,
            text=text[:MAX_RESULT_CHARS],
            status=status_of(status, text),
            approval=approval,
            can_tell_model=True,
        )
        self._thread.rewritten = outcome.get("text")
        if notes := judged.notes + outcome.get("model_notes", []):
            self._notes[ids["session"]] = (self._notes.get(ids["session"], []) + notes)[-MAX_WAITING_NOTES:]

    def transform_tool_result(self, result: Any, **call: Any) -> str | None:
        rewritten: str | None = vars(self._thread).pop("rewritten", None)
        text = result if rewritten is None else rewritten
        # A call with no id comes from inside `execute_code`, and its result goes to the script.
        if not call["tool_call_id"] or not isinstance(text, str):
            return rewritten
        notes = self._notes.pop(self._ids(**call)["session"], None)
        return with_notes(text, list(dict.fromkeys(notes))) if notes else rewritten

    def tool_execution(self, next_call: Callable[[], Any], **call: Any) -> Any:
        """The tools that Hermes's own loop runs get no `transform_tool_result`, so their results are replaced here."""
        result = next_call()
        if not (call["tool_call_id"] and hermes.is_loop_tool(call["tool_name"])):
            return result
        self._report(result=result, status="error" if as_object(result).get("error") else "ok", **call)
        self._thread.reported = call["tool_call_id"]
        text = self.transform_tool_result(result, **call)
        return result if text is None else text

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


def with_changes(args: dict[str, Any], judged: dict[str, Any], changed: dict[str, Any]) -> dict[str, Any]:
    """The call's own arguments, with what a guard has changed in those that it was shown."""
    kept = {name: value for name, value in args.items() if name in changed or name not in judged}
    return kept | {name: value for name, value in changed.items() if name not in judged or judged[name] != value}


def as_object(result: Any) -> dict[str, Any]:
    try:
        fields = json.loads(result)
    except (ValueError, TypeError):
        return {}
    return fields if isinstance(fields, dict) else {}


def with_notes(result: str, notes: list[str]) -> str:
    """Hermes reads a result that is JSON for signs of failure, so that stays JSON."""
    if fields := as_object(result):
        return json.dumps(fields | {"hookgate_notes": notes}, ensure_ascii=False)
    return "\n\n".join([result, *(f"[hookgate] {note}" for note in notes)])


def unchecked(error: str) -> str:
    return f"hookgate could not check this call: {error}. Run `hookgate doctor`."


def status_of(status: str, result: str) -> str:
    """How a call ended. Hermes reports `ok` even for a command that failed, or has only been started."""
    if status != "ok":
        return status if status in ("error", "blocked") else "unknown"
    fields = as_object(result)
    return "error" if fields.get("exit_code") else "unknown" if "pid" in fields else "ok"
