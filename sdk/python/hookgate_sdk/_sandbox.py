# mypy: disable-error-code="import-not-found, no-any-return"
"""The contract's imports inside a component. `wit_world` exists only during the build and after."""

from typing import Any

from componentize_py_types import Err
from wit_world.imports import call as actions
from wit_world.imports import context, findings, ledger, log, patterns, state

from ._context import Query
from ._records import (
    Call,
    Control,
    Finding,
    Hit,
    PathUse,
    Prompt,
    Segment,
    Sighting,
    ToolCall,
)


def expect(value: Any, *kinds: type | None) -> Any:
    """The bindings trap on a wrong type with no message, so each value is checked first."""
    if not any(value is None if kind is None else isinstance(value, kind) for kind in kinds):
        names = " or ".join(kind.__name__ if kind else "None" for kind in kinds)
        raise TypeError(f"expected {names}, found {value!r:.200}")
    return value


def tool_call(call: Any) -> ToolCall:
    nested = {
        "paths": [PathUse(**vars(path)) for path in call.paths],
        "controls": [Control(**vars(control)) for control in call.controls],
        "segments": [Segment(**vars(segment)) for segment in call.segments],
    }
    return ToolCall(**vars(call) | nested)


def _scope(name: str) -> Any:
    return state.Scope[name.upper()]


class Sandbox:
    """The real host."""

    def field(self, name: str) -> str | None:
        return context.field(expect(name, str))

    def holds(self, condition: str) -> bool:
        return context.holds(expect(condition, str))

    def time(self) -> int:
        return context.time()

    def settings(self) -> str:
        return context.settings()

    def mode(self) -> str:
        return context.mode()

    def attempt(self) -> int:
        return context.attempt()

    def change_arguments(self, args: str) -> None:
        actions.change_arguments(args)

    def tell_model(self, note: str) -> None:
        actions.tell_model(expect(note, str))

    def report(self, finding: Finding) -> bool:
        expect(finding, Finding)
        checked = findings.Finding(
            rule=expect(finding.rule, str),
            message=expect(finding.message, str),
            line=expect(finding.line, int, None),
            excerpt=expect(finding.excerpt, str, None),
            fix=expect(finding.fix, str, None),
        )
        return findings.report(checked)

    def so_far(self) -> list[tuple[str, Finding]]:
        return [(guard, Finding(**vars(finding))) for guard, finding in findings.so_far()]

    def get(self, scope: str, key: str) -> str | None:
        return state.get(_scope(scope), expect(key, str))

    def set(self, scope: str, key: str, value: str | None) -> None:
        state.set(_scope(scope), expect(key, str), value)

    def keys(self, scope: str) -> list[str]:
        return state.keys(_scope(scope))

    def publish(self, scope: str, key: str, value: str) -> None:
        state.publish(_scope(scope), expect(key, str), value)

    def fact(self, name: str) -> str | None:
        return state.fact(expect(name, str))

    def prompts(self, query: Query) -> list[Prompt]:
        return [Prompt(**vars(prompt)) for prompt in ledger.prompts(ledger.Query(*query))]

    def calls(self, query: Query, tag: str | None) -> list[Call]:
        calls = ledger.calls(ledger.Query(*query), expect(tag, str, None))
        return [Call(**vars(call) | {"facts": tool_call(call.facts)}) for call in calls]

    def sightings(self, kind: str, value: str) -> list[Sighting]:
        return [Sighting(**vars(seen)) for seen in ledger.sightings(expect(kind, str), expect(value, str))]

    def horizon(self) -> int:
        return ledger.horizon()

    def find(self, sources: list[str], text: str, limit: int) -> list[Hit]:
        try:
            hits = patterns.find([expect(source, str) for source in sources], expect(text, str), limit)
        except Err as error:
            raise ValueError(error.value) from None
        return [Hit(**vars(hit)) for hit in hits]

    def captures(self, pattern: str, text: str) -> list[str | None]:
        try:
            return patterns.captures(expect(pattern, str), expect(text, str))
        except Err as error:
            raise ValueError(error.value) from None

    def write(self, message: str) -> None:
        log.write(str(message))
