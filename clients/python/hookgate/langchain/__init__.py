"""Guards a LangChain agent: `create_agent(model, tools, middleware=[HookgateMiddleware()])`."""

from ._middleware import HookgateMiddleware
from ._tools import Description, fetches, reads, searches, sends, shell, writes

__all__ = ["Description", "HookgateMiddleware", "fetches", "reads", "searches", "sends", "shell", "writes"]
