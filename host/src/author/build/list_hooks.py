"""Imports a guard as the sandbox would, and prints its hooks. `hookgate plugin build` runs it."""

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ExtensionFileLoader, ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path

from hookgate_sdk._guard import guard_in, hooks_of


class NativeModuleError(ModuleNotFoundError):
    pass


class WithoutNativeModules:
    """Hides libraries' machine code, so that those with a fallback in Python use it."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] in sys.stdlib_module_names:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or not isinstance(spec.loader, ExtensionFileLoader):
            return None
        native = Path(spec.loader.path)
        source = native.with_name(native.name.partition(".")[0] + ".py")
        if not source.exists():
            raise NativeModuleError(name=name)
        return spec_from_file_location(name, source)


sys.meta_path.insert(0, WithoutNativeModules)
try:
    guard = importlib.import_module("guard")
except Exception as error:
    cause: BaseException | None = error
    while cause is not None and not isinstance(cause, NativeModuleError):
        cause = cause.__context__
    if cause is None:
        raise
    sys.exit(
        f"error: the guard needs `{cause.name}`, which is machine code and cannot run in the sandbox.\n"
        "Use a library that is written in pure Python."
    )
print("\n", *hooks_of(guard_in(guard)))
