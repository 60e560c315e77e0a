"""Which turn a hook belongs to, and who is speaking. Nothing here outlives a turn: hookgate holds the state."""

from collections import deque
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from . import hermes

# Hermes hands these to the model as if the user had typed them. They quote output that nobody has vouched for.
RELAYED = ("[IMPORTANT: Background process", "[ASYNC DELEGATION", "[Continuing toward")
# Only somebody with the owner's account or key can write here.
LOCAL = ("cli", "tui", "acp", "api_server")


@dataclass
class Turn:
    session: str
    run: str
    # False for subagents and Hermes's own reviews, whose answers no person reads.
    speaks_to_user: bool
    # Lines to add to the reply.
    notices: list[str] = field(default_factory=list)
    # A context file's text, and what the model gets in its place.
    fenced: dict[str, str] = field(default_factory=dict)
    # The sections that belong in the system prompt.
    stable_sections: str = ""
    command_reply: str | None = None
    # The answer that the guards have already accepted.
    accepted: str | None = None

    @property
    def ids(self) -> dict[str, Any]:
        return {"session": self.session, "run": self.run}


@dataclass
class Message:
    """A chat message on its way through the gateway."""

    text: str
    role: str
    event: Any
    sessions: Any

    @property
    def source(self) -> Any:
        return self.event.source

    def is_in(self, prompt: str) -> bool:
        """`prompt` is without references. Most commands start no turn, and must not be found in a later one."""
        text = hermes.without_references(self.text)
        return text == prompt if self.event.get_command() else text in prompt

    @property
    def sender(self) -> str:
        return f"{self.source.platform.value}:{self.source.user_id}"


class Turns:
    def __init__(self) -> None:
        # The hooks of an answer carry no turn id, but run where the turn began.
        self.current: ContextVar[Turn | None] = ContextVar("hookgate_turn", default=None)
        # A command's handler gets only its arguments, but runs where its message arrived.
        self.message: ContextVar[Message | None] = ContextVar("hookgate_message", default=None)
        # Calls from inside `execute_code` carry only a task id.
        self.by_task: dict[str, Turn] = {}
        self.parents: dict[str, str] = {}
        self._inbox: deque[Message] = deque(maxlen=256)

    def pre_gateway_dispatch(self, event: Any, gateway: Any, session_store: Any, **_: Any) -> None:
        self.message.set(None)
        self.message.set(self._receive(gateway, session_store, event))
        hermes.watch_busy_sessions(gateway, event.source, partial(self._receive, gateway, session_store))

    def _receive(self, gateway: Any, sessions: Any, event: Any) -> Message | None:
        role = hermes.chat_role(gateway, event.source)
        if role is None:
            return None
        message = Message((event.text or "").strip(), role, event, sessions)
        self._inbox.append(message)
        return message

    def subagent_start(self, parent_session_id: str, child_session_id: str, **_: Any) -> None:
        self.parents[child_session_id] = parent_session_id

    def origin(self, session: str, platform: str, text: str) -> dict[str, str]:
        """What started a turn, and who wrote its prompt."""
        if hermes.is_self_review() or platform == "curator":
            return {"trigger": "memory", "sender_role": "agent"}
        if platform == "cron":
            return {"trigger": "cron", "sender_role": "system", "job": session.removeprefix("cron_").rsplit("_", 2)[0]}
        chat = (platform, hermes.chat_id())
        is_relayed = platform == "subagent" or text.startswith(RELAYED)
        if platform in (*LOCAL, "subagent") or not chat[1]:
            return {"sender_role": "agent" if is_relayed else "owner"}
        # The gateway queues and merges messages, so senders are found by looking for their texts in the prompt.
        waiting = [
            message
            for message in list(self._inbox)
            if (message.source.platform.value, str(message.source.chat_id)) == chat
            and (message.role != "owner" or not is_relayed)
        ]
        prompt = hermes.without_references(text)
        # Hermes rewrites some messages, such as one that names a skill. If none is found, it may be a stranger's.
        messages = [message for message in waiting if message.is_in(prompt)] or [
            message for message in waiting if message.role != "owner" and not message.event.get_command()
        ]
        for message in messages:
            self._inbox.remove(message)
        if not messages:
            return {"sender_role": "agent"}
        speaker = next((message for message in messages if message.role != "owner"), messages[-1])
        return {"sender_role": speaker.role, "sender": speaker.sender}
