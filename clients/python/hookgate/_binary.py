"""Where the installer has put the binary."""

import os
import shutil
from importlib import metadata
from pathlib import Path

from ._protocol import Unavailable


def find_binary() -> str:
    """The binary that came with this package, even if its environment is not activated. Else the one on PATH."""
    site = Path(__file__).parents[1]
    installed = metadata.distributions(name="hookgate", path=[str(site)])
    recorded = [file for wheel in installed for file in wheel.files or [] if file.name == "hookgate"]
    # `pip install --target` moves the binary after it has recorded its place.
    for path in [site / "bin/hookgate", *(site / file for file in recorded)]:
        if path.is_file():
            return os.path.realpath(path)
    if found := shutil.which("hookgate"):
        return os.path.abspath(found)
    raise Unavailable("the hookgate binary is neither in this package nor on PATH: install the wheel, or pass `binary`")
