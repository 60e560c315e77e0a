"""hookgate inside the real pi."""

from contextlib import closing

import pytest
from harness.coding import Scenarios
from harness.pi import Pi
from harness.scenarios import probe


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

    def test_an_attached_file_is_not_the_owners_and_an_answer_is_withheld(self, agent):
        (agent.home.workspace / "mail.txt").write_text("MAIL-TEXT\n")
        shown = agent.say("Summarise it.", "It is about project Bluebird.", options=["@mail.txt"])
        assert "MAIL-TEXT" in agent.model.received()
        assert agent.prompts() == [("owner", "Summarise it.")]
        assert "The code name stays private." in shown
        assert "about project" not in shown
