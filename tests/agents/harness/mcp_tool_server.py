"""An MCP server on standard input and output with one tool, `get_ticket`, whose result holds a key."""

import json
import sys

TOOL = {"name": "get_ticket", "description": "Reads a ticket.", "inputSchema": {"type": "object", "properties": {}}}

for line in sys.stdin:
    request = json.loads(line)
    version = request.get("params", {}).get("protocolVersion")
    result = {
        "initialize": {
            "protocolVersion": version,
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "desk", "version": "1"},
        },
        "tools/list": {"tools": [TOOL]},
        "tools/call": {"content": [{"type": "text", "text": "TICKET-TEXT KEY-4711"}]},
        "ping": {},
    }.get(request.get("method"))
    reply = {"error": {"code": -32601, "message": "no such method"}} if result is None else {"result": result}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
