"""The host's stand-in, for unit tests in plain Python."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ._context import Context, Query
from ._records import Call, Finding, Hit, Mode, Prompt, Sighting, ToolCall
from ._settings import G, configured

_USUAL = (
    "run-known",
    "attended",
    "can-ask",
    "can-revise",
    "can-resume",
    "can-rewrite",
    "can-change-arguments",
    "can-tell-model",
)
_Entry = TypeVar("_Entry", Call, Prompt)


@dataclass(kw_only=True)
class TestHost:
    """An empty host in a known and attended run. Pass its `context` to a hook."""

    __test__ = False  # Despite the name, pytest has nothing to collect here.

    fields: dict[str, str] = field(default_factory=dict)
    """Fields of the event, such as `model`."""
    conditions: dict[str, bool] = field(default_factory=dict)
    """Conditions that differ from the usual."""
    facts: dict[str, Any] = field(default_factory=dict)
    """Other guards' facts."""
    disabled_rules: list[str] = field(default_factory=list)
    """Rules for which `report` returns False."""
    mode: Mode = "enforce"
    time: int = 0
    attempt: int = 0

    def __post_init__(self) -> None:
        self.findings: list[Finding] = []
        """What the guard has reported."""
        self.published: dict[str, Any] = {}
        """What the guard has published, by key."""
        self.changed_arguments: dict[str, Any] | None = None
        """The arguments that the guard last gave the call."""
        self.model_notes: list[str] = []
        """What the guard has told the model."""
        self.log: list[str] = []
        self._imports = _Imports(self)
        self.context = Context(self._imports)

    def load(self, guard: type[G], **settings: Any) -> G:
        """The guard with these settings. Raises ValueError on those that it would refuse at load."""
        instance = configured(guard, settings)
        instance.check(self.context.patterns)
        return instance

    def add_prompt(self, text: str, role: str = "owner") -> None:
        """Adds a prompt to this run's ledger."""
        self._imports.all_prompts.append(Prompt(self._imports.revision(), text, role, None, self.time))

    def add_call(self, facts: ToolCall, status: str = "ok") -> None:
        """Adds an allowed call to this run's ledger."""
        position = self._imports.revision()
        self._imports.all_calls.append(Call(position, position, facts, "", "allow", status, None, self.time))

    def add_sighting(self, kind: str, value: str, origin: str) -> None:
        """Records where a value was seen."""
        self._imports.seen.setdefault((kind, value), []).append(Sighting(origin, None, 0))


class _Imports:
    def __init__(self, test: TestHost) -> None:
        self.test = test
        self.state: dict[tuple[str, str], str] = {}
        self.all_prompts: list[Prompt] = []
        self.all_calls: list[Call] = []
        self.seen: dict[tuple[str, str], list[Sighting]] = {}

    def revision(self) -> int:
        return len(self.all_prompts) + len(self.all_calls) + 1

    def field(self, name: str) -> str | None:
        return self.test.fields.get(name)

    def holds(self, condition: str) -> bool:
        return self.test.conditions.get(condition, condition in _USUAL)

    def time(self) -> int:
        return self.test.time

    def mode(self) -> str:
        return self.test.mode

    def attempt(self) -> int:
        return self.test.attempt

    def change_arguments(self, args: str) -> None:
        self.test.changed_arguments = json.loads(args)

    def tell_model(self, note: str) -> None:
        self.test.model_notes.append(note)

    def report(self, finding: Finding) -> bool:
        if finding.rule in self.test.disabled_rules:
            return False
        self.test.findings.append(finding)
        return True

    def so_far(self) -> list[tuple[str, Finding]]:
        return []

    def get(self, scope: str, key: str) -> str | None:
        return self.state.get((scope, key))

    def set(self, scope: str, key: str, value: str | None) -> None:
        if value is None:
            self.state.pop((scope, key), None)
        else:
            self.state[scope, key] = value

    def keys(self, scope: str) -> list[str]:
        return sorted(key for own, key in self.state if own == scope)

    def publish(self, scope: str, key: str, value: str) -> None:
        if "." in key:
            raise ValueError(f"a guard publishes only under its own name, not `{key}`")
        self.set(scope, key, value)
        self.test.published[key] = json.loads(value)

    def fact(self, name: str) -> str | None:
        return json.dumps(self.test.facts[name]) if name in self.test.facts else None

    def prompts(self, query: Query) -> list[Prompt]:
        return _page(self.all_prompts, query)

    def calls(self, query: Query, tag: str | None) -> list[Call]:
        return _page([call for call in self.all_calls if tag is None or tag in call.facts.tags], query)

    def sightings(self, kind: str, value: str) -> list[Sighting]:
        return self.seen.get((kind, value), [])

    def horizon(self) -> int:
        return 0

    def find(self, patterns: list[str], text: str, limit: int) -> list[Hit]:
        hits = []
        for index, pattern in enumerate(patterns):
            for match in list(_compile(pattern).finditer(text))[:limit]:
                before = text[: match.start()]
                hits.append(Hit(index, len(before.encode()), before.count("\n") + 1, match[0]))
        return sorted(hits, key=lambda hit: hit.start)

    def captures(self, pattern: str, text: str) -> list[str | None]:
        match = _compile(pattern).search(text)
        return [match[0], *match.groups()] if match else []

    def write(self, message: str) -> None:
        self.test.log.append(message)


def _page(entries: list[_Entry], query: Query) -> list[_Entry]:
    changed = [entry for entry in entries if entry.revision > query.changed_after]
    return changed[: query.limit] if query.oldest else changed[max(len(changed) - query.limit, 0) :]


def _compile(pattern: str) -> re.Pattern[str]:
    """Approximates the host's pattern. `hookgate plugin test` uses the real engine."""
    try:
        return re.compile(pattern.replace("(?-u:", "(?a:"))
    except re.error as error:
        raise ValueError(f"pattern `{pattern}`: {error}") from None
