"""The extension agrees with the type declarations that pi ships."""

import os
from pathlib import Path

from harness.typecheck import type_errors


def test_plugin_type_checks(home):
    package = "@earendil-works/pi-coding-agent"
    declarations = Path(os.environ["PI_BIN"]).parents[1] / package / "dist/index.d.ts"
    errors = type_errors(home, "pi", {package: declarations})
    assert not errors, errors
