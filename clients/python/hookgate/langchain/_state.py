"""What the middleware keeps in the graph's state, where it is checkpointed. It holds nothing in memory."""

from typing import Annotated, Any, Literal, NotRequired, TypedDict

from langchain.agents.middleware.types import AgentState, PrivateStateAttr

from .. import Fields


class JudgedCall(TypedDict):
    id: str | None
    name: str
    # As the model made them, and as they must run.
    made: dict[str, Any]
    args: dict[str, Any]
    verdict: str
    reason: str
    notes: list[str]
    approval: Literal["once", "session", "refused"] | None


class Run(TypedDict):
    session: str
    # What every event of the run has: its ids and its origin.
    fields: Fields
    # The prompt, until it has been judged.
    prompt: str | None
    # The id of the message that the sections of the turn go with.
    prompt_id: str | None
    stable_sections: list[str]
    turn_sections: list[str]
    # Those of the model's latest message.
    calls: list[JudgedCall]
    # For the reply: what could not be checked.
    notices: list[str]


class State(AgentState[Any]):
    hookgate: NotRequired[Annotated[Run | None, PrivateStateAttr]]
