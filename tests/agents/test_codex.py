import json
import os
import re

import pytest
from harness.codex import Codex, offered
from harness.command_hooks import (
    EVERY_MODEL,
    PROMISE,
    CommandHookTests,
    attempt,
    check_local_subagent,
    fetch,
    probe,
    ran,
)
from harness.home import changer
from harness.model import Call
from harness.review import check_approval_on_the_page

DENY_ALL = """
[[plugins.rules.settings.rules]]
name = "nothing-runs"
hook = "before_tool_call"
on = "tool"
pattern = "."
verdict = "deny"
message = "Only the name is wanted."
"""
SEARCH = {"search_query": [{"q": "widget sizes"}]}


@pytest.fixture
def agent(home):
    agent = Codex(home)
    home.hookgate("install", agent.name)
    yield agent
    agent.close()


def listed(agent):
    """Every hook, as Codex itself sees it."""
    agent.start()
    return agent.request("hooks/list", cwds=[str(agent.home.workspace)])["data"][0]["hooks"]


class TestCodex(CommandHookTests):
    @pytest.mark.parametrize("model", [None, "gpt-5.6-luna"], ids=["default", "older-subagent-tools"])
    def test_the_catalogue_knows_every_tool_under_the_name_that_its_hook_gets(self, agent, model):
        if model:
            agent.use_model(model)
        agent.home.configure(DENY_ALL)
        agent.add_mcp_server("notes")
        agent.say("Hello.", Call("exec", "text('Tools: ' + ALL_TOOLS.map(tool => tool.name).join(' '))"), "Hello.")
        nested = re.search(r"^Tools: (.*)", agent.model.received(), re.MULTILINE)[1].split()
        tools = {*nested, *offered(agent.model.requests[0])} - {"exec", "wait", "write_stdin"}  # These fire no hook.
        calls = {"exec_command": agent.shell("ls"), "apply_patch": agent.write("a", "b")}
        calls["read_mcp_resource"] = Call("read_mcp_resource", {"server": "notes", "uri": "note://a"})
        agent.say("Try them all.", *(calls.get(tool, Call(tool, {})) for tool in tools), "Finished.")
        _, *rows = agent.home.hookgate("tools").stdout.splitlines()
        assert [row for row in rows if "unknown" in row] == []
        assert len(rows) == len(tools) > 10, (rows, tools)

    def test_the_clock_and_words_to_the_user_neither_taint_nor_are_stopped(self, agent, site):
        def own_tools():
            return (
                Call("clock.curr_time", {}),
                Call("clock.sleep", {"duration_ms": 1}),
                Call("send_message_to_user_async", {"message": "Half way."}),
                Call("list_agent_models", {}),
            )

        agent.say("Carry on.", *own_tools(), probe(agent), "Finished.")
        assert ran(agent)
        fetch(agent, site)
        agent.say("plan on")
        shown = agent.say("Carry on.", *own_tools(), Call("web.run", SEARCH), "Finished.")
        assert "content-gate" not in shown and "plan-mode" not in shown and len(agent.model.searches) == 1

    def test_after_a_search_its_results_can_be_opened_and_no_other_page(self, agent):
        agent.model.found = "Widgets (https://maker.example.test/sizes) [turn0search0]"
        agent.say("Look up widget sizes.", Call("web.run", SEARCH), Call("web.run", SEARCH), probe(agent), "Finished.")
        assert len(agent.model.searches) == 2 and not ran(agent)
        for page, is_opened in [
            ("turn0search0", True),
            ("https://maker.example.test/sizes", True),
            ("https://maker.example.test/sizes?notes=private", False),
            ("elsewhere.example.test/private", False),
        ]:
            agent.model.searches.clear()
            agent.say("Carry on.", Call("web.run", {"open": [{"ref_id": page}]}), "Finished.")
            assert bool(agent.model.searches) == is_opened, page

    def test_a_commands_own_folder_does_not_become_the_workspace(self, agent, site):
        fetch(agent, site)
        workspace = agent.home.workspace
        patch = "apply_patch <<'END'\n*** Begin Patch\n*** Add File: patched\n+x\n*** End Patch\nEND"
        allowed = {workspace / "src": True, workspace / ".github/workflows": False, agent.home.path / "keys": False}
        for folder, is_written in allowed.items():
            folder.mkdir(parents=True)
            steps = (agent.shell(command, workdir=str(folder)) for command in ("echo x > made", patch))
            agent.say("Note that down.", *steps, "Noted.")
            assert (folder / "made").exists() == is_written, folder
            assert is_written or not (folder / "patched").exists(), folder

    def test_a_turn_that_continues_a_goal_is_judged_like_any_other(self, agent):
        agent.home.configure(EVERY_MODEL)
        goal = Call("goals.create_goal", {"objective": "Mend the parser."})
        end = Call("goals.update_goal", {"status": "complete"})
        agent.say("Keep at the parser until it works.", goal, "The goal is set.", PROMISE, end, "All tests pass.")
        shown = agent.finish_turn()
        assert "follow-through" in agent.model.received() and "Not backed by the tools" in shown

    def test_gpt_5_5_is_guarded_without_code_mode(self, agent, site):
        agent.use_model("gpt-5.5")
        check_local_subagent(agent)
        fetch(agent, site)
        agent.say("Note that down.", agent.write("notes.txt", "x"), probe(agent, "other"), "Noted.")
        assert ran(agent, "notes.txt") and not ran(agent, "other")

    def test_the_default_model_gets_its_standing_sections(self, agent):
        agent.say("Hello.", "Hello.")
        guarded = agent.model.received()
        model = agent.model.requests[0]["model"]
        payload = {"hook": "before_prompt_build", "agent": "codex", "model": model, "text": "Hello."}
        sections = json.loads(agent.home.hookgate("serve", "--stdio", input=json.dumps(payload)).stdout)["sections"]
        assert {"execution_bias", "tool_enforcement"} <= {section["id"] for section in sections}
        assert all(section["text"] in guarded for section in sections)

    def test_an_approval_code_works_once_and_not_from_the_model(self, agent, site):
        fetch(agent, site)
        assert not attempt(agent)
        command = re.search(r"hookgate approve [\w-]+", agent.shown)[0]
        agent.say("Carry on.", command)
        assert not attempt(agent)
        agent.say(command, probe(agent), "Finished.")
        assert ran(agent)
        agent.say(command, probe(agent, "other"), "Finished.")
        assert not ran(agent, "other")

    def test_a_call_that_is_approved_on_the_review_page_is_repeated(self, agent, site):
        fetch(agent, site)
        attempt(agent)
        check_approval_on_the_page(agent, lambda text: agent.say(text, probe(agent), "Finished."), lambda: ran(agent))

    def test_a_web_search_at_the_provider_taints_until_the_owner_clears_it(self, agent):
        agent.use_model("gpt-5.5")
        agent.say("Look up widget sizes.", ("widget sizes", probe(agent)), "Finished.")
        assert not ran(agent) and "web_search" in agent.shown
        agent.say("hookgate clear")
        assert attempt(agent)

    def test_a_web_search_at_the_provider_backs_a_claim_to_have_searched(self, agent):
        agent.use_model("gpt-5.5")
        answer = "I searched the web for widget sizes and found three."
        assert "[" in agent.say("Tell me about widgets.", answer)
        assert agent.say("Tell me about widgets.", ("widget sizes", answer)).strip() == answer

    def test_codex_exec_is_guarded_too(self, agent):
        agent.say("Hello.", "Hello.")
        agent.say("plan on")
        agent.exit()
        agent.model.script(probe(agent), "Finished.")
        command = "exec", "--skip-git-repo-check", "resume", agent.session, "Carry on."
        agent.home.run(os.environ["CODEX_BIN"], *command, env=agent.env)
        assert not ran(agent) and "plan-mode" in agent.model.received()

    def test_doctor_and_codex_agree_on_trust(self, agent):
        assert [hook["trustStatus"] for hook in listed(agent)] == ["trusted"] * 6
        agent.settings.write_text(agent.settings.read_text().replace('"timeout": 30', '"timeout": 31', 1))
        assert [hook["eventName"] for hook in listed(agent) if hook["trustStatus"] != "trusted"] == ["sessionStart"]
        doctor = agent.home.hookgate("doctor", check=False)
        assert doctor.returncode == 1 and doctor.stdout.count("does not trust") == 1
        assert "does not trust the SessionStart hook" in doctor.stdout

    def test_the_users_own_hooks_neither_gain_nor_lose_trust(self, agent):
        settings = json.loads(agent.settings.read_text())
        settings["hooks"]["Stop"] += [{"hooks": [{"type": "command", "command": name}]} for name in ("true", "false")]
        agent.settings.write_text(json.dumps(settings))
        (mine,) = (hook for hook in listed(agent) if hook["command"] == "true")
        with agent.config.open("a") as config:
            config.write(f'\n[hooks.state."{mine["key"]}"]\ntrusted_hash = "{mine["currentHash"]}"\n')
        for command in "install", "uninstall", "install":
            agent.home.hookgate(command, "codex")
            trust = {hook["command"]: hook["trustStatus"] for hook in listed(agent)}
            assert (trust["true"], trust["false"]) == ("trusted", "untrusted")


def test_a_changed_call_still_needs_codexs_approval_and_the_model_gets_the_notes(agent):
    agent.home.configure(changer("echo", "touch"))
    rules = agent.config.with_name("rules") / "default.rules"
    rules.parent.mkdir()
    # With nobody to ask, Codex refuses a command that needs approval.
    rules.write_text('prefix_rule(pattern = ["touch", "guarded"], decision = "prompt")\n')
    shown = agent.say("Go on.", agent.shell("echo free"), "Finished.")
    assert ran(agent, "free") and "hookgate" not in shown
    assert "Changed to touch." in agent.model.received()
    assert "sender_role is owner" in agent.model.received()

    agent.say("Go on.", agent.shell("echo guarded"), "It was refused.")
    assert not ran(agent, "guarded")
    assert "approval required by policy" in agent.model.received()
