"""Joins LangChain's hooks to hookgate's."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Unpack, cast

from langchain.agents.middleware import (
    AgentMiddleware,
    ExtendedModelResponse,
    ModelRequest,
    ModelResponse,
    ToolCallRequest,
    hook_config,
)
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp
from langgraph.runtime import Runtime
from langgraph.types import Command

from .. import Client, Fields, Origin
from . import _origin, _prompts, _questions, _replies
from ._calls import Calls
from ._messages import inbound, is_typed, marked, unseen
from ._state import JudgedCall, Run, State
from ._tools import Description, Descriptions

Update = dict[str, Any] | None
ToolResult = ToolMessage | Command[Any]


class HookgateMiddleware(AgentMiddleware[State, Any, Any]):
    """Runs hookgate's guards at every step of an agent. List it last, so that it sees calls as they will run.

    `tools` says what your tools do. `context_files` are scanned and added to the system prompt. `origin` holds event
    fields such as `cwd`; give those of one run as `config["configurable"]["hookgate"]`.
    """

    state_schema = State

    def __init__(
        self,
        *,
        tools: Mapping[str, Description] | None = None,
        context_files: Iterable[str | os.PathLike[str]] = (),
        client: Client | None = None,
        **origin: Unpack[Origin],
    ) -> None:
        if unknown := sorted(origin.keys() - Origin.__annotations__.keys()):
            raise TypeError(f"HookgateMiddleware has no argument {unknown[0]!r}")
        self.client = client or Client()
        self._tools = Descriptions(self.client, tools or {})
        self._context_files = [Path(file).absolute() for file in context_files]
        self._origin = origin

    @hook_config(can_jump_to=["end"])
    def before_agent(self, state: State, runtime: Runtime[Any]) -> Update:
        if abandoned := state.get("hookgate"):
            for call in abandoned["calls"]:
                if call["verdict"] == "ask" and not call["approval"]:
                    self._calls(abandoned).record(call, "blocked", "")
            _replies.end(self.client, abandoned)
        run = self._begin(state)
        last = inbound(state["messages"])[-1:]
        is_from_person = last and is_typed(last[0]) and run["fields"].get("sender_role") != "agent"
        return (is_from_person and _prompts.carry_out(self.client, run, last[0].text)) or {"hookgate": run}

    async def abefore_agent(self, state: State, runtime: Runtime[Any]) -> Update:
        return await asyncio.to_thread(self.before_agent, state, runtime)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ExtendedModelResponse[Any]:
        run = self._prepare(request)
        return self._judge_response(run, handler(_prompts.with_sections(request, run)))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ExtendedModelResponse[Any]:
        run = await asyncio.to_thread(self._prepare, request)
        response = await handler(_prompts.with_sections(request, run))
        return await asyncio.to_thread(self._judge_response, run, response)

    def after_model(self, state: State, runtime: Runtime[Any]) -> Update:
        run = state.get("hookgate")
        if not run or not any(call["verdict"] == "ask" and not call["approval"] for call in run["calls"]):
            return None
        return {"hookgate": run | {"calls": _questions.ask(run["calls"])}}

    async def aafter_model(self, state: State, runtime: Runtime[Any]) -> Update:
        return self.after_model(state, runtime)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolResult]) -> ToolResult:
        run, call, stopped = self._admit(request)
        if stopped:
            return stopped
        try:
            with _origin.as_parent(run["session"]):
                result = handler(request.override(tool_call=request.tool_call | {"args": call["args"]}))
        except GraphBubbleUp:  # An interrupt or a hand-off is no failure.
            raise
        except Exception as error:
            self._calls(run).record(call, "error", str(error))
            raise
        return self._calls(run).finish(call, result)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolResult]]
    ) -> ToolResult:
        run, call, stopped = await asyncio.to_thread(self._admit, request)
        if stopped:
            return stopped
        try:
            with _origin.as_parent(run["session"]):
                result = await handler(request.override(tool_call=request.tool_call | {"args": call["args"]}))
        except GraphBubbleUp:
            raise
        except Exception as error:
            await asyncio.to_thread(self._calls(run).record, call, "error", str(error))
            raise
        return await asyncio.to_thread(self._calls(run).finish, call, result)

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: State, runtime: Runtime[Any]) -> Update:
        run = state.get("hookgate")
        return _replies.conclude(self.client, run, state) if run else None

    async def aafter_agent(self, state: State, runtime: Runtime[Any]) -> Update:
        return await asyncio.to_thread(self.after_agent, state, runtime)

    def _calls(self, run: Run) -> Calls:
        return Calls(self.client, self._tools, run)

    def _begin(self, state: State) -> Run:
        history = state["messages"]
        prompts = inbound(history)
        session, fields = _origin.find(history, prompts, self._origin)
        text = "\n\n".join(message.text for message in list(filter(is_typed, prompts)) or prompts)
        run = _prompts.new_run(session, fields, text, prompts[-1].id if prompts else None)
        # Under a run of their own, so that they are no evidence for this one.
        earlier = run | {"fields": fields | Fields(run=f"before-{fields['run']}")}
        if self._calls(earlier).report_unseen(unseen(history, session)):
            _replies.end(self.client, earlier)
        return run

    def _run(self, state: State) -> Run:
        # Another middleware can jump past `before_agent`.
        return state.get("hookgate") or self._begin(state)

    def _prepare(self, request: ModelRequest[Any]) -> Run:
        self._tools.check(tool for tool in request.tools if isinstance(tool, BaseTool))
        run = self._run(cast(State, request.state))
        if run["prompt"] is None:
            self._calls(run).report_supplied(request.state["messages"])
        return _prompts.judge(self.client, run, request, self._context_files)

    def _judge_response(self, run: Run, response: ModelResponse[Any]) -> ExtendedModelResponse[Any]:
        calls = self._calls(run)
        calls.report_unseen([message for message in response.result if isinstance(message, AIMessage)])
        run = run | {"calls": calls.judge_all(response.result)}
        messages = [marked(message, run["session"]) for message in response.result]
        response = ModelResponse(messages, response.structured_response)
        return ExtendedModelResponse(response, Command(update={"hookgate": run}))

    def _admit(self, request: ToolCallRequest) -> tuple[Run, JudgedCall, ToolMessage | None]:
        run = self._run(request.state)
        call = self._calls(run).recall(request.tool_call)
        return run, call, self._calls(run).stop(call)
