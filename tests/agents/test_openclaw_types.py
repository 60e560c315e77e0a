"""The plugin agrees with the type declarations that OpenClaw ships."""

import json
import os
from pathlib import Path

AGENTS = Path(__file__).parents[2] / "host/src/agents"
# `install` puts the files of both in one folder.
SOURCES = [str(AGENTS / "openclaw/plugin"), str(AGENTS / "js")]


def test_plugin_type_checks(home):
    tools, sdk = (
        Path(os.environ["TYPESCRIPT_DIR"]),
        Path(os.environ["OPENCLAW_BIN"]).resolve().parent / "dist/plugin-sdk",
    )
    options = {
        "checkJs": True,
        "strict": True,
        "noEmit": True,
        "skipLibCheck": True,
        "target": "es2024",
        "module": "nodenext",
        "rootDirs": SOURCES,
        "types": ["node"],
        "typeRoots": [str(tools / "@types")],
        "paths": {"openclaw/plugin-sdk/*": [str(sdk / "*.d.ts")]},
    }
    (home.workspace / "tsconfig.json").write_text(json.dumps({"compilerOptions": options, "include": SOURCES}))
    done = home.run(Path(os.environ["NODE_DIR"]) / "node", tools / "typescript/bin/tsc", check=False)
    assert (done.returncode, done.stdout) == (0, "")
