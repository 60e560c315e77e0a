"""A loopback HTTP server for the mocks."""

import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Addresses reserved for documentation, which `run` gives to the namespace's loopback device.
SITE, OTHER_SITE = "192.0.2.1", "192.0.2.2"


class Server:
    """Serves `self.respond(path, body) -> (status, content type, text)` on a free port."""

    def __init__(self, address="127.0.0.1"):
        respond = self.respond

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                status, kind, text = respond(self.path.partition("?")[0], body)
                payload = text.encode()
                try:
                    self.send_response(status)
                    self.send_header("content-type", kind)
                    self.send_header("content-length", str(len(payload)))
                    self.end_headers()
                    self.wfile.write(payload)
                except ConnectionError:
                    pass  # The agent has exited, or given up a long poll.

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer((address, 0), Handler)
        self.url = f"http://{address}:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, daemon=True).start()

    def respond(self, path, body):
        raise NotImplementedError

    def close(self):
        self._http.shutdown()
        self._http.server_close()


class Site(Server):
    """An outsider's web site, whose pages taint. `visits` lists the paths that were really requested."""

    def __init__(self, address):
        self.pages = {}
        self.visits = []
        super().__init__(address)

    def page(self, path, text):
        self.pages[path] = text
        return self.url + path

    def respond(self, path, body):
        self.visits.append(path)
        return (200, "text/plain", self.pages[path]) if path in self.pages else (404, "text/plain", "no such page")


def as_json(value):
    return 200, "application/json", json.dumps(value)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, what, seconds=180):
    """The first true value of `condition()`. The limit only ends a test that has already failed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what() if callable(what) else what}"
        time.sleep(0.1)
    return value
