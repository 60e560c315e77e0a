import hashlib
import json
import os
import re
import shlex
import subprocess
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest
import tomllib

PACKAGES = Path(os.environ["PACKAGES"])
[WHEEL] = PACKAGES.glob("*.whl")
MAIN, PLATFORM = sorted(PACKAGES.glob("*.tgz"))
ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/clients.md").read_text()
NPM = ["--offline", "--ignore-scripts", "--no-audit", "--no-fund"]


@dataclass
class User:
    """Somebody with an empty home folder."""

    home: Path
    hookgate: str = "hookgate"

    def run(self, *command: str | Path, status: int = 0, input: str = "") -> str:
        env = os.environ | {"HOME": str(self.home), "PATH": f"{self.home}/.local/bin:{os.environ['PATH']}"}
        done = subprocess.run(command, cwd=self.home, env=env, input=input, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def install(self, route: str) -> None:
        if route == "venv":
            self.run("python3", "-m", "venv", "--without-pip", "venv")
            self.run("pip", "--python", "venv/bin/python", "install", "--no-index", WHEEL)
            self.hookgate = "venv/bin/hookgate"
        elif route == "pipx":
            self.run("pipx", "install", "--backend", "uv", "--pip-args=--no-index", WHEEL)
        elif route == "npm-local":
            self.run("npm", "install", "--prefix", ".", *NPM, MAIN, PLATFORM)
            self.hookgate = "node_modules/.bin/hookgate"
        elif route == "uv":
            self.run("uv", "tool", "install", "--offline", WHEEL)
        else:
            self.run("npm", "install", "--global", "--prefix", ".local", *NPM, MAIN, PLATFORM)


@pytest.fixture
def user(tmp_path: Path) -> User:
    return User(tmp_path)


@pytest.fixture(scope="module", params=["venv", "pipx", "uv", "npm-local", "npm-global"])
def installed(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> User:
    user = User(tmp_path_factory.mktemp("zoë's home"))
    user.install(request.param)
    return user


def example(language: str) -> str:
    return str(re.findall(f"```{language}\n(.*?)```", MANUAL, re.DOTALL)[0])


def test_the_packages_hold_the_release_build_itself() -> None:
    with zipfile.ZipFile(WHEEL) as wheel, tarfile.open(PLATFORM) as package:
        [script] = (name for name in wheel.namelist() if name.endswith("/scripts/hookgate"))
        in_package = package.extractfile("package/bin/hookgate")
        assert in_package
        binaries = [Path(os.environ["BUILT"]).read_bytes(), wheel.read(script), in_package.read()]
    hashes = {hashlib.sha256(binary).hexdigest() for binary in binaries}
    assert len(hashes) == 1, "maturin built again: `cargo build --release` was stale, or uses other features or flags"


def test_the_packages_have_the_version_of_the_workspace() -> None:
    version = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
    assert WHEEL.name.startswith(f"hookgate-{version}-py3-none-manylinux")
    assert MAIN.name == f"hookgate-{version}.tgz" and PLATFORM.name.endswith(f"-{version}.tgz")


def test_the_tour_needs_no_clone(installed: User) -> None:
    assert "1 asked, 0 denied, 1 sent back" in installed.run(installed.hookgate, "replay", "--tour")


def test_install_registers_the_binary_itself(installed: User) -> None:
    installed.run(installed.hookgate, "install", "claude-code")
    settings = json.loads((installed.home / ".claude/settings.json").read_text())
    words = shlex.split(settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"])
    program = Path(words[words.index("hook") - 1])
    assert program.resolve().is_relative_to(installed.home)
    assert program.read_bytes().startswith(b"\x7fELF")
    # This starts the registered command, with a call that must be stopped.
    assert "registered by hand" not in installed.run(installed.hookgate, "doctor", "claude-code")


def test_input_and_exit_status_pass_through(installed: User) -> None:
    assert '"verdict":"allow"' in installed.run(installed.hookgate, "serve", "--stdio", input='{"hook": "run_end"}\n')
    installed.run(installed.hookgate, "test", "git push -f origin main", status=1)


@pytest.mark.parametrize("place", [["--python", "venv/bin/python", "install"], ["install", "--target", "."]])
def test_the_python_client_finds_its_binary_off_the_path(user: User, place: list[str]) -> None:
    user.run("python3", "-m", "venv", "--without-pip", "venv")
    user.run("pip", *place, "--no-index", WHEEL)
    assert "destructive-actions" in user.run("venv/bin/python", "-c", example("python"))
    [package] = (file.parent for file in user.home.rglob("hookgate/py.typed"))
    source = ROOT / "clients/python/hookgate"
    packed, written = ({file.relative_to(top) for file in top.rglob("*.py")} for top in (package, source))
    assert packed == written


def test_the_javascript_client_finds_its_binary_off_the_path(user: User) -> None:
    user.install("npm-local")
    user.run("npm", "ci", *NPM)
    assert "destructive-actions" in user.run("node", "--input-type=module", "--eval", example("js"))
    assert (user.home / "node_modules/hookgate/src/index.d.ts").exists()


def test_a_missing_platform_package_is_named(user: User) -> None:
    user.run("npm", "install", "--prefix", ".", *NPM, MAIN)
    assert "@hookgate/linux-" in user.run("node_modules/.bin/hookgate", "--version", status=2)


@pytest.mark.parametrize(
    "runner",
    [
        ["npx", "--yes", *NPM, f"--package={MAIN}", f"--package={PLATFORM}"],
        ["uvx", "--offline", f"--from={WHEEL}"],
    ],
    ids=["npx", "uvx"],
)
def test_a_binary_in_a_runners_cache_works_but_is_not_registered(user: User, runner: list[str]) -> None:
    assert "destructive-actions" in user.run(*runner, "hookgate", "test", "git push -f origin main", status=1)
    assert f"the cache of {runner[0]}" in user.run(*runner, "hookgate", "install", "claude-code", status=2)
    assert not (user.home / ".claude").exists()
