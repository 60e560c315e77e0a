"""Events and outcomes, as `docs/protocol.md` describes them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypedDict, TypeVar

Hook = Literal[
    "before_prompt_build",
    "context_file",
    "before_tool_call",
    "after_tool_call",
    "before_finalize",
    "message_sending",
    "command",
    "run_end",
    "session_end",
]


class HookgateError(Exception):
    """The event was not checked."""


class Unavailable(HookgateError):
    """hookgate could not be started, or gave no answer."""


class Refused(HookgateError):
    """hookgate could not use the event, as when a field is missing or a command is none of its own."""


class Origin(TypedDict, total=False):
    """The circumstances of a run. Later events inherit them from its prompt."""

    trigger: str | None
    sender_role: Literal["owner", "other", "agent", "system"] | None
    sender: str | None
    channel: str | None
    provider: str | None
    model: str | None
    job: str | None
    cwd: str | None
    folders: list[str] | None


class Fields(Origin, total=False):
    """The fields of an event. It must have a `session`. One that is `None` is left out."""

    agent: str | None
    session: str | None
    parent_session: str | None
    run: str | None
    time: str | None
    text: str
    name: str
    tool: str
    args: dict[str, Any] | str
    call_id: str | None
    source: Literal["user", "agent", "external_content"] | None
    reasoning: str | None
    status: Literal["ok", "error", "blocked", "unknown"] | None
    approval: Literal["once", "session", "refused"] | None
    message_kind: Literal["reply", "command_reply", "third_party"] | None
    can_ask: bool | None
    can_revise: bool | None
    can_change_args: bool | None
    can_tell_model: bool | None
    awaits_work: bool | None


@dataclass(frozen=True)
class Section:
    """Text for the prompt. A `stable` one belongs in the system prompt, and a `turn` one with this turn."""

    id: str
    text: str
    placement: Literal["stable", "turn"]


@dataclass(frozen=True)
class Finding:
    """Something that a guard noticed, whatever the verdict."""

    plugin: str
    rule: str
    message: str
    line: int | None = None
    excerpt: str | None = None
    fix: str | None = None
    would: str | None = None


@dataclass(frozen=True)
class Outcome:
    """The answer to an event. `text` and `args` are `None` unless a guard changed them."""

    verdict: Literal["allow", "ask", "deny", "revise"]
    reason: str = ""
    text: str | None = None
    args: dict[str, Any] | None = None
    model_notes: list[str] = field(default_factory=list)
    footer: str | None = None
    sections: list[Section] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    resume: str | None = None

    @property
    def allowed(self) -> bool:
        return self.verdict == "allow"

    def __bool__(self) -> bool:
        """So that `if client.send(…):` does not take a denial for a yes."""
        return self.allowed


_Record = TypeVar("_Record", Section, Finding, Outcome)


def _record(kind: type[_Record], values: Mapping[str, Any]) -> _Record:
    # A newer binary may send fields that this client does not know.
    return kind(**{key.name: values[key.name] for key in fields(kind) if key.name in values})


def outcome_of(answer: dict[str, Any]) -> Outcome:
    if "verdict" not in answer:
        raise Unavailable(f"hookgate gave no answer: {answer['error']}")
    if "error" in answer:
        raise Refused(f"hookgate refused {answer['error']}")
    sections = [_record(Section, section) for section in answer.get("sections", [])]
    findings = [_record(Finding, finding) for finding in answer.get("findings", [])]
    return _record(Outcome, answer | {"sections": sections, "findings": findings})
