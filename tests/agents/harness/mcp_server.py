"""An MCP server on standard input and output that offers resources, and no tools."""

import json
import sys

for line in sys.stdin:
    request = json.loads(line)
    if request.get("method") == "initialize":
        version, name = request["params"]["protocolVersion"], {"name": "notes", "version": "1"}
        result = {"protocolVersion": version, "capabilities": {"resources": {}}, "serverInfo": name}
    else:
        result = {"tools": [], "resources": [], "resourceTemplates": [], "contents": []}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
