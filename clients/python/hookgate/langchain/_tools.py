"""Says what a tool does, by presenting its calls as those of a tool in hookgate's catalogue."""

import json
import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from langchain_core.tools import BaseTool

from .. import Client, HookgateError

Args = dict[str, Any]

# A call with one of these tags is judged by a command, a path or an address in its arguments.
NEEDS_ARGUMENTS = {"shell", "file-read", "file-edit", "fetch", "message"}
PROBE = "probe.example"

log = logging.getLogger("hookgate")


@dataclass(frozen=True)
class Description:
    """A tool does what the catalogue's `tool` does. `names` gives that one's name for each of its own arguments."""

    tool: str
    names: Mapping[str, str]
    list_of: Literal["commands", "words"] | None = None

    def present(self, args: Args) -> Args:
        presented = {self._presented(name): value for name, value in args.items()}
        # hookgate takes a list for the words of one command.
        if self.list_of == "commands" and isinstance(presented.get("command"), list):
            presented["command"] = "\n".join(map(str, presented["command"]))
        return presented

    def restore(self, args: Args, made: Args) -> Args:
        """The tool's own arguments, for a call that a guard has changed."""
        own = {presented: name for name, presented in self.names.items()}
        if self.list_of == "commands" and "command" in args and isinstance(made.get(own["command"]), list):
            args = args | {"command": [args["command"]]}
        return {own.get(name, name.removeprefix("own:")): value for name, value in args.items()}

    def check(self, tool: BaseTool) -> None:
        for name, presented in self.names.items():
            if name not in tool.args:
                raise ValueError(
                    f"the tool {tool.name} has no argument {name!r}, only {', '.join(tool.args)}: "
                    "describe it in HookgateMiddleware(tools=...)"
                )
            kinds = [schema.get("type") for schema in [tool.args[name], *tool.args[name].get("anyOf", [])]]
            if presented == "command" and "array" in kinds and self.list_of not in ("commands", "words"):
                raise ValueError(
                    f"the argument {name!r} of the tool {tool.name} can be a list: "
                    'give shell() list_of="commands", or list_of="words" if it is the words of one command'
                )

    def _presented(self, name: str) -> str:
        # An argument that is not described must not pass for one that is.
        return self.names.get(name) or (f"own:{name}" if name in self.names.values() else name)


def _like(tool: str, **arguments: str | None) -> Description:
    return Description(tool, {own: name for name, own in arguments.items() if own})


def shell(
    command: str, *, folder: str | None = None, list_of: Literal["commands", "words"] | None = None
) -> Description:
    """The tool runs the shell command in its argument `command`. If that can be a list, `list_of` says of what."""
    return replace(_like("exec", command=command, workdir=folder), list_of=list_of)


def reads(path: str) -> Description:
    """The tool reads the file that its argument `path` names."""
    return _like("read", path=path)


def writes(path: str, *, text: str | None = None) -> Description:
    """The tool writes its argument `text` to the file that its argument `path` names."""
    return _like("write", path=path, content=text)


def fetches(url: str) -> Description:
    """The tool fetches the address in its argument `url`."""
    return _like("web_fetch", url=url)


def searches(query: str) -> Description:
    """The tool searches the web for its argument `query`."""
    return _like("web_search", query=query)


def sends(to: str, *, text: str | None = None) -> Description:
    """The tool sends its argument `text` to the recipients in its argument `to`."""
    return _like("conversations_send", conversationRef=to, message=text)


# The tools of LangChain's own middleware. Unknown, even a to-do list would count as outside text.
LANGCHAINS = {
    "shell": shell("command"),
    "write_todos": _like("update_plan"),
    "glob_search": _like("glob"),
    "grep_search": _like("grep", glob="include"),
}


class Descriptions:
    """The descriptions of one agent's tools, by name."""

    def __init__(self, client: Client, described: Mapping[str, Description]) -> None:
        self._client = client
        self._described = LANGCHAINS | dict(described)
        self._checked: set[str] = set()

    def of(self, tool: str) -> Description:
        return self._described.get(tool) or Description(tool, {})

    def check(self, tools: Iterable[BaseTool]) -> None:
        """No rule about commands or files applies to a tool that is described wrongly or not at all, so say so."""
        unknown = []
        for tool in tools:
            if tool.name in self._checked:
                continue
            self.of(tool.name).check(tool)
            try:
                if tool.name not in self._described and self._is_unknown(tool):
                    unknown.append(tool.name)
            except HookgateError:
                break  # The run's events report that, and the next call of the model checks the rest.
            self._checked.add(tool.name)
        if unknown:
            log.warning(
                "hookgate does not know what these tools do: %s. No guard sees the commands that they run or the "
                "files that they touch. Describe them with HookgateMiddleware(tools=...) or in hookgate.toml.",
                ", ".join(unknown),
            )

    def _is_unknown(self, tool: BaseTool) -> bool:
        """Also one that only shares its name with a tool in the catalogue, and has other arguments."""
        facts = self._client.describe(tool.name, dict.fromkeys(tool.args, PROBE))
        needs_arguments = facts["effect"] == "execute" or not NEEDS_ARGUMENTS.isdisjoint(facts["tags"])
        return facts["effect"] == "unknown" or (needs_arguments and PROBE not in json.dumps(facts))
