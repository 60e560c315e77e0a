"""An OTLP/HTTP receiver of logs. OpenTelemetry's own message classes decode each request, and refuse unknown fields."""

import ssl
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from google.protobuf import json_format  # type: ignore[import-untyped, unused-ignore]
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest, ExportLogsServiceResponse


@dataclass
class Record:
    """A log record. `attributes` has those of its resource too."""

    name: str
    severity: str
    seconds: float
    body: str
    attributes: dict[str, Any]


def plain(value: Any) -> Any:
    kind = value.WhichOneof("value")
    return [plain(item) for item in value.array_value.values] if kind == "array_value" else getattr(value, kind)


def table(pairs: Iterable[Any]) -> dict[str, Any]:
    return {pair.key: plain(pair.value) for pair in pairs}


def decode(body: bytes) -> list[Record]:
    request = json_format.Parse(body, ExportLogsServiceRequest())
    return [
        Record(
            record.event_name,
            record.severity_text,
            record.time_unix_nano / 1e9,
            plain(record.body),
            table(resource.resource.attributes) | table(record.attributes),
        )
        for resource in request.resource_logs
        for scope in resource.scope_logs
        for record in scope.log_records
    ]


class Receiver:
    def __init__(self, tls: ssl.SSLContext | None = None, port: int = 0) -> None:
        self.records: list[Record] = []
        #: Each request's body, as it came.
        self.bodies: list[bytes] = []
        #: If set, a request needs it as its bearer token.
        self.token: str | None = None
        #: How many records of each request to report as rejected.
        self.rejects = 0
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers["Content-Length"]))
                status, answer = receiver.take(self.path, self.headers, body)
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(answer)))
                self.end_headers()
                self.wfile.write(answer)

            def log_message(self, *_: Any) -> None:
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.endpoint = f"{'https' if tls else 'http'}://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def take(self, path: str, headers: Any, body: bytes) -> tuple[int, bytes]:
        if path != "/v1/logs":
            return 404, b""
        if self.token and headers["Authorization"] != f"Bearer {self.token}":
            return 401, b""
        if headers["Content-Type"] != "application/json":
            return 415, b""
        try:
            records = decode(body)
        except json_format.ParseError as error:
            return 400, str(error).encode()
        self.bodies.append(body)
        self.records += records[self.rejects :]
        response = ExportLogsServiceResponse()
        if self.rejects:
            response.partial_success.rejected_log_records = self.rejects
            response.partial_success.error_message = "too old"
        return 200, json_format.MessageToJson(response).encode()

    def wait_for(self, is_wanted: Callable[[Record], bool]) -> Record:
        """The first such record, once it has come."""
        for _ in range(1200):
            if found := next(filter(is_wanted, self.records), None):
                return found
            time.sleep(0.1)
        raise AssertionError(f"no such record came, only {self.records}")

    def close(self) -> None:
        self.server.shutdown()
        self.server.server_close()
