"""Each SDK, natively and through its toolchain into the real sandbox."""

import json
import lzma
import re

import pytest
from conftest import REPOSITORY

SOURCE = {"rust": "src/lib.rs", "js": "guard.js", "python": "guard.py", "c": "guard.c"}
UNIT_TESTS = {
    "rust": ["cargo", "test"],
    "js": ["npm", "test"],
    "python": ["python3", "-m", "unittest"],
    "c": ["make", "test"],
}
TYPE_CHECKS = {
    "rust": ["cargo", "clippy", "--all-targets", "--no-deps", "--", "-Dwarnings"],
    "js": ["tsc", "-p", "jsconfig.json"],
    "python": ["mypy", "--strict", "guard.py"],
    "c": ["clang", "-fsyntax-only", "-Wall", "-Werror", "-Ihookgate-sdk", "guard.c"],
}


@pytest.fixture
def example(author, language):
    return author.build(f"examples/guards/{language}")


@pytest.fixture
def probe(author, language):
    return author.build(f"tests/languages/probe/{language}")


def loading(project, name):
    return f"[plugins.{name}]\npath = '{project}/guard.wasm'\n"


def passes_every_case(author, guard, cases):
    count = cases.read_text().count("[[case]]")
    return f"{count} passed, 0 failed" in author.run("hookgate", "plugin", "test", guard)


def test_the_example_passes_the_shared_cases_and_its_unit_test(author, language, example):
    assert passes_every_case(author, example / "guard.wasm", REPOSITORY / "examples/guards/cases.toml")
    author.run(*UNIT_TESTS[language], cwd=example)


def test_the_example_exports_one_hook(author, example):
    about = json.loads(author.run("hookgate", "plugin", "inspect", "--json", cwd=example))
    assert (about["name"], about["hooks"], about["rules"]) == (
        "look-first",
        ["before_tool_call"],
        ["unread"],
    )
    assert about["settings"] == {"evidence": ["file-read", "file-search", "search", "fetch"]}


def test_the_example_reads_the_real_classifiers_fact(author, example):
    run = {"session": "s", "run": "r"}
    edit = run | {
        "hook": "before_tool_call",
        "tool": "write",
        "args": {"path": "a.md", "content": ""},
    }
    outcomes = author.replay(
        "bundles = []\n[plugins.mode-classifier]\n" + loading(example, "look-first"),
        run | {"hook": "before_prompt_build", "text": "Should we change our pricing strategy?"},
        edit | {"call_id": "1"},
        run
        | {
            "hook": "after_tool_call",
            "call_id": "2",
            "tool": "read",
            "args": {"path": "a.md"},
            "text": "",
        },
        edit | {"call_id": "3"},
    )
    assert [outcome["verdict"] for outcome in outcomes] == ["allow", "ask", "allow", "allow"]


def test_every_hook_and_import_crosses_the_sdk(author, probe):
    assert passes_every_case(author, probe / "guard.wasm", probe / "cases.toml")


def test_a_guard_sees_earlier_findings_and_places_its_sections(author, probe):
    config = "bundles = []\n" + loading(probe, "first") + loading(probe, "second")
    prompt, message = author.replay(
        config,
        {"hook": "before_prompt_build", "text": "Hi"},
        {"hook": "message_sending", "text": "See #1"},
    )
    assert [section["placement"] for section in prompt["sections"]] == ["stable", "turn"]
    assert "after first/hit" in message["text"]


def test_a_guard_reads_the_branch_and_declares_its_failure_policy(author, probe):
    (author.folder / "repository/.git").mkdir(parents=True, exist_ok=True)
    (author.folder / "repository/.git/HEAD").write_text("ref: refs/heads/topic\n")
    call = {"hook": "before_tool_call", "tool": "exec", "reasoning": "fields", "can_tell_model": True}
    command = "echo hi > a.txt; kubectl --context prod -n web get pods"
    told, crashed = author.replay(
        "bundles = []\n" + loading(probe, "probe"),
        call | {"args": {"command": command}, "cwd": str(author.folder / "repository")},
        {"hook": "message_sending", "text": "crash"},
    )
    assert "branch=topic" in told["model_notes"][0]
    assert crashed["verdict"] == "deny"


def test_a_crash_reaches_the_author_with_its_line(author, language, probe):
    cases = author.folder / "crash.toml"
    cases.write_text(
        '[[case]]\nname = "crash"\n[[case.step]]\nhook = "message_sending"\ntext = "crash"\nexpect.rules = []\n'
    )
    output = author.run("hookgate", "plugin", "test", probe, "--cases", cases, status=1)
    lines = (probe / SOURCE[language]).read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if "the probe crashed" in text)
    assert "about to crash" in output
    assert "the probe crashed" in output
    assert re.search(rf"{SOURCE[language]}:( \w+: )?{line}\b", output), output


