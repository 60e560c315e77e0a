"""Guards an agent of your own with hookgate. `hookgate.langchain` does so for a LangChain agent."""

from ._binary import find_binary
from ._client import Client
from ._protocol import Fields, Finding, Hook, HookgateError, Origin, Outcome, Refused, Section, Unavailable

__all__ = [
    "Client",
    "Fields",
    "Finding",
    "Hook",
    "HookgateError",
    "Origin",
    "Outcome",
    "Refused",
    "Section",
    "Unavailable",
    "find_binary",
]
