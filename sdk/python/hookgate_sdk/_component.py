# mypy: disable-error-code="import-not-found"
"""The app that componentize-py wraps: a class for each interface that `guard.py` may export."""

import functools
import json
import linecache
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import guard as module
from componentize_py_types import Err
from wit_world import exports  # Has a module for each hook in use, and for no other.
from wit_world.imports import declare, types

from ._context import Context
from ._guard import Guard, guard_in
from ._records import Ask, Delivery, Deny, Reply, Revision, Section
from ._sandbox import Sandbox, expect, tool_call
from ._settings import configured, defaults

GUARD = guard_in(module)
DEFAULTS = json.dumps(defaults(GUARD))
HOST = Sandbox()
CX = Context(HOST)

# The sandbox has no files, so tracebacks get their source lines from the snapshot.
_path = str(module.__file__)
linecache.cache[_path] = (0, None, Path(_path).read_text("utf-8").splitlines(keepends=True), _path)


def _explain(error: BaseException) -> str:
    """Python's own formatter imports modules late, which fails in the sandbox."""
    lines = [f"{type(error).__name__}: {error}"]
    for frame, number in reversed(list(traceback.walk_tb(error.__traceback__))):
        file = frame.f_code.co_filename
        if "hookgate_sdk" not in file:
            source = linecache.getline(file, number).strip()
            place = f"  at {frame.f_code.co_name} ({file.removeprefix('/0/')}:{number})"
            lines.append(f"{place}: {source}" if source else place)
    return "\n".join(lines)


def _export(function: Callable[..., Any]) -> Callable[..., Any]:
    """An exception is only a trap to the host, so its traceback goes to the log first."""

    @functools.wraps(function)
    def logged(*arguments: Any) -> Any:
        try:
            return function(*arguments)
        except Err:
            raise
        except BaseException as error:
            sys.stdout.flush()
            HOST.write(_explain(error))
            os.abort()
        finally:
            sys.stdout.flush()

    return logged


def _guard() -> Guard:
    return configured(GUARD, json.loads(HOST.settings()))


def _objection(value: Ask | Deny | Revision) -> Any:
    return types.Objection(expect(value.rule, str), expect(value.message, str), expect(value.fix, str, None))


class Plugin:
    @_export
    def describe(self) -> Any:
        # A guard from before this attribute may have a helper of its name.
        if GUARD.on_error is not None and not callable(GUARD.on_error):
            declare.on_error(expect(GUARD.on_error, str))
        return exports.plugin.Description(
            name=expect(GUARD.name, str),
            version=expect(GUARD.version, str),
            summary=expect(GUARD.summary, str),
            default_mode=expect(GUARD.mode, str),
            rules=list(expect(GUARD.rules, list, tuple)),
            commands=[exports.plugin.CommandHelp(*command) for command in GUARD.commands.items()],
            state_version=expect(GUARD.state_version, int),
            default_settings=DEFAULTS,
        )

    @_export
    def check_settings(self, settings: str) -> None:
        try:
            configured(GUARD, json.loads(settings)).check(CX.patterns)
        except ValueError as error:
            raise Err(str(error)) from None


class BeforePromptBuild:
    @_export
    def on_prompt(self, text: str) -> Any:
        wit = exports.before_prompt_build
        sections = expect(_guard().before_prompt_build(text, CX), list, None) or []
        return [
            wit.Section(expect(s.id, str), expect(s.text, str), wit.Placement[s.placement.upper()])
            for s in (expect(section, Section) for section in sections)
        ]


class ContextFile:
    @_export
    def on_context_file(self, name: str, text: str) -> Any:
        return expect(_guard().context_file(name, text, CX), str, None)


class BeforeToolCall:
    @_export
    def on_tool_call(self, call: Any) -> Any:
        wit = exports.before_tool_call
        verdict = expect(_guard().before_tool_call(tool_call(call), CX), Ask, Deny, None)
        if verdict is None:
            return wit.Permission_Allow()
        return (wit.Permission_Ask if isinstance(verdict, Ask) else wit.Permission_Deny)(_objection(verdict))


class AfterToolCall:
    @_export
    def on_tool_result(self, call: Any, status: str, text: str) -> Any:
        return expect(_guard().after_tool_call(tool_call(call), status, text, CX), str, None)


class BeforeFinalize:
    @_export
    def on_answer(self, text: str) -> Any:
        revision = expect(_guard().before_finalize(text, CX), Revision, None)
        if revision is None:
            return None
        instruction, budget = expect(revision.instruction, str), expect(revision.budget, int, None)
        return exports.before_finalize.Revision(_objection(revision), instruction, budget)


class MessageSending:
    @_export
    def on_message(self, text: str) -> Any:
        wit = exports.message_sending
        verdict = expect(_guard().message_sending(text, CX), Delivery, Deny, None) or Delivery()
        if isinstance(verdict, Deny):
            return wit.Delivery(wit.Action_Deny(_objection(verdict)), [], None)
        rewrite = expect(verdict.rewrite, str, None)
        action = wit.Action_Keep() if rewrite is None else wit.Action_Rewrite(rewrite)
        notes = [expect(note, str) for note in expect(verdict.notes, list)]
        return wit.Delivery(action, notes, expect(verdict.resume, str, None))


class Command:
    @_export
    def on_command(self, usage: str, argument: str) -> Any:
        reply = expect(_guard().command(usage, argument, CX), Reply)
        return exports.command.Reply(expect(reply.text, str), expect(reply.resume, str, None))
