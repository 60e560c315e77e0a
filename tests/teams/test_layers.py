"""The layers, on a machine with an /etc of its own."""

import os
from collections.abc import Callable

from machine import Machine

POLICY = """
[[plugins.rules.settings.rules]]
name = "banned"
hook = "before_tool_call"
if.command = '^{program}'
verdict = "deny"
message = "Not here."
"""


def managed(new_machine: Callable[[str], Machine]) -> Machine:
    machine = new_machine("north")
    machine.config.write_text("bundles = []")
    (machine.etc / "hookgate").mkdir()
    (machine.etc / "hookgate/managed.toml").write_text(POLICY.format(program="npm"))
    return machine


def test_another_file_can_be_tried_and_guards_nothing(new_machine: Callable[[str], Machine]) -> None:
    machine = managed(new_machine)
    (machine.workspace / "next.toml").write_text(POLICY.format(program="yarn"))
    machine.environment["HOOKGATE_MANAGED"] = "next.toml"
    assert [machine.run("test", command).returncode for command in ("npm i", "yarn")] == [0, 1]
    assert [machine.shell(command) for command in ("npm i", "yarn")] == ["deny", "allow"]


def test_root_is_told_if_users_cannot_read_it_or_can_write_it(new_machine: Callable[[str], Machine]) -> None:
    machine = managed(new_machine)
    folder = machine.etc / "hookgate"
    for file_mode, folder_mode, told in [
        (0o644, 0o755, None),
        (0o600, 0o755, "only its owner can read /etc/hookgate/managed.toml,"),
        (0o644, 0o700, "only its owner can read /etc/hookgate,"),
        (0o666, 0o755, "not only root can change /etc/hookgate/managed.toml,"),
    ]:
        (folder / "managed.toml").chmod(file_mode)
        folder.chmod(folder_mode)
        report = machine.run("doctor").stdout
        assert (
            told in report if told else "can read /etc/hookgate" not in report and "root can change /etc/" not in report
        )


def test_rules_in_a_folder_that_cannot_be_entered_are_reported(new_machine: Callable[[str], Machine]) -> None:
    machine = managed(new_machine)
    (machine.workspace / ".hookgate").mkdir(mode=0)
    unprivileged = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", os.environ["HOOKGATE_BIN"]]
    assert "rules.toml: Permission denied" in machine.start([*unprivileged, "test", "ls"], "").stderr
