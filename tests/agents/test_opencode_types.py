"""The plugin agrees with the type declarations of both versions of OpenCode."""

import os
from pathlib import Path

from harness.typecheck import type_errors


def test_plugin_type_checks(home):
    paths = {
        "@opencode-ai/plugin": Path(os.environ["OPENCODE_1_DIR"]) / "@opencode-ai/plugin/dist/index.d.ts",
        "@opencode/plugin": Path(os.environ["OPENCODE_2_DIR"]) / "@opencode/plugin/dist/promise/index.d.ts",
    }
    errors = type_errors(home, "opencode", paths)
    assert not errors, errors
