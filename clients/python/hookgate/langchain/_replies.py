"""What comes out of the model: an answer that can be sent back, the reply, and the end of the run."""

import contextlib
from typing import Any

from langchain_core.messages import AIMessage
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from .. import Client, Fields, HookgateError, Outcome
from ._messages import extended, instruction, marked, with_text
from ._prompts import resumed, unchecked
from ._state import Run, State


def conclude(client: Client, run: Run, state: State) -> dict[str, Any]:
    """The update for a run that is about to end."""
    answer = state["messages"][-1] if state["messages"] else None
    structured = state.get("structured_response")
    # Structured output that came as a tool call has no message of the model's to judge.
    is_spoken = isinstance(answer, AIMessage)
    if not is_spoken and structured is not None:
        answer = marked(AIMessage(to_json(structured, fallback=str).decode()), run["session"])
    if not isinstance(answer, AIMessage):
        end(client, run)
        return {"hookgate": None}
    event = run["fields"] | Fields(text=answer.text)
    notices = run["notices"]
    try:
        outcome = client.send("before_finalize", **event)
        if outcome.verdict == "revise":
            return {"messages": [instruction(outcome.reason, run["session"])], "jump_to": "model"}
        outcome = client.send("message_sending", **event)
    except HookgateError as error:
        outcome, notices = Outcome("allow"), [*notices, unchecked("This reply", error)]
    end(client, run)

    update: dict[str, Any] = {"hookgate": None, "messages": []}
    if not outcome:
        answer = answer.model_copy(update={"content": outcome.reason})
        if structured is not None:
            update["structured_response"] = None
    elif outcome.text is not None:
        answer = with_text(answer, outcome.text)
        if structured is not None:
            update["structured_response"] = rebuilt(structured, outcome.text.removesuffix(outcome.footer or ""))
    if is_spoken or notices or not outcome or outcome.text is not None:
        # A message replaces the one with its id.
        update["messages"] = [extended(answer, notices)]
    if outcome.resume is not None:
        run, prompt = resumed(run, outcome.resume)
        update |= {"hookgate": run, "messages": [*update["messages"], prompt], "jump_to": "model"}
    return update


def rebuilt(structured: object, text: str) -> object:
    """Structured output from the text that the guards made of it, or None if that no longer fits its schema."""
    try:
        return TypeAdapter(type(structured)).validate_json(text)
    except ValidationError:
        return None


def end(client: Client, run: Run) -> None:
    # A run whose end is lost expires by itself.
    with contextlib.suppress(HookgateError):
        client.send("run_end", **run["fields"])
