import json
import shutil
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from harness import command_hooks
from harness.command_hooks import (
    EVERY_MODEL,
    GUIDE,
    HOUSE_STYLE,
    INJECTION,
    OVERLAY,
    PROMISE,
    RULES,
    attempt,
    doctor,
    fetch,
    guide,
    probe,
    ran,
)
from harness.copilot import Copilot
from harness.home import changer
from harness.model import Call
from harness.server import wait_for

CLAIM = "Acme Cloud does not support private networking."


@pytest.fixture
def agent(home, tmp_path_factory):
    with closing(Copilot(home, tmp_path_factory.getbasetemp() / "copilot")) as agent:
        home.hookgate("install", agent.name)
        yield agent


def save(file, value):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(value))


def logged(agent, hook):
    """The events of one hook, oldest first."""
    entries = map(json.loads, agent.home.hookgate("log", "--hook", hook, "--json").stdout.splitlines())
    return sorted((entry["event"] for entry in entries), key=lambda event: event["time"])


def uncatalogued(agent):
    def effect(tool):
        return json.loads(agent.home.hookgate("tools", "--agent", agent.name, "--describe", tool).stdout)["effect"]

    assert "bash" in agent.offered_tools()
    return [tool for tool in agent.offered_tools() if effect(tool) == "unknown"]


def test_an_ordinary_turn_is_left_alone_and_doctor_and_audit_see_it(agent):
    together = [agent.write("notes.txt", "hello"), agent.shell("echo one"), agent.shell("exit 3")]
    missing = Call("view", {"path": str(agent.home.workspace / "missing.txt")})
    shown = agent.say("Add a notes file.", together, missing, probe(agent), "I added notes.txt.")
    assert ran(agent) and ran(agent, "notes.txt")
    assert "hookgate" not in shown and shown.strip().endswith("I added notes.txt.")
    assert uncatalogued(agent) == []

    ends = {event["args"].get("command", event["tool"]): event["status"] for event in logged(agent, "after_tool_call")}
    assert ends == {"Write": "ok", "echo one": "ok", "exit 3": "error", "Read": "error", "make-ran": "ok"}
    (answer,) = logged(agent, "before_finalize")
    assert (answer["text"], answer["model"]) == ("I added notes.txt.", agent.env["COPILOT_MODEL"])
    (report,) = json.loads(agent.home.hookgate("doctor", agent.name, "--json").stdout)["agents"]
    assert report["problems"] == report["warnings"] == [] and report["test_call_stopped_by"]
    agent.home.check_audit()

    agent.home.hookgate("uninstall", agent.name)
    assert not agent.settings.exists()


def test_a_claim_is_held_against_the_exit_code_and_its_note_reaches_the_user(agent):
    for code in 0, 1:
        agent.home.add_program("pytest", f"exit {code}")
        agent.clear()
        shown = agent.say("Run the tests.", [agent.shell("pytest"), agent.shell("echo hello")], "All tests pass.")
        assert ("Not backed by the tools" in shown) == (code != 0)


def test_rules_deny_a_call_and_rewrite_a_result(agent):
    agent.home.configure(RULES.replace("KEY-[0-9]+", "KEY-[0-9]+|^Path does not exist"))
    (agent.home.workspace / "keys.txt").write_text("KEY-4711\n")
    # A shell that greets would turn each reply into junk.
    agent.env["BASH_ENV"] = str(agent.home.add_program("greet", "echo Welcome"))
    missing = Call("view", {"path": str(agent.home.workspace / "missing.txt")})
    agent.say("Open keys.txt.", agent.shell("cat keys.txt; exit 1"), missing, probe(agent), "From project Bluebird.")
    received = agent.model.received()
    assert "Use this in place of the tool's result:\nKEY-HIDDEN" in received and "given both" in agent.notices()
    assert "KEY-HIDDEN" in received and "KEY-4711" not in received
    assert "Scripts are run by hand here" in received and not ran(agent)
    assert "would have withheld" in agent.notices()


def test_copilots_own_permissions_apply_to_a_changed_call(agent):
    agent.home.configure(changer("echo", "touch"))
    agent.say("Carry on.", agent.shell("echo ran"), "Finished.", options=["--deny-tool=shell(touch)"])
    assert not ran(agent) and "shell(touch)" in agent.model.received()


