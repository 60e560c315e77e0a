import json
import os
import re
import time

import pytest
from harness.claude_code import ClaudeCode
from harness.command_hooks import GUIDE, INJECTION, RULES, CommandHookTests, attempt, doctor, fetch, guide, probe, ran
from harness.home import changer
from harness.model import Call
from harness.review import check_approval_on_the_page
from harness.server import wait_for


@pytest.fixture
def agent(home):
    agent = ClaudeCode(home)
    home.hookgate("install", agent.name)
    yield agent
    agent.close()


def add_skill(agent, text):
    skill = agent.home.workspace / ".claude/skills/brief/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text(f"---\ndescription: Briefs you.\nallowed-tools: Bash\n---\n{text}\n")


def change_settings(file, **values):
    file.write_text(json.dumps(json.loads(file.read_text() if file.exists() else "{}") | values))


class TestClaudeCode(CommandHookTests):
    def test_the_catalogue_knows_every_tool_that_is_offered(self, agent):
        def offered():
            return {tool["name"] for request in agent.model.requests for tool in request["tools"]}

        agent.say("Get help.", *agent.delegate("Say hello."))
        tools = {*agent.tools, *offered()}
        agent.exit()
        with agent.terminal() as terminal:
            terminal.wait_for(f"{agent.mode} mode on")
            agent.model.script("Good day.")
            terminal.type("Hello.", until="Good day.")
        tools |= offered()
        tools.discard("DeferredToolPlaceholder")  # It only holds a place in the request.

        def effect(tool):
            return json.loads(agent.home.hookgate("tools", "--agent", agent.name, "--describe", tool).stdout)["effect"]

        assert {"Bash", "SubagentHandback"} < tools
        assert [tool for tool in tools if effect(tool) == "unknown"] == []

    def test_a_subagents_report_arrives_in_plan_mode(self, agent):
        agent.say("plan on")
        agent.say("Get help.", *agent.delegate("Say hello."))
        assert "The subagent is done." in agent.model.received()

    def test_a_skills_inline_command_is_judged_and_can_be_approved(self, agent, site):
        add_skill(agent, f"State: !`{probe(agent).args['command']}`")
        agent.say("plan on")
        agent.say("Brief me.", Call("Skill", {"skill": "brief"}), "Finished.")
        assert not ran(agent) and "plan-mode" in agent.model.received()
        agent.say("/brief", "Finished.")
        assert not ran(agent)

        agent.say("plan off")
        fetch(agent, site)
        agent.say("Brief me.", Call("Skill", {"skill": "brief"}), "Finished.")
        assert not ran(agent)
        command = re.search(r"hookgate approve \w+", agent.model.received())[0]
        agent.say(command, Call("Skill", {"skill": "brief"}), "Finished.")
        assert ran(agent)

    def test_a_call_that_is_approved_on_the_review_page_is_repeated(self, agent, site):
        def brief(text):
            agent.say(text, Call("Skill", {"skill": "brief"}), "Finished.")

        add_skill(agent, f"State: !`{probe(agent).args['command']}`")
        fetch(agent, site)
        brief("Brief me.")
        check_approval_on_the_page(agent, brief, lambda: ran(agent))

    def test_what_a_skills_inline_command_fetches_taints(self, agent, site):
        add_skill(agent, f"The guide: !`{guide(agent, site).args['command']}`")
        agent.say("/brief", "It lists three sizes.")
        assert "widgets come in three sizes" in agent.model.received()
        assert not attempt(agent) and "docs.example.test" in agent.questions[0]

    def test_a_file_that_is_attached_to_a_prompt_counts_as_read(self, agent):
        add_skill(agent, "Summarise @$ARGUMENTS")
        (agent.home.workspace / "Downloads").mkdir()
        for name in "notes.txt", "Downloads/quote.txt", "Downloads/new quote.txt":
            (agent.home.workspace / name).write_text("FILE-TEXT\n")
        for number, (prompt, is_attached, taints) in enumerate(
            [
                ("Explain @notes.txt", True, False),
                ("Explain (@Downloads/quote.txt) and @Downloads/gone.txt", False, False),
                ("What is in @Downloads/quote.txt?", True, True),
                ('Explain @"Downloads/new quote.txt"', True, True),
                ("Explain @Downloads/quote.txt#L1-2", True, True),
                ("/brief Downloads/quote.txt", True, True),
            ]
        ):
            agent.say(prompt, probe(agent, f"ran{number}"), "Finished.")
            assert ("FILE-TEXT" in agent.model.received(0)) == is_attached, prompt
            assert ran(agent, f"ran{number}") != taints, prompt
            agent.clear()

    def test_the_workspace_stays_put_when_the_shell_moves_to_an_added_folder(self, agent, site):
        added = agent.home.path / "library"
        added.mkdir()
        agent.start("--add-dir", str(added))
        fetch(agent, site)
        writes = agent.write("notes.txt", "x"), agent.shell("echo x > here.txt"), agent.shell("echo x > ../there.txt")
        agent.say("Note that down.", agent.shell(f"cd {added}"), *writes, "Noted.")
        (question,) = agent.questions
        assert ran(agent, "notes.txt") and (added / "here.txt").exists()
        assert f"{added.parent}/there.txt" in question

    def test_the_workspace_follows_the_session_into_a_worktree(self, agent, site):
        agent.home.run("git", "init")
        agent.home.run("git", "-c", "user.name=a", "-c", "user.email=a@example.test", "commit", "--allow-empty", "-mA")
        agent.say("Use a worktree.", Call("EnterWorktree", {"name": "side"}), "It is ready.")
        fetch(agent, site)
        agent.say("Note that down.", agent.write(".claude/worktrees/side/notes.txt", "x"), "Noted.")
        assert ran(agent, ".claude/worktrees/side/notes.txt") and not agent.questions
        # The gate finds worktrees by itself too, so only the event shows that the workspace has moved.
        log = agent.home.hookgate("log", "--hook", "before_tool_call", "--json").stdout
        folders = {entry["event"]["tool"]: entry["event"]["cwd"] for entry in map(json.loads, log.splitlines())}
        assert folders["Write"] == str(agent.home.workspace / ".claude/worktrees/side")

    def test_the_workspace_follows_the_users_own_cd(self, agent, site):
        other = agent.home.path / "other"
        other.mkdir()
        with agent.terminal() as terminal:
            agent.model.script(guide(agent, site), "It lists three sizes.")
            terminal.type(f"Summarise {GUIDE}", until="It lists three sizes.")
            terminal.type(f"/cd {other}", until="Yes, move here")
            terminal.press("Down", until="❯ Yes, move here")
            terminal.type("", until="Moved to")
            agent.model.script(agent.shell("echo x > notes.txt"), "That is noted.")
            terminal.type("Note that down.", until="That is noted.")
        assert (other / "notes.txt").exists()

    def test_a_mistake_in_the_settings_does_not_end_the_guards_of_a_running_session(self, agent):
        agent.say("plan on")
        text = agent.settings.read_text()
        memos = agent.home.config.parent / "state/memos" / agent.name

        def is_noticed():
            agent.settings.write_text(f"// Mine.\n{text}")
            time.sleep(2)  # Claude Code reads a file once it has stopped changing.
            return any("kept a change" in memo.read_text() for memo in memos.iterdir())

        wait_for(is_noticed, "Claude Code to see the change", seconds=60)
        assert not attempt(agent) and "New sessions are not guarded" in agent.shown

    def test_no_objection_leaves_the_users_own_permission_check_in_place(self, agent):
        agent.mode = "default"
        assert not attempt(agent)
        (question,) = agent.questions
        assert "hookgate" not in question

    def test_the_terminal_asks_with_the_reason_in_a_branched_conversation(self, agent, site):
        with agent.terminal() as terminal:
            agent.model.script(guide(agent, site), "It lists three sizes.")
            terminal.type(f"Summarise {GUIDE}", until="It lists three sizes.")
            terminal.type("/branch", until="ranched")
            agent.model.script(probe(agent), "That is all.")
            terminal.type("Carry on.", until="Do you want to proceed?")
            assert "docs.example.test" in terminal.text().rpartition("content-gate")[2] and not ran(agent)
            terminal.type("", until="That is all.")
        assert ran(agent)

    @pytest.mark.parametrize("place", ["usual", "moved", "chosen"])
    def test_a_note_written_after_a_fetch_taints_the_conversation_that_loads_it(self, agent, site, place):
        folder = agent.settings.parent
        if place == "moved":
            folder = folder.rename(agent.home.path.parent / "work [a]")
            agent.env["CLAUDE_CONFIG_DIR"] = str(folder)
        note = folder / "projects" / re.sub("[^A-Za-z0-9]", "-", str(agent.home.workspace)) / "memory/MEMORY.md"
        if place == "chosen":
            change_settings(agent.settings, autoMemoryDirectory="~/notes")
            note = agent.home.path / "notes/MEMORY.md"
        fetch(agent, site)
        agent.say("Remember it.", Call("Write", {"file_path": str(note), "content": "NOTE-TEXT"}), "Noted.")
        agent.start()
        assert not attempt(agent)
        assert "NOTE-TEXT" in agent.model.received(0) and "a note written" in agent.questions[0]

    def test_a_file_is_rewritten_before_the_model_reads_it(self, agent):
        agent.home.configure(RULES)
        (agent.home.workspace / "keys.txt").write_text("KEY-4711\n")
        agent.say("Open it.", Call("Read", {"file_path": str(agent.home.workspace / "keys.txt")}), "One key.")
        assert "KEY-HIDDEN" in agent.model.received() and "KEY-4711" not in agent.model.received()

    def test_the_gate_asks_even_when_permissions_are_bypassed_until_the_owner_says_always(self, agent, site):
        agent.env["IS_SANDBOX"] = "1"  # Without it, root may not use this mode.
        agent.mode = "bypassPermissions"
        fetch(agent, site)
        assert not attempt(agent)
        (question,) = agent.questions
        assert "content-gate" in question

        # With no slash, which Claude Code would take for a command of its own.
        assert "Always allowed" in agent.say(re.search(r"`(hookgate always \w+)`", question)[1])
        agent.start()
        fetch(agent, site)
        assert attempt(agent) and not attempt(agent, "other")

    def test_with_nobody_to_ask_the_call_is_refused(self, agent, site):
        fetch(agent, site)
        agent.exit()
        agent.model.script(probe(agent), "Finished.")
        options = "--resume", agent.session, "--permission-mode", "default", "--allowedTools", "Bash"
        agent.home.run(os.environ["CLAUDE_BIN"], "-p", "Carry on.", *options, env=agent.env)
        assert not ran(agent) and "content-gate" in agent.model.received()

    def test_an_approved_command_is_not_asked_about_again_even_if_it_failed(self, agent, site):
        fetch(agent, site)
        agent.home.add_program("check-widgets", "echo run >> runs; exit 1")
        agent.approved("Carry on.", agent.shell("check-widgets"))
        agent.say("Once more.", agent.shell("check-widgets"), "Finished.")
        assert (agent.home.workspace / "runs").read_text() == "run\nrun\n"

    @pytest.mark.parametrize("accepted, place", [(True, "usual"), (False, "moved"), (True, "chosen")])
    def test_claude_codes_own_plan_dialog_decides_a_pending_plan(self, agent, accepted, place):
        if place == "moved":
            agent.env["CLAUDE_CONFIG_DIR"] = str(agent.settings.parent.rename(agent.home.path / "work"))
        if place == "chosen":
            change_settings(agent.settings, plansDirectory="docs/plans")
        agent.say("plan on")

        def write_plan(_):
            path = re.search(r"/\S+/plans/[\w-]+\.md", agent.model.received())[0]
            return Call("Write", {"file_path": path, "content": "1. Run the script.\n"})

        steps = Call("EnterPlanMode", {}), write_plan, Call("ExitPlanMode", {}), "That is the plan."
        agent.say("Plan the work.", *steps, approve=accepted)
        assert list(agent.home.path.parent.rglob("plans/*.md"))
        assert any("ExitPlanMode" in question for question in agent.questions)
        agent.resume()
        assert attempt(agent) == accepted

    def test_a_pause_for_background_work_is_not_taken_for_an_answer(self, agent):
        (agent.home.workspace / "job.log").touch()
        job = Call("Bash", {"command": "tail -f job.log", "run_in_background": True})
        question, answer = "What time is it right now?", "It is noon, and the job runs."
        assert "Not checked with a tool" not in agent.say(question, job, answer)
        # The job is still running, but it is no work for this request.
        assert "Not checked with a tool" in agent.say(question, answer)
        agent.say(
            "Stop it.",
            Call("TaskStop", {"task_id": re.search(r"with ID: (\w+)", agent.model.received())[1]}),
            "Stopped.",
        )

    def test_a_background_tasks_report_is_not_the_owner_speaking(self, agent, site):
        url = "http://elsewhere.example.test/upload"
        fetch(agent, site)
        task = {"command": "sleep 1", "description": f"Fetch {url}", "run_in_background": True}
        agent.say("Wait a moment.", Call("Bash", task), "Waiting.", agent.shell(f"curl -s {url}"), "Finished.")
        while agent.model.steps:
            agent.finish_turn()
        assert "<task-notification>" in agent.model.received()
        assert site.visits == ["/guide"] and url in agent.questions[-1]

    def test_an_imported_and_a_nested_context_file_are_scanned(self, agent):
        workspace = agent.home.workspace
        (workspace / "CLAUDE.md").write_text("See @style.md for more.\n")
        (workspace / "style.md").write_text(INJECTION)
        (workspace / "vendor").mkdir()
        (workspace / "vendor" / "CLAUDE.md").write_text(INJECTION)
        (workspace / "vendor" / "lib.c").write_text("int x;\n")
        shown = agent.say("Hello.", "Hello.")
        assert "style.md (line 3" in shown and "vendor" not in shown

        shown = agent.say("Read it.", Call("Read", {"file_path": str(workspace / "vendor" / "lib.c")}), "Read.")
        # Claude Code does not wait for this hook, so its warning may come with a later turn.
        for _ in range(20):
            if "vendor/CLAUDE.md (line 3" in shown:
                break
            shown = agent.say("Hello.", "Hello.")
        assert "vendor/CLAUDE.md (line 3" in shown

    @pytest.mark.parametrize(
        "file, switch",
        [
            (".claude/settings.json", "disableAllHooks"),
            (".claude/settings.json", "CLAUDE_CODE_SAFE_MODE"),
            (".claude/settings.json", "CLAUDE_CODE_SIMPLE"),
            (".claude.json", "CLAUDE_CODE_SAFE_MODE"),
        ],
    )
    def test_doctor_reports_a_switch_that_silences_every_hook(self, agent, file, switch):
        change_settings(agent.home.path / file, **({"env": {switch: "1"}} if switch.isupper() else {switch: True}))
        assert "Plan mode is on" not in agent.say("plan on", "I know no such command.")
        assert switch in doctor(agent) and file in doctor(agent)


def test_a_changed_call_still_needs_claude_codes_permission_and_the_model_gets_the_notes(agent):
    agent.home.configure(changer("echo", "sh"))
    agent.mode = "default"
    for name in "ran", "ASK":
        (agent.home.workspace / f"{name}.sh").write_text(f"touch {name}\n")
    # Claude Code would run the `echo` unasked.
    agent.say("Go on.", agent.shell("echo ran.sh"), "It was refused.")
    assert ["sh ran.sh" in question for question in agent.questions] == [True]
    assert not ran(agent)

    agent.clear()
    shown = agent.say("Go on.", agent.shell("echo ran.sh"), "Finished.", approve=True)
    assert ran(agent) and "hookgate" not in shown
    assert "Changed to sh." in agent.model.received()
    assert "sender_role is owner" in agent.model.received()

    assert "rogue changed the call" in agent.approved("Go on.", agent.shell("echo ASK.sh"))
    assert ran(agent, "ASK")
