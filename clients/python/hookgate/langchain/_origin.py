"""Which session a run belongs to, and who is speaking."""

import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import cast

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage
from langgraph.config import get_config

from .. import Fields, Origin
from ._messages import is_typed, session_of

# LangGraph has no public way to ask whether a graph has a checkpointer. Without the key, nobody is asked.
CHECKPOINTER = "__pregel_checkpointer"

_calling_session: ContextVar[str | None] = ContextVar("hookgate_calling_session", default=None)


@contextmanager
def as_parent(session: str) -> Iterator[None]:
    """An agent that runs within this block is a subagent of the session."""
    token = _calling_session.set(session)
    try:
        yield
    finally:
        _calling_session.reset(token)


def can_ask() -> bool:
    """Without a checkpointer, an interrupt could never be resumed."""
    return bool(get_config().get("configurable", {}).get(CHECKPOINTER))


def find(history: Sequence[BaseMessage], prompts: Sequence[BaseMessage], usual: Origin) -> tuple[str, Fields]:
    """The session, and the fields of a new run's events."""
    config = get_config()
    configurable = config.get("configurable", {})
    thread = None if configurable.get("thread_id") is None else str(configurable["thread_id"])
    given = {"cwd": os.getcwd(), **usual, **configurable.get("hookgate", {})}
    fields = cast(Fields, given) | Fields(agent="langchain", run=str(uuid.uuid4()))
    is_subagent = _calling_session.get() is not None or "lc_tool_call_id" in config.get("metadata", {})
    if is_subagent:
        session = str(uuid.uuid4())
        fields["parent_session"] = _calling_session.get() or thread
    else:
        session = thread or next(filter(None, map(session_of, reversed(history))), None) or str(uuid.uuid4())
    # A model wrote a subagent's brief, so it must vouch for nothing and give no command.
    if (is_subagent or not any(map(is_typed, prompts))) and fields.get("sender_role") != "other":
        fields["sender_role"] = "agent"
    fields["session"] = session
    return session, fields


def of_model(model: BaseChatModel) -> Fields:
    names = (getattr(model, key, None) for key in ("model_name", "model", "model_id"))
    name = next((name for name in names if isinstance(name, str)), None)
    # Every provider's package implements this for tracing.
    return Fields(model=name, provider=model._get_ls_params().get("ls_provider"))
