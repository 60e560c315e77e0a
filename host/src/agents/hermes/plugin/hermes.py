"""What Hermes knows but does not pass to a hook. Every use of its internals is here."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import unquote

CONTEXT_FILES = (".hermes.md", "HERMES.md", "AGENTS.md", "agents.md", "CLAUDE.md", "claude.md", ".cursorrules")
FILE_TOOLS = ("read_file", "search_files", "write_file", "patch")
# Hermes pastes no document that is a tenth of this size.
MAX_DOCUMENT_BYTES = 1 << 20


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


def working_folder(tool: str, args: dict[str, Any], task_id: str) -> str:
    """Where a terminal or file call starts; relative to the workspace if it is inside.

    A `cd` lasts, and Hermes keeps it in three places that can differ: for the chat, for the task, and in the shell
    that all sessions share.
    """
    from tools import approval, file_tools, terminal_tool

    config = terminal_tool._get_env_config()
    of_task = str(file_tools._resolve_base_dir(task_id or "default"))
    of_shell = getattr(terminal_tool.get_active_env(task_id), "cwd", None) or of_task
    is_local = config["env_type"] == "local"
    if tool != "terminal":
        resolves_first = tool == "write_file" or (tool == "patch" and args.get("mode", "replace") == "replace")
        folder = of_task if resolves_first else of_shell
    elif given := str(args.get("workdir") or ""):
        base = os.getcwd() if is_local and args.get("background") else of_shell
        folder = given if given.startswith("~") else str(Path(base, given))
    else:
        folder = (
            terminal_tool.get_session_cwd(approval.get_current_session_key(default="") or task_id)
            or terminal_tool.resolve_task_overrides(task_id).get("cwd")
            or terminal_tool.get_session_cwd(task_id)
            or config["cwd"]
        )
    # In a container or on another machine, the terminal's first folder stands for the workspace.
    roots = [workspace(), workspace().resolve() if is_local else Path(config["cwd"])]
    return next((str(Path(folder).relative_to(root)) for root in roots if Path(folder).is_relative_to(root)), folder)


def change_arguments(args: dict[str, Any], changed: dict[str, Any]) -> None:
    """`pre_tool_call` is given the very object that the tool gets, before Hermes's own approvals look at it."""
    args.clear()
    args.update(changed)


def is_loop_tool(tool: str) -> bool:
    """Whether Hermes's own loop runs this tool, as it does `session_search` and `delegate_task`."""
    from agent.agent_runtime_helpers import AGENT_RUNTIME_POST_HOOK_TOOL_NAMES

    return tool in AGENT_RUNTIME_POST_HOOK_TOOL_NAMES


def references(text: str) -> list[tuple[str, str]]:
    """The kind and the target of each `@file:`, `@url:` and the like."""
    from agent.context_references import parse_context_references

    return [(reference.kind, reference.target) for reference in parse_context_references(text)]


def without_references(text: str) -> str:
    """What is sure to be left of a message once Hermes has expanded its references, which changes the spacing too."""
    from agent.context_references import REFERENCE_PATTERN

    return "".join(REFERENCE_PATTERN.sub("", text).split())


def path_of(uri: str) -> str:
    return unquote(uri.removeprefix("file://")) if uri.startswith("file://") else uri


def saved_documents(prefix: str) -> list[str]:
    """The texts of the chat attachments whose saved names start so."""
    from gateway.platforms.base import get_document_cache_dir

    paths = get_document_cache_dir().glob(f"{prefix}*")
    return [path.read_bytes().decode(errors="replace") for path in paths if path.stat().st_size < MAX_DOCUMENT_BYTES]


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


def watch_busy_sessions(gateway: Any, source: Any, notice: Callable[[Any], object]) -> None:
    """A message that arrives during a turn fires no hook, so the chat's adapter is made to report it."""
    adapter = gateway._adapter_for_source(source)
    handler = getattr(adapter, "_busy_session_handler", None)
    if handler is None or handler.__module__ == __name__:
        return

    async def watched(event: Any, session_key: str) -> Any:
        if not getattr(event, "internal", False):
            notice(event)
        return await handler(event, session_key)

    adapter.set_busy_session_handler(watched)


def show_if_streamed(text: str) -> None:
    """The command line does not print again an answer that it has streamed, so this goes after it."""
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_name != "finalize_turn":
        frame = frame.f_back
    stream = getattr(frame.f_locals.get("agent"), "stream_delta_callback", None)
    if stream:
        stream(f"\n\n{text}")
