"""What goes into the model: the prompt, its sections and context files. And the owner's commands."""

import codecs
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from langchain.agents.middleware import ModelRequest
from langchain_core.messages import AIMessage, AnyMessage, SystemMessage

from .. import Client, Fields, HookgateError, Refused
from ._messages import extended, instruction, marked
from ._origin import of_model
from ._state import Run


def new_run(session: str, fields: Fields, prompt: str, prompt_id: str | None) -> Run:
    return Run(
        session=session,
        fields=fields,
        prompt=prompt,
        prompt_id=prompt_id,
        stable_sections=[],
        turn_sections=[],
        calls=[],
        notices=[],
    )


def resumed(run: Run, prompt: str) -> tuple[Run, AnyMessage]:
    """The run that a guard has started, and its prompt."""
    message = instruction(prompt, run["session"])
    message.id = str(uuid.uuid4())
    fields = run["fields"] | Fields(run=message.id, trigger="resume")
    return new_run(run["session"], fields, prompt, message.id), message


def unchecked(what: str, error: HookgateError) -> str:
    return f"[{what} was not checked. {error}]"


def carry_out(client: Client, run: Run, text: str) -> dict[str, Any] | None:
    """The update for a prompt that is a command, or None if it is not one."""
    if not text.lstrip().startswith("/"):
        return None
    try:
        outcome = client.send("command", **(run["fields"] | Fields(run=None, text=text)))
        reply, resume = outcome.text or outcome.reason, outcome.resume
    except Refused:
        return None
    except HookgateError as error:
        # It may have been `/plan on`, so the model must not go on as if that had worked.
        reply, resume = f"Nothing was done. {error}", None
    answer = marked(AIMessage(reply), run["session"])
    if resume is None:
        return {"hookgate": None, "messages": [answer], "jump_to": "end"}
    run, prompt = resumed(run, resume)
    return {"hookgate": run, "messages": [answer, prompt]}


def judge(client: Client, run: Run, request: ModelRequest[Any], context_files: Sequence[Path]) -> Run:
    """The run with its sections. They depend on the model, which is not known before its first call."""
    if run["prompt"] is None:
        return run
    fields = of_model(request.model) | run["fields"]
    stable, turn, notices = [], [], []
    try:
        sections = client.send("before_prompt_build", **(fields | Fields(text=run["prompt"]))).sections
        stable = [section.text for section in sections if section.placement == "stable"]
        turn = [section.text for section in sections if section.placement != "stable"]
    except HookgateError as error:
        notices.append(unchecked("The prompt", error))
    for path in context_files:
        text = read_text(path)
        try:
            outcome = client.send("context_file", **(fields | Fields(name=str(path), text=text)))
        except HookgateError as error:
            notices.append(unchecked(f"{path.name} was left out, as it", error))
        else:
            stable.append(outcome.reason if not outcome else text if outcome.text is None else outcome.text)
    return run | {"prompt": None, "stable_sections": stable, "turn_sections": turn, "notices": notices}


def read_text(path: Path) -> str:
    is_utf16 = path.read_bytes().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return path.read_text(encoding="utf-16" if is_utf16 else "utf-8-sig", errors="replace")


def with_sections(request: ModelRequest[Any], run: Run) -> ModelRequest[Any]:
    """The sections go to the model, but not into the history."""
    messages, for_system = list(request.messages), run["stable_sections"]
    for index, message in enumerate(messages):
        if message.id == run["prompt_id"]:
            messages[index] = extended(message, run["turn_sections"])
            break
    else:  # A summary has replaced the prompt.
        for_system = for_system + run["turn_sections"]
    if for_system:
        request = request.override(system_message=extended(request.system_message or SystemMessage(""), for_system))
    return request.override(messages=messages)
