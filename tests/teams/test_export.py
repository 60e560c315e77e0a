"""What reaches a receiver, as OpenTelemetry's own decoder reads it."""

import json
import ssl
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from collector import PORT, Collector
from machine import Machine
from receiver import Receiver

NewMachine = Callable[[str], Machine]

POLICY = """
bundles = []
[[plugins.rules.settings.rules]]
name = "no-push"
hook = "before_tool_call"
if.command = "^git push"
verdict = "deny"
message = "Open a pull request."
"""
KEY = "ghp_" + "a1B2" * 9


def configure(machine: Machine, receiver: Receiver, more: str = "") -> Machine:
    machine.config.write_text(f'{POLICY}[export]\nendpoint = "{receiver.endpoint}"\n{more}')
    return machine


def test_two_machines_hooks_reach_one_receiver_unasked(new_machine: NewMachine, receiver: Receiver) -> None:
    receiver.token = "open-sesame"
    header = 'headers.authorization = { file = "token", prefix = "Bearer " }'
    north, south = machines = [configure(new_machine(name), receiver, header) for name in ("north", "south")]
    for machine in machines:
        (machine.config.parent / "token").write_text("\ufeffopen-sesame\r\n")
    assert north.shell("git push origin pelican") == "deny"
    assert south.shell("cat pelican.md") == "allow"

    denied = receiver.wait_for(lambda record: record.attributes["host.name"] == "north")
    allowed = receiver.wait_for(lambda record: record.attributes["host.name"] == "south")
    assert (denied.name, denied.severity, allowed.severity) == ("hookgate.decision", "WARN", "INFO")
    assert denied.body == "deny before_tool_call Bash rules/no-push"
    assert abs(denied.seconds - time.time()) < 3600
    expected = {
        "service.name": "hookgate",
        "user.name": "root",
        "session.id": "on-north",
        "gen_ai.agent.name": "claude-code",
        "gen_ai.tool.name": "Bash",
        "hookgate.entry.id": 1,
        "hookgate.verdict": "deny",
        "hookgate.findings": ["rules/no-push"],
        "hookgate.policy.hash": north.log()[0]["policy_hash"],
    }
    assert {name: denied.attributes[name] for name in expected} == expected
    assert allowed.attributes["hookgate.policy.hash"] == expected["hookgate.policy.hash"]
    for name in ("user.id", "host.id", "log.record.uid"):
        assert denied.attributes[name] != allowed.attributes[name]
    assert b"pelican" not in b"".join(receiver.bodies)


def test_text_goes_out_masked_and_a_partial_success_is_reported(new_machine: NewMachine, receiver: Receiver) -> None:
    machine = new_machine("north")
    machine.config.write_text(POLICY)
    machine.shell("ls")
    machine.shell(f"git push https://me:{KEY}@git.example/pelican")
    receiver.rejects = 1
    result = configure(machine, receiver, "text = true").run("export")
    assert (result.returncode, result.stdout) == (1, f"Sent 1 entry to {receiver.endpoint}/v1/logs.\n")
    assert "1 entry given up" in result.stderr and "too old" in result.stderr
    [record] = receiver.records
    assert json.loads(record.body) == machine.log()[1]
    assert "pelican" in record.body and KEY.encode() not in b"".join(receiver.bodies)


def test_https_needs_a_certificate_that_the_system_trusts(new_machine: NewMachine, tmp_path: Path) -> None:
    def certify(name: str, options: str = "") -> None:
        common = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
        command = f"{common} -subj /CN={name} -keyout {name}.key -out {name}.pem {options}"
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)

    certify("ca")
    certify("server", "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "server.pem", tmp_path / "server.key")
    receiver = Receiver(tls)
    machine = new_machine("north")
    machine.config.write_text(POLICY)
    machine.shell("ls")

    refused = configure(machine, receiver).run("export")
    assert refused.returncode == 2 and "certificate" in refused.stderr
    machine.environment["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
    machine.ok("export")
    assert [record.body for record in receiver.records] == ["allow before_tool_call Bash"]
    receiver.close()


def test_the_collectors_receiver_takes_both_machines_entries(new_machine: NewMachine, tmp_path: Path) -> None:
    collector = Collector(tmp_path)
    for name, command in [("north", "git push"), ("south", "ls")]:
        machine = new_machine(name)
        machine.config.write_text(POLICY)
        machine.shell(command)
        machine.config.write_text(f'{POLICY}[export]\nendpoint = "http://127.0.0.1:{PORT}"')
        assert machine.ok("export").startswith("Sent 1 entry")
    bodies = ["deny before_tool_call Bash rules/no-push", "allow before_tool_call Bash"]
    collector.wait(lambda: all(body in collector.screen() for body in bodies))
    collector.close()
