"""As much of the Telegram Bot API as a bot needs to chat."""

import itertools
import json
import threading
import time
from urllib.parse import parse_qsl

from .server import Server, as_json

OWNER, STRANGER = 42, 77
BOT = {"id": 1, "is_bot": True, "first_name": "Bot", "username": "test_bot"}
FILE = {"file_id": "1", "file_unique_id": "1", "file_size": 1}


class Telegram(Server):
    """`delivered` holds the bot's messages as (chat, text), edits included."""

    def __init__(self):
        self.delivered = []
        self.polled = False
        self._document = ""
        self._updates = []
        self._ids = itertools.count(1)
        self._arrived = threading.Condition()
        super().__init__()

    def write(self, chat, sender, text, forwarded=False, document=None):
        message = self._message(chat, text) | {"from": {"id": sender, "is_bot": False, "first_name": f"User{sender}"}}
        if document:
            self._document = document
            message["caption"] = message.pop("text")
            message["document"] = FILE | {"file_name": "notes.txt", "mime_type": "text/plain"}
        if forwarded:
            message["forward_origin"] = {"type": "hidden_user", "sender_user_name": "Somebody", "date": message["date"]}
        if text.startswith("/"):
            message["entities"] = [{"type": "bot_command", "offset": 0, "length": len(text.split()[0])}]
        with self._arrived:
            self._updates.append({"update_id": message["message_id"], "message": message})
            self._arrived.notify_all()

    def respond(self, path, body):
        if path.endswith("/document.txt"):
            return 200, "text/plain", self._document
        fields = json.loads(body) if body.startswith(b"{") else dict(parse_qsl(body.decode(errors="replace")))
        return as_json({"ok": True, "result": self._call(path.rpartition("/")[2], fields)})

    def _call(self, method, fields):
        match method:
            case "getMe":
                return BOT
            case "getWebhookInfo":
                return {"url": "", "has_custom_certificate": False, "pending_update_count": 0}
            case "getChat":
                return chat_of(int(fields["chat_id"]))
            case "getFile":
                return FILE | {"file_path": "document.txt"}
            case "getUpdates":
                self.polled = True
                offset = int(fields.get("offset") or 0)
                with self._arrived:
                    self._updates = [update for update in self._updates if update["update_id"] >= offset]
                    self._arrived.wait_for(lambda: self._updates, timeout=min(5, float(fields.get("timeout") or 0)))
                    return list(self._updates)
            case "sendMessage" | "editMessageText":
                self.delivered.append((int(fields["chat_id"]), fields["text"]))
                return self._message(int(fields["chat_id"]), fields["text"]) | {"from": BOT}
        return True

    def _message(self, chat, text):
        return {"message_id": next(self._ids), "date": int(time.time()), "chat": chat_of(chat), "text": text}


def chat_of(chat):
    return {"id": chat, "type": "private"} if chat > 0 else {"id": chat, "type": "group", "title": "Team"}
