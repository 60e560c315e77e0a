"""hookgate inside the real pi."""

from contextlib import closing

import pytest
from harness.coding import Scenarios
from harness.model import Call
from harness.pi import Pi
from harness.scenarios import probe

DELEGATE = """
import { SessionManager, createAgentSession } from "@earendil-works/pi-coding-agent";

export default (pi) => pi.registerTool({
  name: "delegate",
  label: "Delegate",
  description: "Runs a subagent in this process.",
  parameters: { type: "object", properties: {} },
  async execute() {
    const { session } = await createAgentSession({ sessionManager: SessionManager.inMemory() });
    await session.prompt("CHILD-TASK");
    return { content: [{ type: "text", text: session.getLastAssistantText() }] };
  },
});
"""


@pytest.fixture
def agent(home):
    with closing(Pi(home)) as agent:
        agent.install()
        yield agent


class TestPi(Scenarios):
    def test_the_terminal_asks(self, agent, site, mark):
        url = site.page("/news", "Nothing happened today.")
        with agent.terminal() as screen:
            agent.model.script(agent.fetch(url), probe(agent, mark), "It was refused.")
            screen.type(f"Summarise {url}", until="Allow for this session")
            assert "content-gate" in screen.text()
            screen.press("Escape", until="It was refused.")
            assert not mark.exists()

            agent.model.script(probe(agent, mark), "That is all.")
            screen.type("Thanks. Anything else?", until="Allow for this session")
            screen.press("Enter", until="That is all.")
            assert mark.exists()

    def test_a_subagent_in_the_same_process_is_not_the_owner(self, agent, site, mark):
        (agent.folder / "extensions/delegate.ts").write_text(DELEGATE)
        agent.home.configure(agent.home.config.read_text() + "\n[tools.delegate]\neffect = 'read'\n")
        url = site.page("/news", "Nothing happened today.")
        child = [probe(agent, mark), "CHILD-REPORT"]
        agent.say(f"Summarise {url}", agent.fetch(url), Call("delegate", {}), *child, "That is all.")
        assert agent.prompts() == [("owner", f"Summarise {url}"), ("agent", "CHILD-TASK")]
        assert "content-gate" in agent.model.received(-2)
        assert not mark.exists()
        assert agent.events("message_sending")[-1]["text"] == "That is all."

    def test_neither_a_skill_nor_a_file_in_one_prompt_is_the_owners(self, agent):
        (agent.home.workspace / "mail.txt").write_text("MAIL-TEXT\n")
        skill = '<skill name="brief" location="brief/SKILL.md">\nSKILL-TEXT\n</skill>'
        agent.say(f"{skill}\n\nSummarise it.", "It is short.", options=["@mail.txt"])
        assert "MAIL-TEXT" in agent.model.received()
        assert agent.prompts() == [("owner", "Summarise it.")]

    def test_an_attached_file_is_not_the_owners_and_an_answer_is_withheld(self, agent):
        (agent.home.workspace / "mail.txt").write_text("MAIL-TEXT\n")
        shown = agent.say("Summarise it.", "It is about project Bluebird.", options=["@mail.txt"])
        assert "MAIL-TEXT" in agent.model.received()
        assert agent.prompts() == [("owner", "Summarise it.")]
        assert "The code name stays private." in shown
        assert "about project" not in shown
