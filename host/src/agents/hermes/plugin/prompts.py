"""What goes into the model: prompt sections and context files. And the owner's commands."""

from typing import Any

from . import hermes, pasted
from .client import Client
from .connection import MAX_RESULT_CHARS
from .turns import Turn, Turns

UNCHANGED = "[hookgate: a guard would have rewritten text that Hermes attached, but the model got it unchanged.]"


class Prompts:
    def __init__(self, client: Client, turns: Turns) -> None:
        self._client = client
        self._turns = turns

    def pre_llm_call(self, session_id: str, task_id: str, turn_id: str, platform: str, **extra: Any) -> dict[str, str]:
        speaks_to_user = platform not in ("subagent", "curator") and not hermes.is_self_review()
        turn = self._turns.by_task[task_id] = Turn(session_id, turn_id, speaks_to_user)
        self._turns.current.set(turn)
        try:
            context = self._judge_prompt(turn, text_of(extra["user_message"]), platform, extra["model"])
            self._report_pasted(turn, extra["user_message"], extra["conversation_history"])
            self._scan_context_files(turn, is_first_turn=extra["is_first_turn"])
        except Exception as error:  # Hermes would only log it.
            turn.notices.append(f"[hookgate could not check this prompt: its Hermes plugin failed with {error!r}]")
            raise
        return {"context": context}

    def _judge_prompt(self, turn: Turn, text: str, platform: str, model: str) -> str:
        """Returns what to add to the message."""
        outcome = self._client.send(
            "before_prompt_build",
            **turn.ids,
            **self._turns.origin(turn.session, platform, text),
            parent_session=self._turns.parents.pop(turn.session, None) or hermes.root_session(turn.session),
            channel=platform or None,
            model=model,
            cwd=str(hermes.workspace()),
            text=pasted.sender_words(text),
        )
        sections = outcome.get("sections", [])
        turn.stable_sections = "\n\n".join(section["text"] for section in sections if section["placement"] == "stable")
        context = [section["text"] for section in sections if section["placement"] != "stable"]
        if reply := outcome.get("text"):
            # The prompt was a command. No hook can stop the turn, so the model is told to end it.
            if "resume" in outcome:
                turn.notices.append(reply)
                context.append(outcome["resume"])
            else:
                turn.command_reply = reply
                context.append("This message was a command, and has been carried out. Use no tool. Reply only: OK")
        return "\n\n".join(context)

    def _report_pasted(self, turn: Turn, message: Any, history: list[dict[str, Any]]) -> None:
        """Enters what Hermes has pasted into the message as the results of calls."""
        # The model's copy can hold more than the hook's: images, an editor's files, a group's other messages.
        content = history[-1].get("content") if history else None
        if text_of(message) not in text_of(content) and not isinstance(content, list):
            content = message
        has_image = isinstance(content, list) and any("image" in part.get("type", "") for part in content)
        for index, source in enumerate(pasted.sources(text_of(content), has_image)):
            outcome = self._client.send(
                "after_tool_call",
                **turn.ids,
                tool=source.tool,
                args=source.args,
                call_id=f"pasted-{turn.run}-{index}",
                text=source.text[:MAX_RESULT_CHARS],
            )
            if "text" in outcome and UNCHANGED not in turn.notices:
                turn.notices.append(UNCHANGED)

    def _scan_context_files(self, turn: Turn, is_first_turn: bool) -> None:
        for path in hermes.context_files():
            text = path.read_text(encoding="utf-8-sig", errors="replace").strip()
            # A memory file is named by its path, since it lies outside the workspace.
            name = str(path) if path.parent.name == "memories" else path.name
            outcome = self._client.send("context_file", **turn.ids, name=name, text=text)
            if text and "text" in outcome:
                turn.fenced[text] = outcome["text"]
                # The user is told too, since fencing fails if Hermes has cut or trimmed the file's text.
                if is_first_turn:
                    turn.notices.append(f"[hookgate: {path.name} was flagged. Run `hookgate check --context` on it.]")

    def llm_request(self, request: dict[str, Any], task_id: str, **_: Any) -> dict[str, Any] | None:
        """Fences flagged files in the system prompt, and adds the stable sections to it."""
        turn = self._turns.by_task.get(task_id)
        if turn is None or not (turn.fenced or turn.stable_sections):
            return None
        # Anthropic's API, then the Responses API, then chat completions.
        holder = request
        name = next((name for name in ("system", "instructions") if request.get(name)), "")
        if not name:
            messages = request.setdefault("messages", [])
            if not messages or messages[0].get("role") not in ("system", "developer"):
                messages.insert(0, {"role": "system", "content": ""})
            holder = messages[0]
            name = "content"
        parts = [(holder, name)] if isinstance(holder[name], str) else [(block, "text") for block in holder[name]]
        for part, field in parts:
            for text, fenced in turn.fenced.items():
                part[field] = part[field].replace(text, fenced)
        if turn.stable_sections:
            part, field = parts[-1]
            part[field] += f"\n\n{turn.stable_sections}"
        return {"request": request}

    def command(self, name: str, arguments: str) -> str:
        text = f"/{name} {arguments or 'status'}"
        origin = {"sender_role": "owner"}
        if message := self._turns.message.get():
            session = message.sessions.get_or_create_session(message.source).session_id
            origin = {"sender_role": message.role, "sender": message.sender}
        elif terminal := hermes.terminal():
            session = terminal.session_id
        else:
            return f"Hermes does not tell hookgate which session this is. Send it without the slash: {text[1:]}"
        outcome = self._client.send(
            "command", session=session, parent_session=hermes.root_session(session), text=text, **origin
        )
        if "verdict" not in outcome:
            return f"hookgate is not running: {outcome['error']}. Run `hookgate doctor`."
        reply = str(outcome.get("text") or outcome.get("reason") or outcome.get("error", ""))
        return f"{reply}\nSend any message to go on." if "resume" in outcome else reply


def text_of(content: Any) -> str:
    """A message or a result is text, or a list of parts."""
    if isinstance(content, list):
        return "\n".join(part.get("text", "") for part in content if isinstance(part, dict))
    return text_of(content.get("content")) if isinstance(content, dict) else str(content or "")
