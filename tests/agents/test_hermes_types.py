import os
from pathlib import Path

PLUGIN = Path(__file__).parents[2] / "host/src/agents/hermes/plugin"


def test_plugin_type_checks(home):
    mypy = Path(os.environ["HERMES_BIN"]).with_name("mypy")
    # Hermes ships no type information.
    done = home.run(mypy, "--strict", "--ignore-missing-imports", "--no-error-summary", PLUGIN, check=False)
    assert (done.returncode, done.stdout) == (0, "")
