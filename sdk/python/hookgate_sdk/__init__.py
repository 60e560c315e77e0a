"""Write a hookgate guard in Python: subclass `Guard` in `guard.py`, and define the hooks it uses."""

from ._context import Context, Ledger, Patterns, Scope
from ._fields import AddedText, Command, Folders, Kubernetes, Repository
from ._guard import Guard
from ._records import (
    Ask,
    Call,
    Control,
    Delivery,
    Deny,
    Finding,
    Hit,
    PathUse,
    Prompt,
    Reply,
    Revision,
    Section,
    Segment,
    Sighting,
    ToolCall,
)

__all__ = [
    "AddedText",
    "Ask",
    "Call",
    "Command",
    "Context",
    "Control",
    "Delivery",
    "Deny",
    "Finding",
    "Folders",
    "Guard",
    "Hit",
    "Kubernetes",
    "Ledger",
    "PathUse",
    "Patterns",
    "Prompt",
    "Reply",
    "Repository",
    "Revision",
    "Scope",
    "Section",
    "Segment",
    "Sighting",
    "ToolCall",
]
