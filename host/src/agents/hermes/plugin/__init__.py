"""hookgate for Hermes: turns Hermes's hooks into hookgate's events, and its outcomes back."""

from functools import partial
from pathlib import Path
from typing import Any

from .calls import Calls
from .client import Client
from .prompts import Prompts
from .replies import Replies
from .turns import Turns


def register(ctx: Any) -> None:
    client = Client(Path(__file__).with_name("hookgate.json"))
    turns = Turns()
    prompts = Prompts(client, turns)
    calls = Calls(client, turns)
    replies = Replies(client, turns)
    ctx.register_hook("pre_gateway_dispatch", turns.pre_gateway_dispatch)
    ctx.register_hook("subagent_start", turns.subagent_start)
    ctx.register_hook("pre_llm_call", prompts.pre_llm_call)
    ctx.register_middleware("llm_request", prompts.llm_request)
    ctx.register_hook("pre_tool_call", calls.pre_tool_call)
    ctx.register_middleware("tool_execution", calls.tool_execution)
    ctx.register_hook("post_tool_call", calls.post_tool_call)
    ctx.register_hook("transform_tool_result", calls.transform_tool_result)
    ctx.register_hook("pre_verify", replies.pre_verify)
    ctx.register_hook("transform_llm_output", replies.transform_llm_output)
    ctx.register_hook("on_session_end", replies.on_session_end)
    for name, description in client.menu().items():
        ctx.register_command(name, partial(prompts.command, name), description, args_hint="<action>")
