"""The `cx` that a hook receives."""

import json
from dataclasses import replace
from typing import Any, NamedTuple, Protocol

from ._fields import AddedText, Command, Folders, Kubernetes, Repository, command, optional, record
from ._records import Call, Finding, Hit, Prompt, Sighting

PAGE = 256
MAX_HITS = 10_000


class Query(NamedTuple):
    this_run: bool
    changed_after: int
    oldest: bool
    limit: int


class Host(Protocol):
    """The contract's imports, which the sandbox and the test double both supply."""

    def field(self, name: str) -> str | None: ...
    def holds(self, condition: str) -> bool: ...
    def time(self) -> int: ...
    def mode(self) -> str: ...
    def attempt(self) -> int: ...
    def change_arguments(self, args: str) -> None: ...
    def tell_model(self, note: str) -> None: ...
    def report(self, finding: Finding) -> bool: ...
    def so_far(self) -> list[tuple[str, Finding]]: ...
    def get(self, scope: str, key: str) -> str | None: ...
    def set(self, scope: str, key: str, value: str | None) -> None: ...
    def keys(self, scope: str) -> list[str]: ...
    def publish(self, scope: str, key: str, value: str) -> None: ...
    def fact(self, name: str) -> str | None: ...
    def prompts(self, query: Query) -> list[Prompt]: ...
    def calls(self, query: Query, tag: str | None) -> list[Call]: ...
    def sightings(self, kind: str, value: str) -> list[Sighting]: ...
    def horizon(self) -> int: ...
    def find(self, patterns: list[str], text: str, limit: int, /) -> list[Hit]: ...
    def captures(self, pattern: str, text: str) -> list[str | None]: ...
    def write(self, message: str) -> None: ...


def _decode(text: str | None, default: Any = None) -> Any:
    return default if text is None else json.loads(text)


def _encode(value: object) -> str:
    return json.dumps(value, allow_nan=False, ensure_ascii=False)


class Scope:
    """JSON values that outlive the call."""

    def __init__(self, host: Host, name: str) -> None:
        self._host = host
        self._name = name

    def get(self, key: str, default: Any = None) -> Any:
        return _decode(self._host.get(self._name, key), default)

    def set(self, key: str, value: object) -> None:
        self._host.set(self._name, key, _encode(value))

    def remove(self, key: str) -> None:
        self._host.set(self._name, key, None)

    def keys(self) -> list[str]:
        return self._host.keys(self._name)

    def publish(self, key: str, value: object) -> None:
        """Writes a value that every guard can read as the fact `GUARD.KEY`."""
        self._host.publish(self._name, key, _encode(value))


class Ledger:
    """What happened so far. An empty answer proves something only if `cx.holds("run-known")`.

    A query gives the newest `limit` entries; with `after`, the next page from that revision.
    """

    def __init__(self, host: Host) -> None:
        self._host = host

    def calls(
        self,
        *,
        this_run: bool = False,
        tag: str | None = None,
        after: int | None = None,
        limit: int = PAGE,
    ) -> list[Call]:
        return self._host.calls(Query(this_run, after or 0, after is not None, limit), tag)

    def prompts(self, *, this_run: bool = False, after: int | None = None, limit: int = PAGE) -> list[Prompt]:
        return self._host.prompts(Query(this_run, after or 0, after is not None, limit))

    def sightings(self, kind: str, value: str) -> list[Sighting]:
        """Where a normalised value was seen in the session: one entry per origin."""
        return self._host.sightings(kind, value)

    def horizon(self) -> int:
        """The highest revision that has expired, or 0."""
        return self._host.horizon()


