"""What comes out of the model: answers that can be sent back, and the reply."""

import json
from typing import Any

from . import hermes
from .client import Client
from .turns import Turns

SILENT = ("", "NO_REPLY", "HEARTBEAT_OK", "[SILENT]")


class Replies:
    def __init__(self, client: Client, turns: Turns) -> None:
        self._client = client
        self._turns = turns

    def pre_verify(self, final_response: str, **_: Any) -> dict[str, str] | None:
        turn = self._turns.current.get()
        if turn is None:
            return None
        outcome = self._client.send("before_finalize", **turn.ids, text=final_response)
        if outcome.get("verdict") == "revise":
            return {"action": "continue", "message": outcome["reason"]}
        turn.accepted = final_response
        return None

    def transform_llm_output(self, response_text: str, platform: str, **_: Any) -> str | None:
        turn = self._turns.current.get()
        if turn is None or not turn.speaks_to_user:
            return None
        reply = turn.command_reply
        if reply is None:
            # `pre_verify` fires only in a turn that edited a file. In any other, an objection becomes a note.
            if turn.accepted is None or not response_text.startswith(turn.accepted):
                self._client.send("before_finalize", **turn.ids, text=response_text, can_revise=False)
            outcome = self._client.send("message_sending", **turn.ids, text=response_text)
            reply = outcome["reason"] if outcome.get("verdict") == "deny" else outcome.get("text", response_text)
            if "error" in outcome:
                turn.notices.append("[hookgate could not check this reply. Run `hookgate doctor`.]")
            if is_prose(response_text):
                reply = "\n\n".join([reply, *turn.notices])
        if reply == response_text:
            return None
        if platform == "cli":
            hermes.show_if_streamed(reply.removeprefix(response_text).strip())
        return reply

    def on_session_end(self, task_id: str = "", **_: Any) -> None:
        """Fires after every turn. Hermes can resume any session, so hookgate is never told to drop one."""
        if turn := self._turns.by_task.pop(task_id, None):
            self._client.send("run_end", **turn.ids)


def is_prose(text: str) -> bool:
    """A notice would turn a silent reply into a delivered one, and break JSON."""
    try:
        return not isinstance(json.loads(text), dict | list)
    except ValueError:
        return text.strip() not in SILENT