@pytest.mark.parametrize(
    ("settings", "cause"),
    [("greting = 'x'", "greting"), ("greeting = 1", "expected"), ("greeting = '(open'", "(open")],
)
def test_bad_settings_are_refused(author, probe, settings, cause):
    config = author.folder / "settings.toml"
    config.write_text(f"bundles = []\n{loading(probe, 'probe')}settings = {{ {settings} }}\n")
    output = author.run("hookgate", "plugin", "list", "--config", config, status=2)
    assert "settings were refused" in output
    assert cause in output


def test_a_misspelt_hook_fails_the_build(author, language):
    project = author.new("typo", language)
    source = project / SOURCE[language]
    source.write_text(re.sub("message(_s|S)ending", r"mesage\1ending", source.read_text()))
    assert "mesage" in author.run("hookgate", "plugin", "build", cwd=project, status=2)
    assert not (project / "guard.wasm").exists()


def test_the_projects_are_well_typed(author, language, example, probe):
    for project in (example, probe, author.new("typed", language)):
        author.run(*TYPE_CHECKS[language], cwd=project)


def test_the_js_sdk_natively(author):
    author.run("node", "--test", cwd=REPOSITORY / "sdk/js")
    author.run("tsc", "-p", ".", cwd=REPOSITORY / "sdk/js")


def test_the_python_sdk_natively(author):
    sdk = REPOSITORY / "sdk/python"
    author.run("python3", "-m", "unittest", "discover", "-s", "tests", cwd=sdk)
    author.run("mypy", "--strict", "--cache-dir", author.folder / "mypy", "hookgate_sdk", cwd=sdk)


def test_the_c_sdk_natively(author):
    sdk, binary = REPOSITORY / "sdk/c", author.folder / "sdk_test"
    flags = [
        "-Wall",
        "-Wextra",
        "-Werror",
        "-fsanitize=address,undefined",
        "-fno-sanitize-recover",
        "-Isrc",
    ]
    author.run("cc", *flags, "tests/sdk_test.c", *sdk.glob("src/*.c"), "-o", binary, cwd=sdk)
    author.run("env", "ASAN_OPTIONS=detect_leaks=0", binary)


def test_c_that_opens_a_file_is_told_why_not(author):
    project = author.new("files", "c")
    source = (project / "guard.c").read_text().replace("= false;", '= fopen("a", "r");')
    (project / "guard.c").write_text("#include <stdio.h>\n" + source)
    assert "a guard has no files" in author.run("hookgate", "plugin", "build", cwd=project, status=2)


def test_testing_changed_c_source_tries_the_change_and_does_not_deploy_it(author):
    project = author.new("changed", "c")
    author.run("hookgate", "plugin", "build", cwd=project)
    built = (project / "guard.wasm").read_bytes()
    (project / "guard.c").write_text((project / "guard.c").read_text().replace("Unfinished", "Other"))
    assert "2 passed, 1 failed" in author.run("hookgate", "plugin", "test", cwd=project, status=1)
    assert (project / "guard.wasm").read_bytes() == built


def test_a_build_that_fails_its_cases_replaces_nothing_unless_allowed(author):
    project = author.new("failing", "c")
    author.run("hookgate", "plugin", "build", cwd=project)
    built = (project / "guard.wasm").read_bytes()
    (project / "guard.c").write_text((project / "guard.c").read_text().replace("Unfinished", "Other"))
    assert "FAIL  a placeholder is flagged" in author.run("hookgate", "plugin", "build", cwd=project, status=1)
    assert (project / "guard.wasm").read_bytes() == built
    assert "will not serve" in author.run("hookgate", "plugin", "build", "--allow-failing-cases", cwd=project)
    assert (project / "guard.wasm").read_bytes() != built


def test_python_that_needs_machine_code_is_told_why_not(author):
    project = author.new("native", "python")
    (project / "fast.so").touch()
    (project / "guard.py").write_text("import fast\n" + (project / "guard.py").read_text())
    output = author.run("hookgate", "plugin", "build", cwd=project, status=2)
    assert "`fast`, which is machine code" in output
    assert "Traceback" not in output


@pytest.mark.parametrize(("contract", "cases"), [("1.0", 10), ("1.1", 12)])
def test_the_frozen_python_guards_still_pass_their_cases(author, contract, cases):
    """They are described in host/tests/frozen. Never rebuild one."""
    frozen = author.folder / "frozen.wasm"
    packed = REPOSITORY / f"tests/languages/frozen/{contract}-python.wasm.xz"
    frozen.write_bytes(lzma.decompress(packed.read_bytes()))
    assert f"{cases} passed, 0 failed" in author.run("hookgate", "plugin", "test", frozen)
