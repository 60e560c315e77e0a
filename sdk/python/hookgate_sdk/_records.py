"""What hooks receive and return."""

from dataclasses import dataclass, field
from typing import Literal

Mode = Literal["observe", "annotate", "enforce"]


@dataclass
class PathUse:
    """A file or folder that a call touches; `access` is `read`, `write` or `delete`."""

    path: str
    access: str
    in_workspace: bool


@dataclass
class Control:
    """A value that decides where a call's effect lands: a recipient, an account, a URL."""

    argument: str
    kind: str
    value: str


@dataclass
class Segment:
    """One simple command of a shell call."""

    argv: list[str]
    effect: str
    tags: list[str] = field(default_factory=list)


@dataclass
class ToolCall:
    """What a tool call does, in the same words for every agent."""

    tool: str
    effect: str
    """`read`, `write`, `send`, `destructive`, `execute` or `unknown`."""
    external: bool = False
    """Whether the result can carry third-party text."""
    intent: str | None = None
    tags: list[str] = field(default_factory=list)
    """Open-ended: `shell`, `test`, `git-push`, `search`…"""
    paths: list[PathUse] = field(default_factory=list)
    hosts: list[str] = field(default_factory=list)
    controls: list[Control] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)


@dataclass
class Call:
    """A tool call in the ledger."""

    position: int
    revision: int
    """The session's counter when this entry last changed."""
    facts: ToolCall
    summary: str
    verdict: str
    status: str
    """`pending`, `ok`, `error`, `blocked` or `unknown`. A pending call may well have run."""
    approval: str | None
    time: int


@dataclass
class Prompt:
    """An inbound message in the ledger; `role` is `owner`, `other`, `agent` or `system`."""

    revision: int
    text: str
    role: str
    sender: str | None
    time: int


@dataclass
class Sighting:
    """Where a value was seen: in a prompt of some role, an `approval`, `field`, `search` or `text`."""

    origin: str
    tool: str | None
    position: int


@dataclass
class Hit:
    """One match: which pattern (from 0), its index in the string, its line (from 1), its text."""

    pattern: int
    start: int
    line: int
    text: str


@dataclass
class Finding:
    """One thing noticed."""

    rule: str
    message: str
    line: int | None = None
    excerpt: str | None = None
    """The words that fired the rule, exactly as they stand in the text."""
    fix: str | None = None


@dataclass
class Section:
    """A named part of the prompt. It is `stable` if it has the same bytes each turn."""

    id: str
    text: str
    placement: Literal["stable", "turn"] = "turn"


@dataclass
class Ask:
    """Lets the call run only if the owner agrees."""

    rule: str
    message: str
    fix: str | None = None


@dataclass
class Deny:
    """Stops the call, or withholds the message."""

    rule: str
    message: str
    fix: str | None = None


@dataclass
class Revision:
    """Sends the model back with `instruction`; `message` is for the user."""

    rule: str
    message: str
    instruction: str
    fix: str | None = None
    budget: int | None = None
    """How many retries this run may use, in place of the usual budget."""


@dataclass(kw_only=True)
class Delivery:
    """What a guard does with a message that goes out."""

    notes: list[str] = field(default_factory=list)
    """Short lines for the footer."""
    rewrite: str | None = None
    """Goes out in the message's place."""
    resume: str | None = None
    """Asks the agent to start a new turn with this prompt."""


@dataclass
class Reply:
    """The answer to a command; `resume` asks the agent to go on with that prompt."""

    text: str
    resume: str | None = None
