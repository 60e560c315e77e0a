"""Parts a prompt into its sender's words and what Hermes has pasted around them.

Pasted text can forge any marker. So all from the first opening to the last closing is taken out, and a forgery can
only cost the sender some words, or add a source.
"""

import re
from dataclasses import dataclass
from typing import Any

from . import hermes

# Each source costs an event. Any further ones are reported as one.
MAX_SOURCES = 64

REFERENCES = r"--- (?:Attached Context|Context Warnings) ---\n"
DOCUMENT = r"\[Content of [^\]\n]{1,999}\]:\s"
# How a block opens and closes, and the catalogue's entry for it if it is external. Where Hermes expands a reference it
# also joins lines, so no marker counts on a line break unless it is a scheduled job's.
BLOCKS = [
    (r"\[The user (?:sent|attached) an image", r"image_url: [^\]\n]{1,999}\]", "chat_attachment"),
    (
        r"\[The user sent (?:a text document|a document|an audio file attachment|a video attachment): ",
        r"also saved at: [^\]\n]{1,999}\]|paste the contents\.\]|genuinely unclear\.\]",
        None,
    ),
    (r'\[Replying to(?: your previous message)?: "', r'"\](?=\s|$)', None),
    (r"\A(?=(?s:.*)\s\[New message\]\s)", r"\[New message\]", "chat_history"),
    (r"\[Thread context — prior messages", r"\[End of thread context\]", "chat_history"),
    (r"\[Observed Telegram group context", r"use the observed context\]", "chat_history"),
    (
        r"## (?:Script Output|Script Error|Output from job '\w+')\nThe (?:following|data-)",
        r"\n```(?:\n\n|$)",
        "job_input",
    ),
]


@dataclass
class Source:
    """Pasted text, as the call that would have brought it in."""

    tool: str
    args: dict[str, Any]
    text: str = ""


def sender_words(prompt: str) -> str:
    spans = [
        (start.start(), last_end(closing, prompt, start.end()))
        for opening, closing, _ in BLOCKS
        if (start := re.search(opening, prompt))
    ]
    if start := re.search(DOCUMENT, prompt):
        spans.append((start.start(), end_of_documents(prompt)))
    if start := re.search(REFERENCES, prompt):
        spans.append((start.start(), len(prompt)))
    if not spans:
        return prompt
    starts, ends = zip(*spans, strict=True)
    return f"{prompt[: min(starts)]}{prompt[max(ends) :].lstrip()}".strip()


def last_end(closing: str, prompt: str, after: int) -> int:
    return max((found.end() for found in re.compile(closing).finditer(prompt, after)), default=len(prompt))


def end_of_documents(prompt: str) -> int:
    """A pasted document has no closing marker, so it is compared with the copy that Hermes has saved."""
    end = 0
    for name in set(re.findall(r"\bdoc_[0-9a-f]+_", prompt)[:MAX_SOURCES]):
        for text in hermes.saved_documents(name):
            # Some chats' adapters change the line endings.
            for pasted in (f"]:\n{text}".rstrip(), re.sub(r"\r\n?", "\n", f"]:\n{text}").rstrip()):
                if pasted in prompt:
                    end = max(end, prompt.rindex(pasted) + len(pasted))
    return len(prompt) if end == 0 or re.search(DOCUMENT, prompt[end:]) else end


def sources(message: str, has_image: bool) -> list[Source]:
    """Where the parts of a message came from that its sender did not write."""
    tools = [tool for opening, _, tool in BLOCKS if tool and re.search(opening, message)]
    if has_image or re.search(DOCUMENT, message):
        tools.append("chat_attachment")
    found = [Source(tool, {}, message) for tool in dict.fromkeys(tools)]
    # An editor's attachments.
    for uri in re.findall(r"^\[Attached file: .*\nURI: (.+)", message, re.MULTILINE):
        found.append(Source("read_file", {"path": hermes.path_of(uri)}))
    if start := re.search(REFERENCES, message):
        parts = re.split(r"^[📄📁🌐] (@.+) \(\d+ tokens\)$", message[start.end() :], flags=re.MULTILINE)
        for label, text in zip(parts[1::2], parts[2::2], strict=True):
            found += [referenced(kind, target, text) for kind, target in hermes.references(label)]
    return found if len(found) <= MAX_SOURCES else [*found[:MAX_SOURCES], Source("chat_attachment", {})]


def referenced(kind: str, target: str, text: str) -> Source:
    if kind == "url":
        return Source("web_extract", {"urls": [target]}, text)
    return Source("read_file" if kind == "file" else "search_files", {"path": target}, text)
