"""The plugin agrees with the type declarations that OpenClaw ships."""

import os
from pathlib import Path

from harness.typecheck import type_errors


def test_plugin_type_checks(home):
    sdk = Path(os.environ["OPENCLAW_BIN"]).resolve().parent / "dist/plugin-sdk"
    assert type_errors(home, "openclaw", {"openclaw/plugin-sdk/*": sdk / "*.d.ts"}) == ""
