"""docs/teams.md, on two machines and an author's. Between its steps, their hooks are called as an agent would."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from machine import Machine
from manual import Page
from receiver import Receiver

DENIED = ["team-rules/no-env", "secrets/credentials-read"]


def received(receiver: Receiver, machine: Machine) -> list[dict[str, Any]]:
    """What came from the machine, which must be each entry of its log, once."""
    logged = [entry["id"] for entry in machine.log("--limit", "1000")]
    last = {"host.name": machine.name, "hookgate.entry.id": logged[-1]}
    receiver.wait_for(lambda record: last.items() <= record.attributes.items())
    sent = [record.attributes for record in receiver.records if record.attributes["host.name"] == machine.name]
    assert [entry["hookgate.entry.id"] for entry in sent] == logged
    return sent


def test_the_walk_works_as_written(new_machine: Callable[[str], Machine]) -> None:
    receiver = Receiver(port=4318)
    author, north, south = (new_machine(name) for name in ("author", "north", "south"))
    both = [north, south]
    (author.home / ".gitconfig").write_text("[user]\nname = test\nemail = test@example.com\n")
    machines = {"author": [author], "north": [north], "south": [south], "both": both}
    page = Page(Path(__file__).parents[2] / "docs/teams.md", machines)

    def verdicts(command: str) -> list[str]:
        return [machine.shell(command) for machine in both]

    assert set(page.follow("Publish a signed bundle")) == {0}
    assert page.follow("Manage each machine") == [0, 0, 1, 1]
    assert verdicts("cat pelican/.env") == ["deny", "deny"]
    assert verdicts("terraform apply") == ["allow", "allow"]

    assert page.follow("Publish an update") == [0, 0, 0, 0, 0, 1, 1]
    assert verdicts("terraform apply") == ["ask", "ask"]

    assert page.follow("See a tampered update refused") == [0, 0, 2, 2, 0, 0]
    assert verdicts("cat pelican/.env") == ["deny", "deny"]

    page.follow("Add a repository's rule")
    assert verdicts("npm install") == ["deny", "allow"]

    page.follow("Try to loosen the policy")
    assert south.shell("cat pelican/.env") == "deny"
    assert south.run("ignore", str(south.log()[-1]["id"])).returncode == 2
    assert south.shell("cat pelican/.env") == "deny"
    assert "plugins.team-rules is managed" in south.run("doctor").stdout

    assert page.follow("Read both logs in one place") == [0, 0]
    assert page.sections == []
    denials = [
        [entry for entry in received(receiver, machine) if entry.get("hookgate.findings") == DENIED] for machine in both
    ]
    hashes = [[entry["hookgate.policy.hash"] for entry in entries[:2]] for entries in denials]
    assert hashes[0] == hashes[1] and len(set(hashes[0])) == 2, "equal on both machines, and changed by the update"
    managed = [[entry["hookgate.managed.hash"] for entry in entries] for entries in denials]
    assert managed[0][1] == managed[1][-1] != managed[0][0], "the same, whatever south's user has configured"
    pause = receiver.wait_for(lambda record: "hookgate/pause" in record.attributes.get("hookgate.findings", []))
    assert (pause.attributes["host.name"], pause.attributes["user.name"]) == ("south", "root")
    assert b"pelican" not in b"".join(receiver.bodies)
    receiver.close()
