"""Reading, changing and marking LangChain's messages."""

from collections.abc import Sequence
from typing import TypeVar

from langchain_core.messages import BaseMessage, HumanMessage, add_notification_metadata

Message = TypeVar("Message", bound=BaseMessage)

MARK = "hookgate_session"


def marked(message: Message, session: str) -> Message:
    """Marks a message as known to this session. Metadata does not go to the model."""
    return message.model_copy(update={"response_metadata": message.response_metadata | {MARK: session}})


def session_of(message: BaseMessage) -> str | None:
    return message.response_metadata.get(MARK)


def instruction(text: str, session: str) -> HumanMessage:
    """hookgate's own words to the model."""
    return marked(add_notification_metadata(HumanMessage(text), source="hookgate"), session)


def is_typed(message: BaseMessage) -> bool:
    """Whether a person wrote it. LangChain marks summaries and other notifications with their source."""
    return isinstance(message, HumanMessage) and "lc_source" not in message.additional_kwargs


def inbound(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """The messages that have come in since the model or hookgate last spoke."""
    found: list[BaseMessage] = []
    for message in reversed(messages):
        if message.type in ("ai", "tool") or session_of(message):
            break
        if isinstance(message, HumanMessage):
            found.insert(0, message)
    return found


def unseen(messages: Sequence[BaseMessage], session: str) -> Sequence[BaseMessage]:
    """The messages after the last that this session knows."""
    known = [index for index, message in enumerate(messages) if session_of(message) == session]
    return messages[known[-1] + 1 :] if known else messages


def with_text(message: Message, text: str) -> Message:
    """With other text. Blocks of other kinds, such as images and reasoning, stay."""
    if isinstance(message.content, str):
        return message.model_copy(update={"content": text})
    if text.startswith(message.text):
        kept, text = message.content, text.removeprefix(message.text)
    else:
        kept = [block for block in message.content if isinstance(block, dict) and block.get("type") != "text"]
    return message.model_copy(update={"content": [*kept, *([{"type": "text", "text": text}] if text else [])]})


def extended(message: Message, paragraphs: Sequence[str]) -> Message:
    return with_text(message, "\n\n".join(filter(None, [message.text, *paragraphs])))
