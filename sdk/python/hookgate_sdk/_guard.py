"""The class that a guard derives from."""

import difflib
from collections.abc import Mapping, Sequence
from types import MappingProxyType, ModuleType
from typing import Any, ClassVar, Literal

from ._context import Context, Patterns
from ._records import Ask, Delivery, Deny, Mode, Reply, Revision, Section, ToolCall

HOOKS = (
    "before_prompt_build",
    "context_file",
    "before_tool_call",
    "after_tool_call",
    "before_finalize",
    "message_sending",
    "command",
)


class Guard:
    """A guard. Define only the hooks that it uses; returning None means no objection.

    Every call gets a fresh instance, so attributes and globals do not last: use the state in `cx`.
    """

    name: ClassVar[str]
    """Lower-case letters, digits and hyphens."""
    version: ClassVar[str] = "0.0.0"
    summary: ClassVar[str] = ""
    mode: ClassVar[Mode] = "enforce"
    """Its mode, unless a bundle or the config gives another."""
    on_error: ClassVar[Literal["open", "closed"] | None] = None
    """What happens when it fails, unless a bundle or the config says otherwise."""
    rules: ClassVar[Sequence[str]] = ()
    """The rules that it reports. If listed, the host can catch a typo in `disabled_rules`."""
    commands: ClassVar[Mapping[str, str]] = MappingProxyType({})
    """The chat commands that it answers, as `{"plan reject [FEEDBACK]": "one line of help"}`."""
    state_version: ClassVar[int] = 1
    """Raise this when stored state changes shape: the guard then starts with empty state."""
    settings: Any = None
    """On the class, a dataclass instance with the defaults. On `self`, the user's settings."""

    def __init_subclass__(cls) -> None:
        # A misspelt hook would never be called.
        for name, member in vars(cls).items():
            if callable(member) and not name.startswith("_") and name not in HOOKS:
                for hook in difflib.get_close_matches(name, HOOKS, n=1, cutoff=0.8):
                    raise TypeError(f"`{name}` is no hook: write `{hook}`, or `_{name}` for a helper")

    def check(self, patterns: Patterns) -> None:
        """Checks `self.settings` at load. Raise ValueError to keep the guard from serving."""

    def before_prompt_build(self, text: str, cx: Context) -> list[Section] | None:
        """A message has arrived. Returns the sections to add to the prompt."""
        return None

    def context_file(self, name: str, text: str, cx: Context) -> str | None:
        """A workspace file is about to enter the prompt. Returns the text to use in its place."""
        return None

    def before_tool_call(self, call: ToolCall, cx: Context) -> Ask | Deny | None:
        """The model wants to call a tool."""
        return None

    def after_tool_call(self, call: ToolCall, status: str, text: str, cx: Context) -> str | None:
        """A call has ended. Returns the text that the model reads in place of the result."""
        return None

    def before_finalize(self, text: str, cx: Context) -> Revision | None:
        """The model has answered. Returns a demand for another answer."""
        return None

    def message_sending(self, text: str, cx: Context) -> Delivery | Deny | None:
        """A message is about to be delivered."""
        return None

    def command(self, usage: str, argument: str, cx: Context) -> Reply:
        """The owner typed the command whose key in `commands` is `usage`."""
        return Reply("")


def guard_in(module: ModuleType) -> type[Guard]:
    """The one guard class of `module`. Its base classes may be guards too."""
    found = {c for c in vars(module).values() if isinstance(c, type) and issubclass(c, Guard)}
    leaves = [c for c in found if c is not Guard and not any(c in other.__mro__[1:] for other in found)]
    if len(leaves) != 1:
        raise TypeError(f"{module.__name__}.py must hold one subclass of Guard, not {len(leaves)}")
    if not hasattr(leaves[0], "name"):
        raise TypeError(f"{leaves[0].__name__} needs a `name`")
    return leaves[0]


def hooks_of(guard: type[Guard]) -> list[str]:
    """The hooks that a guard defines."""
    return [hook for hook in HOOKS if getattr(guard, hook) is not getattr(Guard, hook)]
