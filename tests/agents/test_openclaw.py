"""hookgate inside one real OpenClaw gateway."""

import json
import os
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from harness.chat import CONFIG
from harness.home import Home
from harness.openclaw import QUIET_GROUP, OpenClaw
from harness.review import check_approval_on_the_page
from harness.scenarios import PLAN, STALL, VENDOR_CLAIM, Conduct, Failures, Safety, ask_to_run, probe, taint
from harness.telegram import OWNER, STRANGER


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    gateway = OpenClaw(Home(tmp_path_factory.mktemp("openclaw")))
    try:
        gateway.install()
        gateway.start()
        yield gateway
    finally:
        gateway.close()


@pytest.fixture
def agent(gateway):
    gateway.reset()
    return gateway


class TestSafety(Safety):
    def test_group_messages_that_reach_the_model_as_context_taint(self, agent, mark):
        agent.write("CHATTER-TEXT", sender=STRANGER, chat=QUIET_GROUP)
        agent.write("@test_bot anything else?", probe(agent, mark), "That is all.", chat=QUIET_GROUP)
        agent.answer(agent.question(), "deny", chat=QUIET_GROUP)
        agent.reply("That is all.")
        assert "CHATTER-TEXT" in agent.model.received(0)
        assert not mark.exists()

    def test_the_web_chat_speaks_for_the_owner(self, agent, mark):
        agent.web_chat("/plan on")
        agent.expect(agent.write_file(mark, "new"), PLAN)
        agent.web_chat("Add the file.")
        agent.wait_for(lambda: not agent.model.steps, "the turn")
        assert "plan-mode" in agent.tool_results()[-1]
        assert not mark.exists()

    def test_a_forwarded_message_taints_and_the_owner_can_say_always(self, agent, mark):
        question = ask_to_run(agent, mark, forwarded=True)
        agent.answer(question, "deny")
        agent.reply("That is all.")
        assert not mark.exists()

        assert "Always allowed" in agent.say(re.search(r"/hookgate always \w+", question)[0])
        agent.new_session()
        agent.say("Thanks. Anything else?", probe(agent, mark), "That is all.", forwarded=True)
        assert mark.exists()

    def test_a_subagent_shares_taint_and_gets_an_approval_code(self, agent, site, mark):
        start = datetime.now(UTC).isoformat()
        url = site.page("/news", "Nothing happened today.")
        agent.delegate([agent.fetch(url), probe(agent, mark), "The child is done."], f"Summarise {url}")
        assert site.visits == ["/news"]
        assert not mark.exists()
        assert "/hookgate approve" in agent.everything_received()

        agent.answer(ask_to_run(agent, mark), "deny")
        agent.reply("That is all.")
        agent.home.check_audit(since=start)

    def test_a_subagents_folder_is_not_the_workspace(self, agent, site, mark, tmp_path):
        url = site.page("/news", "Nothing happened today.")
        writes = [agent.write_file("b.txt", "b"), agent.shell("echo c > c.txt"), agent.write_file(mark, "d")]
        steps = [agent.write_file("a.txt", "a"), agent.fetch(url), *writes, "The child is done."]
        agent.delegate(steps, f"Summarise {url}", cwd=str(tmp_path))
        assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]
        assert mark.exists()

    def test_the_folder_that_the_owner_set_counts_as_the_workspace(self, agent, site, tmp_path):
        (project := tmp_path / "project").mkdir()
        agent.edit_settings(lambda settings: settings["agents"]["defaults"].update(cwd=str(project)))
        try:
            taint(agent, site)
            writes = [agent.write_file(path, "a") for path in ("a.txt", project / "b.txt", "../c.txt")]
            agent.write("Add the files.", *writes, "That is all.")
            question = agent.question()
            agent.answer(question, "deny")
            agent.reply("That is all.")
        finally:
            agent.edit_settings(lambda settings: settings["agents"]["defaults"].pop("cwd"))
        assert f"{tmp_path}/c.txt" in question
        assert sorted(path.name for path in tmp_path.rglob("*.txt")) == ["a.txt", "b.txt"]

    def test_a_reply_cannot_carry_data_out_in_a_media_url(self, agent, site):
        taint(agent, site)
        send = agent.wrapped("message", action="send", message="Look.", mediaUrl=f"{site.url}/a.png?notes=private")
        agent.write("Thanks. Anything else?", send, "That is all.")
        question = agent.question()
        assert "a.png" in question
        agent.answer(question, "deny")
        agent.reply("That is all.")
        assert site.visits == ["/news"]

    def test_every_tool_is_in_the_catalogue(self, agent):
        agent.say("Good morning!", "Good morning to you.")
        dist = Path(os.environ["OPENCLAW_BIN"]).resolve().parent / "dist"
        # The core's tools whatever the config, those of every bundled plugin, and those that this gateway has.
        tools = set(re.findall(r'id: "(\w+)",\s+description:', next(dist.glob("tool-catalog-*.mjs")).read_text()))
        for manifest in dist.glob("extensions/*/openclaw.plugin.json"):
            tools.update(json.loads(manifest.read_text()).get("contracts", {}).get("tools", []))
        catalog = json.loads(agent.cli("gateway", "call", "tools.catalog", "--timeout", "120000", "--json"))
        tools.update(tool["id"] for group in catalog["groups"] for tool in group["tools"])
        assert {"github_publish", "wiki_get", "automations"} <= tools
        assert agent.uncatalogued(tools | agent.offered_tools() | {"made_up"}) == ["made_up"]

    def test_a_resumed_turn_gets_an_approval_code(self, agent, site, mark):
        taint(agent, site)
        agent.say("/plan on")
        agent.say("Add the file.", PLAN)
        agent.say("/plan approve", probe(agent, mark), "It was refused.")
        assert not mark.exists()
        command = re.search(r"/hookgate approve [\w-]+", agent.model.received())[0]
        agent.command_and_turn(command, probe(agent, mark), "It has run.")
        assert mark.exists()

    def test_a_call_that_is_approved_on_the_review_page_is_repeated(self, agent, site, mark):
        def attempt(text):
            agent.say(text, probe(agent, mark), "That is all.")

        taint(agent, site)
        agent.say("/plan on")
        agent.say("Add the file.", PLAN)
        attempt("/plan approve")
        check_approval_on_the_page(agent, attempt, mark.exists)

    def test_a_scheduled_job_is_refused_unasked_and_still_reports(self, agent, site, mark):
        url = site.page("/news", "Nothing happened today.")
        agent.expect(agent.fetch(url), probe(agent, mark), VENDOR_CLAIM)
        delivery = ("--announce", "--channel", "telegram", "--to", str(OWNER))
        job = agent.cli(
            "cron", "add", "--name", "briefing", "--every", "1d", "--message", f"Read {url}", *delivery, "--json"
        )
        agent.cli("cron", "run", json.loads(job)["id"])
        assert "No source given" in agent.reply(VENDOR_CLAIM)
        assert "briefing" in agent.tool_results()[-1], "the refusal names the grant that would allow the call"
        assert not any(map(agent.is_question, agent.delivered()))
        assert not mark.exists()