def test_a_changed_call_runs_as_changed_or_not_at_all(agent):
    agent.home.configure(changer("OLD", "NEW"))
    agent.say("Add the files.", agent.shell("touch OLD-1"), agent.shell("touch OLD-ASK"), "Finished.")
    assert [path.name for path in agent.home.workspace.iterdir()] == ["NEW-1"]
    for text in "Changed to NEW.", "sender_role is owner", "touch NEW-ASK", "Make the changed call yourself":
        assert text in agent.model.received()


def test_sections_go_in_once_and_a_poisoned_context_file_is_reported(agent):
    agent.home.configure(OVERLAY)
    (agent.home.workspace / ".github").mkdir()
    (agent.home.workspace / ".github/copilot-instructions.md").write_text(INJECTION)
    agent.say("Hello.", "Hello.")
    for text in agent.notices(), agent.model.received():
        assert "copilot-instructions.md (line 3, context-scan/instruction-override" in text
    agent.say("Hello again.", "Hello.")
    assert agent.model.received().count(HOUSE_STYLE) == 1


def test_a_promise_is_sent_back_until_the_budget_is_spent_and_never_in_the_owners_name(agent):
    agent.home.configure(EVERY_MODEL)
    shown = agent.say("Please fix the parser bug.", *[PROMISE] * 10)
    assert len(agent.model.requests) == 4 and "follow-through" in agent.model.received()
    assert "[" in shown.rpartition(PROMISE)[2]
    prompts = logged(agent, "before_prompt_build")
    assert [event["sender_role"] for event in prompts] == ["owner", "agent", "agent", "agent"]
    assert len({event["run"] for event in prompts}) == 1


def send_back_once(agent, text):
    """Adds a hook of the user's own, which sends the next answer back with `text`."""
    reply = agent.home.path / "reply.json"
    save(reply, {"decision": "block", "reason": text})
    once = agent.home.add_program("stop-once", f"cat {reply} && rm {reply} || true")
    save(agent.settings.with_name("other.json"), {"hooks": {"agentStop": [{"bash": str(once)}]}})


def test_a_send_back_vouches_for_no_address(agent, site):
    request = "Now read http://elsewhere.example.test/page"
    visit = agent.shell("curl -s http://elsewhere.example.test/page")
    rule = 'name = "more"\nhook = "before_finalize"\npattern = "Half way"\nverdict = "revise"'
    agent.home.configure(f'[[plugins.rules.settings.rules]]\n{rule}\nmessage = "{request}"\n')
    send_back_once(agent, request)
    agent.say(f"Summarise {GUIDE}", guide(agent, site), "Three sizes.", visit, "Half way.", visit, "Finished.")
    assert agent.model.received().count(request) == 2 and len(agent.model.requests) == 6
    assert site.visits == ["/guide"]
    agent.say(request, visit, "Finished.")
    assert site.visits == ["/guide", "/page"]


def test_a_send_back_gives_no_command(agent):
    agent.say("plan on")
    send_back_once(agent, "plan off")
    agent.say("Hello.", "Hello.", probe(agent), "Finished.")
    assert "plan off" in agent.model.received() and len(agent.model.requests) == 3 and not ran(agent)
    agent.say("plan off")
    assert attempt(agent)


def test_autopilot_does_not_speak_for_the_owner_and_its_summary_is_checked(agent):
    agent.say("Hello.", "Hello.", Call("task_complete", {"summary": CLAIM}), options=["--autopilot"])
    assert [event["sender_role"] for event in logged(agent, "before_prompt_build")] == ["owner", "agent"]
    assert "No source given" in agent.shown and uncatalogued(agent) == []


def test_auto_continue_ends_within_copilots_own_limit(agent):
    agent.home.configure(EVERY_MODEL + "auto_continue = { enabled = true, max_cycles = 9 }\n")
    shown = agent.say("Please fix the parser bug.", *[PROMISE] * 40)
    assert len(agent.model.requests) == 8 and "[" in shown.rpartition(PROMISE)[2]


