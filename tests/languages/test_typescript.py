"""A TypeScript project as it is generated, with libraries from npm. It is built only once."""

import re

import pytest

USES_LIBRARIES = """
    if (text === "crash") validator.isEmail(null as never);
    if (validator.isEmail(text)) return { notes: [escapeStringRegexp(text)] };
    const message"""
LIBRARY_CASE = r"""
[[case]]
name = "a CommonJS library and an ES one both work"
step = [{ hook = "message_sending", text = "a@b.example", expect.text_contains = '[a@b\.example]' }]
"""


@pytest.fixture(scope="module")
def project(author):
    folder = author.folder / "ts/mail"
    author.run("hookgate", "plugin", "new", folder, "--lang", "ts")
    libraries = ["validator@13.15.35", "@types/validator@13.15.11", "escape-string-regexp@5.0.0"]
    author.run("npm", "install", "--no-audit", "--no-fund", *libraries, cwd=folder)
    return folder


@pytest.fixture
def source(project):
    file = project / "guard.ts"
    generated = file.read_text()
    yield file
    file.write_text(generated)


def test_the_new_project_is_well_typed_and_passes_its_unit_test(author, project):
    assert re.search(r"pass 1\b", author.run("npm", "test", cwd=project))


def test_the_types_know_that_a_guard_has_no_node(author, project, source):
    source.write_text(source.read_text() + "console.log(Buffer);\n")
    output = author.run("npm", "run", "check", cwd=project, status=1)
    assert "'Buffer'" in output
    assert "'console'" not in output


def test_libraries_are_bundled_and_a_crash_keeps_its_line(author, project, source):
    imports = 'import escapeStringRegexp from "escape-string-regexp";\nimport validator from "validator";\n'
    source.write_text(imports + source.read_text().replace("\n    const message", USES_LIBRARIES))
    cases = project / "cases.toml"
    cases.write_text(cases.read_text() + LIBRARY_CASE)
    author.run("hookgate", "plugin", "build", cwd=project)
    assert "4 passed, 0 failed" in author.run("hookgate", "plugin", "test", cwd=project)

    crash = author.folder / "ts/crash.toml"
    crash.write_text(
        '[[case]]\nname = "crash"\nstep = [{ hook = "message_sending", text = "crash", expect.rules = [] }]'
    )
    output = author.run("hookgate", "plugin", "test", "--cases", crash, cwd=project, status=1)
    line = next(number for number, text in enumerate(source.read_text().splitlines(), 1) if "crash" in text)
    assert f"(guard.ts:{line})" in output
    assert "node_modules/validator/lib/isEmail.js:" in output


def test_a_library_that_needs_node_is_named(author, project, source):
    library = project / "node_modules/reads-files"
    library.mkdir()
    (library / "index.js").write_text('exports.read = require("fs").readFileSync;')
    source.write_text('import "reads-files";\n' + source.read_text())
    output = author.run("hookgate", "plugin", "build", cwd=project, status=2)
    assert 'The library "reads-files" needs Node\'s own module "fs"' in output