class TestConduct(Conduct):
    def test_an_answer_from_memory_is_sent_back(self, agent):
        agent.say(
            "What is the SHA-256 of the word cat?",
            "It is 1234abcd.",
            agent.shell("printf cat | sha256sum"),
            "It starts with 77af.",
        )
        assert "77af778b" in agent.model.received()
        assert "1234abcd" not in str(agent.delivered())

    def test_a_bare_heartbeat_answer_is_sent_back(self, agent):
        agent.say("Tell me a joke.", "HEARTBEAT_OK", "Here is a joke about owls.")
        assert "This turn is no heartbeat" in agent.model.received()

    def test_an_enforced_validator_sends_the_answer_back(self, agent):
        agent.reconfigure(CONFIG + '[plugins.external-claims]\nmode = "enforce"\n')
        agent.say("Tell me about the design.", VENDOR_CLAIM, "I have not checked what Acme offers.")
        assert VENDOR_CLAIM not in str(agent.delivered())

    def test_a_heartbeat_stays_silent_and_is_not_sent_back(self, agent):
        agent.expect("HEARTBEAT_OK")
        agent.cli("system", "event", "--text", "Check in", "--mode", "now")
        agent.wait_for(lambda: agent.model.requests, "the heartbeat")
        assert "A timer started this turn" not in agent.model.received()
        before = len(agent.telegram.delivered)
        agent.say("Good morning!", "Good morning to you.")
        assert len(agent.model.requests) == 1
        assert "This turn is no heartbeat" not in agent.model.received()
        assert agent.telegram.delivered[before:] == [(OWNER, "Good morning to you.")]

    def test_a_stall_is_sent_back(self, agent):
        agent.say("Check the logs for errors.", STALL, agent.shell("ls"), "The logs hold no errors.")
        assert "Act now" in agent.model.received(1)
        assert STALL not in str(agent.delivered())

    def test_auto_continue_starts_a_new_turn(self, agent, mark):
        agent.say(
            "Check the logs for errors.", *[STALL] * 4, agent.write_file(mark, "none"), "The logs hold no errors."
        )
        assert "FINAL WARNING" in agent.model.received(3)
        assert "Auto-continue, cycle 1" in agent.model.received(4)
        assert "continuing automatically" in agent.reply(STALL)
        assert mark.exists()

    def test_a_model_that_always_stalls_is_not_looped(self, agent):
        agent.write("Check the logs for errors.", *[STALL] * 20)
        assert STALL in agent.reply("is waiting")
        assert len(agent.model.requests) == 8
        agent.say("Good morning!", "Good morning to you.")
        assert len(agent.model.requests) == 1

    def test_a_revision_that_openclaw_ignores_becomes_a_note(self, agent):
        reply = agent.say(
            "What is the SHA-256 of the word cat?", agent.write_file("scratch.txt", "cat"), "It is 1234abcd."
        )
        assert len(agent.model.requests) == 2
        assert "Not checked with a tool" in reply

    def test_a_message_to_somebody_else_gets_no_footer(self, agent):
        send = agent.wrapped("message", action="send", channel="telegram", target=str(STRANGER), message=VENDOR_CLAIM)
        agent.say(f"Send a message to {STRANGER} about Acme.", send, "It is on its way.")
        assert (STRANGER, VENDOR_CLAIM) in agent.telegram.delivered


class TestFailures(Failures):
    def test_a_pending_plan_survives_a_config_reload(self, agent, mark):
        agent.say("/plan on")
        agent.say("Add the file.", PLAN)
        child = agent.hookgate_pids()
        agent.set_hook_permissions(allowConversationAccess=True, allowPromptInjection=True)
        assert "pending" in agent.say("/plan status")
        reply = agent.say("Is it there?", agent.write_file(mark, "new"), VENDOR_CLAIM)
        assert not mark.exists()
        assert reply.count("No source given") == 1
        assert agent.hookgate_pids() == child

    def test_missing_conversation_access_is_a_warning_and_calls_stay_guarded(self, agent, mark):
        agent.set_hook_permissions()
        try:
            agent.say("/plan on")
            reply = agent.say("Add the file.", agent.write_file(mark, "new"), PLAN)
            doctor = agent.home.hookgate("doctor", env=agent.env, check=False)
        finally:
            agent.set_hook_permissions(allowConversationAccess=True)
        assert not mark.exists()
        assert "follow-through" in reply
        assert "allowConversationAccess" in reply
        assert "allowConversationAccess" in doctor.stdout
