"""Follows a page of the manual on scratch machines, as it is written.

A `toml` block starts with `# MACHINE: PATH`, or `# MACHINE: add to PATH`. In a `console` block, `MACHINE$ ` starts a
command, and the lines after it must be in its output, with `…` for any text.
"""

import re
from pathlib import Path

from machine import Machine


class Page:
    def __init__(self, path: Path, machines: dict[str, list[Machine]]) -> None:
        self.machines = machines
        #: The sections still to follow, as their title and text.
        self.sections = [section.split("\n", 1) for section in path.read_text().split("\n## ")[1:]]

    def follow(self, title: str) -> list[int]:
        """Follows the next section, and returns its commands' exit codes."""
        found, text = self.sections.pop(0)
        assert found == title
        codes = []
        for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.M | re.S):
            if language == "toml":
                self.write(block)
            else:
                for name, command, shown in re.findall(r"^(\w+)\$ (.*)\n((?:(?!\w+\$ ).*\n)*)", block, re.M):
                    codes += [run(machine, command, shown) for machine in self.machines[name]]
        return codes

    def write(self, block: str) -> None:
        heading, text = block.split("\n", 1)
        name, path = heading.removeprefix("# ").split(": ")
        redirect = ">>" if path.startswith("add to ") else ">"
        path = path.removeprefix("add to ")
        for machine in self.machines[name]:
            result = machine.script(f"mkdir -p $(dirname {path}) && cat {redirect} {path}", stdin=text)
            assert result.returncode == 0, result.stderr


def run(machine: Machine, command: str, shown: str) -> int:
    result = machine.script(command)
    output = result.stdout + result.stderr
    print(f"{machine.name}$ {command}\n{output}", end="")
    for line in shown.splitlines():
        pattern = ".*".join(map(re.escape, line.split("…")))
        assert re.search(f"^{pattern}$", output, re.M), f"`{command}` did not print {line!r}"
    return result.returncode
