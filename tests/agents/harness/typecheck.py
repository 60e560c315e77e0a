"""Checks a JavaScript plugin against the type declarations that its agent ships."""

import json
import os
from pathlib import Path

AGENTS = Path(__file__).parents[3] / "host/src/agents"


def type_errors(home, agent, paths):
    """What TypeScript objects to. `paths` maps each module that the plugin imports to its declarations."""
    tools = Path(os.environ["TYPESCRIPT_DIR"])
    # `install` puts the files of both in one folder.
    sources = [str(AGENTS / agent / "plugin"), str(AGENTS / "js")]
    options = {
        "checkJs": True,
        "strict": True,
        "noEmit": True,
        "skipLibCheck": True,
        "target": "es2024",
        "module": "nodenext",
        "rootDirs": sources,
        "types": ["node"],
        "typeRoots": [str(tools / "@types")],
        "paths": {module: [str(path)] for module, path in paths.items()},
    }
    (home.workspace / "tsconfig.json").write_text(json.dumps({"compilerOptions": options, "include": sources}))
    done = home.run(Path(os.environ["NODE_DIR"]) / "node", tools / "typescript/bin/tsc", check=False)
    return done.stdout + done.stderr or (f"exit {done.returncode}" if done.returncode else "")
