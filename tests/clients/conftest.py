import shlex
import shutil
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def home(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """Each test has a store and a workspace of its own."""
    for folder in ("home", "workspace"):
        (tmp_path / folder).mkdir()
    monkeypatch.setenv("HOOKGATE_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "workspace")
    return tmp_path / "home"


@pytest.fixture
def breakable(tmp_path: Path) -> Path:
    """The real binary behind a script, which notes its process id in `pid` and fails while `broken` exists."""
    script = tmp_path / "hookgate"
    script.write_text(
        f"""#!/bin/sh
here=$(dirname "$0")
[ ! -e "$here/broken" ] || {{ echo "out of order" >&2; exit 1; }}
case "$*" in *serve*) echo $$ >"$here/pid" ;; esac
exec {shlex.quote(str(shutil.which("hookgate")))} "$@"
"""
    )
    script.chmod(0o755)
    return script
