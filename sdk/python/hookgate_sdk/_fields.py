"""The fields of the event that hold JSON, as records."""

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from ._records import Control, PathUse

_Record = TypeVar("_Record")


@dataclass
class AddedText:
    """Lines that a call puts into a file."""

    path: str
    text: str


@dataclass
class Repository:
    """One checkout of a git repository."""

    root: str = ""
    worktrees: list[str] = field(default_factory=list)
    """The first checkout, then each linked worktree."""
    branch: str | None = None
    """None on a detached head."""
    default_branch: str | None = None
    push_branch: str | None = None
    """The branch on the remote that a bare `git push` would change."""
    remotes: dict[str, str] = field(default_factory=dict)
    """By name, the URL to which each one pushes."""


@dataclass
class Kubernetes:
    """Where a command acts in Kubernetes. None is a value that is not known, and `*` is every namespace."""

    context: str | None = None
    namespace: str | None = None


@dataclass
class Folders:
    """The system's temporary folders, and those that the user has added to the workspace."""

    temporary: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)


@dataclass
class Command:
    """One segment of a shell call, as its program will read it."""

    name: list[str] = field(default_factory=list)
    """The program without its folder, then its known subcommands. Empty for a step that is no program."""
    is_known: bool = False
    arguments: list[str] = field(default_factory=list)
    operands: list[str] = field(default_factory=list)
    """The arguments that are no options, nor the values of known options."""
    unknown_words: list[str] = field(default_factory=list)
    """The words that hold an expansion whose value is not known."""
    own_effect: str = "unknown"
    """What the program does by itself, without its redirections."""
    intent: str | None = None
    folder: str | None = None
    input: str | None = None
    """The text that the call itself gives it as input."""
    is_piped: bool = False
    joins_options: bool = False
    """Whether the program is known to read `-ab` as `-a -b`."""
    required_until: int = 0
    """The commands after it and before this position run only if it succeeds."""
    wrapper: int | None = None
    """The position of the command that runs it, such as `sudo`."""
    paths: list[PathUse] = field(default_factory=list)
    hosts: list[str] = field(default_factory=list)
    controls: list[Control] = field(default_factory=list)
    repository: Repository | None = None
    """For a command that uses git or a forge."""
    kubernetes: Kubernetes | None = None
    """For a command that uses a cluster."""


def record(kind: type[_Record], stated: dict[str, Any]) -> _Record:
    """Keys that a later host has added are left out."""
    names = {each.name for each in fields(kind)}  # type: ignore[arg-type]
    return kind(**{name: value for name, value in stated.items() if name in names})


def optional(kind: type[_Record], stated: dict[str, Any] | None) -> _Record | None:
    return None if stated is None else record(kind, stated)


def command(stated: dict[str, Any]) -> Command:
    nested = {
        "paths": [record(PathUse, path) for path in stated.get("paths", [])],
        "controls": [record(Control, control) for control in stated.get("controls", [])],
        "repository": optional(Repository, stated.get("repository")),
        "kubernetes": optional(Kubernetes, stated.get("kubernetes")),
    }
    return record(Command, stated | nested)