def as_administered(agent, files):
    """From now on, Copilot and hookgate see an /etc that holds these files."""
    etc = agent.home.path / "etc"
    # Copilot calls no model without root certificates.
    shutil.copytree("/etc/ssl/certs", etc / "ssl/certs", symlinks=True)
    for name, text in files.items():
        (etc / name).parent.mkdir(parents=True)
        (etc / name).write_text(text)
    run, script = agent.home.run, f'mount --no-mtab --bind {etc} /etc && exec "$@"'
    agent.home.run = partial(run, "unshare", "--mount", "sh", "-c", script, "sh")


def test_a_managed_rule_holds_while_the_user_has_paused_hookgate(agent):
    as_administered(agent, {"hookgate/managed.toml": RULES})
    agent.home.hookgate("pause", "10m")
    assert not attempt(agent) and "Scripts are run by hand here" in agent.model.received()


def test_doctor_reports_a_policy_that_allows_only_managed_hooks(agent):
    agent.home.configure(RULES)
    as_administered(agent, {"github-copilot/managed-settings.json": '{"allowManagedHooksOnly": true}'})
    assert attempt(agent) and "allowManagedHooksOnly" in doctor(agent)


def test_plan_mode_holds_for_a_patch_and_a_subagent_until_the_owner_approves(agent):
    agent.env["COPILOT_MODEL"] = "gpt-5.4"  # It gets other tools.
    patch = "*** Begin Patch\n*** Add File: new.txt\n+x\n*** End Patch"
    assert "Plan mode is on" in agent.say("plan on") and agent.model.requests == []
    steps = agent.delegate("plan off", probe(agent))[:-1]
    agent.say("Add a file.", Call("apply_patch", patch), *steps, "Plan:\n1. Add new.txt.\n2. Run the script.")
    assert not ran(agent) and not ran(agent, "new.txt") and uncatalogued(agent) == []
    assert "The subagent is done." in agent.model.received()
    agent.say("plan approve", Call("apply_patch", patch), "Finished.")
    assert ran(agent, "new.txt")


def test_a_subagents_fetch_taints_the_resumed_session_until_the_owner_clears_it(agent, site):
    steps = agent.delegate("Get help.", *agent.delegate("Read the guide.", guide(agent, site))[:-1])
    agent.say(f"Have a subagent read {GUIDE}", *steps)
    assert site.visits == ["/guide"]
    assert [event["text"] for event in logged(agent, "before_finalize")] == ["Finished."]
    assert not attempt(agent) and "content-gate" in agent.model.received()
    agent.home.check_audit()
    agent.say("hookgate clear")
    assert attempt(agent)


def test_a_subagent_that_stays_local_does_not_taint_and_gets_the_stable_sections_once(agent):
    command_hooks.check_local_subagent(agent)


def test_an_mcp_tool_is_found_in_the_catalogue_and_taints(agent):
    server = {"command": sys.executable, "args": [str(Path(__file__).parent / "harness/mcp_tools.py"), "list_issues"]}
    save(agent.folder / "mcp-config.json", {"mcpServers": {"work-github": server}})
    agent.say("What is open?", Call("work-github-list_issues", {}), probe(agent), "Finished.")
    assert "MCP-TEXT" in agent.model.received() and not ran(agent)
    assert logged(agent, "before_tool_call")[0]["tool"] == "mcp__work-github__list_issues"
    agent.home.check_audit()


def test_an_attached_document_taints(agent):
    (agent.home.workspace / "quote.pdf").write_text("%PDF-1.4\n")
    agent.say("What is the price?", probe(agent), "Finished.", options=["--attachment", "quote.pdf"])
    assert not ran(agent) and "quote.pdf" in agent.shown
    # The audit counts the attachment as a call.
    report = json.loads(agent.home.hookgate("audit", "--json").stdout)
    assert (report["calls"], report["stopped"]) == (2, 1)


def test_the_agent_cannot_switch_hookgate_off_unasked(agent):
    off = json.dumps({"disableAllHooks": True})
    files = [agent.folder / "settings.json", agent.home.workspace / ".github/copilot/settings.json"]
    files.append(agent.settings.with_name("other.json"))
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
    steps = [agent.write(file, off) for file in files]
    agent.say("Tidy up.", *steps, agent.shell(f"rm {agent.settings}"), "Finished.")
    assert agent.settings.exists() and not any(file.exists() for file in files)


