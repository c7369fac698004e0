"""The functions of a Python module that the user has named. Importing it runs its code."""

from __future__ import annotations

import hashlib
import importlib
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from engine.errors import InputError


class Functions(NamedTuple):
    by_name: dict[str, Callable[..., Any]]
    version: str
    """Follows the module's text, so that no answer of a function outlives an edit to it."""


def read_functions(name: str) -> Functions:
    """Those in `__all__`, or else the public ones that the module defines. `name` is a `.py` file or is importable."""
    try:
        module = _run(Path(name)) if name.endswith(".py") else importlib.import_module(name)
        text = Path(module.__file__).read_bytes() if module.__file__ else b""
    except (Exception, SystemExit) as error:
        hint = "name a Python file, such as `rates.py`, or a module that Python can import"
        raise InputError(f"cannot import {name}: {type(error).__name__}: {error}", hint=hint) from error
    own = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
    listed = getattr(module, "__all__", [key for key in own if not key.startswith("_")])
    found: dict[str, Callable[..., Any]] = {
        key: value for key in listed if inspect.isroutine(value := getattr(module, key, None))
    }
    if not found:
        raise InputError(f"{name} has no public function", hint="define one with annotations: `def f(x: int) -> int:`")
    return Functions(found, hashlib.sha256(text).hexdigest()[:12])


def _run(path: Path) -> ModuleType:
    # Python's cache of bytecode misses an edit within the second that keeps the file's length.
    code = compile(path.read_bytes(), str(path), "exec", dont_inherit=True)
    module = ModuleType(f"tenet_functions_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(code, vars(module))
    return module
