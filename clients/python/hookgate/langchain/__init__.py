"""Guards a LangChain agent: `create_agent(model, tools, middleware=[HookgateMiddleware()])`."""

import sys

# Before 3.11, LangGraph cannot interrupt an asynchronous run.
if sys.version_info < (3, 11):
    raise ImportError("hookgate.langchain needs Python 3.11 or later")

from ._middleware import HookgateMiddleware
from ._tools import Description, fetches, reads, searches, sends, shell, writes

__all__ = ["Description", "HookgateMiddleware", "fetches", "reads", "searches", "sends", "shell", "writes"]
