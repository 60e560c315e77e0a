"""An agent built on the Claude Agent SDK. Its arguments are a prompt, and its options as JSON."""

import asyncio
import json
import sys

from claude_agent_sdk import ClaudeAgentOptions, query


async def main() -> None:
    async for message in query(prompt=sys.argv[1], options=ClaudeAgentOptions(**json.loads(sys.argv[2]))):
        print(message)


asyncio.run(main())
