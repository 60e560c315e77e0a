"""An MCP server on standard input and output. Each argument names a tool, which returns a fixed text with a key."""

import json
import sys

for line in sys.stdin:
    request = json.loads(line)
    match request.get("method"):
        case "initialize":
            version, name = request["params"]["protocolVersion"], {"name": "mock", "version": "1"}
            result = {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": name}
        case "tools/call":
            result = {"content": [{"type": "text", "text": "MCP-TEXT KEY-4711"}]}
        case _:
            result = {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in sys.argv[1:]]}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
