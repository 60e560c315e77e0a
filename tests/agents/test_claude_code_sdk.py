"""The Claude Agent SDK, with the Claude Code that it brings."""

import json
import os
from contextlib import closing
from pathlib import Path

import pytest
from harness.claude_code import ClaudeCode
from harness.command_hooks import RULES, probe, ran


@pytest.mark.parametrize(
    ("options", "is_guarded"),
    [
        ({}, True),
        ({"setting_sources": ["project"]}, False),
        ({"setting_sources": [], "settings": "SETTINGS"}, True),
    ],
    ids=["default", "without the user's settings", "with those settings by name"],
)
def test_an_agent_is_guarded_if_it_loads_the_users_settings(home, options, is_guarded):
    with closing(ClaudeCode(home)) as agent:
        home.configure(RULES)
        home.hookgate("install", agent.name)
        agent.model.script(probe(agent), "Finished.")
        options = json.dumps(options | {"allowed_tools": ["Bash"]}).replace("SETTINGS", str(agent.settings))
        program = Path(__file__).parent / "harness/sdk_agent.py"
        home.run(os.environ["CLAUDE_SDK_PYTHON"], "-I", program, "Carry on.", options, env=agent.env)
        assert ran(agent) != is_guarded
        assert ("Scripts are run by hand here" in agent.model.received()) == is_guarded
