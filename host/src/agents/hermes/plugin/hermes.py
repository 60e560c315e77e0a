"""What Hermes knows but does not pass to a hook. Every use of its internals is here."""

import sys
import threading
from contextlib import closing
from pathlib import Path
from typing import Any

CONTEXT_FILES = (".hermes.md", "HERMES.md", "AGENTS.md", "agents.md", "CLAUDE.md", "claude.md", ".cursorrules")


def root_session(session: str) -> str | None:
    """The conversation that this one was compressed, branched or delegated from, if any."""
    from hermes_constants import get_hermes_home
    from hermes_state import SessionDB

    if not (get_hermes_home() / "state.db").exists():
        return None
    with closing(SessionDB(get_hermes_home() / "state.db", read_only=True)) as sessions:
        root: str = sessions.get_conversation_root(session)
    return None if root == session else root


def chat_id() -> str:
    from gateway.session_context import get_session_env

    return str(get_session_env("HERMES_SESSION_CHAT_ID", ""))


def workspace() -> Path:
    from agent.runtime_cwd import resolve_agent_cwd

    return Path(resolve_agent_cwd()).absolute()


def context_files() -> list[Path]:
    """The files that Hermes may put into the system prompt."""
    from agent.prompt_builder import _find_hermes_md
    from hermes_constants import get_hermes_home

    folder = workspace()
    paths = [get_hermes_home() / "SOUL.md", _find_hermes_md(folder), *(folder / name for name in CONTEXT_FILES)]
    paths += sorted(folder.glob(".cursor/rules/*.mdc"))
    paths += sorted(get_hermes_home().glob("memories/*.md"))
    return [path for path in dict.fromkeys(paths) if path and path.is_file()]


def is_self_review() -> bool:
    """Whether this is the turn in which Hermes reviews its own skills, under the user's session id."""
    return threading.current_thread().name == "bg-review"


def terminal() -> Any:
    """The interactive command line, if that is what runs."""
    from hermes_cli.plugins import get_plugin_manager

    return get_plugin_manager()._cli_ref


def can_ask() -> bool:
    """Whether a question would reach a person. In yolo mode Hermes answers yes by itself."""
    from tools import approval

    in_chat = approval.get_current_session_key() in approval._gateway_notify_cbs
    return (in_chat or terminal() is not None) and not approval.is_approval_bypass_active()


def is_approved_for_session(rule_key: str) -> bool:
    from tools import approval

    return bool(approval.is_approved(approval.get_current_session_key(), f"plugin_rule:{rule_key}"))


def chat_role(gateway: Any, source: Any) -> str | None:
    """A chat sender's role; None for one whom Hermes will turn away."""
    from gateway.slash_access import policy_for_source

    if not gateway._is_user_authorized(source):
        return None
    is_person = "webhook" not in source.platform.value and source.platform.value != "homeassistant"
    return "owner" if is_person and policy_for_source(gateway.config, source).is_admin(source.user_id) else "other"


def show_if_streamed(text: str) -> None:
    """The command line does not print again an answer that it has streamed, so this goes after it."""
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_name != "finalize_turn":
        frame = frame.f_back
    stream = getattr(frame.f_locals.get("agent"), "stream_delta_callback", None)
    if stream:
        stream(f"\n\n{text}")