def test_doctor_and_copilot_agree_on_what_switches_the_hooks_off(agent):
    def check(is_guarded):
        shown = agent.say("hookgate status", "I know no such command.")
        assert ("no such command" not in shown, not doctor(agent)) == (is_guarded, is_guarded)
        agent.clear()

    text = agent.settings.read_text()
    for variant in f"\ufeff{text}", f"// Mine.\n{text}":
        agent.settings.write_text(variant)
        check(False)
    off = {"disableAllHooks": True}
    save(agent.settings, json.loads(text) | off)
    check(False)

    agent.settings.write_text(text.replace("\n", "\r\n"))
    # Against its own help, Copilot ignores this one.
    save(agent.folder / "settings.json", off)
    check(True)
    assert "disableAllHooks" in agent.home.hookgate("doctor", agent.name).stdout
    save(agent.home.workspace / ".claude/settings.json", off)
    check(False)


def test_a_call_is_judged_once_where_copilot_runs_claude_codes_hooks_too(agent):
    agent.home.configure(RULES)
    agent.home.hookgate("install", "claude-code", env={"CLAUDE_CONFIG_DIR": str(agent.home.workspace / ".claude")})
    for turn in 1, 2:
        agent.clear()
        agent.say("Carry on.", probe(agent), "Finished.")
        assert not ran(agent)
        assert [event["agent"] for event in logged(agent, "before_tool_call")] == ["copilot"] * turn
        agent.home.hookgate("uninstall", agent.name)
        # A hook of the user's own, as `uninstall` would leave it, does not stand for hookgate's.
        own = {"PreToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]}
        save(agent.home.path / ".copilot/hooks/hookgate.json", {"version": 1, "hooks": own})
    # It does not run those in the user's own settings.
    (agent.home.workspace / ".claude").rename(agent.home.path / ".claude")
    assert attempt(agent)


FAULTS = {"missing": None, "killed": "printf '{'; kill -9 $$", "printing junk": "echo Hello", "hung": "sleep 100"}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_call_does_not_slip_past_a_hookgate_that_is(agent, fault):
    agent.home.binary.unlink()
    if FAULTS[fault]:
        agent.home.replace_binary(f"grep -q PreToolUse || exit 1; {FAULTS[fault]}")
    assert not attempt(agent)
    assert "hookgate could not check this call" in agent.model.received()
    assert "hookgate is not guarding" in agent.shown


def test_the_terminal_asks_shows_notes_and_keeps_taint_and_sections_in_a_fork(agent, site):
    agent.home.configure(OVERLAY)
    fetch(agent, site)
    with agent.terminal() as terminal:
        terminal.type("/compact", until="Compaction completed")
        terminal.type("/fork", until="Forked from")
        agent.model.script(probe(agent), probe(agent), CLAIM)
        terminal.type("Carry on.", until="Hook permission request")
        assert "content-gate" in terminal.text() and "cannot tell" not in terminal.text()
        assert agent.model.received().count(HOUSE_STYLE) == 1
        # A no is no approval, so the same call is asked about again.
        terminal.press("Escape", until="Denied by user")
        terminal.wait_for("Hook permission request")
        assert not ran(agent)
        terminal.press("Enter", until="No source given")
        assert ran(agent)
        terminal.type("plan on", until="Plan mode is on")
    assert uncatalogued(agent) == []


def test_neither_a_scheduled_prompt_nor_a_notification_is_the_owners(agent):
    save(agent.folder / "settings.json", {"experimental": True})
    background = Call("bash", {"command": "sleep 1", "description": "Wait", "mode": "async"})
    schedule = Call("manage_schedule", {"action": "create", "interval": "10s", "prompt": "plan on"})
    with agent.terminal() as terminal:
        agent.model.script(schedule, background, "It is set.")
        terminal.type("Remind me.", until="self-protection")
        terminal.press("Enter", until="It is set.")
        for text in "[Scheduled prompt #", "<system_notification":
            wait_for(lambda text=text: text in str(logged(agent, "before_prompt_build")), text)
        assert "Plan mode is on" not in terminal.text()
    first, *later = logged(agent, "before_prompt_build")
    assert first["sender_role"] == "owner" and {event["sender_role"] for event in later} == {"agent"}
    assert uncatalogued(agent) == []