class Patterns:
    """Regular expressions in the syntax of Rust's `regex` crate, which the host runs in linear time.

    A pattern that does not compile raises ValueError.
    """

    def __init__(self, host: Host) -> None:
        self._host = host

    def find(self, patterns: list[str] | tuple[str, ...], text: str, limit: int = MAX_HITS) -> list[Hit]:
        """The first `limit` matches of each pattern, in the order of the text."""
        if isinstance(patterns, str):
            raise TypeError("patterns: expected a list, found str")
        hits = self._host.find(list(patterns), text, limit)
        if not hits or text.isascii():
            return hits
        # The host counts UTF-8 bytes.
        encoded, offset, index, indexed = text.encode(), 0, 0, []
        for hit in hits:
            index += len(encoded[offset : hit.start].decode())
            offset = hit.start
            indexed.append(replace(hit, start=index))
        return indexed

    def captures(self, pattern: str, text: str) -> list[str | None]:
        """The groups of the first match, the whole match first; empty if there is none."""
        return self._host.captures(pattern, text)


class Context:
    """The event being handled, and all that the host offers."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self.run = Scope(host, "run")
        """State for one turn, with its retries."""
        self.session = Scope(host, "session")
        """State for the conversation."""
        self.store = Scope(host, "store")
        """State for every session."""
        self.ledger = Ledger(host)
        self.patterns = Patterns(host)

    def field(self, name: str) -> str | None:
        """A field of the event, such as `model`, `trigger`, `sender_role` or `cwd`."""
        return self._host.field(name)

    def args(self) -> Any:
        """The tool call's arguments; None outside the tool hooks."""
        return _decode(self._host.field("args"))

    def change_arguments(self, args: dict[str, Any]) -> None:
        """Has the call run with these arguments, which every guard then judges afresh. Only in `before_tool_call`."""
        if not isinstance(args, dict):
            raise TypeError(f"arguments: expected dict, found {type(args).__name__}")
        self._host.change_arguments(_encode(args))

    def tell_model(self, note: str) -> None:
        """Gives the model a note with the call or its result. Only in the two tool hooks."""
        self._host.tell_model(note)

    def command_argument(self) -> str | None:
        """The name of the argument that holds a shell call's command line."""
        return self._host.field("command_argument")

    def added_text(self) -> list[AddedText]:
        """The lines that the call puts into files."""
        return [record(AddedText, added) for added in _decode(self._host.field("added_text"), [])]

    def commands(self) -> list[Command]:
        """One for each of the call's segments."""
        return [command(stated) for stated in _decode(self._host.field("commands"), [])]

    def repository(self) -> Repository | None:
        """The repository that holds the workspace."""
        return optional(Repository, _decode(self._host.field("repository")))

    def kubernetes(self) -> Kubernetes | None:
        """Where the call acts in Kubernetes, or else the current context."""
        return optional(Kubernetes, _decode(self._host.field("kubernetes")))

    def folders(self) -> Folders:
        """The folders that the agent works in, beside its workspace."""
        return record(Folders, _decode(self._host.field("folders"), {}))

    def holds(self, condition: str) -> bool:
        """Whether a condition holds: `run-known`, `attended`, `can-ask`, `can-revise`…"""
        return self._host.holds(condition)

    def time(self) -> int:
        """The event's time, in milliseconds since 1970."""
        return self._host.time()

    def mode(self) -> str:
        """The guard's mode for this event. The host applies it; few guards need to look."""
        return self._host.mode()

    def attempt(self) -> int:
        """How often this run's answer has been sent back so far."""
        return self._host.attempt()

    def report(self, finding: Finding) -> bool:
        """False if the owner disabled the rule or ignored this finding: then disregard it."""
        return self._host.report(finding)

    def findings_so_far(self) -> list[tuple[str, Finding]]:
        """What earlier guards reported during this event, each with the guard's name."""
        return self._host.so_far()

    def fact(self, name: str) -> Any:
        """Another guard's fact, such as `mode-classifier.mode`, or None."""
        return _decode(self._host.fact(name))

    def log(self, message: str) -> None:
        """Writes a line to the decision log, as `print` does."""
        self._host.write(message)
