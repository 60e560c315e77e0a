"""Questions, as interrupts in the form of LangChain's own `HumanInTheLoopMiddleware`."""

from typing import Any

from langgraph.types import interrupt

from ._state import JudgedCall

DECISIONS = ["approve", "reject"]


def ask(calls: list[JudgedCall]) -> list[JudgedCall]:
    """Puts all the questions in one interrupt, and returns the calls with their answers."""
    asked = [call for call in calls if call["verdict"] == "ask"]
    request: dict[str, Any] = {
        "action_requests": [{"name": c["name"], "args": c["args"], "description": c["reason"]} for c in asked],
        "review_configs": [{"action_name": call["name"], "allowed_decisions": DECISIONS} for call in asked],
    }
    answer = interrupt(request)
    # LangGraph replays every earlier answer, so raising for a wrong one would leave the thread stuck.
    while not fits(answer, len(asked)):
        expected = f'{{"decisions": [...]}}, with {len(asked)} of {{"type": "approve"}} or {{"type": "reject"}}'
        answer = interrupt(request | {"error": f"Resume with {expected}."})
    decisions = iter(answer["decisions"])
    return [decided(call, next(decisions)) if call["verdict"] == "ask" else call for call in calls]


def fits(answer: object, count: int) -> bool:
    decisions = answer.get("decisions") if isinstance(answer, dict) else None
    if not isinstance(decisions, list) or len(decisions) != count:
        return False
    return all(isinstance(decision, dict) and decision.get("type") in DECISIONS for decision in decisions)


def decided(call: JudgedCall, decision: dict[str, Any]) -> JudgedCall:
    if decision["type"] == "approve":
        return call | {"approval": "once" if decision.get("once") else "session"}
    reason = f"The user rejected this call, so it was not run. Do not repeat it. {decision.get('message') or ''}"
    return call | {"approval": "refused", "reason": reason.rstrip()}
