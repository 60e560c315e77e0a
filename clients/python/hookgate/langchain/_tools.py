"""Says what a tool does, by presenting its calls as those of a tool in hookgate's catalogue."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from langchain_core.tools import BaseTool

from .. import Client, HookgateError

Args = dict[str, Any]

log = logging.getLogger("hookgate")


@dataclass(frozen=True)
class Description:
    """A tool does what the catalogue's `tool` does. `names` gives that one's name for each of its own arguments."""

    tool: str
    names: Mapping[str, str]

    def present(self, args: Args) -> Args:
        return {self._presented(name): value for name, value in args.items()}

    def restore(self, args: Args) -> Args:
        own = {presented: name for name, presented in self.names.items()}
        return {own.get(name, name.removeprefix("own:")): value for name, value in args.items()}

    def _presented(self, name: str) -> str:
        # An argument that is not described must not pass for one that is.
        return self.names.get(name) or (f"own:{name}" if name in self.names.values() else name)


def _like(tool: str, **arguments: str | None) -> Description:
    return Description(tool, {own: name for name, own in arguments.items() if own})


def shell(command: str, *, folder: str | None = None) -> Description:
    """The tool runs the shell command in its argument `command`."""
    return _like("exec", command=command, workdir=folder)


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


class Descriptions:
    """The descriptions of one agent's tools, by name."""

    def __init__(self, client: Client, described: Mapping[str, Description]) -> None:
        self._client = client
        self._described = dict(described)
        self._checked: set[str] = set()

    def of(self, tool: str) -> Description:
        return self._described.get(tool) or Description(tool, {})

    def check(self, tools: Iterable[BaseTool]) -> None:
        """No rule about commands or files applies to a tool that is described wrongly or not at all, so say so."""
        unknown = []
        for tool in tools:
            if tool.name in self._checked:
                continue
            for name in self.of(tool.name).names:
                if name not in tool.args:
                    raise ValueError(f"the tool {tool.name} has no argument {name!r}, only {', '.join(tool.args)}")
            if tool.name not in self._described and self._is_unknown(tool.name):
                unknown.append(tool.name)
            self._checked.add(tool.name)
        if unknown:
            log.warning(
                "hookgate does not know what these tools do: %s. It will ask about them, and cannot read their "
                "commands or paths. Describe them with HookgateMiddleware(tools=...) or in hookgate.toml.",
                ", ".join(unknown),
            )

    def _is_unknown(self, tool: str) -> bool:
        try:
            return bool(self._client.describe(tool)["effect"] == "unknown")
        except HookgateError:
            return False  # The run's events report that.
