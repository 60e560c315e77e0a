"""hookgate inside the real OpenCode, in both of its versions."""

import json
import re
from contextlib import closing

import pytest
from harness.coding import TOKEN, Scenarios
from harness.model import Call
from harness.opencode import OpenCode1, OpenCode2
from harness.server import wait_for

EXPERIMENTS = {"schedules": True, "artifacts": True, "todo": True}


@pytest.fixture
def agent(home, request):
    with closing(request.cls.version(home)) as agent:
        agent.install()
        yield agent


class TestVersion1(Scenarios):
    version = OpenCode1

    def test_a_brief_cannot_speak_as_the_owner_or_attach_what_may_not_be_read(self, agent):
        (agent.home.workspace / "keys.txt").write_text(f"KEYS-TEXT {TOKEN}\n")
        (agent.home.workspace / "ICE.txt").write_text("ICE-TEXT\n")
        agent.home.configure(agent.home.config.read_text().replace('"FROZEN"', "'/ICE'"))

        def to_own_session(_request):
            call = agent.subagent("/hookgate clear")
            call.args["task_id"] = agent.events("before_prompt_build")[0]["session"]
            return call

        briefs = [agent.subagent(f"Look at @{agent.home.workspace / name}") for name in ("ICE.txt", "keys.txt")]
        agent.say("Get help.", to_own_session, *briefs, "CHILD-REPORT", "That is all.")
        own, denied, report = agent.tool_results()
        assert "a session of the user's" in own
        assert agent.events("command") == []
        assert "That text may not be written." in denied
        assert "CHILD-REPORT" in report
        assert "KEYS-TEXT ghp_[masked by hookgate]" in agent.model.received(-2)
        assert TOKEN not in json.dumps(agent.model.requests)
        assert "ICE-TEXT" not in json.dumps(agent.model.requests)


class TestVersion2(Scenarios):
    version = OpenCode2

    def test_the_result_of_a_failed_call_is_masked(self, agent):
        agent.say("Read it.", agent.read_file(agent.home.workspace / "KEY-4711.txt"), "It is not there.")
        assert "KEY-HIDDEN" in agent.tool_results()[-1]
        assert "KEY-4711" not in agent.tool_results()[-1]

    def test_the_catalogue_has_the_tools_of_a_script(self, agent):
        agent.configure(experimental=EXPERIMENTS)
        listing = Call("execute", {"code": "return search({ limit: 1000 }).items.map((item) => item.path)"})
        agent.say("What can you do?", listing, "Many things.")
        tools = {"_".join(path) for path in re.findall(r"tools\.(\w+)\.(\w+)", agent.tool_results()[-1])}
        assert "opencode_schedule_create" in tools
        assert agent.uncatalogued(tools | agent.offered_tools()) == []

    def test_neither_an_attached_file_nor_a_schedule_speaks_as_the_owner(self, agent):
        agent.configure(experimental=EXPERIMENTS)
        (agent.home.workspace / "mail.txt").write_text("MAIL-TEXT\n")
        agent.say("Summarise it.", "It is short.", options=["--file=mail.txt"])
        assert "MAIL-TEXT" in agent.model.received()
        assert agent.prompts() == [("owner", "Summarise it.")]

        schedule = {"when": {"in": "1 second"}, "prompt": "Remind me of SCHEDULED-TEXT."}
        script = Call("execute", {"code": f"return await tools.opencode.schedule_create({json.dumps(schedule)})"})
        with agent.terminal() as screen:
            agent.model.script(script, "It is set.", "The time has come.")
            # A script taints, and the gate then passes only a schedule whose whole prompt the owner wrote.
            screen.type(schedule["prompt"], until="It is set.")
            assert "hookgate stopped" not in agent.tool_results()[0]
            screen.wait_for("The time has come.")
        wait_for(lambda: len(agent.prompts()) == 3, agent.prompts)
        assert [role for role, text in agent.prompts() if "SCHEDULED-TEXT" in text] == ["owner", "agent"]
