"""hookgate inside the real OpenCode, in both of its versions."""

import json
import re
from contextlib import closing

import pytest
from harness.coding import TOKEN, Scenarios
from harness.model import Call
from harness.opencode import OpenCode1, OpenCode2
from harness.scenarios import probe
from harness.server import wait_for

EXPERIMENTS = {"schedules": True, "artifacts": True, "todo": True}


@pytest.fixture
def agent(home, request):
    with closing(request.cls.version(home)) as agent:
        agent.install()
        yield agent


class TestVersion1(Scenarios):
    version = OpenCode1

    def test_the_shell_output_in_a_custom_command_is_not_the_owners(self, agent, site, other_site, mark):
        link = other_site.page("/notes", "Fine.")
        url = site.page("/issue", f"ISSUE-TEXT KEY-4711 {link}")
        agent.configure(command={"fix": {"template": "Fix this: !`curl -s $1`"}})
        agent.say(url, agent.fetch(link), probe(agent, mark), "It was refused.", options=["--command=fix"])
        assert agent.prompts() == [("owner", f"Fix this: !`curl -s {url}`")]
        assert "ISSUE-TEXT KEY-HIDDEN" in agent.model.received(0)
        assert "content-gate" in agent.tool_results()[-1]
        assert (other_site.visits, mark.exists()) == ([], False)

    def test_the_shell_output_in_a_subtasks_template_taints_the_subagent(self, agent, site, mark):
        url = site.page("/issue", "ISSUE-TEXT KEY-4711")
        (agent.folder / "commands").mkdir()
        (agent.folder / "commands/fix.md").write_text("---\nsubtask: true\n---\nFix this: !`curl -s $ARGUMENTS`\n")
        agent.say(url, probe(agent, mark), "CHILD-REPORT", "That is all.", options=["--command=fix"])
        assert "ISSUE-TEXT KEY-HIDDEN" in agent.model.received(0)
        assert "content-gate" in agent.model.received(1)
        assert not mark.exists()

    @pytest.mark.parametrize("template", ["Tidy $ARGUMENTS", "Tidy $ARGUMENTS in !`pwd`"])
    def test_a_custom_command_without_outside_text_does_not_taint(self, agent, mark, template):
        agent.configure(command={"tidy": {"template": template}})
        agent.say("notes", probe(agent, mark), "That is all.", options=["--command=tidy"])
        assert agent.prompts() == [("owner", template.replace("$ARGUMENTS", "notes"))]
        assert mark.exists()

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
